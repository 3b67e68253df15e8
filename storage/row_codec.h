#pragma once

// Rows as byte strings, in two forms. Both are part of the data format.
//
// Ordered: bytewise order is SQL's order, and values that SQL calls equal give equal bytes. It is never decoded.
// Packed: compact and exact, so that identical rows, and only they, give equal bytes.
// In both, no value's bytes are a prefix of another's of its type, so forms can be concatenated.

#include <span>
#include <string>
#include <string_view>

#include "common/batch.h"

namespace freshet {

struct Direction {
  bool descending = false;
  bool nulls_first = false;
};

/// A null `datum` is NULL.
void append_ordered(std::string& out, Layout layout, const void* datum, Direction direction = {});
void append_packed(std::string& out, Layout layout, const void* datum);

/// The given columns of a row, in ascending order.
void append_ordered(std::string& out, const Batch& batch, size_t row, std::span<const uint32_t> columns);
/// All columns of a row.
void append_packed(std::string& out, const Batch& batch, size_t row);

/// Takes one ascending, ordered value off the front of `bytes`.
void skip_ordered(std::string_view& bytes, Layout layout);

/// Takes one packed value off the front of `bytes`, and returns false if it is NULL. Long text points into `bytes`.
bool read_packed(std::string_view& bytes, Layout layout, void* datum);
/// Takes a packed row off the front of `bytes`, into a row of `batch`. Columns with no `values` are skipped.
void read_packed(std::string_view& bytes, const Batch& batch, size_t row);

}  // namespace freshet
