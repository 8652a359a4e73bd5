#pragma once

// What a program and its worker say to each other. A worker knows nothing of compiling: it calls
// functions of a library by name. Both ends come from one build, so the format has no version.

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <echelon/linkage.hpp>

namespace echelon::ECHELON_DETAIL {

inline constexpr std::size_t most_arguments = 6;

enum class passing : std::uint8_t {
  word,
  /// The rest are pointers. These bytes follow the call.
  bytes,
  /// They also follow the reply.
  changed_bytes,
  /// The function gets an array of pointers to the strings among them.
  texts,
  /// The function sets a `const char*`. The string's size and bytes follow the reply.
  returned_text
};

/// The reply to it is the function's `int`.
struct worker_call {
  char function[64];
  /// A word, or the number of bytes.
  std::uint64_t values[most_arguments];
  passing how[most_arguments];
};

/// Each of the six is a word in a register, which a function that has fewer ignores.
using word_function = int (*)(std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t,
                              std::uint64_t, std::uint64_t);

[[gnu::no_sanitize("undefined")]] inline int call_with_words(
    void* function, const std::uint64_t (&words)[most_arguments]) {
  return reinterpret_cast<word_function>(function)(words[0], words[1], words[2], words[3], words[4],
                                                   words[5]);
}

/// False if the other end is gone.
inline bool send_all(int socket, const void* bytes, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t sent = TEMP_FAILURE_RETRY(
        send(socket, static_cast<const char*>(bytes) + done, size - done, MSG_NOSIGNAL));
    if (sent <= 0) return false;
    done += static_cast<std::size_t>(sent);
  }
  return true;
}

inline bool receive_all(int socket, void* bytes, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t got =
        TEMP_FAILURE_RETRY(recv(socket, static_cast<char*>(bytes) + done, size - done, 0));
    if (got <= 0) return false;
    done += static_cast<std::size_t>(got);
  }
  return true;
}

}  // namespace echelon::ECHELON_DETAIL
