// What a job holds, and what tells it from another.
#define TEST_INTERNALS
#include "jit/plan/resolve.hpp"
#include "support/jit.hpp"

namespace {

using namespace ec::detail;

struct resolving : fresh_cache {
  std::shared_ptr<const program_text> text =
      std::make_shared<program_text>(program_text{"#include <k.h>", {.include_path = {path}}});

  resolving() { save(path / "k.h", "template <int> __global__ void k() {}"); }

  [[nodiscard]] job job_for(const char* name) const {
    return resolve(take_moment(text, "", false), {.expressions = {name}, .runnable = true});
  }

  static const cpp_sources* sources_of(const job& work) {
    return std::get<cpp_compile>(work.first.work).sources.get();
  }
};

}  // namespace

TEST_CASE_METHOD(resolving, "a program's jobs share their snapshot until a header changes") {
  const job first = job_for("k<1>");
  CHECK(sources_of(job_for("k<2>")) == sources_of(first));
  save(path / "k.h", "template <long> __global__ void k() {}");
  const job edited = job_for("k<1>");
  CHECK(sources_of(edited) != sources_of(first));
  CHECK(edited.key != first.key);
}

TEST_CASE_METHOD(resolving, "a job's key covers its names and the link that follows") {
  jit::set_default_options({.arch = "sm_90", .link_time_optimization = true});
  const job linked = job_for("k<1>");
  CHECK(job_for("k<1>").key == linked.key);
  CHECK(job_for("k<2>").key != linked.key);
  const job unlinked =
      resolve(take_moment(text, "", false), {.type = code_type::ltoir, .expressions = {"k<1>"}});
  CHECK(unlinked.first.keys.exact() == linked.first.keys.exact());
  CHECK(unlinked.key != linked.key);
}
