#pragma once

#include <echelon/linkage.hpp>

namespace echelon::jit::inline ECHELON_RELEASE {

/// Bounds how many worker processes compile at once. With 0 none is started, and every compile runs
/// in the program. Throws `error` if `count` is negative.
///
/// A higher bound starts the compiles that wait.
void set_workers(int count);

/// That bound. It starts as the number of cores that this process may use.
[[nodiscard]] int get_workers();

}  // namespace echelon::jit::inline ECHELON_RELEASE
