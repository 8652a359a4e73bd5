#include "jit/store/disk_store.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <mutex>
#include <set>

#include "jit/support/digest.hpp"
#include "support/joined.hpp"
#include "support/lasting.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

constexpr std::size_t usage_length = 24;

/// Only files that echelon named are ever counted or removed.
bool is_own(const fs::path& file) {
  const std::string name = file.filename();
  return name.size() > digest_length && name.find_first_not_of("0123456789abcdef") == digest_length;
}

/// Removes the least recently used files until `target` bytes are left, and returns how many are.
std::uint64_t shrink(const fs::path& directory, std::uint64_t target) {
  std::vector<std::tuple<fs::file_time_type, std::uint64_t, fs::path>> files;
  std::uint64_t total = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    std::error_code gone;
    const std::uint64_t size = entry.file_size(gone);
    if (gone || !is_own(entry.path())) continue;
    files.emplace_back(entry.last_write_time(gone), size, entry.path());
    total += size;
  }
  std::ranges::sort(files);
  for (const auto& [used, size, path] : files) {
    if (total <= target) break;
    fs::remove(path);
    total -= size;
  }
  return total;
}

/// The kernel's own time stamps are too coarse to order two uses.
void mark_used(const fs::path& path) {
  std::error_code read_only;
  fs::last_write_time(path, fs::file_time_type::clock::now(), read_only);
}

struct locked_file : descriptor {
  explicit locked_file(const fs::path& path)
      : descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
    if (get() < 0 || flock(get(), LOCK_EX) != 0) throw_errno(path);
  }
};

std::optional<record> read_record(const fs::path& directory, const std::string& key) {
  return decode_record(key, read_file(directory / (key + ".record")).value_or(""));
}

}  // namespace

ECHELON_JOINED void warn_once(const char* failure, const fs::path& directory, const char* cause) {
  static std::mutex mutex;
  static const lasting<std::set<fs::path>> warned;
  const std::scoped_lock lock(mutex);
  if (warned->insert(directory).second)
    std::fputs(concat("echelon: warning: ", failure, ' ', directory, ": ", cause, '\n').c_str(),
               stderr);
}

disk_store::disk_store(const jit::cache_options& options)
    : directory_(options.directory / "jit"), max_bytes_(options.max_bytes) {
  for (const fs::path& directory : options.read_only_directories)
    shipped_.push_back(directory / "jit");
}

bool disk_store::is_private() const {
  struct stat facts{};
  return stat(directory_.c_str(), &facts) == 0 && facts.st_uid == geteuid() &&
         (facts.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

void disk_store::make_directory() const {
  if (is_private()) return;
  if (!directory_.is_absolute())
    throw std::runtime_error("set ECHELON_CACHE_DIR, since there is no HOME");
  if (fs::create_directories(directory_.parent_path()))
    fs::permissions(directory_.parent_path(), fs::perms::owner_all);
  if (mkdir(directory_.c_str(), S_IRWXU) != 0 && errno != EEXIST) throw_errno(directory_);
  if (!is_private()) throw std::runtime_error("it must belong to this user alone, with mode 700");
}

void disk_store::make_room(std::uint64_t bytes) const {
  if (bytes > max_bytes_)
    throw std::runtime_error(concat(bytes, " bytes are more than its limit of ", max_bytes_));
  // The running total saves a scan on each store. It errs only upwards, and a scan corrects it.
  const fs::path usage = directory_ / "usage";
  const locked_file lock(usage);
  std::optional<std::uint64_t> used =
      read_number<std::uint64_t>(trim(read_file(usage).value_or("")));
  if (!used || *used > max_bytes_ - bytes)
    used = shrink(directory_, std::min(max_bytes_ - bytes, max_bytes_ - max_bytes_ / 10));
  std::string text = std::to_string(*used + bytes);
  text.resize(usage_length, ' ');
  if (pwrite(lock.get(), text.data(), text.size(), 0) < 0) throw_errno(usage);
}

void disk_store::write(const fs::path& path, std::string_view bytes) const {
  try {
    require_file_size(path, std::max<std::size_t>(bytes.size(), usage_length));
    make_directory();
    make_room(bytes.size());
    replace_file(path, bytes);
    mark_used(path);
  } catch (const std::runtime_error& failure) {
    warn_once("cannot store in the cache", directory_, failure.what());
  }
}

std::optional<record> disk_store::load_own(const std::string& key) const {
  if (!is_private()) return {};
  std::optional<record> fields = read_record(directory_, key);
  if (fields) mark_used(directory_ / (key + ".record"));
  return fields;
}

std::optional<record> disk_store::load_shipped(const std::string& key) const {
  for (const fs::path& directory : shipped_) {
    std::optional<record> fields = read_record(directory, key);
    if (fields && fields->size() == 2 && fields->front() == "alias")
      fields = read_record(directory, std::string(fields->back()));
    if (fields) return fields;
    if (access(directory.c_str(), X_OK) != 0 ||
        (access((directory / (key + ".record")).c_str(), R_OK) != 0 && errno != ENOENT)) {
      const std::string cause = std::generic_category().message(errno);
      warn_once("cannot read the shipped cache", directory, cause.c_str());
    }
  }
  return {};
}

std::optional<record> disk_store::load(const std::string& key) const {
  std::optional<record> fields = load_own(key);
  return fields ? fields : load_shipped(key);
}

std::vector<record> disk_store::load_all(const std::string& key) const {
  std::vector<record> all{load_own(key).value_or(record())};
  for (const fs::path& directory : shipped_)
    all.push_back(read_record(directory, key).value_or(record()));
  return all;
}

void disk_store::update(const std::string& key, const std::function<record(record)>& change) const {
  try {
    make_directory();
    const locked_file lock(directory_ / "lock");
    store(key, change(load_own(key).value_or(record())));
  } catch (const std::runtime_error& failure) {
    warn_once("cannot store in the cache", directory_, failure.what());
  }
}

void disk_store::store_alias(const std::string& alias, const std::string& key) const {
  if (alias != key) store(alias, {"alias", key});
}

void disk_store::store(const std::string& key, const record& fields) const {
  write(directory_ / (key + ".record"), encode_record(key, fields));
}

fs::path disk_store::source_path(std::string_view name, std::string_view text_digest) const {
  std::string label = fs::path(name).filename().string().substr(0, 100);
  std::ranges::replace_if(
      label, [](char c) { return c != '.' && !is_identifier(std::string{'_', c}); }, '_');
  return directory_ / concat(text_digest, '-', label);
}

fs::path disk_store::keep_source(std::string_view name, std::string_view text) const {
  fs::path path = source_path(name, digest_builder().add(name, text).finish());
  if (!is_private() || read_file(path) != text) write(path, text);
  return path;
}

}  // namespace echelon::ECHELON_DETAIL
