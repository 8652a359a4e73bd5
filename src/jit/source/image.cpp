#include "jit/source/image.hpp"

#include <elf.h>

#include <algorithm>
#include <array>
#include <echelon/error.hpp>

#include "support/names.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

using jit::code_type;

class image_reader {
 public:
  image_reader(code_type type, std::string_view bytes) : type_(type), bytes_(bytes) {}

  [[noreturn]] void refuse(std::string_view reason) const {
    throw error(concat("these ", bytes_.size(), " bytes are no ", name_of(type_), ": ", reason));
  }

  void expect_start(std::string_view magic) const {
    if (!bytes_.starts_with(magic)) refuse("they start as another kind of file");
  }

  [[nodiscard]] std::string_view range(u64 offset, u64 size) const {
    if (offset > bytes_.size() || size > bytes_.size() - offset) refuse("they are cut short");
    return bytes_.substr(offset, size);
  }

  template <class T>
  [[nodiscard]] T at(u64 offset) const {
    T value;
    range(offset, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

 private:
  code_type type_;
  std::string_view bytes_;
};

Elf64_Shdr section_of(const image_reader& image, u64 index) {
  return image.at<Elf64_Shdr>(image.at<Elf64_Ehdr>(0).e_shoff + index * sizeof(Elf64_Shdr));
}

/// The name at `offset` in the section of names `table`.
std::string_view name_in(const image_reader& image, u64 table, u64 offset) {
  const Elf64_Shdr section = section_of(image, table);
  const std::string_view names = image.range(section.sh_offset, section.sh_size);
  const std::string_view rest = names.substr(std::min<u64>(offset, names.size()));
  return rest.substr(0, rest.find('\0'));
}

image_facts inspect_cubin(const image_reader& image) {
  constexpr unsigned char is_kernel = 0x10;
  image.expect_start(ELFMAG);
  const auto header = image.at<Elf64_Ehdr>(0);
  if (header.e_machine != EM_CUDA) image.refuse("they are code for another kind of processor");
  std::ignore = image.range(header.e_phoff, u64{header.e_phnum} * header.e_phentsize);

  std::vector<std::string> kernels;
  std::vector<std::string> definitions;
  std::vector<variable_facts> variables;
  for (u64 index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr table = section_of(image, index);
    if (table.sh_type == SHT_PROGBITS) std::ignore = image.range(table.sh_offset, table.sh_size);
    if (table.sh_type != SHT_SYMTAB) continue;
    for (u64 offset = 0; offset < table.sh_size; offset += sizeof(Elf64_Sym)) {
      const auto symbol = image.at<Elf64_Sym>(table.sh_offset + offset);
      const std::string_view name = name_in(image, table.sh_link, symbol.st_name);
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && (symbol.st_other & is_kernel) != 0)
        kernels.emplace_back(name);
      if (ELF64_ST_BIND(symbol.st_info) == STB_GLOBAL && symbol.st_shndx != SHN_UNDEF &&
          symbol.st_shndx < SHN_LORESERVE && !name.starts_with('.') && !name.starts_with("__nv_"))
        definitions.emplace_back(name);
      if (ELF64_ST_TYPE(symbol.st_info) == STT_SECTION || symbol.st_shndx >= header.e_shnum ||
          is_library_variable(name))
        continue;
      const std::string_view section =
          name_in(image, header.e_shstrndx, section_of(image, symbol.st_shndx).sh_name);
      if (section.starts_with(".nv.global") || section == ".nv.constant3")
        variables.push_back({std::string(name), symbol.st_size, section == ".nv.constant3"});
    }
  }
  // Version 8 of the ABI moved the architecture up by a byte.
  const u32 number =
      (header.e_ident[EI_ABIVERSION] >= 8 ? header.e_flags >> 8 : header.e_flags) & 0xff;
  return {.kernels = kernels,
          .target = architecture{static_cast<int>(number), "", false},
          .definitions = definitions,
          .variables = variables,
          .is_finished = header.e_type == ET_EXEC};
}

image_facts inspect_ptx(const image_reader& image, std::string_view text) {
  if (text.find('\0') != std::string_view::npos)
    image.refuse("they hold a NUL byte, and PTX is text");
  ptx_facts found = read_ptx(text);
  if (found.version.empty()) image.refuse("they have no .version directive");
  return {std::move(found.kernels),
          found.target.empty() ? std::nullopt : std::optional(architecture::parse(found.target)),
          found.version,
          std::move(found.parameter_forms),
          std::move(found.definitions),
          std::move(found.variables)};
}

/// It starts with a header and its size, then fields of which the first is the architecture.
image_facts inspect_ir(const image_reader& image, std::string_view bytes) {
  image_facts facts{.has_ir = true, .is_only_ir = true};
  if (!bytes.starts_with("\xed\x43\x4e\x7f")) return facts;
  const u64 fields = image.at<std::uint16_t>(12);
  if (image.at<std::uint16_t>(fields) == 1)
    facts.ir_for.push_back(image.at<std::uint16_t>(fields + 2) / 10);
  return facts;
}

/// Each entry has its kind, the sizes of its header and of its code, and its architecture.
image_facts inspect_fatbin(const image_reader& image, u64 start) {
  constexpr int machine_code = 2;
  constexpr int ir = 8;
  image_facts facts{.is_only_ir = true};
  u64 at = start + image.at<std::uint16_t>(start + 6);
  const u64 end = at + image.range(at, image.at<u64>(start + 8)).size();
  while (at < end) {
    const int kind = image.at<std::uint16_t>(at);
    const int number = image.at<int>(at + 28);
    const u64 start_of_code = at + std::max<u32>(image.at<u32>(at + 4), 32);
    const std::string_view code = image.range(start_of_code, image.at<u64>(at + 8));
    if (kind == ir) facts.ir_for.push_back(number);
    if (kind == machine_code && code.starts_with(ELFMAG) &&
        image.at<Elf64_Ehdr>(start_of_code).e_type == ET_EXEC)
      facts.finished_for.push_back(number);
    facts.is_only_ir = facts.is_only_ir && kind == ir;
    at = start_of_code + code.size();
  }
  facts.has_ir = !facts.ir_for.empty();
  facts.is_only_ir = facts.is_only_ir && facts.has_ir;
  return facts;
}

image_facts inspect_object(const image_reader& image) {
  image.expect_start(ELFMAG);
  const auto header = image.at<Elf64_Ehdr>(0);
  image_facts facts;
  for (u64 index = 0; index < header.e_shnum && header.e_shstrndx != SHN_XINDEX; ++index) {
    const Elf64_Shdr section = section_of(image, index);
    const std::string_view name = name_in(image, header.e_shstrndx, section.sh_name);
    if (name == "__nv_relfatbin") return inspect_fatbin(image, section.sh_offset);
    facts.is_finished = facts.is_finished || name == ".nv_fatbin";
  }
  return facts;
}

/// Each member has a header of 60 bytes with its size, and starts at an even offset.
image_facts inspect_library(const image_reader& image, std::string_view bytes) {
  if (bytes.starts_with("!<thin>\n"))
    image.refuse("they are a thin archive, which holds only the names of its objects");
  image.expect_start("!<arch>\n");
  image_facts facts{.is_finished = true};
  bool has_device_code = false;
  for (u64 at = 8; at < bytes.size();) {
    const auto size = read_number<u64>(trim(image.range(at, 60).substr(48, 10)));
    if (!size) image.refuse("a member has no size");
    const std::string_view member = image.range(at + 60, *size);
    at += 60 + *size + *size % 2;
    if (!member.starts_with(ELFMAG)) continue;
    const image_facts own = inspect_object(image_reader(code_type::object, member));
    const bool is_relocatable = member.find("__nv_relfatbin") != std::string_view::npos;
    has_device_code = has_device_code || is_relocatable || own.is_finished;
    facts.is_finished = facts.is_finished && !is_relocatable;
    facts.has_ir = facts.has_ir || own.has_ir;
    facts.is_only_ir = facts.is_only_ir || own.is_only_ir;
    facts.ir_for.insert(facts.ir_for.end(), own.ir_for.begin(), own.ir_for.end());
  }
  if (!has_device_code) image.refuse("none of their members has device code");
  return facts;
}

}  // namespace

image_facts inspect_image(code_type type, std::string_view bytes) {
  const image_reader image(type, bytes);
  if (bytes.empty()) image.refuse("there are none");
  switch (type) {
    case code_type::ptx: return inspect_ptx(image, bytes);
    case code_type::cubin: return inspect_cubin(image);
    case code_type::fatbin: image.expect_start("\x50\xed\x55\xba"); return inspect_fatbin(image, 0);
    case code_type::object: return inspect_object(image);
    case code_type::library: return inspect_library(image, bytes);
    case code_type::ltoir: return inspect_ir(image, bytes);
    case code_type::optix_ir: break;
  }
  return {};
}

std::string without_spaces(std::string_view name) {
  return replace_all(std::string(name), " ", "");
}

std::vector<std::string> symbols_named(std::string_view name,
                                       std::span<const std::string> symbols) {
  if (std::ranges::find(symbols, name) != symbols.end()) return {std::string(name)};
  std::vector<std::string> found;
  std::ranges::copy_if(symbols, std::back_inserter(found), [&](const std::string& symbol) {
    return without_spaces(describe_symbol(symbol).name) == without_spaces(name);
  });
  return found;
}

std::string_view name_of(code_type type) {
  constexpr std::array<std::string_view, 7> names{
      "PTX", "cubin", "LTO-IR", "fatbin", "object file", "OptiX IR", "static library"};
  return names.at(static_cast<size_t>(type));
}

}  // namespace echelon::ECHELON_DETAIL
