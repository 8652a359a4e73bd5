#include <random>

#define TEST_INTERNALS
#include "support/test.hpp"

using ec::detail::shared_layout;
using ec::detail::u32;
using ec::detail::u64;

TEST_CASE("arrays are aligned and never overlap, wherever shared memory starts") {
  std::mt19937 random(11);
  for (int round = 0; round < 2000; ++round) {
    const u64 base = 16 * (random() % 64);
    u64 taken = random() % 100;
    shared_layout layout(taken);
    for (int array = 0; array < 4; ++array) {
      const u64 alignment = u64{1} << random() % 9;
      const u64 element = alignment * (1 + random() % 3);
      const auto n = static_cast<u32>(random() % 20);
      const u64 offset = layout.place(element, alignment, n, 3, 1);
      // The kernel rounds up only what is aligned more strictly than the base.
      const u64 start =
          alignment > 16 ? (base + offset + alignment - 1) / alignment * alignment - base : offset;
      CAPTURE(round, array);
      REQUIRE((base + start) % std::max<u64>(alignment, 16) == 0);
      REQUIRE(start >= taken);
      taken = start + element * n * 3;
      REQUIRE(taken <= layout.size());
    }
  }
}

TEST_CASE("a size that overflows stays too large") {
  shared_layout layout(0);
  layout.place(4, 4, 1U << 31, 1U << 31, 4);
  layout.place(8, 8, 1, 1, 1);
  CHECK(layout.size() == shared_layout::overflow);
}

TEST_CASE("an accessor stores only its offset and dynamic extents") {
  STATIC_CHECK(sizeof(ec::local_accessor<float, 32, 33>) == 4);
  STATIC_CHECK(ec::local_accessor<float, 32, 33>{}.size() == 1056);
  const auto counts = ec::local<int>(5, 7);
  STATIC_CHECK(sizeof(counts) == 12);
  STATIC_CHECK(std::is_trivially_copyable_v<decltype(counts)>);
  CHECK((counts.extent(0) == 5 && counts.extent(1) == 7 && counts.size() == 35));
}
