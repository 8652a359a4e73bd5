#include "status/status.hpp"

#include <cuda_runtime_api.h>

#include <cstdio>
#include <echelon/error.hpp>

#include "status/driver_symbol.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

std::string failure_message(const std::string& description, call_site site) {
  return concat(site.file, ':', site.line, ": ", site.call != nullptr ? site.call : "a CUDA call",
                " failed with ", description);
}

/// The runtime keeps an error until it is fetched. This one is now reported, so it must not come
/// back as the result of the program's next `cudaGetLastError`.
void consume(cudaError_t status) {
  if (cudaPeekAtLastError() == status) static_cast<void>(cudaGetLastError());
}

}  // namespace

std::string describe(cudaError_t status) {
  return concat(cudaGetErrorName(status), " (", cudaGetErrorString(status), ')');
}

std::string describe(CUresult status) {
  using lookup = CUresult (*)(CUresult, const char**);
  const auto name_of = reinterpret_cast<lookup>(driver_symbol("cuGetErrorName", 6000));
  const auto text_of = reinterpret_cast<lookup>(driver_symbol("cuGetErrorString", 6000));
  const char* name = nullptr;
  const char* text = nullptr;
  if (name_of != nullptr && text_of != nullptr && name_of(status, &name) == CUDA_SUCCESS &&
      text_of(status, &text) == CUDA_SUCCESS) {
    return concat(name, " (", text, ')');
  }
  // The runtime numbers its errors as the driver does, and needs no driver to describe them.
  return concat("CUresult ", static_cast<int>(status), " (",
                cudaGetErrorString(static_cast<cudaError_t>(status)), ')');
}

void throw_failure(const std::string& description, int code, cuda_api api, call_site site) {
  throw cuda_error(failure_message(description, site), code, api);
}

void log_failure(const std::string& description, call_site site) {
  std::fprintf(stderr, "echelon: %s\n", failure_message(description, site).c_str());
}

void throw_status(cudaError_t status, call_site site) {
  consume(status);
  throw_failure(describe(status), status, cuda_api::runtime, site);
}

void throw_status(CUresult status, call_site site) {
  throw_failure(describe(status), status, cuda_api::driver, site);
}

void log_status(cudaError_t status, call_site site) noexcept {
  consume(status);
  log_failure(describe(status), site);
}

void log_status(CUresult status, call_site site) noexcept { log_failure(describe(status), site); }

cudaError_t last_runtime_error(bool clears) {
  return clears ? cudaGetLastError() : cudaPeekAtLastError();
}

}  // namespace echelon::ECHELON_DETAIL
