#pragma once

#include <echelon/jit/error.hpp>
#include <memory>

#include "jit/store/disk_store.hpp"

namespace echelon::ECHELON_DETAIL {

struct cache_keys {
  /// For the user's own cache. The last is the most particular. None to look only in shipped ones.
  std::vector<std::string> own;
  /// For shipped ones. It leaves out what differs from machine to machine.
  std::string shipped;

  /// The one that tells the most.
  [[nodiscard]] const std::string& exact() const { return own.empty() ? shipped : own.back(); }
};

/// From memory, the disk or a shipped cache. Else null.
std::shared_ptr<const artifact> find_code(const disk_store& disk, const cache_keys& keys);

/// On disk it goes under `keys.own[which]`.
void keep_code(const disk_store& disk, const cache_keys& keys, std::size_t which,
               const artifact& made);

/// Why the compiler refused the source, as it always will.
std::optional<jit::compile_error> find_refusal(const disk_store& disk, const cache_keys& keys);
void keep_refusal(const disk_store& disk, const cache_keys& keys,
                  const jit::compile_error& refusal);

/// Adds one to that of the process's statistics.
void count_one(std::uint64_t jit::cache_statistics::* which);

}  // namespace echelon::ECHELON_DETAIL
