#pragma once

#include <algorithm>

#include "executor/backfill/shown_rows.h"

namespace freshet {

/// Takes a row's copies out of `shown`, and returns how many of them were not there. An entry may have fewer columns
/// than the seam, and then stands for any row that begins with those.
inline int64_t strike_shown(OrderedTable& shown, Seam seam, const Batch& batch, size_t row) {
  int64_t copies = batch.weight(row);
  for (; copies > 0 && seam.width > seam.time; --seam.width) {
    const std::string entry = ShownRows::entry_of(seam, batch, row);
    copies = std::max<int64_t>(0, -shown.add(entry, -copies, 0));
    if (copies > 0) shown.add(entry, copies, 0);
  }
  return copies;
}

}  // namespace freshet
