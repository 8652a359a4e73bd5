#include "jit/run/threads.hpp"

#include <csignal>
#include <cstdint>

namespace echelon::ECHELON_DETAIL {

bool has_room_to_compile() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0)
    return true;  // a main thread with no /proc
  void* lowest = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  // A fibre's frame lies outside.
  const std::uintptr_t left = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) -
                              reinterpret_cast<std::uintptr_t>(lowest);
  return left >= 7U << 20 && left <= size;
}

std::optional<pthread_t> start_compiling_thread(void* (*body)(void*), void* argument) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 16U << 20);
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const bool has_started = pthread_create(&thread, &attributes, body, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);
  return has_started ? std::optional(thread) : std::nullopt;
}

bool run_with_room(std::function<void()> work) {
  const auto body = [](void* own) -> void* {
    (*static_cast<std::function<void()>*>(own))();
    return nullptr;
  };
  const std::optional<pthread_t> thread = start_compiling_thread(body, &work);
  return thread && pthread_join(*thread, nullptr) == 0;
}

}  // namespace echelon::ECHELON_DETAIL
