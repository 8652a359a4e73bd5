#pragma once

#include <echelon/jit/options.hpp>
#include <memory>
#include <mutex>

#include "jit/support/artifact.hpp"

namespace echelon::ECHELON_DETAIL {

struct cpp_sources;

/// A program's pending jobs share their snapshot while its files stay the same, since it may be
/// large.
struct latest_sources {
  std::mutex mutex;
  std::weak_ptr<const cpp_sources> sources;
};

/// What a `program` was given, clean and checked.
struct program_text {
  std::string source;
  jit::program_options options;
  text_map headers{};
  /// Absolute, or empty if the source came as text.
  std::string file{};
  bool is_nvvm_ir = false;
  std::shared_ptr<latest_sources> latest = std::make_shared<latest_sources>();
};

}  // namespace echelon::ECHELON_DETAIL
