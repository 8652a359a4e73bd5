#include <cstdlib>
#include <echelon/error.hpp>
#include <mutex>

#include "jit/options/parse.hpp"
#include "support/joined.hpp"
#include "support/lasting.hpp"
#include "support/text.hpp"

namespace echelon::jit::inline ECHELON_RELEASE {
namespace {

using pair_list = std::vector<std::pair<std::string, std::string>>;

template <class Options>
std::vector<std::string> render(const Options& given, backend target) {
  detail::checked(given);  // only to refuse contradictions
  return detail::flags_for(detail::options_builder(given).options, target);
}

std::mutex defaults_mutex;

std::optional<program_options>& chosen_defaults() {
  static const detail::lasting<std::optional<program_options>> chosen;
  return *chosen;
}

}  // namespace

program_options program_options::from(const pair_list& pairs) {
  return detail::from_pairs<program_options>(pairs);
}

program_options program_options::parse(std::string_view flags) {
  return detail::from_flags<program_options>(flags);
}

std::vector<std::string> program_options::to_flags(backend target) const {
  return render(*this, target);
}

linker_options linker_options::from(const pair_list& pairs) {
  return detail::from_pairs<linker_options>(pairs);
}

linker_options linker_options::parse(std::string_view flags) {
  return detail::from_flags<linker_options>(flags);
}

std::vector<std::string> linker_options::to_flags(backend target) const {
  return render(*this, target);
}

// Defaulted in the header, GCC 14 would build these in an importer, where it finds no
// std::operator==.
bool program_options::operator==(const program_options&) const = default;
bool linker_options::operator==(const linker_options&) const = default;

ECHELON_JOINED void set_default_options(const program_options& options) {
  render(options, backend::nvrtc);
  const std::scoped_lock lock(defaults_mutex);
  chosen_defaults() = options;
}

ECHELON_JOINED program_options default_options() {
  const std::scoped_lock lock(defaults_mutex);
  if (const auto& chosen = chosen_defaults()) return *chosen;
  try {
    const char* flags = std::getenv("ECHELON_JIT_FLAGS");
    return program_options::parse(flags == nullptr ? "" : flags);
  } catch (const error& failure) {
    throw error(detail::concat("ECHELON_JIT_FLAGS: ", failure.what()));
  }
}

}  // namespace echelon::jit::inline ECHELON_RELEASE
