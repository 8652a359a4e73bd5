#pragma once

#include <echelon/error.hpp>
#include <span>
#include <vector>

#include "jit/support/files.hpp"
#include "jit/tools/worker/protocol.hpp"

namespace echelon::ECHELON_DETAIL {

/// An argument of a C function, in a form that can also go to another process. It refers to what it
/// was made from.
struct tool_argument {
  template <class Number>
    requires std::is_integral_v<Number>
  tool_argument(Number number) : word(static_cast<std::uint64_t>(number)) {}
  /// A handle, which only the tool looks into.
  tool_argument(void* handle) : word(reinterpret_cast<std::uint64_t>(handle)) {}
  tool_argument(const std::string& text)
      : tool_argument(passing::bytes, text.c_str(), text.size() + 1) {}
  tool_argument(const std::vector<const char*>& texts)
      : tool_argument(passing::texts, static_cast<const void*>(texts.data()), texts.size()) {}
  template <class Result>
    requires std::is_integral_v<Result> || std::is_same_v<Result, void*>
  tool_argument(Result* result)
      : tool_argument(passing::changed_bytes, static_cast<const void*>(result), sizeof(Result)) {}
  tool_argument(std::string* room)
      : tool_argument(passing::changed_bytes, room->data(), room->size()) {}
  /// The string is valid until the next call.
  tool_argument(const char** result)
      : tool_argument(passing::returned_text, static_cast<const void*>(result), 0) {}

  passing how = passing::word;
  std::uint64_t word;
  void* address = nullptr;
  std::size_t count = 0;

 private:
  tool_argument(passing form, const void* start, std::size_t size)
      : how(form),
        word(reinterpret_cast<std::uint64_t>(start)),
        address(const_cast<void*>(start)),
        count(size) {}
};

using tool_arguments = std::initializer_list<tool_argument>;

/// A worker has crashed or was killed. The message is a sentence about it.
class worker_lost : public error {
 public:
  using error::error;
};

/// The one precompiled header that an instance of NVRTC has for a key.
struct kept_header {
  std::string key;
  /// Empty until it is made. The file has no name, so it goes with the process.
  std::string path{};
  bool is_prevented = false;
};

/// A process that runs tools for this one, and ends when this is destroyed.
class worker {
 public:
  /// Throws `std::runtime_error` if it cannot be started, and `worker_lost` if it is killed.
  explicit worker(std::string own_purpose);
  worker(const worker&) = delete;
  worker& operator=(const worker&) = delete;
  ~worker();

  /// Throws `worker_lost`.
  int call(const char* function, tool_arguments arguments = {});

  /// All that it has written to its standard streams since this was last asked.
  std::string take_output();

  /// Ends it. Any thread may call this.
  void interrupt() const;

  /// What sticks in its tools.
  const std::string purpose;
  kept_header header;

 private:
  void require(bool is_there);

  std::optional<descriptor> socket_;
  descriptor output_;
  off_t output_taken_ = 0;
  std::string returned_text_;
  /// Set if this process adopts orphans, as the first one of a container does.
  pid_t adopted_ = 0;
  pid_t owner_ = getpid();
};

}  // namespace echelon::ECHELON_DETAIL
