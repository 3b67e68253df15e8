#pragma once

// A statement with every name and type resolved, ready for the engine.

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "catalog/catalog.h"
#include "common/copy_format.h"
#include "plan/node.h"
#include "planner/session_statements.h"
#include "planner/statements/ddl/change_catalog.h"
#include "planner/subscribe.h"

namespace freshet::planned {

struct Select {
  plan::Node rows;  ///< Gives exactly the result's columns, under their names.
};

/// A plan over rows that an earlier part of its statement gives, which it scans as the relation kGivenRows.
struct Sequel {
  static constexpr RelationId kGivenRows = Catalog::kFirstUserId - 1;

  plan::Node rows;
  Catalog inputs;  ///< That relation, and the others that the plan scans.

  const Schema& given() const { return inputs.find(kGivenRows)->columns; }
};

struct OnConflict {
  std::vector<const Index*> arbiters;  ///< Unique indexes of the target. Null stands for its primary key.

  /// None for DO NOTHING. Is given all columns of the existing row and then of the proposed one, and gives the same as
  /// the rows of an Update.
  std::optional<Sequel> update;
};

/// `rows` gives every visible column of the target, in order and of its type. The engine checks the constraints.
struct Insert {
  RelationPtr target;
  plan::Node rows;
  std::optional<OnConflict> on_conflict;
  std::optional<Sequel> returning;  ///< Is given the visible columns of the rows that were written.
};

/// `rows` gives all columns of the old row and then all of the new one, hidden ones too, and then those of FROM if
/// there is a RETURNING. An old row may come many times, and the first counts.
struct Update {
  RelationPtr target;
  plan::Node rows;
  std::optional<Sequel> returning;  ///< Is given all that follows the old row.
};

/// `rows` gives all columns of the rows to delete, hidden ones too, and then as for an Update.
struct Delete {
  RelationPtr target;
  plan::Node rows;
  std::optional<Sequel> returning;
};

struct Truncate {
  std::vector<Delete> tables;
};

struct CopyFrom {
  RelationPtr target;
  Schema fields;  ///< The columns in the data, as the target declares them.
  CopyFormat format;
  /// From `fields` to every visible column of the target. Empty if `fields` are just those, in order.
  std::vector<plan::Project> completion;
};

struct CopyTo {
  plan::Node rows;
  CopyFormat format;
};

struct AdvanceWatermark {
  RelationPtr target;
  int64_t time = 0;
};

struct Explain {
  plan::Node rows;
  bool llvm = false;
  std::optional<RelationId> view;  ///< The maintained view whose plan it is.
  bool analyze = false;
};

struct Checkpoint {};

struct Backup {
  std::string folder;
};

struct DeclareCursor {
  std::string name;
  bool binary = false;
  bool hold = false;
  std::variant<Select, Subscribe> query;
};

/// Where the value of a plan::Expr::Kind::Parameter comes from: a literal of the SQL text.
struct Parameter {
  uint32_t literal = 0;  ///< Its ordinal, as in ast::Literal.
  Type type;             ///< The value is parse_value(type, the literal's text).
};

/// The column of a relation that a column of a result merely repeats.
struct ColumnOrigin {
  RelationId relation = 0;  ///< 0 if there is none.
  int16_t column = 0;       ///< From 1.
};

/// A use of a relation, for which the role needs a privilege.
struct Access {
  enum class Kind : uint8_t { Select, Insert, Update, Delete, Truncate };

  RelationId relation = 0;
  Kind kind = Kind::Select;

  auto operator<=>(const Access&) const = default;
};

struct Statement {
  std::variant<Select, Insert, Update, Delete, CopyFrom, CopyTo, ChangeCatalog, AdvanceWatermark, Explain, ShowSetting,
               SetSetting, TransactionControl, Checkpoint, Truncate, CreateTableAs, Subscribe, DeclareCursor, Fetch,
               CloseCursor, Prepare, Execute, Deallocate, Discard, Unlisten, Backup>
      action;

  /// Of $1, $2 and so on. A plan has either these or `parameters`.
  std::vector<TypeId> parameter_types;

  /// The plan holds for any text that differs only in these literals and has the same fingerprint.
  std::vector<Parameter> parameters;

  std::vector<ColumnOrigin> origins;  ///< One for each column of the result, or none at all.
  std::vector<Access> accesses;
  std::vector<Notice> notices;
};

}  // namespace freshet::planned
