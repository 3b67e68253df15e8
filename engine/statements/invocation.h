#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "engine/portals/row_stream.h"
#include "engine/sessions/session_state.h"

namespace freshet {

class SqlText;

/// One run of a planned statement: what the code of each kind of statement works with.
struct Invocation {
  SessionState& session;
  Client& client;
  std::span<const Value> parameters;
  const SnapshotPtr& latest;  ///< The statement was planned with its catalog.
  const PlanPtr& plan;
  const std::shared_ptr<SqlText>& text;
  bool may_suspend = false;  ///< Other statements may run before all rows of the result are read.

  Engine& engine() const { return session.engine; }
  Transaction& transaction() const { return session.block.current(); }
  const Catalog& catalog() const { return *latest->catalog; }

  /// Throws 25006 in a read-only transaction. `command` is as in its tag.
  void require_writable(std::string_view command) const;

  /// Logs and applies DDL. Returns false, and does nothing, if the catalog has changed since `latest`.
  bool change_catalog(const Record& record, std::string_view tag, std::string_view names) const;
};

/// A command tag. None says that the catalog changed under DDL, which did nothing and is to be planned again.
using Tag = std::optional<std::string>;

/// What is left of a statement once it has started.
struct Started {
  Tag tag;
  std::unique_ptr<RowStream> rows;
  bool counts_rows = false;  ///< The tag goes on with the number of rows that are read.

  /// It is a write that has shown the client nothing, and so can run again if its commit loses a conflict.
  bool repeatable = false;
};

}  // namespace freshet
