#include "jit/tools/nvvm.hpp"

#include <array>
#include <echelon/jit/error.hpp>

#include "jit/options/fields.hpp"
#include "jit/source/nvvm_ir.hpp"
#include "jit/source/ptx_writes.hpp"
#include "jit/support/digest.hpp"
#include "jit/support/files.hpp"
#include "jit/tools/installation.hpp"
#include "jit/tools/status.hpp"
#include "support/joined.hpp"
#include "support/lasting.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

std::string nvvm_advice() {
  const int major = loaded_toolkit().nvrtc.version.first;
  return ". With pip, install " + pip_package(major < 13 ? "cuda-nvcc" : "nvvm", major);
}

nvvm_toolkit inspect_nvvm() {
  const std::vector<fs::path> places = nvvm_places(loaded_toolkit());
  std::optional<tool> nvvm = open_tool("libNVVM", places, "nvvmVersion");
  if (!nvvm)
    throw error(concat("libNVVM is not installed. It was looked for as ", join(places, ", "),
                       nvvm_advice()));
  std::optional<std::string> libdevice;
  for (const fs::path& place : libdevice_places(nvvm->file)) {
    if (!libdevice) libdevice = read_file(place);
  }
  return {*nvvm, libdevice.value_or(""), libdevice ? digest(*libdevice) : ""};
}

class nvvm_program {
 public:
  nvvm_program(const library& nvvm, const nvvm_job& job) : library_(nvvm), job_(job) {
    require(library_.call("nvvmCreateProgram", {&handle_}));
  }
  nvvm_program(const nvvm_program&) = delete;
  nvvm_program& operator=(const nvvm_program&) = delete;
  ~nvvm_program() { library_.release("nvvmDestroyProgram", &handle_); }

  nvvm_program& add(const char* adder, const std::string& ir, const std::string& name) {
    require(library_.call(adder, {handle_, ir, ir.size(), name}));
    return *this;
  }

  nvvm_program& run(const char* step) {
    const std::vector<std::string> flags = flags_for(job_.options, jit::backend::nvvm);
    require(library_.call(step, {handle_, flags.size(), c_strings(flags)}));
    return *this;
  }

  [[nodiscard]] std::string log() const { return library_.read_text("nvvmGetProgramLog", handle_); }

  [[nodiscard]] std::string code() const {
    constexpr const char* getter = "nvvmGetCompiledResult";
    return job_.options.link_time_optimization == true ? library_.read(getter, handle_)
                                                       : library_.read_text(getter, handle_);
  }

 private:
  void require(int status) const {
    if (status == 0) return;
    throw jit::compile_error(concat("cannot compile ", job_.name, ": ", cause(status)), log());
  }

  /// By the numbers of `nvvmResult`.
  [[nodiscard]] std::string cause(int status) const {
    std::array<int, 4> version{};
    library_.call("nvvmIRVersion", {version.data(), &version[1], &version[2], &version[3]});
    switch (status) {
      case 3:
        return concat("this libNVVM takes NVVM IR of version ", version[0], '.', version[1],
                      " and debug information of version ", version[2], '.', version[3],
                      ", as !nvvmir.version must state");
      case 4:
      case 6: return "it is not valid NVVM IR";
      case 7: return "libNVVM refuses an option";
      default: return concat("libNVVM failed, with nvvmResult ", status);
    }
  }

  const library& library_;
  const nvvm_job& job_;
  void* handle_ = nullptr;
};

}  // namespace

ECHELON_JOINED const nvvm_toolkit& loaded_nvvm() {
  static const lasting<nvvm_toolkit> found(inspect_nvvm());
  return *found;
}

artifact run_tool(const nvvm_job& job, const run_site& site) try {
  // Damaged bitcode can crash it.
  const library nvvm(loaded_nvvm().nvvm,
                     {is_bitcode(job.ir) ? placement::wish::worker : placement::wish::either},
                     site);
  const auto add_source = [&](nvvm_program& program) -> nvvm_program& {
    return program.add("nvvmAddModuleToProgram", job.ir, job.name);
  };
  const auto verify = [&] {
    nvvm_program program(nvvm, job);
    add_source(program).run("nvvmVerifyProgram");
  };
  // The verifier ends the process on damaged bitcode, which a compile refuses.
  if (!is_bitcode(job.ir)) verify();
  nvvm_program program(nvvm, job);
  add_source(program);
  if (may_need_libdevice(job.ir)) {
    const nvvm_toolkit& found = loaded_nvvm();
    if (found.libdevice.empty()) {
      throw error(concat("cannot compile ", job.name,
                         ": it needs libdevice, which was looked for as ",
                         join(libdevice_places(found.nvvm.file), ", "), nvvm_advice()));
    }
    program.add("nvvmLazyAddModuleToProgram", found.libdevice, "libdevice.10.bc");
  }
  program.run("nvvmCompileProgram");
  if (is_bitcode(job.ir)) verify();
  artifact made{program.code(), program.log()};
  if (job.options.link_time_optimization != true)
    survey_variables(made.bytes, read_ptx(made.bytes), made);
  return made;
} catch (const worker_lost& loss) {
  throw jit::compile_error(concat("cannot compile ", job.name, ": ", loss.what()), "");
}

}  // namespace echelon::ECHELON_DETAIL
