#include "jit/store/tunings.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <unordered_map>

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

std::vector<standing> standings_in(record stored) {
  const record fields = fields_of_kind("standings", std::move(stored));
  std::vector<standing> all;
  for (std::size_t at = 0; at + 2 < fields.size(); at += 3) {
    const std::vector<double> time = numbers_in(fields[at + 1]);
    all.push_back({read_number<std::uint64_t>(fields[at]).value_or(0),
                   time.empty() ? std::nullopt : std::optional(time.front()), fields[at + 2]});
  }
  return all;
}

/// With the other candidates of `older`, unless one in both has done other work in each. Its
/// failures are also left out if one of them now has a time.
std::vector<standing> merged(std::vector<standing> all, const std::vector<standing>& older) {
  std::unordered_map<std::uint64_t, std::size_t> places;
  for (const standing& one : all) places.emplace(one.candidate, places.size());
  bool has_changed = false;
  bool is_mended = false;
  for (const standing& old : older) {
    const auto twin = places.find(old.candidate);
    if (twin != places.end() && all[twin->second].milliseconds)
      (old.milliseconds ? has_changed : is_mended) |= all[twin->second].work != old.work;
  }
  std::ranges::copy_if(older, std::back_inserter(all), [&](const standing& old) {
    return !has_changed && !places.contains(old.candidate) && (old.milliseconds || !is_mended);
  });
  std::ranges::stable_sort(all, {},
                           [](const standing& any) { return any.milliseconds.value_or(INFINITY); });
  return all;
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
  std::vector<standing> all;
  for (record& each : disk.load_all(key_of("standings", problem)))
    all = merged(std::move(all), standings_in(std::move(each)));
  return all;
}

void tuning_store::add_standings(const jit::problem_size& problem,
                                 const std::vector<standing>& fresh) const {
  const std::vector<standing> before = standings(problem);
  const std::vector<standing> after = merged(fresh, before);
  if (after != before) {
    disk.update(key_of("standings", problem), [&](record own) {
      record fields{"standings"};
      for (const auto& [candidate, time, work] : merged(fresh, standings_in(std::move(own))))
        fields.insert(fields.end(),
                      {std::to_string(candidate), time ? exact_text(*time) : "", work});
      return fields;
    });
  }
  if (problem.numbers.empty() || after.empty() || !after.front().milliseconds) return;
  if (const auto known = problems(); std::ranges::find(known, problem) != known.end()) return;
  disk.update(key_of("problems"), [&](record fields) {
    if (fields.empty()) fields.emplace_back("problems");
    fields.push_back(numbers_field(problem.numbers));
    return fields;
  });
}

std::uint64_t tuning_store::count_search(const jit::problem_size& problem) const {
  std::uint64_t count = 1;
  disk.update(key_of("searches", problem), [&](record own) {
    for (const std::string& field : fields_of_kind("searches", std::move(own)))
      count += read_number<std::uint64_t>(field).value_or(0);
    return record{"searches", std::to_string(count)};
  });
  return count;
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
