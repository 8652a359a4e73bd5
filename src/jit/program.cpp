#include <echelon/error.hpp>
#include <echelon/jit/program.hpp>
#include <iomanip>

#include "jit/build/compile.hpp"
#include "jit/load/loaded_code.hpp"
#include "jit/options/parse.hpp"
#include "jit/source/entry_point.hpp"
#include "jit/source/text.hpp"
#include "jit/source/type_names.hpp"
#include "jit/specialization.hpp"
#include "jit/support/digest.hpp"
#include "jit/support/files.hpp"
#include "jit/support/fork_guard.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

/// Keeps a program's code loaded, so that asking for a kernel again costs no load, and so that a
/// graph that captured one can run for as long as the program lives.
class code_keeper {
 public:
  jit::object_code keep(const built_code& code) {
    digest_builder key;
    key.add(code.made->bytes, code.made->log, code.why_not_cached);
    for (const auto& [name, symbol] : code.made->lowered_names) key.add(name, symbol);
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<loaded_code>& kept = kept_[key.finish()];
    if (!kept) kept = std::make_shared<loaded_code>(code);
    return code_access::make(kept, code.from_cache);
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<loaded_code>> kept_;
};

namespace {

/// NVRTC pastes a name into the source, where a line end or a semicolon would start other code.
void require_expression(std::string_view name) {
  if (trim(name).empty() ||
      name.find_first_of(std::string_view("\0\r\n;#\"", 6)) != std::string_view::npos) {
    throw error(concat(std::quoted(replace_all(std::string(name), std::string(1, '\0'), "\\0")),
                       " is not the name of a kernel or a variable"));
  }
}

/// The same code, in which `name` stands for `expression`.
built_code renamed(built_code code, const std::string& expression, std::string_view name) {
  const auto made = std::make_shared<artifact>(*code.made);
  made->lowered_names = {{std::string(name), code.made->lowered_names.at(expression)}};
  code.made = made;
  return code;
}

}  // namespace
}  // namespace echelon::ECHELON_DETAIL

namespace echelon::jit::inline ECHELON_RELEASE {

using detail::concat;
using detail::program_text;

program::program(std::string_view source, const program_options& options)
    : text_(std::make_shared<program_text>(
          program_text{detail::clean_source(source, "the source"), detail::checked(options)})),
      made_(std::make_shared<detail::code_keeper>()) {}

program program::from_file(const std::filesystem::path& path, const program_options& options) {
  program result("", options);
  result.text_->source =
      detail::clean_source(detail::read_named_file(path, detail::largest_source), concat(path));
  result.text_->file = std::filesystem::absolute(path);
  return result;
}

program& program::add_header(std::string_view name, std::string_view text) {
  if (name.empty() || name.find_first_of(std::string_view("\0\r\n", 3)) != std::string_view::npos) {
    throw error("a header's name must be one line that is not empty");
  }
  std::string clean = detail::clean_source(text, concat("the header ", name));
  // Copies of the program, and specialisations, keep the text that they were made from.
  if (text_.use_count() > 1) text_ = std::make_shared<program_text>(*text_);
  text_->headers[std::string(name)] = std::move(clean);
  return *this;
}

object_code program::compile(code_type form, const std::vector<std::string>& names) const {
  for (const std::string& name : names) detail::require_expression(name);
  const detail::fork_guard guard;
  return made_->keep(detail::compile(*text_, {.type = form, .expressions = names}));
}

object_code program::compile_kernel(std::string_view name,
                                    const detail::type_list* parameters) const {
  detail::require_expression(name);
  const detail::fork_guard guard;
  detail::compile_request request{
      .expressions = {std::string(name)}, .subject = concat("the kernel ", name), .runnable = true};
  if (parameters == nullptr) return made_->keep(detail::compile(*text_, request));

  const std::vector<std::string> types = detail::type_names(*parameters, 0);
  request.expressions = {
      concat("static_cast<void (*)(", detail::join(types, ", "), ")>(", name, ')')};
  request.subject += concat(" as void(", detail::join(types, ", "), ')');
  const bool by_header = detail::dialect_of(*text_) >= 17;
  if (const std::string checks = detail::layout_checks(*parameters, false, by_header);
      !checks.empty()) {
    request.generated = detail::generated_start + checks;
    if (by_header) request.generated_needs = "echelon/jit/layout.hpp";
  }
  return made_->keep(
      detail::renamed(detail::compile(*text_, request), request.expressions.front(), name));
}

specialization program::specialize_texts(std::string_view name,
                                         const std::vector<std::string>& arguments) const {
  return specialization(
      std::make_shared<detail::specialization_state>(text_, detail::functor_name(name, arguments)));
}

}  // namespace echelon::jit::inline ECHELON_RELEASE
