#pragma once

#include "catalog/relation.h"
#include "codegen/compiler.h"

namespace freshet {

/// An error, and the row of a batch that caused it.
struct RowError {
  Error error;
  size_t row = 0;
};

/// The first row that has a NULL where the target allows none. The batch starts with the target's visible columns.
std::optional<RowError> find_null_violation(const Relation& target, const Batch& batch);

/// Adds defaults and generated columns to rows that come from outside. Safe on any thread.
class RowCompleter {
 public:
  /// `columns` give the target's visible columns from `fields`. With none, rows stay as they are.
  RowCompleter(codegen::Compiler& compiler, const Relation& target, const Schema& fields,
               std::vector<plan::Expr> columns);

  /// Replaces the batch, unless a row fails or violates NOT NULL.
  std::optional<RowError> complete(Batch& batch, int64_t now, Arena& arena) const;

 private:
  const Relation& target_;
  Schema output_;
  std::optional<codegen::Pipeline> pipeline_;
  codegen::KernelPtr kernel_;
};

}  // namespace freshet
