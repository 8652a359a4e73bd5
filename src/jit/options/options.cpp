#include <cstdlib>
#include <echelon/error.hpp>
#include <mutex>

#include "jit/options/parse.hpp"
#include "support/joined.hpp"
#include "support/text.hpp"

namespace echelon::jit::inline ECHELON_RELEASE {
namespace {

using detail::settings;
using detail::stage;
using pair_list = std::vector<std::pair<std::string, std::string>>;

std::vector<std::string> render(const settings& given, backend target) {
  detail::fold_extra_flags(given);  // only to refuse contradictions
  return given.flags(target);
}

std::mutex defaults_mutex;
std::optional<program_options> defaults;

}  // namespace

program_options program_options::from(const pair_list& pairs) {
  return detail::from_pairs(stage::compile, pairs).to_program_options();
}

program_options program_options::parse(std::string_view flags) {
  return detail::from_flags(stage::compile, flags).to_program_options();
}

std::vector<std::string> program_options::to_flags(backend target) const {
  return render(settings(*this), target);
}

linker_options linker_options::from(const pair_list& pairs) {
  return detail::from_pairs(stage::link, pairs).to_linker_options();
}

linker_options linker_options::parse(std::string_view flags) {
  return detail::from_flags(stage::link, flags).to_linker_options();
}

std::vector<std::string> linker_options::to_flags(backend target) const {
  return render(settings(*this), target);
}

// Defaulted in the header, GCC 14 would build these in an importer, where it finds no
// std::operator==.
bool program_options::operator==(const program_options&) const = default;
bool linker_options::operator==(const linker_options&) const = default;

ECHELON_JOINED void set_default_options(const program_options& options) {
  render(settings(options), backend::nvrtc);
  const std::scoped_lock lock(defaults_mutex);
  defaults = options;
}

ECHELON_JOINED program_options default_options() {
  const std::scoped_lock lock(defaults_mutex);
  if (defaults) return *defaults;
  try {
    const char* flags = std::getenv("ECHELON_JIT_FLAGS");
    return program_options::parse(flags == nullptr ? "" : flags);
  } catch (const error& failure) {
    throw error(detail::concat("ECHELON_JIT_FLAGS: ", failure.what()));
  }
}

}  // namespace echelon::jit::inline ECHELON_RELEASE
