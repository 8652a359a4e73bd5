#include "jit/tune/tuning_record.hpp"

#include <iomanip>

#include "driver/facts.hpp"
#include "driver/stream_scope.hpp"
#include "jit/support/digest.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// Each candidate has a time, which may be followed by a spread and a number of runs.
std::optional<tuning_times> read_times(std::span<const std::string> fields) {
  tuning_times times;
  for (const std::string& field : fields) {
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

}  // namespace

tuning_memory::tuning_memory(const tune_request& request, std::string kernels,
                             std::string_view counts)
    : count_(request.candidates.size()), kernels_(std::move(kernels)) {
  const bool cold_cache = request.options.cold_cache;
  const device_facts device = inspect_device(stream_scope(request.stream).device());
  digest_builder key;
  key.add("tuning", device.name, concat(device.multiprocessors), request.name);
  std::vector<std::string> identities;
  std::vector<std::string> released;
  bool was_exact = !cold_cache;
  for (const auto& [label, identity, plain_bytes] : request.candidates) {
    identities.push_back(digest_builder().add(label, identity.value_or("")).finish());
    released.push_back(label + plain_bytes);
    was_exact = was_exact && (!plain_bytes.empty() || identity == "" ||
                              label.find(unnamed_candidate) == std::string::npos);
  }
  if (was_exact) released_key_ = digest_builder(key).add_all(released).finish();
  key_ = key.add("held", cold_cache ? "cold" : "warm", concat(request.options.repeats), counts)
             .add_all(identities)
             .finish();
}

std::optional<tuning_times> tuning_memory::recall(bool uses_other_streams) const {
  const auto load = [&](const std::string& key, const char* kind, std::size_t fixed) {
    record fields = disk_.load(key).value_or(record());
    if (fields.size() != fixed + count_ || fields[0] != kind || fields[1] != kernels_)
      fields.clear();
    return fields;
  };
  if (const record fields = load(key_, "ranking", 4); !fields.empty()) {
    std::optional<tuning_times> times = read_times(std::span(fields).subspan(4));
    if (times) {
      times->tied = fields[2] == "tied";
      times->note = fields[3];
    }
    return times;
  }
  if (uses_other_streams || released_key_.empty()) return {};
  const record fields = load(released_key_, "tuning", 2);
  return fields.empty() ? std::nullopt : read_times(std::span(fields).subspan(2));
}

void tuning_memory::store(const tuning_times& times) const {
  record fields{"ranking", kernels_, times.tied ? "tied" : "", times.note};
  for (std::size_t at = 0; at < count_; ++at) {
    fields.push_back(concat(std::setprecision(17), times.milliseconds[at], ' ',
                            times.timings[at].spread, ' ', times.timings[at].runs));
  }
  disk_.store(key_, fields);
}

}  // namespace echelon::ECHELON_DETAIL
