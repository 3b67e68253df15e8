#include "storage/bytes.h"

#include <xxhash.h>
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>  // The same results, with the widest vectors that the processor has.
#endif

namespace freshet {

uint64_t checksum(std::string_view bytes, uint64_t seed) {
  // The library picks its variant at the first call, in a way that is not safe on several threads.
  [[maybe_unused]] static const uint64_t first_call = XXH3_64bits(std::string(1024, '\0').data(), 1024);
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace freshet
