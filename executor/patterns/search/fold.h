#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "executor/patterns/program.h"

namespace freshet::patterns {

/// Computes an aggregate slot. A state is a string, so that attempts can copy and compare theirs; it starts empty.
/// For one thread.
class Fold {
 public:
  enum class Input : uint8_t { Counts, Ignored, Failed };

  Fold(const Program& program, uint32_t slot);

  /// Evaluates the arguments for a row. Errors are left in `calls`, here and in finish().
  Input read(CallContext& calls, Row row, Label label, int64_t match_number);

  /// For DISTINCT: bytes that are equal for the rows read that count as one.
  const std::string& identity();

  /// Adds the row read. Only count(*) takes a weight other than 1.
  void add(std::string& state, int64_t weight = 1) const;

  /// The result is then at result(). Its long text may point into `state` and the arena of `calls`.
  bool finish(CallContext& calls, const std::string& state);
  const void* result() const { return null_ ? nullptr : &result_; }

 private:
  const void* argument() const {
    return call_.argument ? arguments_->results().columns[*call_.argument].at(0) : nullptr;
  }
  Outcome collect(CallContext& calls, std::string_view rows);

  const Program& program_;
  const plan::AggregateCall& call_;
  Layout layout_;  // Of the result.
  const Formula* formula_;
  std::optional<SingleRow> arguments_;
  std::string identity_;
  Decimal result_;  // The widest datum.
  bool null_ = true;
};

/// A fold for each slot that is an aggregate.
std::vector<std::unique_ptr<Fold>> make_folds(const Program& program);

}  // namespace freshet::patterns
