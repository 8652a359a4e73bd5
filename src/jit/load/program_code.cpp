#include "jit/load/program_code.hpp"

#include <algorithm>
#include <echelon/error.hpp>

#include "jit/load/symbols.hpp"
#include "jit/support/digest.hpp"
#include "jit/support/fork_guard.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// Whether what both define is the same in both.
bool are_alike(const built_code& one, const built_code& other) {
  return (!one.origin.sources.empty() && one.origin == other.origin) ||
         one.made->bytes == other.made->bytes;
}

/// By name, since a symbol may differ between compiles.
std::set<std::string> written_names(const built_code& code) {
  std::set<std::string> names;
  for (const std::string& symbol : code.written.value_or(std::vector<std::string>()))
    names.insert(variable_name(symbol));
  for (const variable_facts& variable : code.facts.variables) {
    if (!code.written && !variable.is_constant) names.insert(variable_name(variable.symbol));
  }
  return names;
}

}  // namespace

jit::object_code program_code::keep(const built_code& code) {
  const fork_guard guard;
  digest_builder key;
  key.add(code.made->bytes, code.made->log, code.why_not_cached, code.origin.sources,
          code.origin.shape);
  for (const auto& [name, symbol] : code.made->lowered_names) key.add(name, symbol);
  return code_access::make(recent_.keep(key.finish(), std::make_shared<loaded_code>(code)),
                           code.facts.variables.empty() ? nullptr : shared_from_this(),
                           code.from_cache);
}

program_code::member program_code::use(const member& own, std::span<const std::string> kernels,
                                       const std::string& variable) {
  const fork_guard guard;
  const std::scoped_lock lock(mutex_);
  let_go_of_older(own->code);
  std::erase_if(in_use_, [](const auto& any) { return any.expired(); });
  std::vector<member> used;
  for (const auto& any : in_use_) {
    if (member code = any.lock()) used.push_back(std::move(code));
  }

  // PTX lacks the assembler's options, which only kernels care about. What is not in use yet may
  // need a link.
  const auto serves = [&](const built_code& other, bool is_used) {
    const bool is_same_form = other.type == own->code.type &&
                              (is_used || other.facts.is_finished == own->code.facts.is_finished);
    const auto has = [&](const std::string& symbol) {
      return std::ranges::count(other.kernels(), symbol) > 0;
    };
    return (is_same_form || (is_used && !variable.empty())) && are_alike(own->code, other) &&
           std::ranges::all_of(kernels, has) &&
           (variable.empty() || find_variable(other.facts, variable) != nullptr);
  };
  const auto found =
      std::ranges::find_if(used, [&](const member& any) { return serves(any->code, true); });
  member home = found != used.end() ? *found : own;
  for (const member& any : found != used.end() ? std::vector<member>() : recent_.all()) {
    if (any->code.kernels().size() > home->code.kernels().size() && serves(any->code, false))
      home = any;
  }

  // The driver finds no variable in a relocatable cubin, which the caller says.
  if (!variable.empty() && home->code.type == jit::code_type::cubin &&
      !home->code.facts.is_finished)
    return home;
  if (found != used.end() && variable.empty()) return home;
  for (const member& other : used) {
    // Code for two architectures runs on two devices, each of which has its own variables anyway.
    if (other != home && other->code.compiled_for == home->code.compiled_for)
      require_one_copy(home->code, other->code, variable);
  }
  if (found == used.end()) in_use_.push_back(home);
  if (!variable.empty()) accessed_.insert(variable);
  if (!variable.empty() || !written_names(home->code).empty()) lasting_.insert(home);
  return home;
}

void program_code::let_go_of_older(const built_code& code) {
  if (!accessed_.empty() || code.origin.sources.empty()) return;
  const auto is_older = [&](const member& any) {
    return any->code.origin.sources != code.origin.sources &&
           any->code.compiled_for == code.compiled_for && any->code.made->bytes != code.made->bytes;
  };
  recent_.erase_if([&](const member& any) { return lasting_.contains(any) && is_older(any); });
  std::erase_if(lasting_, is_older);
}

void program_code::require_one_copy(const built_code& code, const built_code& other,
                                    const std::string& asked) const {
  std::set<std::string> changing = accessed_;
  changing.merge(written_names(code));
  changing.merge(written_names(other));
  if (!asked.empty()) changing.insert(asked);
  for (const std::string& name : changing) {
    if (find_variable(code.facts, name) == nullptr || find_variable(other.facts, name) == nullptr)
      continue;
    throw error(concat("the variable ", name,
                       " would have two copies, since this program was compiled twice: for "
                       "templates that were asked "
                       "for one at a time, for two shapes of a specialisation, in two forms such "
                       "as PTX and a cubin, or after a header or "
                       "the default options changed while the old code is in use. To share it, "
                       "first give all the names to one compile, as in "
                       "program.compile_runnable({\"f<int>\", \"f<float>\"}), or pass its address "
                       "as an argument. For separate copies, make a program for each"));
  }
}

}  // namespace echelon::ECHELON_DETAIL
