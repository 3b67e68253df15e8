#pragma once

// Planned statements that act on the session itself.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/type.h"

namespace freshet::ast {
struct Execute;
struct Statement;
}  // namespace freshet::ast

namespace freshet::planned {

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
  enum class Isolation : uint8_t { ReadUncommitted, ReadCommitted, RepeatableRead };

  Action action = Action::Begin;
  std::string tag;
  std::string savepoint;
  std::optional<Isolation> isolation;
  std::optional<bool> read_only;
};

/// FETCH or MOVE.
struct Fetch {
  std::string cursor;
  bool move = false;
  std::optional<uint64_t> count;  ///< None for ALL.
};

struct CloseCursor {
  std::optional<std::string> name;  ///< None for ALL.
};

/// The statement stays syntax, since it is planned again whenever the catalog changes.
struct Prepare {
  std::string name;
  std::vector<TypeId> parameter_types;
  std::shared_ptr<const ast::Statement> statement;
};

/// The arguments stay syntax, since only the session knows the types that they must take.
struct Execute {
  std::string name;
  std::shared_ptr<const ast::Execute> syntax;
};

struct Deallocate {
  std::optional<std::string> name;  ///< None for ALL.
};

struct Discard {
  bool all = false;  ///< The other kinds have nothing to discard.
  std::string tag;
};

struct Unlisten {};

}  // namespace freshet::planned
