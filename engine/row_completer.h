#pragma once

#include "engine/row_checker.h"

namespace freshet {

/// Adds defaults and generated columns to rows that come from outside. Safe on any thread.
class RowCompleter {
 public:
  /// `stages` give the target's visible columns from `fields`. With none, rows stay as they are.
  RowCompleter(codegen::Compiler& compiler, const Relation& target, const Schema& fields,
               const std::vector<plan::Project>& stages);

  /// Replaces the batch, unless a row fails or breaks a constraint.
  std::optional<RowError> complete(Batch& batch, int64_t now, Arena& arena) const;

 private:
  std::optional<Projection> completion_;
  RowChecker checker_;
};

}  // namespace freshet
