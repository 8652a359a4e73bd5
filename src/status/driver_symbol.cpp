#include "status/driver_symbol.hpp"

#include <cudaTypedefs.h>
#include <dlfcn.h>

namespace echelon::ECHELON_DETAIL {

void* driver_symbol(const char* name, int version) {
  static const auto find = [] {
    void* library = dlopen("libcuda.so.1", RTLD_NOW);
    return reinterpret_cast<PFN_cuGetProcAddress_v12000>(
        library == nullptr ? nullptr : dlsym(library, "cuGetProcAddress_v2"));
  }();
  void* symbol = nullptr;
  if (find == nullptr ||
      find(name, &symbol, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr) != CUDA_SUCCESS) {
    return nullptr;
  }
  return symbol;
}

}  // namespace echelon::ECHELON_DETAIL
