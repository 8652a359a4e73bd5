#include "jit/source/nvvm_ir.hpp"

#include <cstdint>
#include <echelon/error.hpp>

#include "jit/source/text.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

constexpr std::string_view bitcode_magic = "BC\xC0\xDE";

/// After the magic come blocks, each with a word that says what it is and one that counts the rest.
/// libNVVM ends the process if the last is cut short.
bool is_whole(std::string_view bitcode) {
  std::size_t at = bitcode_magic.size();
  for (std::uint32_t words = 0; at + 8 <= bitcode.size(); at += 8 + std::size_t{4} * words)
    bitcode.copy(reinterpret_cast<char*>(&words), sizeof words, at + 4);
  return at <= bitcode.size() && bitcode.find_first_not_of('\0', at) == std::string_view::npos;
}

}  // namespace

bool is_bitcode(std::string_view ir) { return ir.starts_with(bitcode_magic); }

// From LLVM 5, bitcode too has its names as plain text.
bool may_need_libdevice(std::string_view ir) { return ir.find("__nv_") != std::string_view::npos; }

std::string clean_ir(std::string_view ir) {
  if (!is_bitcode(ir)) return clean_source(ir, "the NVVM IR");
  if (ir.size() > largest_source) {
    throw error(concat("the NVVM IR has ", ir.size(), " bytes, but the limit is ", largest_source,
                       " (64 MiB)"));
  }
  if (ir.size() < 12 || !is_whole(ir)) {
    throw error(
        concat("these ", ir.size(),
               " bytes of bitcode are cut short. Bitcode holds NUL bytes, so give its length"));
  }
  return std::string(ir);
}

}  // namespace echelon::ECHELON_DETAIL
