#include "jit/load/program_code.hpp"

#include <algorithm>

#include "jit/source/symbols.hpp"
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
bool may_write(const built_code& code, const std::string& name) {
  const variable_facts* const variable = find_variable(code.facts, name);
  if (variable == nullptr || variable->is_constant) return false;
  const auto& written = code.surveyed->written_variables;
  return !written || std::ranges::count(*written, name, variable_name) > 0;
}

/// All of its variables, for a kernel of which that is not known.
std::set<std::string> reached_by(const built_code& code, std::span<const std::string> kernels) {
  const text_map& known = code.surveyed->reached_variables;
  std::set<std::string> names;
  for (const std::string& kernel : kernels) {
    if (const auto found = known.find(kernel); found != known.end()) {
      for (const std::string_view symbol : split(found->second, " "))
        names.insert(variable_name(std::string(symbol)));
    } else {
      for (const variable_facts& variable : code.facts.variables)
        names.insert(variable_name(variable.symbol));
    }
  }
  return names;
}

std::string describe_split(const std::string& name, const built_code& one, const built_code& other,
                           bool by_host) {
  const std::string start = concat("the variable ", name, ", which ",
                                   by_host ? "the host has asked for" : "device code may write",
                                   ", would have two copies, since ");
  if (one.origin.sources != other.origin.sources) {
    return start +
           "a header or the default options have changed while the program's old code is in use. " +
           (by_host ? "Make a new program" : "Drop the old kernels first, or make a new program");
  }
  const bool is_shape = !one.origin.shape.empty() || !other.origin.shape.empty();
  return concat(
      start,
      is_shape
          ? "each shape of a specialisation is compiled by itself. To share it, pass its memory as "
            "an argument"
          : "this program was compiled twice. To share it, first give all the names to one "
            "compile, as in "
            "program.compile_runnable({\"f<int>\", \"f<float>\"}), and take variables from that",
      ". For separate copies, make a program for each",
      by_host ? "" : ". If it is only read, declare it const outside any function");
}

}  // namespace

jit::object_code program_code::keep(const built_code& code) {
  const fork_guard guard;
  digest_builder key;
  key.add(code.made->bytes, code.made->log, code.why_not_cached, code.origin.sources,
          code.origin.shape, code.recipe);
  for (const auto& [name, symbol] : code.made->lowered_names) key.add(name, symbol);
  return code_access::make(recent_.keep(key.finish(), std::make_shared<loaded_code>(code)),
                           code.facts.variables.empty() ? nullptr : shared_from_this(),
                           code.from_cache);
}

program_code::member program_code::use(const member& own, std::span<const std::string> kernels,
                                       const std::string& variable) {
  const guarded_lock lock(mutex_);
  let_go_of_older(own->code);
  std::erase_if(in_use_, [](const used_code& any) { return any.code.expired(); });
  const bool by_host = !variable.empty();
  std::string refusal;
  for (const member& home : homes_for(own, kernels, variable)) {
    // The driver finds no variable in a relocatable cubin, which the caller says.
    if (by_host && home->code.type == jit::code_type::cubin && !home->code.facts.is_finished)
      return home;
    const name_set reached = by_host ? name_set{variable} : reached_by(home->code, kernels);
    if (const std::string split = find_split(home, reached, by_host); !split.empty()) {
      if (refusal.empty()) refusal = split;
      continue;
    }
    const auto found =
        std::ranges::find(in_use_, home, [](const used_code& any) { return any.code.lock(); });
    used_code& used = found != in_use_.end() ? *found : in_use_.emplace_back(used_code{home});
    used.reached.insert(reached.begin(), reached.end());
    if (by_host) accessed_.insert(variable);
    if (by_host ||
        std::ranges::any_of(reached, [&](const auto& name) { return may_write(home->code, name); }))
      used.kept = home;
    return home;
  }
  throw split_variable(refusal);
}

std::vector<program_code::member> program_code::homes_for(const member& own,
                                                          std::span<const std::string> kernels,
                                                          const std::string& variable) {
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
  std::vector<member> homes;
  for (const used_code& any : in_use_) {
    if (member code = any.code.lock(); code && serves(code->code, true))
      homes.push_back(std::move(code));
  }
  member widest = own;
  for (const member& any : recent_.all()) {
    if (any->code.kernels().size() > widest->code.kernels().size() && serves(any->code, false))
      widest = any;
  }
  homes.push_back(widest);
  return homes;
}

std::string program_code::find_split(const member& home, const name_set& reached,
                                     bool by_host) const {
  for (const used_code& any : in_use_) {
    const member other = any.code.lock();
    // Code for two architectures runs on two devices, each of which has its own variables anyway.
    if (!other || other == home || other->code.compiled_for != home->code.compiled_for) continue;
    for (const std::string& name : reached) {
      const bool is_hosts = by_host || accessed_.contains(name);
      if (any.reached.contains(name) &&
          (is_hosts || may_write(home->code, name) || may_write(other->code, name)))
        return describe_split(name, home->code, other->code, is_hosts);
    }
  }
  return "";
}

void program_code::let_go_of_older(const built_code& code) {
  if (!accessed_.empty() || code.origin.sources.empty()) return;
  for (used_code& any : in_use_) {
    if (!any.kept || any.kept->code.origin.sources == code.origin.sources ||
        any.kept->code.compiled_for != code.compiled_for ||
        any.kept->code.made->bytes == code.made->bytes)
      continue;
    recent_.erase(any.kept);
    any.kept = nullptr;
  }
}

}  // namespace echelon::ECHELON_DETAIL
