#pragma once

// Arguments that stand for an object on the host, which completes them in each launch. NVRTC
// compiles this file too.

#include <echelon/hierarchy/compiler.hpp>

namespace echelon::ECHELON_DETAIL {

class link_source;

/// What such an argument starts with.
struct link {
  link_source* source = nullptr;

  constexpr link() = default;
  ECHELON_HOST_DEVICE constexpr explicit link(link_source* from) : source(from) {}

  /// As for a `local_accessor`, `launch` knows a type that holds one by this move.
  link(link&&) noexcept(false) = default;  // NOLINT(*-noexcept-move-*)
  link(const link&) = default;
  link& operator=(const link&) = default;
};

template <class T>
concept linked = requires { typename T::echelon_link; };

}  // namespace echelon::ECHELON_DETAIL
