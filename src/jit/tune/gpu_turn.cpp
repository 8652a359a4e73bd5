#include "jit/tune/gpu_turn.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "support/joined.hpp"
#include "support/lasting.hpp"

namespace echelon::ECHELON_DETAIL {

struct gpu_turn::line {
  struct place {
    const gpu_turn* turn;
    std::thread::id thread;
    int device;
    std::size_t number;
  };

  std::mutex mutex;
  std::condition_variable moved;
  std::vector<place> places;
  std::size_t count = 0;
};

ECHELON_JOINED gpu_turn::line& gpu_turn::the_line() {
  static const lasting<line> all;
  return *all;
}

gpu_turn::gpu_turn(int device, std::chrono::duration<double> patience) {
  line& all = the_line();
  std::unique_lock lock(all.mutex);
  all.places.push_back({this, std::this_thread::get_id(), device, all.count++});
  const auto first = [&] { return std::ranges::find(all.places, device, &line::place::device); };
  // A tuning within a tuning has the turn already.
  for (auto ahead = first();
       ahead != all.places.end() && ahead->thread != std::this_thread::get_id(); ahead = first()) {
    const auto has_gone = [&, number = ahead->number] {
      return first() == all.places.end() || first()->number != number;
    };
    if (all.moved.wait_for(lock, patience, has_gone)) continue;
    all.places.erase(first());
    all.moved.notify_all();
  }
}

gpu_turn::~gpu_turn() {
  line& all = the_line();
  const std::scoped_lock lock(all.mutex);
  std::erase_if(all.places, [&](const line::place& any) { return any.turn == this; });
  all.moved.notify_all();
}

}  // namespace echelon::ECHELON_DETAIL
