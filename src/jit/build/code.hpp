#pragma once

#include <memory>

#include "jit/build/image.hpp"
#include "jit/store/cache.hpp"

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

struct built_code : served {
  /// Throws if the bytes are not whole code of `form`. `target` is given if echelon built it.
  built_code(jit::code_type form, served contents, std::optional<architecture> target = {},
             code_settings how = {})
      : served(std::move(contents)),
        type(form),
        facts(inspect_image(form, made->bytes)),
        settings(how) {
    if (target) facts.target = std::move(target);
  }

  [[nodiscard]] const text_map& parameter_forms() const {
    return type == jit::code_type::ptx ? facts.parameter_forms : made->parameter_forms;
  }

  jit::code_type type;
  image_facts facts;
  code_settings settings;
  /// The architecture that a program's source was compiled for, which a link may have raised.
  int compiled_for = 0;
};

}  // namespace echelon::ECHELON_DETAIL
