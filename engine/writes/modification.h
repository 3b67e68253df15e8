#pragma once

#include <memory>
#include <optional>

#include "engine/statements/row_writer.h"

namespace freshet {

/// One INSERT, UPDATE or DELETE as it runs.
class Modification {
 public:
  struct Outcome {
    uint64_t rows = 0;
    std::unique_ptr<Spool> returned;  ///< Null without RETURNING.
  };

  Modification(Execution& execution, const RelationPtr& target, const std::optional<planned::Sequel>& returning);

  Execution& execution;
  const Relation& target;
  RowWriter writer;

  /// Throws if a row breaks NOT NULL or a CHECK.
  void check(const Batch& batch) const;

  /// Checks and writes new rows. Throws.
  void insert(const Batch& batch);

  /// Counts rows as changed. They have the columns that RETURNING reads.
  void report(const Batch& batch);

  /// Evaluates RETURNING, and hands the writes to the transaction.
  Outcome finish() &&;

 private:
  RowChecker checker_;
  const std::optional<planned::Sequel>& returning_;
  std::optional<Spool> reported_;
  uint64_t rows_ = 0;
};

Modification::Outcome run_write(Execution& execution, const planned::Insert& insert);
Modification::Outcome run_write(Execution& execution, const planned::Update& update);
Modification::Outcome run_write(Execution& execution, const planned::Delete& deletion);

}  // namespace freshet
