#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/portals/row_reader.h"
#include "engine/statements/command.h"
#include "engine/statements/invocation.h"

namespace freshet {

/// One run of a statement, whose rows are read all at once or some at a time. Every statement runs in one: that of a
/// Bind, that of a DECLARE, or a nameless one for each statement of a simple query.
class Portal {
 public:
  /// Says whether nothing else will run in the implicit transaction. It is asked only of a write.
  using IsLast = std::function<bool()>;

  /// One that has yet to start. A null `command` is a text with no statement. `columns` are what the client is told.
  Portal(CommandPtr command, std::vector<Value> arguments, ResultColumnsPtr columns, Formats formats);

  /// A cursor.
  Portal(SqlTextPtr text, ResultColumnsPtr columns, Formats formats, Started started);

  bool is_empty() const { return text_ == nullptr; }
  std::string_view sql() const { return is_empty() ? std::string_view() : text_->sql(); }
  const ResultColumnsPtr& columns() const { return columns_; }
  const Formats& formats() const { return formats_; }
  bool has_started() const { return stage_ != Stage::Bound; }

  /// Runs the statement as far as its first row. A write that is a whole transaction is committed too.
  /// With `may_suspend`, other statements may run before all rows are read.
  void start(SessionState& session, bool may_suspend, const IsLast& is_last);

  /// Sends rows, and gives the command tag unless it stopped at the limit.
  std::optional<std::string> send(SessionState& session, std::optional<uint64_t> limit);

  /// For FETCH. Starts the statement if need be, and throws if it is not one that can be fetched from.
  std::shared_ptr<RowReader> rows(SessionState& session);

 private:
  enum class Stage : uint8_t { Bound, Starting, Running, Done };

  Started run(SessionState& session, bool may_suspend);
  void take(Started started);

  CommandPtr command_;
  SqlTextPtr text_;
  std::vector<Value> arguments_;
  ResultColumnsPtr columns_;
  Formats formats_;
  Stage stage_ = Stage::Bound;
  std::string tag_;
  bool counts_rows_ = false;
  bool fetches_ = false;             // Its rows are another portal's.
  std::shared_ptr<RowReader> rows_;  // Null if the statement gives none.
};

using PortalPtr = std::shared_ptr<Portal>;

}  // namespace freshet
