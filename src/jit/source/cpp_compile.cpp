#include "jit/source/cpp_compile.hpp"

#include <algorithm>

#include "jit/source/text.hpp"

namespace echelon::ECHELON_DETAIL {

bool cpp_compile::uses(std::string_view word) const {
  const auto has = [&](std::string_view text) { return code_has(text, word, "static_"); };
  return std::ranges::any_of(options.define_macro, has) ||
         std::ranges::any_of(sources->taken.files, [&](const source_file& file) {
           return file.from != source_file::origin::embedded && has(file.text);
         });
}

}  // namespace echelon::ECHELON_DETAIL
