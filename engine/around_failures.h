#pragma once

#include <algorithm>

#include "engine/row_checker.h"

namespace freshet {

/// Gets all the rows that can pass through `complete(Batch&)`, which replaces a batch or returns a RowError. In order,
/// runs of completed rows go to `accept(first_row, rows)`, and the others to `refuse(RowError)`.
void complete_around_failures(const Batch& given, const auto& complete, const auto& accept, const auto& refuse) {
  // A try costs as much as its rows, so tries shrink at a failure and double from there.
  for (size_t done = 0, wanted = given.size; done < given.size;) {
    Batch rows = given.slice(done, std::min(wanted, given.size - done));
    std::optional<RowError> failure = complete(rows);
    if (!failure) {
      accept(done, rows);
      done += rows.size;
      wanted = 2 * rows.size;
    } else if (failure->row > 0) {
      wanted = failure->row;
    } else {
      refuse(RowError{std::move(failure->error), done++});
      wanted = 1;
    }
  }
}

}  // namespace freshet
