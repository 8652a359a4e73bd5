#pragma once

#include <echelon/linkage.hpp>

namespace echelon::ECHELON_DETAIL {

/// Starts the worker's program from memory, with these as its input and output. It is no child of
/// this process, which gets no `SIGCHLD` from it and cannot `wait` for it by mistake. Throws
/// `std::system_error`.
void spawn_worker(int socket, int output);

}  // namespace echelon::ECHELON_DETAIL
