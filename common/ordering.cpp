#include "common/ordering.h"

#include <xxhash.h>

namespace freshet {

int compare_across_scales(const Decimal& a, const Decimal& b) {
  if (a.scale() > b.scale()) return -compare_across_scales(b, a);
  const Int128 unit = power_of_ten(b.scale() - a.scale());
  if (const auto narrow = static_cast<int64_t>(a.digits()); narrow == a.digits() && unit <= INT64_MAX)
    return compare(Int128{narrow} * static_cast<int64_t>(unit), b.digits());
  // Dividing the finer number cannot overflow, as multiplying the coarser one could.
  const int whole = compare(a.digits(), b.digits() / unit);
  return whole != 0 ? whole : compare(Int128{0}, b.digits() % unit);
}

uint64_t hash_bytes(uint64_t hash, std::string_view bytes) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), hash);
}

}  // namespace freshet
