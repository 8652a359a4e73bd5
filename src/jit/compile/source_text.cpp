#include "jit/compile/source_text.hpp"

#include <echelon/error.hpp>

#include "device_headers.embedded.hpp"
#include "jit/cache/disk_store.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

std::string clean_source(std::string_view text, const std::string& subject) {
  if (text.size() > largest_source) {
    throw error(concat(subject, " has ", text.size(), " bytes, but the limit is ", largest_source,
                       " (64 MiB)"));
  }
  if (const size_t at = text.find('\0'); at != std::string_view::npos) {
    throw error(concat(subject, " has a NUL at byte ", at,
                       ", where NVRTC would stop reading. If it is UTF-16, save it as UTF-8"));
  }
  consume(text, byte_order_mark);
  return replace_all(replace_all(std::string(text), "\r\n", "\n"), "\r", "\n");
}

void add_own_headers(header_texts& headers) {
  for (const auto& [name, text] : device_headers) headers.emplace(name, text);
}

void move_texts_to_files(nvrtc_job& job, bool is_file) {
  const jit::cache_options options = jit::get_cache_options();
  // No #include can name a path with these.
  if (!options.enabled || options.directory.string().find_first_of("\"\n") != std::string::npos)
    return;
  const disk_store disk(options);
  const auto move = [&](std::string_view name, std::string& text) {
    if (const auto path = disk.keep_source(name, text)) {
      text = concat("#include \"", path->string(), "\"\n");
      job.may_read_files = true;
    }
  };
  for (auto& [name, text] : job.headers) move(name, text);
  if (!is_file) move(job.name, job.source);
}

}  // namespace echelon::ECHELON_DETAIL
