#pragma once

#include <echelon/jit/cache.hpp>
#include <functional>

#include "jit/store/record.hpp"
#include "jit/support/files.hpp"

namespace echelon::ECHELON_DETAIL {

/// The cache's files, shared with other processes. It never fails its caller: what cannot be read
/// is a miss, and what cannot be stored gets one warning.
class disk_store {
 public:
  explicit disk_store(const jit::cache_options& options);

  [[nodiscard]] std::optional<record> load_own(const std::string& key) const;
  /// From the first read-only directory that has it whole. It follows an alias.
  [[nodiscard]] std::optional<record> load_shipped(const std::string& key) const;
  /// The first of those two.
  [[nodiscard]] std::optional<record> load(const std::string& key) const;
  /// From its own directory and from each read-only one.
  [[nodiscard]] std::vector<record> load_all(const std::string& key) const;

  void store(const std::string& key, const record& fields) const;
  /// Stores what `change` makes of its own record, or of an empty one. No other update comes
  /// between.
  void update(const std::string& key, const std::function<record(record)>& change) const;
  /// Makes `alias` find the record of `key` once this directory is shipped.
  void store_alias(const std::string& alias, const std::string& key) const;

  /// Where a text of that `name` is kept for profilers to open.
  [[nodiscard]] fs::path source_path(std::string_view name, std::string_view text_digest) const;
  /// Puts it there, and returns that path.
  [[nodiscard]] fs::path keep_source(std::string_view name, std::string_view text) const;

 private:
  [[nodiscard]] bool is_private() const;
  void write(const fs::path& path, std::string_view bytes) const;
  void make_directory() const;
  void make_room(std::uint64_t bytes) const;

  fs::path directory_;
  std::uint64_t max_bytes_;
  std::vector<fs::path> shipped_;
};

}  // namespace echelon::ECHELON_DETAIL
