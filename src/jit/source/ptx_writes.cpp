#include "jit/source/ptx_writes.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "jit/source/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

using name_list = std::vector<std::string_view>;

/// Where values come from, in one function and in any order of its instructions.
class address_flow {
 public:
  /// The first `results` operands are set from the rest.
  void add(std::string_view opcode, const name_list& operands, std::size_t results) {
    opcode = opcode.substr(0, opcode.find('.'));
    if (is_among(opcode, "ld ldu prefetch setp")) return;
    if (!is_among(opcode, "add and cvt cvta mad mov or selp sub")) {
      escaped_.insert(escaped_.end(), operands.begin(), operands.end());
      return;
    }
    for (std::size_t result = 0; result < results; ++result) {
      for (std::size_t source = results; source < operands.size(); ++source)
        sources_.emplace(operands[result], operands[source]);
    }
  }

  /// Adds all that leads to an escape to `names`, and starts the next function.
  void finish(std::unordered_set<std::string_view>& names) {
    std::unordered_set<std::string_view> seen;
    while (!escaped_.empty()) {
      const std::string_view name = escaped_.back();
      escaped_.pop_back();
      if (!seen.insert(name).second) continue;
      if (name[0] != '%') names.insert(name);
      for (auto [from, last] = sources_.equal_range(name); from != last; ++from)
        escaped_.push_back(from->second);
    }
    sources_.clear();
  }

 private:
  std::unordered_multimap<std::string_view, std::string_view> sources_;
  name_list escaped_;
};

}  // namespace

std::vector<std::string> written_variables(std::string_view ptx,
                                           const std::vector<variable_facts>& variables) {
  if (std::ranges::all_of(variables, &variable_facts::is_constant)) return {};
  std::unordered_set<std::string_view> escaped;
  address_flow flow;
  std::string_view opcode;
  name_list operands;
  std::size_t results = 0;
  bool is_vector = false;
  for (std::string_view token; !(token = next_ptx_token(ptx)).empty();) {
    if (token == ".entry" || token == ".func") flow.finish(escaped);
    if (token == ".loc" || token == ".file") {
      ptx.remove_prefix(std::min(ptx.find('\n'), ptx.size()));  // these end in no semicolon
    } else if (token == ".section") {
      break;  // debug information, which names every variable
    } else if (token == "=") {
      opcode = "initialiser";
      operands.clear();
    } else if (token == ";" || (token == "{" && opcode.starts_with('.')) ||
               (token == ":" && operands.empty() && opcode.starts_with('$'))) {
      if (token == ";" && !opcode.empty() && opcode[0] != '.') flow.add(opcode, operands, results);
      opcode = {};
      operands.clear();
      results = 0;
    } else if (token == "{" || token == "}") {
      is_vector = token == "{" && !opcode.empty();
    } else if (token == ",") {
      if (results == 0 && !is_vector) results = operands.size();
    } else if (!opcode.empty()) {
      operands.push_back(token);
    } else if (token != "@" && token != "!" && token[0] != '%') {
      opcode = token;
    }
  }
  flow.finish(escaped);
  std::vector<std::string> written;
  for (const variable_facts& variable : variables) {
    if (!variable.is_constant && escaped.contains(variable.symbol))
      written.push_back(variable.symbol);
  }
  return written;
}

}  // namespace echelon::ECHELON_DETAIL
