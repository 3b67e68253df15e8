#pragma once

// How a system relation is declared, and how its rows are made.

#include <concepts>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/introspection/viewer.h"

namespace freshet::introspection {

/// An id says where a system relation belongs. The tables of pg_catalog come first, with PostgreSQL's numbers.
inline constexpr RelationId kFirstSystemView = 12000;
inline constexpr RelationId kFirstStandardView = 13000;  ///< In information_schema.
inline constexpr RelationId kFirstOwnView = 14000;       ///< In the schema `freshet`.

/// The ids of the catalogs that rows of others refer to.
inline constexpr RelationId kPgProc = 1255;
inline constexpr RelationId kPgClass = 1259;
inline constexpr RelationId kPgAuthid = 1260;
inline constexpr RelationId kPgConstraint = 2606;
inline constexpr RelationId kPgNamespace = 2615;
inline constexpr RelationId kPgRewrite = 2618;

/// The oid of the one database.
inline constexpr uint32_t kDatabaseOid = 5;

class Listing;

struct Definition {
  RelationId id = 0;
  std::string_view name;

  /// Groups such as "relpages relallvisible int4", with ", " between them: names, then their type as pg_type calls it.
  /// `type=value` gives a default. Otherwise that is NULL in a view or after `type?`, and else zero, false or empty.
  std::string_view columns;

  void (*list)(Listing& out) = nullptr;  ///< None: it has no rows.
};

/// The columns of a Definition, each with its default.
struct Shape {
  explicit Shape(const Definition& definition);

  Schema columns;  ///< A table has one more at the end, the hidden `tableoid`.
  std::vector<Value> defaults;
  uint32_t visible_columns = 0;
};

/// One value of a row. It takes its column's type: any number fits a numeric column, a time or an oid, and a boolean in
/// a column of text is YES or NO.
struct Cell {
  using Content = std::variant<Value, int64_t, bool, char, std::string_view>;

  Cell(std::string_view column, std::integral auto number) : column(column), content(static_cast<int64_t>(number)) {}
  Cell(std::string_view column, bool truth) : column(column), content(truth) {}
  Cell(std::string_view column, char letter) : column(column), content(letter) {}
  Cell(std::string_view column, const char* text) : column(column), content(std::string_view(text)) {}
  Cell(std::string_view column, std::string_view text) : column(column), content(text) {}
  Cell(std::string_view column, Value value) : column(column), content(std::move(value)) {}

  template <class T>
  Cell(std::string_view column, const std::optional<T>& value)
      : Cell(value ? Cell(column, *value) : Cell(column, Value())) {}

  std::string_view column;
  Content content;
};

/// Gathers the rows of one read of a system relation into batches.
class Listing {
 public:
  Listing(const Shape& shape, const Snapshot& snapshot, const BatchConsumer& consume);

  const Snapshot& snapshot() const { return snapshot_; }
  const Viewer& viewer() const { return *viewer_; }

  /// Starts a row, whose other columns have their defaults. Cells are found fastest in the order of their columns.
  void add(std::initializer_list<Cell> cells);

  /// Changes the row that was started last.
  void set(std::initializer_list<Cell> cells);

  /// False once the reader has had enough. Further rows are dropped.
  bool wanted() const { return wanted_; }

  void flush();

 private:
  static constexpr size_t kBatchRows = 256;

  const Column& column_named(std::string_view name);

  const Shape& shape_;
  const Snapshot& snapshot_;
  const BatchConsumer& consume_;
  std::shared_ptr<const Viewer> viewer_;
  std::optional<Arena> arena_;
  Batch batch_;
  size_t last_column_ = 0;
  bool wanted_ = true;
};

/// An array, int2vector or oidvector of that type. The elements are converted as the contents of cells are.
Value array_value(TypeId type, std::span<const int64_t> numbers);
Value array_value(TypeId type, std::span<const std::string> texts);
Value array_value(TypeId type, std::span<const Value> values);

/// Text for a column in which NULL stands for none.
inline std::optional<std::string_view> unless_empty(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

}  // namespace freshet::introspection
