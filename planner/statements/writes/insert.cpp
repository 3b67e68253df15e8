#include <numeric>

#include "planner/binder/common_tables.h"
#include "planner/binder/query.h"
#include "planner/expressions/expression_binder.h"
#include "planner/statements/relations.h"
#include "planner/statements/statements.h"
#include "planner/statements/writes/writes.h"

namespace freshet::planner {
namespace {

/// Binds the rows of an INSERT, as the types of the columns that they go to.
class RowBinder {
 public:
  RowBinder(Context& context, const ast::Insert& syntax, const Relation& target)
      : context_(context), syntax_(syntax), target_(target), given_(find_columns(target, syntax.columns)) {
    if (!syntax.columns.empty()) return;
    given_.resize(target.visible_columns);
    std::iota(given_.begin(), given_.end(), 0);
  }

  /// Every visible column of the target, with the generated ones still to compute.
  Node bind() && {
    Node rows = bind_given();
    std::vector<Expr> columns = with_defaults(context_, target_, rows.schema, given_);
    return project(std::move(rows), std::move(columns));
  }

 private:
  Node bind_given() {
    if (!syntax_.rows) {
      given_.clear();
      return values(std::vector<std::vector<Expr>>(1), {});
    }
    const ast::Query& query = *syntax_.rows;
    const auto* list = std::get_if<ast::Values>(&query.body);
    const bool bare = query.with.tables.empty() && query.order_by.empty() && !query.limit && !query.offset;
    return list != nullptr && bare ? bind_values(*list) : bind_select(query);
  }

  /// With no list of columns, the rows may stop short of the last.
  void match_width(std::span<const size_t> positions) {
    if (positions.size() > given_.size()) {
      throw error_at(positions[given_.size()], sqlstate::kSyntaxError,
                     "INSERT has more expressions than target columns");
    }
    if (positions.size() < syntax_.columns.size()) {
      throw error_at(syntax_.columns[positions.size()].position, sqlstate::kSyntaxError,
                     "INSERT has more target columns than expressions");
    }
    given_.resize(positions.size());
  }

  Expr value_for(uint32_t column, Typed value) {
    const Field& field = target_.columns[column];
    if (target_.rules[column].generated) {
      throw error_at(value.position, sqlstate::kGeneratedAlways, "cannot insert a non-DEFAULT value into column \"{}\"",
                     field.name)
          .with_detail(fmt::format("Column \"{}\" is a generated column.", field.name));
    }
    return assign(context_, std::move(value), field);
  }

  /// Each item is converted to its column's type directly, with no common type in between.
  Node bind_values(const ast::Values& list) {
    check_row_lengths(list);
    std::vector<size_t> positions;
    for (const ast::Expr& item : list.rows[0]) positions.push_back(start_of(item));
    match_width(positions);

    const Scope no_columns;
    ExpressionBinder binder(context_, no_columns, {.name = "VALUES", .lifts_literals = true});
    std::vector<std::vector<Expr>> rows;
    rows.reserve(list.rows.size());
    for (const std::vector<ast::Expr>& items : list.rows) {
      std::vector<Expr>& row = rows.emplace_back();
      row.reserve(items.size());
      for (size_t i = 0; i < items.size(); ++i) {
        row.push_back(items[i].as<ast::Default>() != nullptr ? default_of(context_, target_, given_[i])
                                                             : value_for(given_[i], binder.bind(items[i])));
      }
    }
    Schema schema;
    for (const uint32_t column : given_) schema.push_back({target_.columns[column].name, target_.columns[column].type});
    return values(std::move(rows), std::move(schema));
  }

  Node bind_select(const ast::Query& query) {
    std::vector<TypeId> wanted;
    for (const uint32_t column : given_) wanted.push_back(target_.columns[column].type.id);
    BoundQuery bound = bind_query(context_, query, wanted);
    match_width(bound.positions);
    std::vector<Expr> columns;
    for (size_t i = 0; i < given_.size(); ++i) {
      columns.push_back(value_for(given_[i], {column_of(bound.rows.schema, i), bound.positions[i]}));
    }
    return project(std::move(bound).finish(context_), std::move(columns));
  }

  Context& context_;
  const ast::Insert& syntax_;
  const Relation& target_;
  std::vector<uint32_t> given_;
};

Node plan_rows(Context& context, const ast::Insert& syntax, const Relation& target) {
  const CommonTables tables(context, syntax.with);
  return plan_once(context, with_generated(target, RowBinder(context, syntax, target).bind()));
}

}  // namespace

planned::Insert plan_action(Context& context, const ast::Insert& syntax) {
  const RelationPtr target = write_target(context, syntax.target, Write::Insert);
  const Schema visible(target->columns.begin(), target->columns.begin() + target->visible_columns);
  Scope written = Scope::of(syntax.alias ? syntax.alias->text : target->name, visible, visible.size(), target);
  written.target = target;
  return {target, plan_rows(context, syntax, *target), plan_on_conflict(context, syntax, target),
          plan_returning(context, syntax.with, written, syntax.returning)};
}

}  // namespace freshet::planner
