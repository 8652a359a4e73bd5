#pragma once

// Threads that can run a compiler, whose front end recurses as deeply as an expression nests.

#include <pthread.h>

#include <echelon/linkage.hpp>
#include <functional>
#include <optional>

namespace echelon::ECHELON_DETAIL {

/// Whether this thread has about as much stack left as a main thread has.
bool has_room_to_compile();

/// Starts one that has, and that takes none of the program's signals. Nothing if it cannot.
std::optional<pthread_t> start_compiling_thread(void* (*body)(void*), void* argument);

/// Runs `work` on such a thread, and waits for it. False if none can be started.
bool run_with_room(std::function<void()> work);

}  // namespace echelon::ECHELON_DETAIL
