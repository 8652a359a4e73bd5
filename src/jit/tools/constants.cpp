#include "jit/tools/constants.hpp"

#include <algorithm>

#include "jit/source/symbols.hpp"
#include "jit/source/type_names.hpp"
#include "jit/tools/precompiled.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// In C++11. A constant that has a mutable member cannot be copied at compile time.
constexpr const char* constant_question = R"(
template <class T> __device__ constexpr bool echelon_copy(T) { return true; }
template <class T, bool = echelon_copy(T{})> struct echelon_sample { static constexpr T value{}; };
template <class T, bool = true> struct echelon_fixed { static constexpr bool value = false; };
template <class T> struct echelon_fixed<const T, echelon_copy(echelon_sample<T>::value)> {
  static constexpr bool value = true;
};
template <class T> struct echelon_constant : echelon_fixed<T> {};
template <class T, size_t N> struct echelon_constant<T[N]> : echelon_constant<T> {};
template <bool> __global__ void echelon_answer() {}
)";

}  // namespace

std::vector<std::string> find_constants(nvrtc_call call, std::vector<std::string> symbols,
                                        const run_site& site) {
  std::erase_if(symbols, [](const std::string& symbol) { return symbol.starts_with("_ZZ"); });
  if (symbols.empty()) return {};
  const auto question = [](const std::string& symbol) {
    return concat("echelon_answer<echelon_constant<decltype(::", variable_name(symbol),
                  ")>::value>");
  };
  call.text.source += concat(generated_start, constant_question);
  // These would write their files again.
  for (auto* file :
       {&call.options.time, &call.options.fdevice_time_trace, &call.options.create_pch})
    file->reset();
  call.type = jit::code_type::ptx;
  call.drops_constants = false;
  call.expressions.resize(symbols.size());
  std::ranges::transform(symbols, call.expressions.begin(), question);
  const text_map answers = call_with_header(call, site).made.lowered_names;
  std::erase_if(symbols, [&](const std::string& symbol) {
    const auto answer = answers.find(question(symbol));
    return answer == answers.end() || answer->second != "_Z14echelon_answerILb1EEvv";
  });
  return symbols;
}

}  // namespace echelon::ECHELON_DETAIL
