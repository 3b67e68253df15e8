#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "common/batch.h"
#include "plan/pattern.h"

namespace freshet::patterns {

/// An input row as a record: aligned datums that kernels read in place, their NULL flags, and its truths.
using Row = const char*;

/// What a condition says of a row.
enum class Truth : uint8_t {
  False,  ///< Or NULL.
  True,
  Failed,
  Unknown,  ///< NEXT reads a row that has not come.
};

class RowLayout {
 public:
  /// For how long an input column is needed.
  enum class Need : uint8_t { Never, UntilTaken, Always };

  RowLayout() = default;

  /// Each row has room for `truths` results of conditions.
  RowLayout(const Schema& input, std::span<const Need> needs, size_t truths);

  size_t size() const { return size_; }

  /// The datum in an input column, or a null pointer for NULL.
  const void* at(Row row, uint32_t column) const { return cells_[column].at(row); }

  size_t truth_offset(size_t index) const { return truths_offset_ + index; }
  Truth truth(Row row, size_t index) const { return static_cast<Truth>(row[truth_offset(index)]); }

  /// The rows of `batch`, one after another, with every truth false.
  char* spread(const Batch& batch, Arena& arena) const;

  /// These three keep the truths, and the columns that are needed for at least so long.
  void pack(std::string& out, Row row, Need least) const;
  /// Long text goes on pointing into `bytes`.
  Row unpack(std::string_view& bytes, Need least, Arena& arena) const;
  std::unique_ptr<char[]> copy(Row row, Need least) const;

  /// As hash_rows() computes it.
  uint64_t hash(Row row, std::span<const uint32_t> columns) const;
  bool equal(Row a, Row b, std::span<const uint32_t> columns) const;
  int compare(Row a, Row b, std::span<const plan::SortKey> keys) const;

  /// For messages: the given columns, or all that are always needed.
  std::string describe(Row row, std::span<const uint32_t> columns) const;
  std::string describe(Row row) const;

 private:
  struct Cell {
    Type type;
    Layout layout = Layout::Bool;
    Need need = Need::Never;
    size_t offset = 0;
    size_t null_offset = 0;

    const void* at(Row row) const { return row[null_offset] != 0 ? nullptr : row + offset; }
  };

  std::vector<Cell> cells_;  // By input column.
  size_t truths_offset_ = 0;
  size_t truths_ = 0;
  size_t size_ = 0;
};

/// Whether no expression can tell two datums apart. Null pointers are NULLs.
bool identical(Type type, const void* a, const void* b);
uint64_t hash_datum(uint64_t hash, Layout layout, const void* datum);
int compare_datums(Layout layout, const void* a, const void* b, const plan::SortKey& key = {});

}  // namespace freshet::patterns
