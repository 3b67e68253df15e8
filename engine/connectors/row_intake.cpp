#include "engine/connectors/row_intake.h"

#include <algorithm>

#include "engine/around_failures.h"
#include "executor/rows.h"
#include "formats/decoding.h"

namespace freshet {
namespace {

/// A table takes no defaults, since it mirrors the other system.
size_t count_defaults(const Relation& target) {
  return std::ranges::count_if(target.rules, [](const ColumnRule& rule) { return rule.default_value.has_value(); });
}

/// A column takes its default where its flag says that the record lacks it. The flags follow the fields.
std::vector<plan::Project> default_stages(const Relation& target, size_t first_flag) {
  if (count_defaults(target) == 0) return {};
  std::vector<plan::Expr> columns;
  size_t flag = first_flag;
  for (uint32_t i = 0; i < target.visible_columns; ++i) {
    const ColumnRule& rule = target.rules[i];
    if (rule.generated) continue;
    const Type type = target.columns[i].type;
    plan::Expr column = plan::Expr::column(columns.size(), {.type = type});
    if (rule.default_value) {
      const plan::Expr lacks = plan::Expr::column(flag++, {.type = TypeId::Bool});
      column = {.kind = plan::Expr::Kind::Case, .type = type, .arguments = {lacks, *rule.default_value, column}};
    }
    columns.push_back(std::move(column));
  }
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
      flags_(count_defaults(*target.relation)),
      defaults_(compiler, given_, with_missing_flags(all_nullable(target.fields), flags_),
                default_stages(*target.relation, target.fields.size())),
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
  Batch flagged = fields;
  if (flags_ > 0 && fields.columns.size() == given_.columns.size()) {
    const Column never = Batch::allocate({{.type = TypeId::Bool}}, fields.size, arena).columns.front();
    std::fill_n(never.as<bool>(), fields.size, false);
    flagged.columns.insert(flagged.columns.end(), flags_, never);
  }
  complete_around_failures(flagged, complete, [&](size_t /*first_row*/, const Batch& rows) { accept(rows); }, refuse);
}

void refuse_row(SourceChunk& chunk, size_t row, std::string reason) {
  DeadLetter letter = chunk.origin ? chunk.origin(row) : DeadLetter{.value = describe_row(chunk.incoming.rows, row)};
  letter.reason = std::move(reason);
  chunk.dead_letters.push_back(std::move(letter));
}

}  // namespace freshet
