#include "jit/code/image.hpp"

#include <elf.h>

#include <algorithm>
#include <array>
#include <cstring>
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

image_facts inspect_cubin(const image_reader& image) {
  constexpr unsigned char is_kernel = 0x10;
  image.expect_start(ELFMAG);
  const auto header = image.at<Elf64_Ehdr>(0);
  if (header.e_machine != EM_CUDA) image.refuse("they are code for another kind of processor");
  std::ignore = image.range(header.e_phoff, u64{header.e_phnum} * header.e_phentsize);
  const auto section = [&](u64 index) {
    return image.at<Elf64_Shdr>(header.e_shoff + index * sizeof(Elf64_Shdr));
  };

  std::vector<std::string> kernels;
  for (u64 index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr table = section(index);
    if (table.sh_type == SHT_PROGBITS) std::ignore = image.range(table.sh_offset, table.sh_size);
    if (table.sh_type != SHT_SYMTAB) continue;
    const std::string_view names =
        image.range(section(table.sh_link).sh_offset, section(table.sh_link).sh_size);
    for (u64 offset = 0; offset < table.sh_size; offset += sizeof(Elf64_Sym)) {
      const auto symbol = image.at<Elf64_Sym>(table.sh_offset + offset);
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && (symbol.st_other & is_kernel) != 0 &&
          symbol.st_name < names.size()) {
        const std::string_view rest = names.substr(symbol.st_name);
        kernels.emplace_back(rest.substr(0, rest.find('\0')));
      }
    }
  }
  // Version 8 of the ABI moved the architecture up by a byte.
  const u32 number =
      (header.e_ident[EI_ABIVERSION] >= 8 ? header.e_flags >> 8 : header.e_flags) & 0xff;
  return {kernels, architecture{static_cast<int>(number), "", false}, ""};
}

image_facts inspect_ptx(const image_reader& image, std::string_view text) {
  if (text.find('\0') != std::string_view::npos)
    image.refuse("they hold a NUL byte, and PTX is text");
  image_facts facts;
  std::vector<std::string>& kernels = facts.kernels.emplace();
  std::string_view before;
  for (const std::string_view line : split(text, "\r\n")) {
    for (const std::string_view word : split(line.substr(0, line.find("//")), " \t(,{")) {
      if (before == ".entry") kernels.emplace_back(word);
      if (before == ".version" && facts.version.empty()) facts.version = word;
      if (before == ".target" && !facts.target) facts.target = architecture::parse(word);
      before = word;
    }
  }
  if (facts.version.empty()) image.refuse("they have no .version directive");
  return facts;
}

std::string without_spaces(std::string_view name) {
  return replace_all(std::string(name), " ", "");
}

}  // namespace

image_facts inspect_image(code_type type, std::string_view bytes) {
  const image_reader image(type, bytes);
  if (bytes.empty()) image.refuse("there are none");
  switch (type) {
    case code_type::ptx: return inspect_ptx(image, bytes);
    case code_type::cubin: return inspect_cubin(image);
    case code_type::fatbin:
      image.expect_start("\x50\xed\x55\xba");
      std::ignore = image.range(image.at<std::uint16_t>(6), image.at<u64>(8));
      break;
    case code_type::object: image.expect_start(ELFMAG); break;
    case code_type::ltoir:
    case code_type::optix_ir: break;  // only given on with their length
  }
  return {};
}

std::vector<std::string> symbols_named(std::string_view name,
                                       const std::vector<std::string>& symbols) {
  if (std::ranges::find(symbols, name) != symbols.end()) return {std::string(name)};
  std::vector<std::string> found;
  std::ranges::copy_if(symbols, std::back_inserter(found), [&](const std::string& symbol) {
    return without_spaces(describe_symbol(symbol).name) == without_spaces(name);
  });
  return found;
}

std::string_view name_of(code_type type) {
  constexpr std::array<std::string_view, 6> names{"PTX",    "cubin",       "LTO-IR",
                                                  "fatbin", "object file", "OptiX IR"};
  return names.at(static_cast<size_t>(type));
}

}  // namespace echelon::ECHELON_DETAIL
