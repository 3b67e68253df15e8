#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/arena.h"
#include "common/datum.h"
#include "common/value.h"

namespace freshet {

/// One column of a batch. Kernels read this struct, so `values` and `nulls` stay first.
struct Column {
  void* values = nullptr;    ///< One datum a row; null where the column was not asked for. NULLs hold anything.
  uint8_t* nulls = nullptr;  ///< One byte a row, 1 for NULL. Present whenever `values` is.
  Type type;

  template <class T>
  T* as() const {
    return static_cast<T*>(values);
  }

  /// The datum of a row, or a null pointer for NULL.
  const void* at(size_t row) const {
    return nulls[row] != 0 ? nullptr : static_cast<const char*>(values) + row * type.width();
  }

  /// The inverse of at(). Long text is copied into `arena`.
  void set(size_t row, const void* datum, Arena& arena) const;
};

/// Weighted rows in columns: weight 1 adds a row and -1 takes it away.
/// A batch owns nothing. One that is passed to a function is valid until that function returns.
struct Batch {
  /// The number of rows that producers aim for, so that a batch stays in cache.
  static constexpr size_t kTargetRows = 2048;

  size_t size = 0;
  std::vector<Column> columns;
  int64_t* weights = nullptr;  ///< Null when every weight is 1.

  /// `rows` rows with no NULLs, no weights and undefined values.
  static Batch allocate(const Schema& schema, size_t rows, Arena& arena);
  static Batch of_rows(const Schema& schema, std::span<const std::vector<Value>> rows, Arena& arena);

  int64_t weight(size_t row) const { return weights != nullptr ? weights[row] : 1; }
  Value value(size_t row, size_t column) const { return Value::copy_of(columns[column].type, columns[column].at(row)); }

  /// These three share the memory of long text with this batch.
  Batch slice(size_t first, size_t count) const;
  Batch pick_columns(std::span<const uint32_t> indexes) const;
  Batch pick_rows(std::span<const uint32_t> rows, Arena& arena) const;
};

}  // namespace freshet
