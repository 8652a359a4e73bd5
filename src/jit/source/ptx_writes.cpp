#include "jit/source/ptx_writes.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "jit/source/text.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

using name_list = std::vector<std::string_view>;

/// Where values come from, in any order of the instructions.
class address_flow {
 public:
  void begin_function() { ++function_; }
  void declare_parameter(std::string_view name) { parameters_.emplace(name); }

  /// The first `results` operands are set from the rest.
  void add(std::string_view opcode, const name_list& operands, std::size_t results) {
    const std::string_view verb = opcode.substr(0, opcode.find('.'));
    if (verb == "call") return call(operands);
    // Through a parameter's address, anything may become of what it holds.
    for (const std::string_view operand : operands) {
      if (parameters_.contains(operand) && !opcode.starts_with("ld.param"))
        escaped_.push_back(value_of(operand));
    }
    if (opcode.starts_with("st.param") && !operands.empty() && operands[0].starts_with("param")) {
      for (const std::string_view given : std::span(operands).subspan(1))
        passed_.emplace(operands[0], given);
    } else if (opcode.starts_with("ld.param") ||
               is_among(verb, "add and cvt cvta mad mov or selp sub")) {
      for (std::size_t result = 0; result < results; ++result) {
        for (std::size_t source = results; source < operands.size(); ++source)
          sources_.emplace(value_of(operands[result]), value_of(operands[source]));
      }
    } else if (!is_among(verb, "ld ldu prefetch setp")) {
      for (const std::string_view operand : operands) escaped_.push_back(value_of(operand));
    }
  }

  /// The names, other than those of registers, that lead to an escape.
  std::set<std::string> finish() {
    for (const auto& [parameter, given] : arguments_) {
      if (parameters_.contains(parameter))
        sources_.emplace(value{0, parameter}, given);
      else
        escaped_.push_back(given);
    }
    std::set<value> seen;
    std::set<std::string> names;
    while (!escaped_.empty()) {
      const value one = std::move(escaped_.back());
      escaped_.pop_back();
      if (!seen.insert(one).second) continue;
      if (one.first == 0) names.insert(one.second);
      for (auto [from, last] = sources_.equal_range(one); from != last; ++from)
        escaped_.push_back(from->second);
    }
    return names;
  }

  static bool is_name(std::string_view token) {
    return token[0] == '%' || (is_word_character(token[0]) && (token[0] < '0' || token[0] > '9'));
  }

 private:
  /// A register with the number of its function, or any other name with 0.
  using value = std::pair<int, std::string>;

  [[nodiscard]] value value_of(std::string_view name) const {
    return {name[0] == '%' ? function_ : 0, std::string(name)};
  }

  /// As in `call (retval0), f, (param0, param1)`, where `f` reads `f_param_0` and `f_param_1`.
  void call(const name_list& operands) {
    const auto callee = std::ranges::find_if_not(
        operands, [](std::string_view any) { return any.starts_with("retval"); });
    for (const auto& [slot, given] : std::exchange(passed_, {})) {
      arguments_.emplace_back(
          callee == operands.end() ? "" : concat(*callee, "_param_", slot.substr(5)),
          value_of(given));
    }
  }

  int function_ = 1;
  std::multimap<value, value> sources_;
  std::vector<value> escaped_;
  /// Of the functions that have a body here.
  std::set<std::string, std::less<>> parameters_;
  /// To the call that follows.
  std::multimap<std::string_view, std::string_view> passed_;
  /// Each parameter that a call sets, and to what.
  std::vector<std::pair<std::string, value>> arguments_;
};

/// Of each function and initialiser.
using mention_map = std::map<std::string_view, std::set<std::string_view>>;

std::string variables_reached(std::string_view kernel, mention_map& mentions,
                              const ptx_facts& facts) {
  std::set<std::string_view> seen;
  for (name_list next{kernel}; !next.empty();) {
    const std::string_view name = next.back();
    next.pop_back();
    if (seen.insert(name).second) std::ranges::copy(mentions[name], std::back_inserter(next));
  }
  std::string symbols;
  for (const variable_facts& variable : facts.variables) {
    if (seen.contains(variable.symbol)) symbols += variable.symbol + ' ';
  }
  return symbols;
}

}  // namespace

void survey_variables(std::string_view ptx, const ptx_facts& facts, artifact& made) {
  std::vector<std::string>& written = made.written_variables.emplace();
  if (facts.variables.empty()) return;
  address_flow flow;
  mention_map mentions;
  std::string_view function;
  std::string_view owner;
  std::string_view opcode;
  name_list operands;
  std::size_t results = 0;
  bool is_vector = false;
  for (std::string_view token; !(token = next_ptx_token(ptx)).empty();) {
    if (token == ".entry" || token == ".func") flow.begin_function();
    if (token == ".loc" || token == ".file") {
      ptx.remove_prefix(std::min(ptx.find('\n'), ptx.size()));  // these end in no semicolon
    } else if (token == ".section") {
      break;  // debug information, which names every variable
    } else if (token == "=") {
      opcode = "initialiser";
      if (!operands.empty()) owner = operands.back();
      operands.clear();
    } else if (token == ";" || (token == "{" && opcode.starts_with('.')) ||
               (token == ":" && operands.empty() && opcode.starts_with('$'))) {
      if (token == ";" && !opcode.empty() && opcode[0] != '.') {
        flow.add(opcode, operands, results);
        for (const std::string_view name : operands) {
          if (name[0] != '%') mentions[owner].insert(name);
        }
      } else if (token == "{") {
        for (const std::string_view name : operands) flow.declare_parameter(name);
        // Its result stands before its name.
        const auto name = std::ranges::find_if_not(
            operands, [](std::string_view any) { return any.starts_with("func_retval"); });
        if (name != operands.end()) function = *name;
      }
      owner = function;
      opcode = {};
      operands.clear();
      results = 0;
    } else if (token == "{" || token == "}") {
      is_vector = token == "{" && !opcode.empty();
    } else if (token == ",") {
      if (results == 0 && !is_vector) results = operands.size();
    } else if (!opcode.empty()) {
      if (address_flow::is_name(token)) operands.push_back(token);
    } else if (token != "@" && token != "!" && token[0] != '%') {
      opcode = token;
    }
  }
  const std::set<std::string> escaped = flow.finish();
  for (const variable_facts& variable : facts.variables) {
    if (!variable.is_constant && escaped.contains(variable.symbol))
      written.push_back(variable.symbol);
  }
  for (const std::string& kernel : facts.kernels)
    made.reached_variables[kernel] = variables_reached(kernel, mentions, facts);
}

}  // namespace echelon::ECHELON_DETAIL
