#include "jit/load/numbers.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <echelon/jit/arguments.hpp>

namespace echelon::ECHELON_DETAIL {
namespace {

/// Any argument, with no loss.
struct number {
  long double value;
  given_size whole;
};

struct number_type {
  std::string_view name;
  u32 bytes;
  bool is_floating;
  number (*read)(const void* from);
  /// Gives the type's largest value if the number does not fit, and else 0.
  u64 (*write)(const number& given, void* to);
};

template <class T>
constexpr number_type named(std::string_view name) {
  const auto read = [](const void* from) -> number {
    T value;
    std::memcpy(&value, from, sizeof value);
    if constexpr (std::is_floating_point_v<T>)
      return {value, 0};
    else
      return {static_cast<long double>(value), +value};
  };
  const auto write = [](const number& given, void* to) -> u64 {
    if constexpr (std::is_floating_point_v<T>) {
      new (to) T(static_cast<T>(given.value));
      return 0;
    } else {
      integer_for<T> own;
      own.bits = given.whole.bits;
      own.negative = given.whole.negative;
      new (to) T(own);
      return own.fits() ? 0 : largest<T>;
    }
  };
  return {name, sizeof(T), std::is_floating_point_v<T>, read, write};
}

#define ECHELON_NAMED(type) named<type>(#type)
constexpr std::array number_types{
    ECHELON_NAMED(bool),          ECHELON_NAMED(char),         ECHELON_NAMED(signed char),
    ECHELON_NAMED(unsigned char), ECHELON_NAMED(short),        ECHELON_NAMED(unsigned short),
    ECHELON_NAMED(int),           ECHELON_NAMED(unsigned int), ECHELON_NAMED(long),
    ECHELON_NAMED(unsigned long), ECHELON_NAMED(long long),    ECHELON_NAMED(unsigned long long),
    ECHELON_NAMED(float),         ECHELON_NAMED(double)};
#undef ECHELON_NAMED

constexpr char first_code = 'a';
constexpr char address_code = '*';

const number_type& type_of(char code) {
  return number_types[static_cast<size_t>(code - first_code)];
}

}  // namespace

std::string conversion_of(std::string_view from, std::string_view to) {
  const auto* const given = std::ranges::find(number_types, from, &number_type::name);
  const auto* const wanted = std::ranges::find(number_types, to, &number_type::name);
  if (given == number_types.end() || wanted == number_types.end() || given == wanted ||
      (given->is_floating && !wanted->is_floating))
    return std::string(no_conversion);
  return {static_cast<char>(first_code + (given - number_types.begin())),
          static_cast<char>(first_code + (wanted - number_types.begin()))};
}

std::string aligned_to(size_t bytes) {
  return {address_code, static_cast<char>(first_code + std::countr_zero(bytes))};
}

void convert_numbers(const char* conversions, launch_request& request, void** values,
                     argument_size* sizes, u64* room) {
  for (u32 at = 0; *conversions != 0; ++at, conversions += 2) {
    if (*conversions == no_conversion[0]) continue;
    if (*conversions == address_code) {
      u64 address = 0;
      std::memcpy(&address, values[at], sizeof address);
      const u64 alignment = u64{1} << (conversions[1] - first_code);
      if (address % alignment != 0 && request.unfit.position == 0)
        request.unfit = {at + 1, false, true, address, alignment};
      continue;
    }
    const number given = type_of(conversions[0]).read(values[at]);
    const number_type& wanted = type_of(conversions[1]);
    values[at] = room + at;
    sizes[at].bytes = wanted.bytes;
    if (const u64 most = wanted.write(given, values[at]); most != 0 && request.unfit.position == 0)
      request.unfit = {at + 1, given.whole.negative, false, given.whole.bits, most};
  }
}

}  // namespace echelon::ECHELON_DETAIL
