#pragma once

#include "jit/source/cpp_compile.hpp"
#include "jit/store/disk_store.hpp"

namespace echelon::ECHELON_DETAIL {

/// `snapshot_request::reach`, which notes its scan in `sources`. A scan is remembered on disk until
/// one of its files changes, which each process checks once. With `may_borrow`, a shipped cache's
/// scan of its own toolkit spares one of the toolkit here, which need not have its headers.
std::shared_ptr<const toolkit_reach> remembered_reach(const std::vector<std::string>& files,
                                                      const std::string& names,
                                                      const jit::cache_options& cache,
                                                      bool may_borrow, cpp_sources& sources);

}  // namespace echelon::ECHELON_DETAIL
