#pragma once

#include <echelon/jit/kernel.hpp>

#include "launch/kernel_state.hpp"
#include "support/append_only_map.hpp"

namespace echelon::ECHELON_DETAIL {

class loaded_code;

/// A kernel of code that was compiled or handed over at run time.
class loaded_kernel final : public kernel_state {
 public:
  loaded_kernel(loaded_code& code, std::string symbol) : code_(code), symbol_(std::move(symbol)) {}

  std::string name() override;
  std::string fingerprint() override;

  /// See `check_call`. Returns whether the kernel takes the hierarchy.
  bool check(CUstream stream, type_list types, u64 variant, bool offers_hierarchy) {
    const call key{types.data(), variant, offers_hierarchy};
    const u64 hash = reinterpret_cast<std::uintptr_t>(types.data()) + variant;
    if (const bool* known = checked_.find(key, hash)) return *known;
    return checked_.insert(key, hash, check_afresh(stream, types, variant, offers_hierarchy));
  }

 private:
  struct call {
    const type_description* types;
    u64 variant;
    bool offers_hierarchy;

    bool operator==(const call&) const = default;
  };

  CUresult load(CUkernel* kernel) override;
  std::string explain_load(CUresult status, const device_facts& device) override;
  std::optional<int> written_for() override;
  [[gnu::cold]] bool check_afresh(CUstream stream, type_list types, u64 variant,
                                  bool offers_hierarchy);

  loaded_code& code_;
  std::string symbol_;
  append_only_map<call, bool, 2> checked_;
};

}  // namespace echelon::ECHELON_DETAIL
