// formula [FORMULA NAME=TYPE...]
//
// A small expression engine, as in: formula "2.5 * price + sqrt(count)" price=float count=int32_t
// The kernel has a parameter for each column. The formula's numbers are in constant memory, so
// other numbers need no other kernel.
#include <cstdint>
#include <cstring>
#include <optional>

#include "common.hpp"
#include "formula_parser.hpp"

#ifdef ECHELON_IMPORT
import echelon.jit;
#else
#include <echelon/jit.hpp>
#endif

namespace ec = echelon;
namespace jit = echelon::jit;

namespace {

constexpr int rows = 1 << 16;

struct column {
  std::string type;
  std::vector<char> bytes;
  std::vector<double> values;
};

template <class T>
column filled(const std::string& type, unsigned limit) {
  std::vector<T> values = common::sample<T>(rows, limit);
  for (T& value : values) value = static_cast<T>(value + 1);
  column made{type, std::vector<char>(rows * sizeof(T)), {values.begin(), values.end()}};
  std::memcpy(made.bytes.data(), values.data(), made.bytes.size());
  return made;
}

column make_column(const std::string& type, unsigned limit) {
  if (type == "float") return filled<float>(type, limit);
  if (type == "double") return filled<double>(type, limit);
  if (type == "uint8_t") return filled<std::uint8_t>(type, limit);
  if (type == "int16_t") return filled<std::int16_t>(type, limit);
  if (type == "int32_t") return filled<std::int32_t>(type, limit);
  if (type == "int64_t") return filled<std::int64_t>(type, limit);
  throw std::invalid_argument("the type \"" + type +
                              "\" is none of float double uint8_t int16_t int32_t int64_t");
}

std::string kernel_source(const formula_parser& formula, const std::vector<column>& columns) {
  std::string parameters;
  for (std::size_t at = 0; at < columns.size(); ++at)
    parameters +=
        ", const " + jit::type_named(columns[at].type).name() + "* c" + std::to_string(at);
  return "#include <cmath>\n#include <cstdint>\n"
         "__constant__ double numbers[" +
         std::to_string(std::max<std::size_t>(formula.numbers.size(), 1)) +
         "];\n"
         "__global__ void evaluate(double* out, int n" +
         parameters +
         ") {\n"
         "  const int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
         "  if (i < n) out[i] = " +
         formula.whole.code + ";\n}\n";
}

/// Leaves out the rows in which one rounding decides the result, as in sin(exp(90)).
bool agrees(const std::vector<double>& results, const term& formula,
            const std::vector<column>& columns) {
  const auto value = [&](std::size_t i, double factor) {
    std::vector<double> row(columns.size());
    for (std::size_t at = 0; at < row.size(); ++at) row[at] = columns[at].values[i] * factor;
    return formula.value(row);
  };
  const auto are_close = [](double one, double other) {
    return std::isfinite(other) ? std::abs(one - other) <= 1e-9 * (1 + std::abs(other))
                                : !std::isfinite(one);
  };
  int compared = 0;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!are_close(value(i, 1 + 1e-13), value(i, 1))) continue;
    if (!are_close(results[i], value(i, 1))) return false;
    ++compared;
  }
  std::printf("Compared with the host in %d of %d rows.\n", compared, rows);
  return compared > 0;
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::string> words(argv + 1, argv + argc);
  if (words.empty())
    words = {"2.5 * price * (1 - cut / 100) + sqrt(count)", "price=float", "cut=uint8_t",
             "count=int64_t"};
  if (words[0] == "--help") return std::puts("usage: formula [FORMULA NAME=TYPE...]") < 0 ? 1 : 0;
  std::vector<std::string> names;
  std::vector<column> columns;
  for (std::size_t at = 1; at < words.size(); ++at) {
    const std::size_t sign = words[at].find('=');
    const std::string name = words[at].substr(0, sign);
    if (sign == std::string::npos || name.empty() || leading_name(name) != name ||
        std::ranges::count(names, name) > 0)
      throw std::invalid_argument("usage: formula [FORMULA NAME=TYPE...]. \"" + words[at] +
                                  "\" is no new NAME=TYPE");
    names.push_back(name);
    columns.push_back(
        make_column(words[at].substr(sign + 1), 100 - static_cast<unsigned>(at % 50)));
  }
  const formula_parser formula(words[0], names);
  const std::string source = kernel_source(formula, columns);

  const bool has_gpu = common::gpu_generation() != 0;
  const jit::program program(
      source, {.arch = has_gpu ? std::nullopt : std::optional("sm_90"), .fma = false});
  const jit::object_code code = program.compile(jit::code_type::cubin);
  std::printf("%s\nThat is %zu bytes of code%s.\n", source.c_str(), code.bytes().size(),
              code.from_cache() ? ", from the cache" : "");
  if (!has_gpu) return common::no_gpu();

  cudaStream_t stream = cudaStreamLegacy;
  const common::device_array<double> out(rows);
  std::vector<common::device_array<char>> inputs;
  inputs.reserve(columns.size());
  for (const column& one : columns) inputs.emplace_back(one.bytes);
  const std::vector<double> numbers = formula.numbers.empty() ? std::vector{0.0} : formula.numbers;

  // [variable]
  code.variable<double[]>("numbers").set(stream, numbers);
  // [end]
  // [list]
  jit::arguments list;
  list.push_back(out.data());
  list.push_back(rows);
  for (const auto& input : inputs) list.push_back(input.data());
  ec::launch(stream, ec::block_dims<256>() & ec::cover(rows), code.kernel("evaluate"), list);
  // [end]
  return common::verdict("formula", agrees(out.to_host(), formula.whole, columns));
} catch (const std::exception& error) {
  return common::failure(error);
}
