#include "engine/connectors/row_intake.h"

#include <algorithm>
#include "engine/around_failures.h"

#include "executor/rows.h"

namespace freshet {
namespace {

Schema nullable(Schema fields) {
  for (Field& field : fields) field.nullable = true;
  return fields;
}

/// A stream's event takes the default where it has no value. A table mirrors the other system, NULLs too.
std::vector<plan::Project> default_stages(const Relation& target) {
  std::vector<plan::Expr> columns;
  bool has_default = false;
  for (uint32_t i = 0; i < target.visible_columns; ++i) {
    const ColumnRule& rule = target.rules[i];
    if (rule.generated) continue;
    const Type type = target.columns[i].type;
    plan::Expr column = plan::Expr::column(columns.size(), {.type = type});
    if (rule.default_value && target.kind == RelationKind::Stream) {
      has_default = true;
      column = {.kind = plan::Expr::Kind::Coalesce, .type = type, .arguments = {column, *rule.default_value}};
    }
    columns.push_back(std::move(column));
  }
  if (!has_default) return {};
  return {plan::Project{std::move(columns)}};
}

std::vector<plan::Project> generation_stages(const Relation& target) {
  std::vector<uint32_t> field_of;
  uint32_t fields = 0;
  for (const ColumnRule& rule : target.rules) field_of.push_back(rule.generated ? 0 : fields++);
  if (fields == target.visible_columns) return {};

  std::vector<plan::Expr> columns;
  for (uint32_t i = 0; i < target.visible_columns; ++i) {
    columns.push_back(target.rules[i].generated.value_or(plan::Expr::column(i, target.columns[i])));
    plan::walk(columns.back(), [&](plan::Expr& expr) {
      if (expr.kind == plan::Expr::Kind::Column) expr.index = field_of[expr.index];
    });
  }
  return {plan::Project{std::move(columns)}};
}

}  // namespace

SourceTarget source_target(RelationPtr relation, std::string position) {
  SourceTarget target{.relation = relation, .position = std::move(position)};
  if (relation->kind == RelationKind::Table) target.key = relation->key;
  for (uint32_t i = 0; i < relation->visible_columns; ++i) {
    if (relation->rules[i].generated) {
      for (uint32_t& field : target.key) field -= field > target.fields.size() ? 1 : 0;
      continue;
    }
    target.fields.push_back(relation->columns[i]);
    target.metadata.push_back(relation->rules[i].metadata);
  }
  return target;
}

RowIntake::RowIntake(codegen::Compiler& compiler, const SourceTarget& target)
    : given_{.schema_name = target.relation->schema_name,
             .name = target.relation->name,
             .columns = target.fields,
             .visible_columns = static_cast<uint32_t>(target.fields.size())},
      defaults_(compiler, given_, nullable(target.fields), default_stages(*target.relation)),
      generated_(compiler, *target.relation, target.fields, generation_stages(*target.relation)) {}

void RowIntake::complete(SourceChunk& chunk, size_t first, const Batch& fields, int64_t now, Arena& arena,
                         const std::function<void(const Batch&)>& accept,
                         const std::function<void(size_t row)>& refused) const {
  const auto complete = [&](Batch& rows) {
    std::optional<RowError> failure = defaults_.complete(rows, now, arena);
    return failure ? failure : generated_.complete(rows, now, arena);
  };
  const auto refuse = [&](RowError failure) {
    refuse_row(chunk, first + failure.row, std::move(failure.error.message));
    if (refused) refused(first + failure.row);
  };
  complete_around_failures(fields, complete, [&](size_t /*first_row*/, const Batch& rows) { accept(rows); }, refuse);
}

void refuse_row(SourceChunk& chunk, size_t row, std::string reason) {
  DeadLetter letter = chunk.origin ? chunk.origin(row) : DeadLetter{.value = describe_row(chunk.incoming.rows, row)};
  letter.reason = std::move(reason);
  chunk.dead_letters.push_back(std::move(letter));
}

}  // namespace freshet
