#pragma once

#include <memory>
#include <span>

#include "jit/source/image.hpp"

namespace echelon::ECHELON_DETAIL {

/// How code was made, as far as a later link or launch must know. It follows from the job, so code
/// from the cache has it too. Code from elsewhere has the tools' defaults.
struct code_settings {
  bool fma = true;
  bool ftz = false;
  bool prec_div = true;
  bool prec_sqrt = true;
  bool optimized = true;
  /// The oldest architecture of the LTO-IR that went into it. A link hides that from the driver.
  std::optional<int> written_for{};
};

/// Compiles of one program that agree in this define the same under each symbol that both have.
struct code_origin {
  /// Of the options, and of each file's path and bytes. Empty if that is not known.
  std::string sources{};
  /// The entry point of a specialisation, whose kernel has one symbol for every shape.
  std::string shape{};

  bool operator==(const code_origin&) const = default;
};

struct served {
  std::shared_ptr<const artifact> made;
  bool from_cache = false;
  std::string why_not_cached{};
};

struct built_code : served {
  /// Throws if the bytes are not whole code of `form`. `target` is given if echelon built it.
  built_code(jit::code_type form, served contents, std::optional<architecture> target = {},
             code_settings how = {})
      : served(std::move(contents)),
        type(form),
        facts(inspect_image(form, made->bytes)),
        settings(how),
        surveyed(made) {
    if (target) facts.target = std::move(target);
  }

  [[nodiscard]] const text_map& parameter_forms() const {
    return type == jit::code_type::ptx ? facts.parameter_forms : made->parameter_forms;
  }

  /// None where the code does not show them.
  [[nodiscard]] std::span<const std::string> kernels() const {
    return facts.kernels ? std::span(*facts.kernels) : std::span<const std::string>();
  }

  jit::code_type type;
  image_facts facts;
  code_settings settings;
  /// Tells what its kernels do with its variables. It is `made`, or another form of the same
  /// compile.
  std::shared_ptr<const artifact> surveyed;
  code_origin origin;
  /// A digest of what was compiled and how, the same on any machine. Empty for other code.
  std::string recipe;
  /// The architecture that a program's source was compiled for, which a link may have raised.
  int compiled_for = 0;
};

}  // namespace echelon::ECHELON_DETAIL
