// What is wrong with a launch's arguments.

#include <algorithm>
#include <cstring>
#include <echelon/launch/roles.hpp>

#include "launch/kernel_state.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

[[gnu::cold]] std::string explain(misfit number) {
  if (number.is_address) {
    return concat("argument ", number.position, " starts ", number.bits % number.most,
                  " bytes past a multiple of ", number.most,
                  ", which is the alignment of the type that its parameter points to. Pass memory "
                  "that is aligned, or load single elements, as a tile does at any address");
  }
  return concat("argument ", number.position, " is ", number.negative ? "-" : "",
                number.negative ? 0 - number.bits : number.bits,
                ", which does not fit its parameter, whose largest value is ", number.most,
                ". Use a type that holds it, or cast the argument");
}

u64 bits_of(const void* value, size_t bytes = sizeof(u64)) {
  u64 bits = 0;
  std::memcpy(&bits, value, bytes);
  return bits;
}

/// `from` and `to` are an `integer_code` each.
fault find_misfit(u32 position, const void* value, int from, int to) {
  const auto most = [](int code) { return largest<u64> >> (64 - (8 << code / 2) + code % 2); };
  misfit number{position, false, false, bits_of(value, size_t{1} << from / 2), most(to)};
  number.negative = number.bits > most(from);
  if (number.negative) number.bits |= ~most(from);
  if (is_within(number.bits, number.negative, number.most, to % 2 != 0)) return {};
  return explain(number);
}

bool is_pointer(char role) { return role == read_pointer || role == written_pointer; }

/// `values` has one for each of `roles`.
fault find_value_fault(std::string_view roles, void* const* values) {
  for (u32 at = 0; at < roles.size(); ++at) {
    if (const int codes = roles[at] - narrowed; codes >= 0) {
      if (fault found = find_misfit(at + 1, values[at], codes / 8, codes % 8)) return found;
    }
    if (!is_pointer(roles[at]) || bits_of(values[at]) == 0) continue;
    for (u32 earlier = 0; earlier < at; ++earlier) {
      if (!is_pointer(roles[earlier]) || bits_of(values[earlier]) != bits_of(values[at]) ||
          (roles[earlier] == read_pointer && roles[at] == read_pointer))
        continue;
      return concat("arguments ", earlier + 1, " and ", at + 1,
                    " are one pointer, which it may write through, but it sets restrict_pointers. "
                    "Drop that setting to work in place, or declare both as pointers to const");
    }
  }
  return {};
}

}  // namespace

void check_arguments(kernel_state& kernel, const launch_request& request, void** arguments) {
  const std::string_view roles = request.roles != nullptr ? request.roles : "";
  if (request.has_attributes && starts_early(*request.options) &&
      std::ranges::any_of(roles, is_pointer)) {
    kernel.refuse(
        "restrict_pointers lets it read ahead of wait_for_dependency, and so get old values. Drop "
        "that setting or programmatic_dependency");
  }
  if (arguments == nullptr) return;
  if (request.unfit.position != 0) kernel.refuse(explain(request.unfit));
  while (*arguments != nullptr) ++arguments;
  if (const fault found = find_value_fault(roles, arguments - roles.size())) kernel.refuse(*found);
}

}  // namespace echelon::ECHELON_DETAIL
