#include "engine/row_completer.h"

#include "executor/rows.h"

namespace freshet {

std::optional<RowError> find_null_violation(const Relation& target, const Batch& batch) {
  size_t row = batch.size;
  const Field* violated = nullptr;
  for (size_t i = 0; i < target.visible_columns; ++i) {
    if (target.columns[i].nullable) continue;
    const uint8_t* nulls = batch.columns[i].nulls;
    if (const void* null = std::memchr(nulls, 1, row)) {
      row = static_cast<const uint8_t*>(null) - nulls;
      violated = &target.columns[i];
    }
  }
  if (violated == nullptr) return std::nullopt;
  const Batch visible = batch.pick_columns(first_columns(target.visible_columns));
  return RowError{Error(sqlstate::kNotNullViolation, "null value in column \"" + violated->name + "\" of relation \"" +
                                                         target.name + "\" violates not-null constraint")
                      .with_detail("Failing row contains " + describe_row(visible, row) + "."),
                  row};
}

RowCompleter::RowCompleter(codegen::Compiler& compiler, const Relation& target, const Schema& fields,
                           std::vector<plan::Expr> columns)
    : target_(target), output_(target.columns.begin(), target.columns.begin() + target.visible_columns) {
  if (columns.empty()) return;
  pipeline_.emplace(fields, std::vector<codegen::Stage>{plan::Project{std::move(columns)}}, std::span<const Value>());
  kernel_ = compiler.kernel(pipeline_->shape());
}

std::optional<RowError> RowCompleter::complete(Batch& batch, int64_t now, Arena& arena) const {
  if (pipeline_) {
    CallContext calls{.arena = &arena, .now = now};
    Batch output = Batch::allocate(output_, batch.size, arena);
    codegen::Frame frame = pipeline_->frame(calls, batch);
    frame.output = output.columns.data();
    if (const size_t row = kernel_->run(frame, 0, batch.size); calls.error) return RowError{*calls.error, row};
    batch = std::move(output);
  }
  return find_null_violation(target_, batch);
}

}  // namespace freshet
