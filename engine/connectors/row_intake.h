#pragma once

#include "connectors/source.h"
#include "engine/row_completer.h"

namespace freshet {

/// What a connector is to know of a stream or table.
SourceTarget source_target(RelationPtr relation, std::string position);

/// Makes whole rows of the fields that a connector gives, and sets aside those that break a rule.
class RowIntake {
 public:
  RowIntake(codegen::Compiler& compiler, const SourceTarget& target);

  /// Takes `fields`, which are the chunk's rows from `first` on. Gives `accept` runs of the target's visible columns,
  /// in order, and adds a dead letter to the chunk for each other row, of which it then tells `refused`.
  void complete(SourceChunk& chunk, size_t first, const Batch& fields, int64_t now, Arena& arena,
                const std::function<void(const Batch&)>& accept,
                const std::function<void(size_t row)>& refused = {}) const;

 private:
  const Relation given_;  // Has the fields alone, so that no expression meets a NULL that it was promised not to.
  const size_t flags_;    // A stream's fields may be followed by these, as RecordSpec::defaulted says.
  const RowCompleter defaults_;
  const RowCompleter generated_;
};

/// Adds a dead letter for a row of the chunk.
void refuse_row(SourceChunk& chunk, size_t row, std::string reason);

}  // namespace freshet
