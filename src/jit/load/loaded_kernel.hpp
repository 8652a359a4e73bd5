#pragma once

#include <echelon/jit/kernel.hpp>
#include <forward_list>
#include <functional>
#include <mutex>

#include "launch/kernel_state.hpp"
#include "support/append_only_map.hpp"

namespace echelon::ECHELON_DETAIL {

class loaded_code;

/// A kernel of code that was compiled or handed over at run time.
class loaded_kernel final : public kernel_state {
 public:
  /// Gives null only if it `may_skip`.
  using maker = std::function<std::shared_ptr<loaded_kernel>(bool may_skip)>;

  loaded_kernel(loaded_code& code, std::string symbol)
      : kernel_state(true), code_(&code), symbol_(std::move(symbol)) {}
  /// One that a recording has named before its code was ready. Only `check` and `real` may be
  /// called.
  explicit loaded_kernel(maker make) : make_(std::move(make)) {}

  /// This, or the one that was named. Null if it `may_skip`, and the recording does.
  loaded_kernel* real(bool may_skip = false) { return code_ != nullptr ? this : made(may_skip); }

  std::string name() override;
  std::string fingerprint() override;
  std::string recipe() override;
  std::shared_ptr<const void> owner() override;

  /// Gives it the types of its parameters, which its symbol may not show.
  void declare(std::vector<std::string> types);

  /// See `check_call`.
  checked_call check(CUstream stream, type_list types, u64 variant, bool offers_hierarchy) {
    const call key{types.data(), variant, offers_hierarchy};
    const u64 hash = reinterpret_cast<std::uintptr_t>(types.data()) + variant;
    if (const checked_call* known = checked_.find(key, hash)) [[likely]]
      return *known;
    return checked_.insert(key, hash,
                           real()->check_afresh(stream, types, variant, offers_hierarchy));
  }

  /// See `check_list`. A warm launch does not read what the list's types are.
  checked_call check(CUstream stream, type_list hierarchy, const jit::arguments& list,
                     type_list signature) {
    const list_call key{hierarchy.data(), list_access::types_of(list), signature.data()};
    const u64 hash = reinterpret_cast<std::uintptr_t>(key.types) +
                     reinterpret_cast<std::uintptr_t>(key.hierarchy);
    if (const checked_call* known = checked_lists_.find(key, hash)) [[likely]]
      return *known;
    const auto [types, variant] = list_access::describe(list, hierarchy);
    return checked_lists_.insert(key, hash,
                                 real()->check_afresh(stream, types, variant, true, signature));
  }

 private:
  struct call {
    const type_description* types;
    u64 variant;
    bool offers_hierarchy;

    bool operator==(const call&) const = default;
  };

  struct list_call {
    const type_description* hierarchy;
    const type_sequence* types;
    const type_description* signature;

    bool operator==(const list_call&) const = default;
  };

  [[gnu::cold]] loaded_kernel* made(bool may_skip);
  CUresult load(CUkernel* kernel) override;
  std::string explain_load(CUresult status, const device_facts& device) override;
  std::optional<int> written_for() override;
  /// For a list, `for_list` is the signature that the user stated, or is empty.
  [[gnu::cold]] checked_call check_afresh(CUstream stream, type_list types, u64 variant,
                                          bool offers_hierarchy,
                                          std::optional<type_list> for_list = {});

  loaded_code* code_ = nullptr;
  std::string symbol_;
  append_only_map<call, checked_call, 2> checked_;
  append_only_map<list_call, checked_call, 2> checked_lists_;
  maker make_;
  /// For the rest.
  std::mutex mutex_;
  std::shared_ptr<loaded_kernel> made_;
  std::vector<std::string> declared_;
  /// What the checked calls point to.
  std::forward_list<std::string> conversions_;
};

}  // namespace echelon::ECHELON_DETAIL
