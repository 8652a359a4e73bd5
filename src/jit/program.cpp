#include <echelon/error.hpp>
#include <echelon/jit/program.hpp>
#include <iomanip>

#include "jit/kernel_template.hpp"
#include "jit/load/loaded_kernel.hpp"
#include "jit/options/parse.hpp"
#include "jit/source/entry_point.hpp"
#include "jit/source/nvvm_ir.hpp"
#include "jit/source/symbols.hpp"
#include "jit/source/text.hpp"
#include "jit/source/type_names.hpp"
#include "jit/specialization.hpp"
#include "jit/support/files.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

namespace {

/// NVRTC pastes a name into the source, where a line end or a semicolon would start other code.
void require_expression(std::string_view name) {
  if (trim(name).empty() ||
      name.find_first_of(std::string_view("\0\r\n;#\"", 6)) != std::string_view::npos) {
    throw error(concat(std::quoted(replace_all(std::string(name), std::string(1, '\0'), "\\0")),
                       " is not the name of a kernel or a variable"));
  }
}

void require_cpp(const program_text& text, const char* call) {
  if (text.is_nvvm_ir) throw error(concat(call, " is for C++, but this program is NVVM IR"));
}

/// NVVM IR has nothing to instantiate, so a name is only looked for.
void require_symbols(const built_code& code, const std::vector<std::string>& names) {
  if (!code.facts.kernels) return;
  for (std::string_view name : names) {
    consume(name, "&");
    if (symbols_named(name, *code.facts.kernels).empty() &&
        find_variable(code.facts, name) == nullptr) {
      throw error(concat("this NVVM IR has no kernel or variable named ", std::quoted(name),
                         ". Its kernels are: ", listing(*code.facts.kernels)));
    }
  }
}

jit::object_code compile_names(const std::shared_ptr<const program_text>& text,
                               program_code& program, const compile_request& request) {
  for (const std::string& name : request.expressions) require_expression(name);
  const built_code code = code_now(seek(text, request));
  if (text->is_nvvm_ir) require_symbols(code, request.expressions);
  return keep_for(program, code);
}

compile_request kernel_request(const program_text& text, std::string_view name,
                               const type_list* parameters) {
  require_expression(name);
  compile_request request{.expressions = {std::string(name)}, .runnable = true};
  if (text.is_nvvm_ir) return request;
  request.subject = concat("the kernel ", name);
  if (parameters == nullptr) return request;

  const std::vector<std::string> types = type_names(*parameters, 0);
  request.expressions = {concat("static_cast<void (*)(", join(types, ", "), ")>(", name, ')')};
  request.subject += concat(" as void(", join(types, ", "), ')');
  const bool by_header = dialect_of(options_in_force(text)) >= 17;
  if (const std::string checks = layout_checks(*parameters, false, by_header); !checks.empty()) {
    request.generated = generated_start + checks;
    if (by_header) request.generated_needs = "echelon/jit/layout.hpp";
  }
  if (const std::string matcher = signature_matcher(types); by_header && !matcher.empty()) {
    request.released_expression = request.expressions.front();
    request.expressions = {concat("static_cast<decltype(echelon_match(", name, "))>(", name, ')')};
    request.generated += generated_start + matcher;
  }
  return request;
}

/// The code of a `kernel_request`, in which `name` stands for the one expression that it has.
built_code with_kernel(built_code code, std::string_view name, bool is_nvvm_ir) {
  if (is_nvvm_ir) {
    require_symbols(code, {std::string(name)});
  } else if (!code.made->lowered_names.contains(name)) {
    const auto made = std::make_shared<artifact>(*code.made);
    made->lowered_names = {{std::string(name), code.made->lowered_names.begin()->second}};
    code.made = made;
  }
  return code;
}

/// Names an empty kernel whose symbol shows the parameters of the kernel `name`.
std::string twin_of(std::string_view name) {
  return concat("static_cast<decltype(+", name, ")>(echelon_twin)");
}

std::shared_ptr<loaded_kernel> kernel_from(const std::shared_ptr<const program_text>& text,
                                           const std::shared_ptr<program_code>& program,
                                           std::string_view name, const compile_request& request) {
  const auto make = [sought = seek(text, request), program, own = std::string(name),
                     is_ir = text->is_nvvm_ir](bool may_skip) -> std::shared_ptr<loaded_kernel> {
    const auto code = may_skip ? code_if_needed(sought) : code_now(sought);
    if (!code) return nullptr;
    auto kernel = code_access::kernel(keep_for(*program, with_kernel(*code, own, is_ir)), own);
    const text_map& symbols = code->made->lowered_names;
    if (const auto twin = symbols.find(twin_of(own)); twin != symbols.end())
      kernel->declare(describe_symbol(twin->second).parameters);
    return kernel;
  };
  std::shared_ptr<loaded_kernel> ready = make(true);
  return ready ? ready : std::make_shared<loaded_kernel>(make);
}

}  // namespace
}  // namespace echelon::ECHELON_DETAIL

namespace echelon::jit::inline ECHELON_RELEASE {

using detail::concat;
using detail::program_text;

program::program(std::string_view source, const program_options& options)
    : text_(std::make_shared<program_text>(
          program_text{detail::clean_source(source, "the source"), detail::checked(options)})),
      code_(std::make_shared<detail::program_code>()) {}

program program::from_file(const std::filesystem::path& path, const program_options& options) {
  program result("", options);
  result.text_->source =
      detail::clean_source(detail::read_named_file(path, detail::largest_source), concat(path));
  result.text_->file = std::filesystem::absolute(path);
  return result;
}

program program::from_nvvm_ir(std::string_view ir, const program_options& options) {
  program result("", options);
  result.text_->source = detail::clean_ir(ir);
  result.text_->is_nvvm_ir = true;
  return result;
}

program& program::add_header(std::string_view name, std::string_view text) {
  detail::require_cpp(*text_, "add_header");
  if (name.empty() || name.find_first_of(std::string_view("\0\r\n", 3)) != std::string_view::npos) {
    throw error("a header's name must be one line that is not empty");
  }
  std::string clean = detail::clean_source(text, concat("the header ", name));
  if (const auto old = text_->headers.find(name);
      old != text_->headers.end() && old->second == clean)
    return *this;
  code_ = std::make_shared<detail::program_code>();
  // Copies of the program, specialisations and jobs keep the text that they were made from.
  if (text_.use_count() > 1) text_ = std::make_shared<program_text>(*text_);
  text_->headers[std::string(name)] = std::move(clean);
  return *this;
}

object_code program::compile(code_type form, const std::vector<std::string>& names) const {
  return detail::compile_names(text_, *code_, {.type = form, .expressions = names});
}

object_code program::compile_runnable(const std::vector<std::string>& names) const {
  return detail::compile_names(text_, *code_, {.expressions = names, .runnable = true});
}

std::shared_ptr<detail::loaded_kernel> program::compile_kernel(
    std::string_view name, const detail::type_list* parameters) const {
  return detail::kernel_from(text_, code_, name, detail::kernel_request(*text_, name, parameters));
}

kernel<> program::typed_kernel(std::string_view name) const {
  detail::require_cpp(*text_, "typed_kernel");
  detail::compile_request request = detail::kernel_request(*text_, name, nullptr);
  request.expressions.push_back(detail::twin_of(name));
  request.generated = concat(detail::generated_start,
                             "template <class... P> __global__ void echelon_twin(P...) {}\n");
  return jit::kernel<>(detail::kernel_from(text_, code_, name, request));
}

void program::start_kernel(std::string_view name, const detail::type_list* parameters,
                           const detail::code_receiver& receive,
                           detail::compile_owner& owner) const {
  detail::obtain_later(
      [&] { return detail::seek(text_, detail::kernel_request(*text_, name, parameters)); }, owner,
      [receive, own = std::string(name), is_ir = text_->is_nvvm_ir,
       program = code_](const detail::code_maker& make) {
        receive([&] { return program->keep(detail::with_kernel(make(), own, is_ir)); });
      });
}

specialization program::specialize_with(std::string_view name,
                                        detail::template_arguments values) const {
  detail::require_cpp(*text_, "specialize");
  return specialization(std::make_shared<detail::specialization_state>(
      text_, code_, detail::functor_of(name, values)));
}

kernel_template<> program::kernel_template(std::string_view name, std::size_t capacity) const {
  detail::require_cpp(*text_, "kernel_template");
  return {detail::make_template(text_, code_, name, capacity), {}};
}

}  // namespace echelon::jit::inline ECHELON_RELEASE
