#include "engine/row_checker.h"

#include <cstring>

#include "executor/rows.h"

namespace freshet {
namespace {

Schema schema_of(std::span<const plan::Expr> columns) {
  Schema schema;
  for (const plan::Expr& column : columns) schema.push_back({.type = column.type});
  return schema;
}

}  // namespace

Projection::Projection(codegen::Compiler& compiler, Schema input, const std::vector<plan::Project>& stages)
    : output_(schema_of(stages.back().columns)),
      pipeline_(std::move(input), {stages.begin(), stages.end()}, {}),
      kernel_(compiler.kernel(pipeline_.shape())) {}

std::optional<RowError> Projection::apply(Batch& batch, int64_t now, Arena& arena) const {
  CallContext calls{.arena = &arena, .now = now};
  Batch output = Batch::allocate(output_, batch.size, arena);
  codegen::Frame frame = pipeline_.frame(calls, batch);
  frame.output = output.columns.data();
  const size_t reached = kernel_->run(frame, 0, batch.size);
  batch = std::move(output);
  if (!calls.error) return std::nullopt;
  batch.size = reached;
  return RowError{*calls.error, reached};
}

RowChecker::RowChecker(codegen::Compiler& compiler, const Relation& target) : target_(target) {
  if (target.checks.empty()) return;
  std::vector<plan::Expr> conditions;
  for (const Check& check : target.checks) conditions.push_back(check.condition);
  checks_.emplace(compiler, Schema(target.columns.begin(), target.columns.begin() + target.visible_columns),
                  std::vector{plan::Project{std::move(conditions)}});
}

std::optional<RowError> RowChecker::find_violation(const Batch& batch, int64_t now) const {
  std::optional<RowError> null = find_null(batch);
  if (!checks_) return null;
  // The conditions rely on NOT NULL.
  std::optional<RowError> earlier = find_false_check(null ? batch.slice(0, null->row) : batch, now);
  return earlier ? earlier : null;
}

std::optional<RowError> RowChecker::find_null(const Batch& batch) const {
  size_t row = batch.size;
  const Field* violated = nullptr;
  for (size_t i = 0; i < target_.visible_columns; ++i) {
    if (target_.columns[i].nullable) continue;
    const uint8_t* nulls = batch.columns[i].nulls;
    if (const void* null = std::memchr(nulls, 1, row)) {
      row = static_cast<const uint8_t*>(null) - nulls;
      violated = &target_.columns[i];
    }
  }
  if (violated == nullptr) return std::nullopt;
  Error error(sqlstate::kNotNullViolation, "null value in column \"" + violated->name + "\" of relation \"" +
                                               target_.name + "\" violates not-null constraint");
  return violation(std::move(error).about({target_.schema_name, target_.name, violated->name}), batch, row);
}

std::optional<RowError> RowChecker::find_false_check(const Batch& batch, int64_t now) const {
  Arena arena;
  Batch verdicts = batch;
  std::optional<RowError> failure = checks_->apply(verdicts, now, arena);
  for (size_t row = 0; row < verdicts.size; ++row) {
    for (size_t i = 0; i < verdicts.columns.size(); ++i) {
      const Column& verdict = verdicts.columns[i];
      if (verdict.nulls[row] != 0 || verdict.as<bool>()[row]) continue;
      const std::string& name = target_.checks[i].name;
      Error error(sqlstate::kCheckViolation,
                  "new row for relation \"" + target_.name + "\" violates check constraint \"" + name + "\"");
      return violation(std::move(error).about({target_.schema_name, target_.name, "", name}), batch, row);
    }
  }
  return failure;
}

RowError RowChecker::violation(Error error, const Batch& batch, size_t row) const {
  const Batch visible = batch.pick_columns(first_columns(target_.visible_columns));
  return {std::move(error).with_detail("Failing row contains " + describe_row(visible, row) + "."), row};
}

}  // namespace freshet
