#include "jit/support/unwinding.hpp"

#include <unwind.h>

#include <cstdint>

namespace echelon::ECHELON_DETAIL {
namespace {

/// A function's exception table, in the form that GCC and clang write for the Itanium C++ ABI.
class call_sites {
 public:
  explicit call_sites(const void* table) : at_(static_cast<const unsigned char*>(table)) {}

  /// False too for an encoding that they do not use.
  bool only_cleans_up(std::uintptr_t offset) {
    constexpr unsigned char omitted = 0xff;
    constexpr unsigned char in_leb128 = 1;
    if (*at_++ != omitted) return false;  // the base of the landing pads
    if (*at_++ != omitted) number();      // the types
    if (*at_++ != in_leb128) return false;
    const std::uintptr_t size = number();
    for (const unsigned char* const end = at_ + size; at_ < end;) {
      const std::uintptr_t start = number();
      const std::uintptr_t length = number();
      number();  // the landing pad
      const std::uintptr_t action = number();
      if (offset - start < length) return action == 0;
    }
    return false;  // a call that is not listed ends the program
  }

 private:
  std::uintptr_t number() {
    std::uintptr_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      value |= std::uintptr_t{*at_ & 0x7fU} << shift;
      if (*at_++ < 0x80) return value;
    }
  }

  const unsigned char* at_;
};

struct stack_walk {
  std::uintptr_t goal;
  bool has_arrived = false;
};

_Unwind_Reason_Code visit_frame(_Unwind_Context* frame, void* address) {
  stack_walk& walk = *static_cast<stack_walk*>(address);
  walk.has_arrived = _Unwind_GetCFA(frame) > walk.goal;
  if (walk.has_arrived) return _URC_END_OF_STACK;
  const void* const table = _Unwind_GetLanguageSpecificData(frame);
  const std::uintptr_t call = _Unwind_GetIP(frame) - 1 - _Unwind_GetRegionStart(frame);
  return table == nullptr || call_sites(table).only_cleans_up(call) ? _URC_NO_REASON
                                                                    : _URC_END_OF_STACK;
}

}  // namespace

// A compiler that saw that this cannot throw would leave its call out of the caller's table.
__attribute__((weak)) bool can_unwind_past(const void* frame) {
  stack_walk walk{reinterpret_cast<std::uintptr_t>(frame)};
  _Unwind_Backtrace(visit_frame, &walk);
  return walk.has_arrived;
}

}  // namespace echelon::ECHELON_DETAIL
