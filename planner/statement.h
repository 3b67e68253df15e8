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

/// `rows` gives every visible column of the target, in order and of its type. The engine checks NOT NULL and keys.
struct Insert {
  RelationPtr target;
  plan::Node rows;
};

/// `rows` gives all columns of the old row and then all of the new one, hidden ones too.
struct Update {
  RelationPtr target;
  plan::Node rows;
};

/// `rows` gives all columns of the rows to delete, hidden ones too.
struct Delete {
  RelationPtr target;
  plan::Node rows;
};

struct CopyFrom {
  RelationPtr target;
  Schema fields;  ///< The columns in the data, as the target declares them.
  CopyFormat format;
  /// Every visible column of the target, over `fields`. Empty if `fields` are just those, in order.
  std::vector<plan::Expr> completion;
};

struct CopyTo {
  plan::Node rows;
  CopyFormat format;
};

/// Ids count up from the catalog's next_id(). A stream with a side output is followed by its `_late` stream.
/// Empty when IF NOT EXISTS found the name.
struct Create {
  std::string tag;  ///< The command tag, such as "CREATE STREAM".
  std::vector<Relation> relations;
};

/// With what CASCADE and side outputs add, each once, and every view before its inputs.
struct Drop {
  std::string tag;
  std::vector<RelationId> relations;
};

struct AdvanceWatermark {
  RelationPtr target;
  int64_t time = 0;
};

struct Explain {
  plan::Node rows;
  bool llvm = false;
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
  enum class Action : uint8_t { Begin, Commit, Rollback, Savepoint, Release, RollbackTo, SetMode };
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
               SetSetting, TransactionControl, Checkpoint>
      action;

  /// The plan holds for any text that differs only in these literals and has the same fingerprint.
  std::vector<Parameter> parameters;
  std::vector<Notice> notices;
};

}  // namespace freshet::planned
