#pragma once

#include <memory>
#include <mutex>

#include "jit/tools/worker/pool.hpp"

namespace echelon::ECHELON_DETAIL {

/// One of the toolkit's libraries, as the program has loaded it.
struct tool {
  /// `inside` is any address in the library.
  tool(const char* product, int major, int minor, const void* inside);

  /// As in "NVRTC 13.0".
  std::string name;
  std::pair<int, int> version;
  std::filesystem::path file;
  /// A library that it loads by itself, which it may find only by the program's search path.
  std::filesystem::path companion;
  /// Changes with any other build of the library, but not with its folder or its date.
  std::string identity;
  /// Its first bytes in memory, by which a worker knows that it has loaded the same.
  std::string start;
  /// What `dlopen` gave, unless the program is linked with it.
  void* handle = nullptr;

  struct own_instance {
    std::mutex in_use;
    bool is_spoilt = false;
  };
  std::shared_ptr<own_instance> own = std::make_shared<own_instance>();
};

/// Loads the first of `files` that is there. `version` is the name of its function that reports two
/// numbers. Nothing if none is.
std::optional<tool> open_tool(const char* product, const std::vector<std::filesystem::path>& files,
                              const char* version);

/// Where a job would rather run.
struct placement {
  enum class wish : unsigned char { either, program, worker } in = wish::either;
  /// What it leaves in the tool for good. Only jobs with the same one share a worker.
  std::string purpose{};
  std::string header_key{};
};

/// A function of a tool. `linked` is its address if the program is linked with it.
struct tool_function {
  tool_function(const char* symbol) : name(symbol) {}
  template <class Function>
  tool_function(const char* symbol, Function* address)
      : name(symbol), linked(reinterpret_cast<void*>(address)) {}

  const char* name;
  void* linked = nullptr;
};

/// The instance of a tool that serves one job: the program's own, or a worker's. The program's
/// takes one job at a time, as NVRTC would, and takes any for which there is no worker. But `exit`
/// destroys its statics before the program's older ones, whose destructors may compile.
class library {
 public:
  /// Throws if the program is exiting and there is no worker.
  library(const tool& original, const placement& wanted, const run_site& site);
  library(const library&) = delete;
  library& operator=(const library&) = delete;
  ~library();

  /// Its result is a status, and 0 for success. Throws `worker_lost`.
  int call(const tool_function& function, tool_arguments arguments) const;

  /// Calls a function that frees a handle.
  void release(const tool_function& function, void** handle) const noexcept;

  /// What `getter` gives for `handle`, in as many bytes as `sizer` asks for. Empty if there is
  /// none.
  [[nodiscard]] std::string read(const tool_function& sizer, const tool_function& getter,
                                 void* handle) const;
  /// The same for a getter whose twin ends in `Size`.
  [[nodiscard]] std::string read(const std::string& getter, void* handle) const;
  /// That without its NUL.
  [[nodiscard]] std::string read_text(const std::string& getter, void* handle) const;

  /// Null for the program's own instance.
  [[nodiscard]] worker* process() const { return worker_.get(); }

  /// Whether NVRTC or nvJitLink is to get `no_cache`. From 12.9 they use the driver's cache, for
  /// which a worker would start the driver, and which keeps the code without the assembler's log.
  [[nodiscard]] bool shuns_own_cache(const std::vector<std::string>& assembler_options) const;

  /// If this is the program's own, later jobs get it only where there is no worker.
  void spoil() const;
  [[nodiscard]] bool is_spoilt() const { return !worker_ && tool_.own->is_spoilt; }

 private:
  const tool& tool_;
  std::unique_lock<std::mutex> own_;
  leased_worker worker_;
};

}  // namespace echelon::ECHELON_DETAIL
