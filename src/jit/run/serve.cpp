#include "jit/run/serve.hpp"

#include <algorithm>

#include "jit/plan/resolve.hpp"
#include "jit/plan/steps.hpp"
#include "jit/store/released.hpp"
#include "jit/tools/cpp_compiler.hpp"
#include "jit/tools/installation.hpp"
#include "jit/tools/nvrtc_failure.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// Serves the steps of one job from the cache, and with a `site` from the tools too.
class step_server {
 public:
  step_server(const jit::cache_options& cache, const run_site* site)
      : is_enabled_(cache.enabled), disk_(cache), site_(site) {}

  [[nodiscard]] std::optional<served> serve(const step& work) const {
    if (is_enabled_ && work.why_not_cached.empty()) {
      if (const auto made = recall(work)) return served{made, true};
    }
    return site_ == nullptr ? std::nullopt : std::optional(build(work));
  }

 private:
  [[nodiscard]] std::shared_ptr<const artifact> recall(const step& work) const {
    if (auto made = find_code(disk_, work.keys); made || work.keys.own.empty()) return made;
    if (const auto refusal = find_refusal(disk_, work.keys)) throw jit::compile_error(*refusal);
    std::optional<artifact> old = recall_released(work);
    if (!old || !find_late_objection(work).empty()) return nullptr;
    count_one(&jit::cache_statistics::disk_hits);
    keep(work, *old);
    return std::make_shared<const artifact>(std::move(*old));
  }

  [[nodiscard]] std::optional<artifact> recall_released(const step& work) const {
    const auto identity = [](const tool& used) { return released_identity(used.name, used.file); };
    if (const auto* const link = std::get_if<link_job>(&work.work))
      return find_released_code(disk_, link_key(*link, identity(linker_for(link->options))));
    const auto* const wanted = std::get_if<cpp_compile>(&work.work);
    if (wanted == nullptr) return {};
    return find_released_code(disk_, *wanted, identity(loaded_toolkit().nvrtc),
                              loaded_toolkit().headers.directories);
  }

  [[nodiscard]] served build(const step& work) const {
    const auto objection = [&] {
      if (!is_enabled_) return std::string("the cache is disabled");
      return work.why_not_cached.empty() ? find_late_objection(work) : work.why_not_cached;
    };
    count_one(&jit::cache_statistics::builds);  // also one that fails
    try {
      served code{std::make_shared<const artifact>(
          std::visit([&](const auto& any) { return run_tool(any, *site_); }, work.work))};
      code.why_not_cached = objection();
      if (code.why_not_cached.empty()) keep(work, *code.made);
      return code;
    } catch (const refused_source& refusal) {
      if (objection().empty()) keep_refusal(disk_, work.keys, refusal);
      throw;
    }
  }

  void keep(const step& work, const artifact& made) const {
    keep_code(disk_, work.keys, key_for_result(work, made), made);
    // Other machines may borrow these.
    if (const auto* const wanted = std::get_if<cpp_compile>(&work.work)) {
      for (const auto& [shipped, own] : wanted->sources->scans) disk_.store_alias(shipped, own);
    }
  }

  bool is_enabled_;
  disk_store disk_;
  const run_site* site_;
};

/// What a link made of `compiled`, as the result of that compile.
built_code as_compiled(built_code linked, const built_code& compiled) {
  const auto both = std::make_shared<artifact>(*linked.made);
  both->log = compiled.made->log + both->log;
  linked.made = both;
  linked.surveyed = compiled.surveyed;
  linked.origin = compiled.origin;
  linked.recipe = compiled.recipe;
  linked.compiled_for = compiled.compiled_for;
  linked.from_cache = linked.from_cache && compiled.from_cache;
  if (!compiled.why_not_cached.empty()) linked.why_not_cached = compiled.why_not_cached;
  return linked;
}

/// LTO-IR shows no writes, and code that is not optimised stores the address of all that it reads.
bool hides_writes(const built_code& code, const job& work) {
  const auto& written = code.surveyed->written_variables;
  return !std::ranges::all_of(code.facts.variables, &variable_facts::is_constant) &&
         (!written || (!work.how.optimized && !written->empty()));
}

std::optional<built_code> follow(const job& work, const step_server& steps) {
  if (work.for_later_gpus && !steps.serve(*work.for_later_gpus)) return {};
  const std::optional<served> first = steps.serve(work.first);
  if (!first) return {};
  built_code code(work.type, *first, work.target, work.how);
  if (const auto* const link = std::get_if<link_job>(&work.first.work)) {
    require_kernels(code, *link);
    return code;
  }
  code.origin = work.origin;
  code.recipe = work.first.keys.shipped;
  code.compiled_for = work.target.number;
  if (work.link) {
    const auto linked = follow(resolve_link({code}, *work.link, work.settings), steps);
    if (!linked) return {};
    code = as_compiled(*linked, code);
  }
  if (work.is_runnable && hides_writes(code, work)) {
    const std::optional<served> plain = steps.serve(plain_step(work));
    if (!plain) return {};
    code.surveyed = plain->made;
  }
  return code;
}

}  // namespace

std::optional<built_code> look_up(const job& work) {
  return follow(work, step_server(work.settings.cache, nullptr));
}

built_code run(const job& work, const run_site& site) {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): with a site, each step is served
  return follow(work, step_server(work.settings.cache, &site)).value();
}

}  // namespace echelon::ECHELON_DETAIL
