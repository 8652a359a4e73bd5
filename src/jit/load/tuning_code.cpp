#include "jit/load/tuning_code.hpp"

#include <algorithm>
#include <condition_variable>

#include "launch/kernel_state.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

tuning_code* this_tuning() {
  return current_observer != nullptr ? current_observer->code_of_tuning() : nullptr;
}

}  // namespace

/// It outlives the tuning while a result is handed over.
struct tuning_code::board {
  std::mutex mutex;
  std::condition_variable changed;
  /// By the job's key. Not valid while it is pending.
  std::map<std::string, future_code> results;
  std::size_t pending = 0;
};

tuning_code::tuning_code() : board_(std::make_shared<board>()) {}

tuning_code::~tuning_code() { give_up_jobs(this); }

std::optional<built_code> tuning_code::obtain(const sought_code& code, bool may_skip) {
  if (code.found) return code.found;
  const auto start = std::chrono::steady_clock::now();
  const std::string& key = code.missing->key;
  std::unique_lock lock(board_->mutex);
  const auto [entry, is_new] = board_->results.try_emplace(key);
  if (is_new) {
    ++board_->pending;
    lock.unlock();
    const auto receive = [all = board_, own = &entry->second](const future_code& result) {
      const std::scoped_lock writing(all->mutex);
      *own = result;
      --all->pending;
      all->changed.notify_all();
    };
    start_job(code.missing, this_binary(), receive, this);
    lock.lock();
  }
  const future_code& result = entry->second;
  if (!may_skip) board_->changed.wait(lock, [&] { return result.valid(); });
  compiling_ += std::chrono::steady_clock::now() - start;
  if (result.valid()) return result.get();
  is_whole_ = false;
  skipped_.push_back(key);
  return {};
}

void tuning_code::begin_recording() {
  is_whole_ = true;
  skipped_.clear();
}

bool tuning_code::are_done(const std::vector<std::string>& keys) const {
  const std::scoped_lock lock(board_->mutex);
  return std::ranges::all_of(
      keys, [&](const std::string& key) { return board_->results.at(key).valid(); });
}

std::size_t tuning_code::pending() const {
  const std::scoped_lock lock(board_->mutex);
  return board_->pending;
}

void tuning_code::await_fewer(std::size_t count, seconds limit) const {
  std::unique_lock lock(board_->mutex);
  board_->changed.wait_for(lock, limit, [&] { return board_->pending < count; });
}

bool is_tuning() { return this_tuning() != nullptr; }

built_code code_now(const sought_code& code) {
  tuning_code* const tuning = this_tuning();
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): it may not skip
  return tuning == nullptr ? obtain(code) : tuning->obtain(code, false).value();
}

std::optional<built_code> code_if_needed(const sought_code& code) {
  tuning_code* const tuning = this_tuning();
  return tuning == nullptr ? obtain(code) : tuning->obtain(code, current_observer->is_tentative());
}

jit::object_code keep_for(program_code& program, const built_code& code) {
  tuning_code* const tuning = this_tuning();
  return (tuning != nullptr && code.facts.variables.empty() ? *tuning->loaded : program).keep(code);
}

}  // namespace echelon::ECHELON_DETAIL
