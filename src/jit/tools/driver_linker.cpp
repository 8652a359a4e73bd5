#include "jit/tools/driver_linker.hpp"

#include "driver/captures.hpp"
#include "driver/stream_scope.hpp"
#include "jit/options/architecture.hpp"
#include "jit/options/fields.hpp"
#include "status/status.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

constexpr size_t log_bytes = size_t{1} << 20;

/// The `CUjit_target`. A suffix adds a base, and older headers lack that of a family.
size_t target_number(const architecture& target) {
  const int base = target.suffix.empty() ? 0 : target.suffix == "a" ? 0x10000 : 0x20000;
  return static_cast<size_t>(base) + static_cast<size_t>(target.number);
}

CUjitInputType input_kind(jit::code_type type) {
  using enum jit::code_type;
  if (type == ptx) return CU_JIT_INPUT_PTX;
  if (type == cubin) return CU_JIT_INPUT_CUBIN;
  if (type == fatbin) return CU_JIT_INPUT_FATBINARY;
  return type == object ? CU_JIT_INPUT_OBJECT : CU_JIT_INPUT_LIBRARY;
}

class driver_link {
 public:
  explicit driver_link(const link_job& job) : job_(job) {
    const jit::linker_options& options = job.options;
    set(CU_JIT_INFO_LOG_BUFFER, reinterpret_cast<size_t>(remarks_.data()));
    set(CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, log_bytes);
    set(CU_JIT_ERROR_LOG_BUFFER, reinterpret_cast<size_t>(errors_.data()));
    set(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, log_bytes);
    if (options.arch) set(CU_JIT_TARGET, target_number(architecture::parse(*options.arch)));
    if (options.debug == true) set(CU_JIT_GENERATE_DEBUG_INFO, 1);
    if (options.lineinfo == true) set(CU_JIT_GENERATE_LINE_INFO, 1);
    if (options.verbose == true) set(CU_JIT_LOG_VERBOSE, 1);
    if (options.max_register_count)
      set(CU_JIT_MAX_REGISTERS, static_cast<size_t>(*options.max_register_count));
    if (options.optimization_level)
      set(CU_JIT_OPTIMIZATION_LEVEL, static_cast<size_t>(*options.optimization_level));
  }
  driver_link(const driver_link&) = delete;
  driver_link& operator=(const driver_link&) = delete;
  ~driver_link() {
    if (state_ != nullptr) api_.destroy_link(state_);
  }

  artifact run() {
    require(api_.create_link(static_cast<unsigned>(names_.size()), names_.data(), values_.data(),
                             &state_),
            "for " + job_.options.arch.value_or(""), "");
    for (const auto& [type, code, forms, name, advice] : job_.inputs) {
      const std::string& bytes = code->bytes;
      require(api_.add_to_link(state_, input_kind(type), const_cast<char*>(bytes.c_str()),
                               bytes.size() + (type == jit::code_type::ptx ? 1 : 0), name.c_str(),
                               0, nullptr, nullptr),
              name, advice);
    }
    void* cubin = nullptr;
    size_t size = 0;
    const size_t count = job_.inputs.size();
    require(api_.complete_link(state_, &cubin, &size),
            concat(count, count == 1 ? " input" : " inputs"), job_.advice);
    return {std::string(static_cast<const char*>(cubin), size), log()};
  }

 private:
  void set(CUjit_option name, size_t value) {
    names_.push_back(name);
    values_.push_back(reinterpret_cast<void*>(value));  // NOLINT(performance-no-int-to-ptr)
  }

  [[nodiscard]] std::string log() const { return concat(errors_.c_str(), remarks_.c_str()); }

  void require(CUresult status, const std::string& subject, const std::string& advice) const {
    if (status != CUDA_SUCCESS)
      refuse_link(concat("the driver cannot link ", subject, ": ", describe(status), advice),
                  log());
  }

  const link_job& job_;
  const driver_api& api_ = driver();
  // The driver uses all four for as long as the link lives.
  std::string errors_ = std::string(log_bytes, '\0');
  std::string remarks_ = std::string(log_bytes, '\0');
  std::vector<CUjit_option> names_;
  std::vector<void*> values_;
  CUlinkState state_ = nullptr;
};

}  // namespace

void require_driver_options(jit::linker_options options, std::string_view tool) {
  options.arch.reset();
  options.linker.reset();
  options.max_register_count = options.optimization_level = std::nullopt;
  options.debug = options.lineinfo = options.no_cache = options.verbose = std::nullopt;
  require_unset(options, tool);
}

artifact call_driver_linker(const link_job& job) {
  const stream_scope scope(CU_STREAM_LEGACY);
  const sparing_captures sparing(driver());
  return driver_link(job).run();
}

tool loaded_driver_linker() {
  int version = 0;
  require(driver().version(&version), "read the driver's version");
  return {"the driver", version / 1000, version % 1000 / 10,
          reinterpret_cast<const void*>(driver().create_link)};
}

}  // namespace echelon::ECHELON_DETAIL
