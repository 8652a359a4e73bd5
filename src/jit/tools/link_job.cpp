#include "jit/tools/link_job.hpp"

#include "jit/options/architecture.hpp"
#include "jit/tools/driver_linker.hpp"
#include "jit/tools/nvjitlink.hpp"

namespace echelon::ECHELON_DETAIL {

tool linker_for(const jit::linker_options& options) {
  return options.linker == jit::linker::driver ? loaded_driver_linker() : loaded_nvjitlink();
}

artifact run_tool(const link_job& job, const run_site& site) {
  artifact made = job.options.linker == jit::linker::driver ? call_driver_linker(job)
                                                            : call_nvjitlink(job, site);
  for (const link_job::input& input : job.inputs) {
    made.lowered_names.insert(input.code->lowered_names.begin(), input.code->lowered_names.end());
    made.parameter_forms.insert(input.forms.begin(), input.forms.end());
  }
  return made;
}

void refuse_link(const std::string& summary, const std::string& log) {
  const std::string advice = suffix_advice(log);
  throw jit::link_error(advice.empty() ? summary : summary + '.' + advice, log);
}

}  // namespace echelon::ECHELON_DETAIL
