#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "common/batch.h"
#include "storage/row_file.h"

namespace freshet {

/// Which of a stream's first `count` columns its log must have: all if it keeps rows, and else those that views read.
std::vector<bool> logged_columns(const Catalog& catalog, const Relation& stream, size_t count);

/// The input that a batch was decoded from. Keeping that costs less than encoding the columns that it gives.
struct BatchSource {
  std::function<Batch(Arena&)> decode;  ///< Safe on any thread.
  std::vector<bool> gives;              ///< By column.
  uint64_t bytes = 0;
};

/// The columns that were left out of a piece, as their source or as a chunk that is never logged. Until the commit they
/// may be needed for late rows or a new view, and after it for subscribers.
class Remainder {
 public:
  /// Null if the remainders in memory have used up their part of the budget.
  static std::shared_ptr<const Remainder> in_memory(std::vector<bool> logged, std::string_view chunk);

  /// The same, and null if the source lacks a column.
  static std::shared_ptr<const Remainder> of_source(std::vector<bool> logged, const BatchSource& source);

  Remainder(std::vector<bool> logged, RowFilePtr file, uint64_t offset, uint64_t size)
      : logged(std::move(logged)), file(std::move(file)), offset(offset), size(size) {}
  Remainder(const Remainder&) = delete;
  Remainder& operator=(const Remainder&) = delete;
  ~Remainder();

  /// A column that was added later is in neither chunk.
  bool has(size_t column) const { return column < logged.size() && !logged[column]; }
  bool has_any(const std::vector<bool>& columns) const;

  std::vector<bool> logged;
  RowFilePtr file;  ///< Null if it is in memory, in one of the last two.
  uint64_t offset = 0;
  uint64_t size = 0;
  std::string bytes;
  std::function<Batch(Arena&)> decode;
};

}  // namespace freshet
