#include "driver/runtimes.hpp"

#include <link.h>

#include <algorithm>
#include <cstdint>
#include <span>

namespace echelon::ECHELON_DETAIL {
namespace {

using segment = ElfW(Phdr);

std::span<const segment> segments_of(const dl_phdr_info& binary) {
  return {binary.dlpi_phdr, binary.dlpi_phnum};
}

bool holds(const dl_phdr_info& binary, const void* address) {
  return std::ranges::any_of(segments_of(binary), [&](const segment& part) {
    const auto offset = reinterpret_cast<std::uintptr_t>(address) - binary.dlpi_addr - part.p_vaddr;
    return part.p_type == PT_LOAD && offset < part.p_memsz;
  });
}

/// Shows `visit` each loaded binary, until it returns true.
template <class Visit>
bool any_binary(Visit visit) {
  return dl_iterate_phdr(
             [](dl_phdr_info* binary, std::size_t, void* function) {
               return (*static_cast<Visit*>(function))(*binary) ? 1 : 0;
             },
             &visit) != 0;
}

std::string_view find_note(std::uintptr_t start, const segment& notes, std::string_view owner,
                           unsigned type) {
  const std::uintptr_t step = notes.p_align == 8 ? 8 : 4;
  const auto padded = [&](std::uintptr_t at) { return (at + step - 1) / step * step; };
  // NOLINTBEGIN(performance-no-int-to-ptr): the loader gives addresses as integers
  for (std::uintptr_t at = start; at + sizeof(ElfW(Nhdr)) <= start + notes.p_memsz;) {
    const auto& note = *reinterpret_cast<const ElfW(Nhdr)*>(at);
    const std::uintptr_t name = at + sizeof note;
    const std::uintptr_t content = padded(name + note.n_namesz);
    if (note.n_type == type && note.n_namesz == owner.size() + 1 &&
        std::string_view(reinterpret_cast<const char*>(name), owner.size()) == owner) {
      return {reinterpret_cast<const char*>(content), note.n_descsz};
    }
    at = padded(content + note.n_descsz);
  }
  // NOLINTEND(performance-no-int-to-ptr)
  return {};
}

}  // namespace

std::string_view note_of(const void* address, std::string_view owner, unsigned type) {
  std::string_view found;
  any_binary([&](const dl_phdr_info& binary) {
    if (!holds(binary, address)) return false;
    for (const segment& part : segments_of(binary)) {
      if (part.p_type == PT_NOTE && found.empty())
        found = find_note(binary.dlpi_addr + part.p_vaddr, part, owner, type);
    }
    return true;
  });
  return found;
}

kernel_finder finder_of(const void* address) {
  const std::string_view note = note_of(address, ECHELON_NOTE, 1);
  if (note.empty()) return nullptr;
  const std::intptr_t distance = *reinterpret_cast<const std::int32_t*>(note.data());
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the note holds a distance
  return reinterpret_cast<kernel_finder>(reinterpret_cast<std::intptr_t>(note.data()) + distance);
}

bool in_this_binary(const void* address) {
  return any_binary([&](const dl_phdr_info& binary) {
    return holds(binary, reinterpret_cast<const void*>(echelon_find_kernel)) &&
           holds(binary, address);
  });
}

unsigned long long unload_count() {
  unsigned long long count = 0;
  any_binary([&](const dl_phdr_info& binary) {
    count = binary.dlpi_subs;
    return true;
  });
  return count;
}

}  // namespace echelon::ECHELON_DETAIL
