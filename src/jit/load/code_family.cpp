#include "jit/load/code_family.hpp"

#include <algorithm>
#include <cstdio>
#include <echelon/error.hpp>

#include "jit/load/loaded_code.hpp"
#include "jit/load/symbols.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

std::span<const std::string> kernels_of(const built_code& code) {
  return code.facts.kernels ? std::span(*code.facts.kernels) : std::span<const std::string>();
}

bool has_kernels(const built_code& code, std::span<const std::string> symbols) {
  return std::ranges::all_of(symbols, [&](const std::string& symbol) {
    return std::ranges::count(kernels_of(code), symbol) > 0;
  });
}

/// Whether what both define is the same in both.
bool are_alike(const built_code& one, const built_code& other) {
  return (!one.origin.empty() && one.origin == other.origin) ||
         one.made->bytes == other.made->bytes;
}

/// The name of a variable that `one` may write and `other` has too. Else empty.
std::string find_written(const built_code& one, const built_code& other) {
  const auto& written = one.made->written_variables;
  for (const variable_facts& variable : one.facts.variables) {
    if (written ? std::ranges::count(*written, variable.symbol) == 0 : variable.is_constant)
      continue;
    if (std::string name = variable_name(variable.symbol);
        find_variable(other.facts, name) != nullptr)
      return name;
  }
  return "";
}

std::string describe_split(const std::string& name) {
  return concat(
      "the variable ", name,
      " has two copies, since this program was compiled twice: for templates that were asked for "
      "one "
      "at a time, for a specialisation, in two forms such as PTX and a cubin, or after a header or "
      "the default options changed. To share it, first give all the "
      "names to one compile, as in program.compile_runnable({\"f<int>\", \"f<float>\"}), or "
      "pass its address as an argument. For separate copies, make a program for each");
}

}  // namespace

void code_family::offer(const member& code) {
  const std::scoped_lock lock(mutex_);
  if (!code->code.facts.variables.empty()) offered_.push_back(code);
}

bool code_family::is_in_use(const member& code) const {
  return std::ranges::any_of(in_use_, [&](const auto& other) { return other.lock() == code; });
}

code_family::member code_family::best_home(const member& own, std::span<const std::string> kernels,
                                           const std::string& variable) {
  // A specialisation is not offered: its kernel has one symbol for every shape.
  if (std::ranges::none_of(offered_, [&](const auto& other) { return other.lock() == own; }))
    return own;
  const auto rank = [&](const member& code) {
    return std::pair(is_in_use(code), kernels_of(code->code).size());
  };
  member best = own;
  for (const std::weak_ptr<loaded_code>& offered : offered_) {
    const member other = offered.lock();
    if (!other || rank(other) <= rank(best)) continue;
    // PTX lacks the assembler's options, which only kernels care about. What is not in use yet may
    // need a link.
    const bool is_same_form =
        other->code.type == own->code.type &&
        (is_in_use(other) || other->code.facts.is_finished == own->code.facts.is_finished);
    const bool serves = variable.empty()
                            ? is_same_form
                            : (is_same_form || is_in_use(other)) &&
                                  find_variable(other->code.facts, variable) != nullptr;
    if (serves && are_alike(own->code, other->code) && has_kernels(other->code, kernels))
      best = other;
  }
  return best;
}

void code_family::take(const member& code, const std::set<std::string>& accessed) {
  const bool is_new = !is_in_use(code);
  for (const std::weak_ptr<loaded_code>& used : in_use_) {
    const member other = used.lock();
    // Code for two architectures runs on two devices, each of which has its own variables anyway.
    if (!other || other == code || other->code.compiled_for != code->code.compiled_for) continue;
    for (const std::string& name : accessed) {
      if (find_variable(code->code.facts, name) != nullptr &&
          find_variable(other->code.facts, name) != nullptr)
        throw error(describe_split(name));
    }
    // A program that never reads it from the host may be right all the same, as with a scratch
    // counter.
    if (!is_new || has_warned_) continue;
    std::string name = find_written(code->code, other->code);
    if (name.empty()) name = find_written(other->code, code->code);
    has_warned_ = !name.empty();
    if (has_warned_)
      std::fputs(concat("echelon: warning: ", describe_split(name), ".\n").c_str(), stderr);
  }
  if (is_new) in_use_.push_back(code);
}

code_family::member code_family::home_of_kernels(const member& own,
                                                 const std::vector<std::string>& symbols) {
  if (own->code.facts.variables.empty()) return own;
  const std::scoped_lock lock(mutex_);
  member home = best_home(own, symbols, "");
  if (!is_in_use(home)) take(home, accessed_);
  return home;
}

code_family::member code_family::home_of_variable(const member& own, const std::string& name) {
  const std::scoped_lock lock(mutex_);
  // The kernels that go with it are those of `own`.
  member home = best_home(own, kernels_of(own->code), name);
  if (home->code.type == jit::code_type::cubin && !home->code.facts.is_finished) {
    throw error(concat("the variable ", name,
                       " is in a relocatable cubin, where the driver does not find it. Take it "
                       "from a link, or from the program's compile_runnable()"));
  }
  std::set<std::string> accessed = accessed_;
  accessed.insert(name);
  take(home, accessed);
  accessed_ = std::move(accessed);
  return home;
}

}  // namespace echelon::ECHELON_DETAIL
