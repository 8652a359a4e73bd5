#pragma once

// How a kernel ends when a range does not fit its tile.

#include <echelon/tiles/bits.hpp>

#ifdef __CUDA_ARCH__

namespace echelon::ECHELON_DETAIL {

/// One thread of each warp prints both numbers and fails an assertion. None returns.
///
/// It is PTX since `printf` would give every kernel with a tile a frame in local memory, and since
/// NVIDIA's compilers would give up read-only loads if they saw the calls. To them it only works
/// out a number, which the caller must therefore use.
ECHELON_UNSEEN u32 stop_for_length(u64 length, u64 places) {
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): shared memory is never initialised
  __shared__ words<4> numbers;
  u32 never = 0;
  asm(R"({
    .extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 values);
    .extern .func __assertfail(.param .b64 text, .param .b64 file, .param .b32 line,
                               .param .b64 function, .param .b64 char_size);
    .reg .b32 active, below, line;
    .reg .b64 char_size;
    .reg .pred follows;
    activemask.b32 active;
    mov.b32 below, %%lanemask_lt;
    and.b32 below, below, active;
    setp.ne.b32 follows, below, 0;
    @follows exit;
    st.v2.b64 [%3], {%1, %2};
    call (%0), vprintf, (%4, %3);
    mov.b32 line, %7;
    mov.b64 char_size, 1;
    call __assertfail, (%5, %6, line, %8, char_size);
    exit;
  })"
      : "=r"(never)
      : "l"(length), "l"(places), "l"(&numbers),
        "l"("echelon: a range of %llu elements does not fit a tile of %llu\n"),
        "l"("echelon: the range does not fit its tile; give it more runs or threads, or use tiles"),
        "l"("echelon/tiles.hpp"), "n"(0), "l"("tile"));
  return never;
}

}  // namespace echelon::ECHELON_DETAIL

#endif
