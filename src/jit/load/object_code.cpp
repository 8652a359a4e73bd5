#include <algorithm>
#include <iomanip>

#include "jit/load/loaded_kernel.hpp"
#include "jit/load/program_code.hpp"
#include "jit/source/text.hpp"
#include "jit/support/files.hpp"
#include "support/text.hpp"

namespace echelon::jit::inline ECHELON_RELEASE {
namespace {

constexpr std::uintmax_t largest_file = std::uintmax_t{1} << 31;

detail::built_code users_code(code_type type, std::string_view bytes) {
  if (type == code_type::ptx) {
    detail::consume(bytes, detail::byte_order_mark);
    if (bytes.ends_with('\0')) bytes.remove_suffix(1);  // NVRTC counts it
  }
  return {type, {std::make_shared<detail::artifact>(detail::artifact{std::string(bytes)})}};
}

}  // namespace

object_code::object_code(code_type type, std::string_view bytes)
    : code_(std::make_shared<detail::loaded_code>(users_code(type, bytes))) {}

object_code object_code::from_file(code_type type, const std::filesystem::path& path) {
  const std::string bytes = detail::read_named_file(path, largest_file);
  try {
    return {type, bytes};
  } catch (const error& failure) {
    throw error(detail::concat(path, ": ", failure.what()));
  }
}

code_type object_code::type() const { return code_->code.type; }

std::string_view object_code::bytes() const { return code_->code.made->bytes; }

std::string object_code::log() const { return code_->code.made->log; }

std::string object_code::why_not_cached() const { return code_->code.why_not_cached; }

std::string object_code::lowered_name(std::string_view name) const {
  return code_->symbol_of(name);
}

std::shared_ptr<detail::loaded_kernel> object_code::find_kernel(std::string_view name) const {
  code_->require_loadable();
  const std::string symbol = code_->symbol_of(name);
  const auto& kernels = code_->code.facts.kernels;
  if (kernels && std::ranges::find(*kernels, symbol) == kernels->end()) {
    throw error(detail::concat(std::quoted(name), " is no __global__ function in this ",
                               detail::name_of(type())));
  }
  const std::shared_ptr<detail::loaded_code> home =
      program_ ? program_->use(code_, {&symbol, 1}) : code_;
  return {home, &home->kernel(symbol)};
}

CUlibrary object_code::native_handle() const {
  code_->require_loadable();
  const auto home = program_ ? program_->use(code_, code_->code.kernels()) : code_;
  CUlibrary library = nullptr;
  detail::require(home->load(&library), "load the code");
  return library;
}

}  // namespace echelon::jit::inline ECHELON_RELEASE
