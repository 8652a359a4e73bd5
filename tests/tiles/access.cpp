// A tile's loads and stores on the host, where a sanitizer sees one that passes the range's end.
#include <array>
#include <cstring>
#include <random>

#define TEST_INTERNALS
#include "support/test.hpp"
// It needs echelon.
#include "tiles/crew.hpp"

namespace {

using namespace ec::detail;
using bytes = std::vector<unsigned char>;

/// Copies a range by one tile of a block, with each crew writing for its lanes as on a GPU.
template <class T, u32 Width, u32 Runs>
void copy(const std::vector<seat<u64>>& seats, const T* in, T* out, u64 n, bool together) {
  using part_type = part<Width, Runs, u64>;
  using run = run_of<T, Width>;
  const auto part_for = [&](u64 rank) { return part_at<Width, Runs>(seats[rank], u64{0}, n); };
  std::vector<loaded<T, part_type>> held;
  held.reserve(seats.size());
  for (u64 rank = 0; rank < seats.size(); ++rank) held.push_back(read_part(part_for(rank), in));

  for (u64 rank = 0; rank < seats.size(); ++rank) {
    const part_type own = part_for(rank);
    if constexpr (can_shift<run>) {
      if (together) {
        const u64 next = rank - own.lane + (own.lane + 1) % own.lanes;
        std::vector<u32> passed;
        T nowhere[Width * Runs * 32 + 16];
        part_type silent = part_for(next);
        silent.left = 0;
        write_shifted(silent, nowhere, held[next], true,
                      [&](u32 word) { return passed.emplace_back(word); });
        write_shifted(own, out + own.first, held[rank], true,
                      [at = passed.begin()](u32) mutable { return *at++; });
        continue;
      }
    }
    write_part<false>(own, 0, out, held[rank]);
  }
}

template <class T, u32 Width, u32 Runs>
void check_copies() {
  std::mt19937 random(sizeof(T) * 100 + Width);
  for (int round = 0; round < 120; ++round) {
    const auto threads = static_cast<u32>(1 + random() % 70);
    const std::size_t n = random() % (threads * Width * Runs + 1) / (round % 4 == 0 ? Width : 1) *
                          (round % 4 == 0 ? Width : 1);
    const std::size_t from = random() % 16 * alignof(T) * (round % 3 == 0 ? 0 : 1);
    const std::size_t to = random() % 16 * alignof(T) * (round % 5 == 0 ? 0 : 1);
    bytes in(from + n * sizeof(T));
    for (unsigned char& byte : in) byte = static_cast<unsigned char>(random());
    bytes out(to + n * sizeof(T) + 32, 0xee);
    bytes expected = out;
    std::copy(in.begin() + long(from), in.end(), expected.begin() + long(to));
    if (n == 0) continue;

    copy<T, Width, Runs>(seats_of<block_height>(ec::grid_dims(1) & ec::block_dims(threads)),
                         reinterpret_cast<const T*>(in.data() + from),
                         reinterpret_cast<T*>(out.data() + to), n, round % 7 != 0);
    CAPTURE(sizeof(T), Width, Runs, threads, n, from, to);
    REQUIRE((out == expected));
  }
}

}  // namespace

TEST_CASE("loads and stores move any length between any addresses, and nothing else") {
  check_copies<unsigned char, 16, 1>();
  check_copies<unsigned char, 4, 3>();
  check_copies<short, 8, 2>();
  check_copies<short, 4, 2>();
  check_copies<short, 3, 1>();
  check_copies<int, 8, 2>();
  check_copies<long long, 2, 2>();
  check_copies<std::array<char, 3>, 16, 2>();
  check_copies<std::array<short, 3>, 2, 1>();
  check_copies<std::array<int, 3>, 4, 1>();
}

TEST_CASE("a window starts at any byte of its first unit") {
  words<8> all{};
  for (u32 at = 0; at < 8; ++at) all.at[at] = 0x03020100 + 0x04040404 * at;
  for (u32 offset = 0; offset < 16; ++offset) {
    const words<4> seen = window<4, 16>(all, offset);
    CHECK(std::memcmp(&seen, reinterpret_cast<const char*>(&all) + offset, 16) == 0);
  }
}
