#pragma once

#include <echelon/hierarchy/make_hierarchy.hpp>
#include <echelon/launch/options.hpp>

namespace echelon {

/// A hierarchy and the options to launch it with.
template <class H>
struct kernel_config {
  H hierarchy;               ///< the shape, which the kernel gets
  launch_options options{};  ///< what stays on the host
};

/// Deduces `H` in `kernel_config{h, options}`.
template <class H>
kernel_config(H, launch_options) -> kernel_config<H>;

/// Pairs a hierarchy, or a single level, with options.
template <detail::hierarchy_part Part>
[[nodiscard]] constexpr auto make_config(Part part, const launch_options& options = {}) {
  return kernel_config{echelon::make_hierarchy(static_cast<Part&&>(part)), options};
}

namespace ECHELON_DETAIL {

template <class T>
inline constexpr bool is_config = false;
template <class H>
inline constexpr bool is_config<kernel_config<H>> = true;

}  // namespace ECHELON_DETAIL

/// What a launch takes as its second argument: a level, a hierarchy or a `kernel_config`.
template <class T>
concept any_config = detail::hierarchy_part<T> || detail::is_config<T>;

namespace ECHELON_DETAIL {

template <class Config>
ECHELON_STEP constexpr decltype(auto) hierarchy_of(const Config& config) {
  if constexpr (is_config<Config>)
    return (config.hierarchy);
  else if constexpr (hierarchy_value<Config>)
    return config;
  else
    return echelon::make_hierarchy(config);
}

template <class Config>
using hierarchy_type =
    cuda::std::remove_cvref_t<decltype(detail::hierarchy_of(cuda::std::declval<const Config&>()))>;

ECHELON_PER_BINARY inline constexpr launch_options no_options{};

template <class Config>
ECHELON_STEP constexpr const launch_options& options_of([[maybe_unused]] const Config& config) {
  if constexpr (is_config<Config>)
    return config.options;
  else
    return no_options;
}

/// Adds to `chosen` each of the levels `Tags` of `defaults` that it lacks.
template <class Chosen, class Defaults>
constexpr Chosen add_missing(const Chosen& chosen, const Defaults&, tag_list<>) {
  return chosen;
}

template <class Chosen, class Defaults, class Tag, class... Tags>
constexpr auto add_missing(const Chosen& chosen, const Defaults& defaults, tag_list<Tag, Tags...>) {
  const auto lower = detail::add_missing(chosen, defaults, tag_list<Tags...>{});
  if constexpr (has_level<Tag, Chosen>) {
    return lower;
  } else {
    static_assert(!cover_traits<stored_type<Tag, Defaults>>::is_cover,
                  "echelon: a default_config cannot hold a cover; give it to the launch");
    return lower & defaults.level(Tag{});
  }
}

template <class Kernel>
concept has_default_config = requires(Kernel& kernel) { kernel.default_config(); };

/// The caller's config over the callable's default, if it has one.
template <class Config, class Kernel>
ECHELON_STEP constexpr decltype(auto) with_defaults(const Config& config,
                                                    [[maybe_unused]] const Kernel& kernel) {
  if constexpr (has_default_config<const Kernel>) {
    const auto defaults = kernel.default_config();
    using defaults_type = cuda::std::remove_cvref_t<decltype(defaults)>;
    static_assert(any_config<defaults_type>,
                  "echelon: default_config() returns a level, a hierarchy or a kernel_config");
    using tags = typename hierarchy_traits<hierarchy_type<defaults_type>>::tags;
    auto h =
        detail::add_missing(detail::hierarchy_of(config), detail::hierarchy_of(defaults), tags{});
    if constexpr (is_config<defaults_type>) {
      return kernel_config<decltype(h)>{
          h, override_options(defaults.options, detail::options_of(config))};
    } else if constexpr (is_config<Config>) {
      return kernel_config<decltype(h)>{h, config.options};
    } else {
      return h;
    }
  } else {
    static_assert(!has_default_config<Kernel>, "echelon: default_config() must be const or static");
    return (config);
  }
}

}  // namespace ECHELON_DETAIL
}  // namespace echelon
