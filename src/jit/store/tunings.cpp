#include "jit/store/tunings.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "jit/support/digest.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

std::string numbers_field(std::span<const double> numbers) {
  std::string text;
  // To add 0 makes -0 into 0.
  for (const double each : numbers) text += (text.empty() ? "" : " ") + exact_text(each + 0.0);
  return text;
}

/// Empty unless all are finite, and none is negative.
std::vector<double> numbers_in(std::string_view field) {
  std::vector<double> numbers;
  for (const std::string_view word : split(field, " ")) {
    numbers.push_back(read_number<double>(word).value_or(-1));
    if (!(numbers.back() >= 0 && std::isfinite(numbers.back()))) return {};
  }
  return numbers;
}

/// Without the first, which must be `kind`.
record fields_of_kind(std::string_view kind, std::optional<record> fields) {
  if (!fields || fields->empty() || fields->front() != kind) return {};
  fields->erase(fields->begin());
  return std::move(*fields);
}

}  // namespace

tuning_store::tuning_store(const jit::cache_options& cache, std::string_view device_name,
                           int multiprocessors, std::string_view name)
    : disk(cache),
      subject_(digest_builder().add(device_name, concat(multiprocessors), name).finish()) {}

std::string tuning_store::key_of(std::string_view kind, const jit::problem_size& problem,
                                 std::string_view more) const {
  return digest_builder().add(kind, subject_, numbers_field(problem.numbers), more).finish();
}

run_times tuning_store::times(const jit::problem_size& problem, const std::string& work) const {
  const record fields = fields_of_kind("times", disk.load(key_of("times", problem, work)));
  if (fields.size() != 2) return {};
  return {numbers_in(fields[0]), fields[1] == "waits"};
}

void tuning_store::keep_times(const jit::problem_size& problem, const std::string& work,
                              const run_times& times) const {
  disk.store(key_of("times", problem, work),
             {"times", numbers_field(times.milliseconds), times.waits ? "waits" : ""});
}

std::vector<standing> tuning_store::standings(const jit::problem_size& problem) const {
  const record fields = fields_of_kind("standings", disk.load(key_of("standings", problem)));
  std::vector<standing> all;
  for (std::size_t at = 0; at + 1 < fields.size(); at += 2) {
    const std::vector<double> time = numbers_in(fields[at + 1]);
    all.push_back({read_number<std::uint64_t>(fields[at]).value_or(0),
                   time.empty() ? std::nullopt : std::optional(time.front())});
  }
  return all;
}

void tuning_store::keep_standings(const jit::problem_size& problem,
                                  const std::vector<standing>& all) const {
  record fields{"standings"};
  for (const auto& [candidate, time] : all)
    fields.insert(fields.end(), {std::to_string(candidate), time ? exact_text(*time) : ""});
  disk.store(key_of("standings", problem), fields);
  if (!problem.numbers.empty())
    disk.include(key_of("problems"), "problems", numbers_field(problem.numbers));
}

std::vector<jit::problem_size> tuning_store::problems() const {
  std::set<std::vector<double>> all;
  for (record& each : disk.load_all(key_of("problems"))) {
    for (const std::string& field : fields_of_kind("problems", std::move(each)))
      all.insert(numbers_in(field));
  }
  all.erase(std::vector<double>());
  return {all.begin(), all.end()};
}

}  // namespace echelon::ECHELON_DETAIL
