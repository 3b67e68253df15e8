#pragma once

// A statement with every name and type resolved, ready for the engine.

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "catalog/catalog.h"
#include "common/copy_format.h"
#include "plan/node.h"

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

/// Ids count up from the catalog's next_id(). A stream with a side output is followed by its `_late` stream.
struct Create {
  std::string tag;   ///< The command tag, such as "CREATE STREAM".
  std::string name;  ///< Empty if IF NOT EXISTS found it taken.
  std::vector<Relation> relations;
  std::vector<SqlFunction> functions;
  std::vector<std::string> schemas;
};

/// `rows` gives the table's visible columns.
struct CreateTableAs {
  Relation table;
  plan::Node rows;
};

/// CREATE INDEX and DROP INDEX.
struct Reindex {
  std::string tag;
  std::string names;                ///< Of the indexes, for messages.
  std::vector<Relation> relations;  ///< As they are to be.
};

struct Drop {
  std::string tag;
  std::string names;  ///< Of all that goes, for messages. Empty if nothing does.

  /// Relations and functions, with what CASCADE and side outputs add: each once, and every view before its inputs.
  std::vector<RelationId> objects;
  std::vector<std::string> schemas;
};

struct AdvanceWatermark {
  RelationPtr target;
  int64_t time = 0;
};

struct Explain {
  plan::Node rows;
  bool llvm = false;
  bool maintained = false;  ///< The plan is a view's.
};

/// SHOW of a setting, by its lower-case name, or "all". Every other SHOW is a Select.
struct ShowSetting {
  std::string name;
};

/// SET, and with no value RESET or SET ... TO DEFAULT. RESET ALL has the name "all".
struct SetSetting {
  std::string name;
  std::optional<std::string> value;
  bool local = false;
  std::string tag;  ///< "SET" or "RESET".
};

struct TransactionControl {
  enum class Action : uint8_t { Begin, Commit, Rollback, Savepoint, Release, RollbackTo, SetMode, SetSessionMode };
  enum class Isolation : uint8_t { ReadCommitted, RepeatableRead };

  Action action = Action::Begin;
  std::string tag;
  std::string savepoint;
  std::optional<Isolation> isolation;
  std::optional<bool> read_only;
};

struct Checkpoint {};

/// Where the value of a plan::Expr::Kind::Parameter comes from: a literal of the SQL text.
struct Parameter {
  uint32_t literal = 0;  ///< Its ordinal, as in ast::Literal.
  Type type;             ///< The value is parse_value(type, the literal's text).
};

struct Statement {
  std::variant<Select, Insert, Update, Delete, CopyFrom, CopyTo, Create, Drop, AdvanceWatermark, Explain, ShowSetting,
               SetSetting, TransactionControl, Checkpoint, Truncate, CreateTableAs, Reindex>
      action;

  /// The plan holds for any text that differs only in these literals and has the same fingerprint.
  std::vector<Parameter> parameters;
  std::vector<Notice> notices;
};

}  // namespace freshet::planned
