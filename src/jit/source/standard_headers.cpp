#include "jit/source/standard_headers.hpp"

#include "device_headers.embedded.hpp"
#include "jit/source/text.hpp"
#include "support/lasting.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

constexpr std::string_view from_c =
    "cassert cfloat cinttypes climits cmath cstdbool cstddef cstdint cstdio cstdlib cstring";

constexpr std::string_view for_the_host =
    "any cctype cerrno cfenv charconv clocale codecvt condition_variable csetjmp csignal cstdarg "
    "ctype.h cwchar cwctype deque errno.h exception execution fenv.h filesystem format "
    "forward_list fstream future iomanip ios iosfwd iostream istream list locale locale.h map "
    "memory_resource mutex ostream print pthread.h queue random regex set setjmp.h shared_mutex "
    "signal.h sstream stack stdarg.h stdexcept streambuf string string_view system_error thread "
    "time.h "
    "typeindex typeinfo unistd.h unordered_map unordered_set valarray vector wchar.h";

constexpr std::string_view under_another_name =
    "atomic barrier bitset chrono ctime expected latch mdspan memory ranges semaphore "
    "source_location version";

}  // namespace

const std::map<std::string_view, std::string_view>& embedded_headers() {
  static const lasting<std::map<std::string_view, std::string_view>> headers = [] {
    lasting<std::map<std::string_view, std::string_view>> all;
    for (const auto& [name, text] : device_headers) all->emplace(name, text);
    return all;
  }();
  return *headers;
}

const std::map<std::string, std::string_view, std::less<>>& standard_headers() {
  static const auto headers = [] {
    lasting<std::map<std::string, std::string_view, std::less<>>> all;
    for (const auto& header : device_headers) {
      if (std::string_view name = header[0]; consume(name, standard_folder))
        all->emplace(name, header[0]);
    }
    for (const std::string_view name : split(from_c, " "))
      all->emplace(std::string(name.substr(1)) + ".h", all->find(name)->second);
    return all;
  }();
  return *headers;
}

std::string explain_host_header(std::string_view log) {
  for (const std::string_view line : split(log, "\n")) {
    constexpr std::string_view missing = " open source file \"";
    const std::size_t at = line.find(missing);
    if (at == std::string_view::npos) continue;
    std::string_view name = line.substr(at + missing.size());
    name = name.substr(0, name.find_first_of("\" "));
    if (is_among(name, for_the_host)) {
      return concat(" <", name,
                    "> is for the host, and cannot work in device code. Remove it, or put it and "
                    "its uses under #ifndef __CUDACC_RTC__.");
    }
    if (name == "compare") return " libcu++ has no <compare>, so device code has none.";
    if (is_among(name, under_another_name))
      return concat(" <", name, "> is for the host. Device code has <cuda/std/", name, ">.");
  }
  return "";
}

}  // namespace echelon::ECHELON_DETAIL
