// The cache reads any bytes safely, and what it accepts it would have written.
#include "jit/store/record.hpp"

#include <cstdlib>

#include "jit/support/digest.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace echelon::detail;
  const std::string bytes(data, size);
  // No fuzzer would guess the checksum, so the bytes are also tried behind a true one.
  for (const std::string& file : {bytes, "echelon 1 key " + digest(bytes) + '\n' + bytes}) {
    const std::optional<record> fields = decode_record("key", file);
    if (!fields) continue;
    if (decode_record("key", encode_record("key", *fields)) != fields) std::abort();
    const std::optional<artifact> made = to_artifact(*fields);
    if (made && !to_artifact(to_record(*made))) std::abort();
  }
  return 0;
}
