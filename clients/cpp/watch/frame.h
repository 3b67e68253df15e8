#pragma once

#include "clients/cpp/watch/table.h"

namespace freshet::watch {

struct Size {
  size_t width = 0;
  size_t height = 0;

  bool operator==(const Size&) const = default;
};

/// How many rows of a table a window has room for.
size_t rows_that_fit(Size window);

/// The lines of the window: column names, a rule, the rows from `first` on, and at the bottom where those lie and
/// `status`. Wide columns are cut, and those that still do not fit are left out. All text is made harmless.
std::vector<std::string> frame(const Table& table, uint64_t first, std::string_view status, Size window);

}  // namespace freshet::watch
