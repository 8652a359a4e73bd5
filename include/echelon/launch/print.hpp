#pragma once

#include <echelon/launch/inspect.hpp>
#include <echelon/launch/occupancy.hpp>
#include <iosfwd>
#include <string>

namespace echelon {

inline namespace ECHELON_RELEASE {

/// The options that are set, as in `cooperative, priority -1`.
std::string to_string(const launch_options& options);

/// The name of the resource, as in `shared memory`.
std::string to_string(occupancy_limit limit);

/// The report as a sentence.
std::string to_string(const occupancy_report& report);

/// The report as a sentence.
std::string to_string(const kernel_report& report);

}  // namespace ECHELON_RELEASE

namespace ECHELON_DETAIL {

/// Appends one level. `signature` is the `signature_naming` of its tag.
void print_level(std::string& text, const char* signature, coordinates<static_size> known,
                 coordinates<u64> extents);
void print_options(std::string& text, const launch_options& options);

template <class Unit, class... Dims>
std::string print_levels(const shape<Unit, Dims...>& levels) {
  std::string text;
  (print_level(
       text,
       cover_traits<Dims>::lacks_block ? nullptr : signature_naming<typename Dims::level_type>(),
       static_extents_of<Dims>(), level_extents<u64, Dims>(&levels)),
   ...);
  return text;
}

template <class T>
concept printable =
    any_config<T> || cuda::std::is_same_v<T, launch_options> ||
    cuda::std::is_same_v<T, occupancy_limit> || cuda::std::is_same_v<T, occupancy_report> ||
    cuda::std::is_same_v<T, kernel_report>;

}  // namespace ECHELON_DETAIL

/// A level, a hierarchy or a config, as in `grid(40) & block<32, 8>`. Static extents stand in angle
/// brackets and dynamic ones in round ones.
template <any_config Config>
std::string to_string(const Config& config) {
  std::string text = detail::print_levels(detail::hierarchy_of(config));
  detail::print_options(text, detail::options_of(config));
  return text;
}

/// Writes `to_string(value)`.
template <class Traits, detail::printable T>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const T& value) {
  return out << echelon::to_string(value);
}

}  // namespace echelon
