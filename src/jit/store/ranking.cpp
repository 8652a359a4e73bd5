#include "jit/store/ranking.hpp"

#include <iomanip>
#include <span>

#include "jit/support/digest.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

std::string key_of_ranking(const tuning_identity& tuning) {
  return digest_builder()
      .add(tuning.key(), tuning.launches, tuning.request.is_recorded ? "recorded" : "")
      .finish();
}

}  // namespace

std::string tuning_identity::key() const {
  std::vector<std::string> candidates;
  candidates.reserve(request.candidates.size());
  for (const candidate_text& one : request.candidates)
    candidates.push_back(digest_builder().add(one.label, one.identity.value_or("")).finish());
  return digest_builder()
      .add("tuning", device_name, concat(multiprocessors), request.name, "held",
           request.options.cold_cache ? "cold" : "warm", concat(request.options.repeats), counts)
      .add_all(candidates)
      .finish();
}

std::optional<tuning_times> read_ranking(const record& fields, std::string_view kind,
                                         const tuning_identity& tuning) {
  const bool has_note = kind == "ranking";
  const std::size_t fixed = has_note ? 4 : 2;
  if (fields.size() != fixed + tuning.request.candidates.size() || fields[0] != kind ||
      fields[1] != tuning.kernels)
    return {};
  tuning_times times{{}, {}, has_note && fields[2] == "tied", has_note ? fields[3] : ""};
  // Each candidate has a time, which may be followed by a spread and a number of runs.
  for (const std::string& field : std::span(fields).subspan(fixed)) {
    std::vector<std::string_view> words = split(field, " ");
    if (words.size() == 1) words.resize(3, "0");
    if (words.size() != 3) return {};
    const double milliseconds = read_number<double>(words[0]).value_or(-1);
    const jit::timing timing{read_number<double>(words[1]).value_or(-1),
                             read_number<int>(words[2]).value_or(-1)};
    if (!(milliseconds >= 0 && timing.spread >= 0 && timing.runs >= 0)) return {};
    times.milliseconds.push_back(milliseconds);
    times.timings.push_back(timing);
  }
  return times;
}

std::optional<tuning_times> find_ranking(const disk_store& disk, const tuning_identity& tuning) {
  return read_ranking(disk.load(key_of_ranking(tuning)).value_or(record()), "ranking", tuning);
}

void keep_ranking(const disk_store& disk, const tuning_identity& tuning,
                  const tuning_times& times) {
  record fields{"ranking", tuning.kernels, times.tied ? "tied" : "", times.note};
  for (std::size_t at = 0; at < times.milliseconds.size(); ++at) {
    fields.push_back(concat(std::setprecision(17), times.milliseconds[at], ' ',
                            times.timings[at].spread, ' ', times.timings[at].runs));
  }
  disk.store(key_of_ranking(tuning), fields);
}

}  // namespace echelon::ECHELON_DETAIL
