#pragma once

#include <optional>

#include "catalog/relation.h"
#include "codegen/compiler.h"

namespace freshet {

/// An error, and the row of a batch that caused it.
struct RowError {
  Error error;
  size_t row = 0;
};

/// Expressions over the rows of batches, outside any dataflow. Safe on any thread.
class Projection {
 public:
  Projection(codegen::Compiler& compiler, Schema input, const std::vector<plan::Project>& stages);

  /// Replaces the batch with the results: those before the row that fails, if one does.
  std::optional<RowError> apply(Batch& batch, int64_t now, Arena& arena) const;

 private:
  Schema output_;
  codegen::Pipeline pipeline_;
  codegen::KernelPtr kernel_;
};

/// Tests rows against the NOT NULL and CHECK constraints of a stream or table. Safe on any thread.
class RowChecker {
 public:
  RowChecker(codegen::Compiler& compiler, const Relation& target);

  /// The first row that breaks one. The batch starts with the target's visible columns.
  std::optional<RowError> find_violation(const Batch& batch, int64_t now) const;

 private:
  std::optional<RowError> find_null(const Batch& batch) const;
  std::optional<RowError> find_false_check(const Batch& batch, int64_t now) const;
  RowError violation(Error error, const Batch& batch, size_t row) const;

  const Relation& target_;
  std::optional<Projection> checks_;
};

}  // namespace freshet
