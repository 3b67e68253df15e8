#include "planner/binder/time_joins.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "planner/algebra/shapes.h"
#include "planner/expressions/expression_binder.h"
#include "planner/optimizer/conditions/comparison.h"
#include "planner/optimizer/conditions/terms.h"

namespace freshet::planner {
namespace {

bool is_proctime_call(const ast::Expr& syntax) {
  const auto* call = syntax.as<ast::Call>();
  return call != nullptr && call->name.name == "proctime" && syntax.operands.empty() && !call->over;
}

/// Whether a column of `rows` is a PROCTIME() column, passed on unchanged.
bool is_processing_time(const Context& context, const Node& rows, uint32_t column) {
  const auto in_input = [&](size_t input, size_t index) {
    return index < rows.inputs[input].schema.size() && is_processing_time(context, rows.inputs[input], index);
  };
  if (const auto* scan = as<plan::Scan>(rows)) {
    const RelationPtr relation = context.catalog.find(scan->relation);
    const uint32_t stored = scan->columns[column];
    return relation->query ? is_processing_time(context, *relation->query, stored)
                           : relation->processing_time == stored;
  }
  if (const auto* project = as<plan::Project>(rows)) {
    return project->columns[column].kind == Expr::Kind::Column && in_input(0, project->columns[column].index);
  }
  if (const auto* reference = as<plan::Reference>(rows)) {
    return std::ranges::any_of(context.common_rows, [&](const auto& common) {
      return common.first == reference->id && is_processing_time(context, common.second, reference->columns[column]);
    });
  }
  if (as<plan::With>(rows) != nullptr) return in_input(1, column);
  if (as<plan::Union>(rows) != nullptr) {
    return std::ranges::all_of(rows.inputs,
                               [&](const Node& input) { return is_processing_time(context, input, column); });
  }
  if (rows.inputs.empty() || as<plan::Aggregate>(rows) != nullptr || as<plan::Match>(rows) != nullptr) return false;
  const size_t width = rows.inputs[0].schema.size();
  return column < width ? in_input(0, column) : rows.inputs.size() == 2 && in_input(1, column - width);
}

/// The column that `value` is, or is a conversion of under which different values stay different.
std::optional<uint32_t> widened_column(const Expr& value) {
  if (value.kind == Expr::Kind::Column) return value.index;
  if (value.kind != Expr::Kind::Call || value.arguments.size() != 1) return std::nullopt;
  const Type from = value.arguments[0].type;
  const TypeId to = value.type.id;
  const Cast* cast = find_cast(from.id, to);
  const bool widens =
      (is_integer(from.id) && (to == TypeId::Numeric || (is_integer(to) && value.type.width() > from.width()))) ||
      (is_string(from.id) && is_string(to)) || (from.id == TypeId::Date && to == TypeId::Timestamp);
  return widens && cast != nullptr && cast->function == value.function.entry ? widened_column(value.arguments[0])
                                                                             : std::nullopt;
}

/// Builds the node. Values that it compares and that are no columns yet are computed behind those of its inputs.
class Builder {
 public:
  explicit Builder(AsOfJoin& join)
      : join_(join),
        left_width_(join.left.schema.size()),
        right_width_(join.right.schema.size()),
        terms_(terms_of(std::move(join.condition))) {}

  /// Makes a key of each equality of a left value with a right one that `accept` takes.
  void take_keys(const auto& accept) {
    for (Expr& term : std::exchange(terms_, {})) {
      std::optional<Comparison> test = as_comparison(term);
      if (test && !reads_within(*test->left, 0, left_width_)) test = test->mirrored();
      const bool is_key = test && test->is_equality() && !is_volatile(term) &&
                          reads_within(*test->left, 0, left_width_) && reads_columns(*test->right) &&
                          reads_within(*test->right, left_width_, left_width_ + right_width_);
      if (is_key && accept(shifted_down(*test->right, left_width_))) {
        add_key(*test->left, shifted_down(*test->right, left_width_), test->kind == Comparison::Kind::NotDistinct);
      } else {
        terms_.push_back(std::move(term));
      }
    }
  }

  uint32_t left_column(Expr value) { return column_for(std::move(value), left_width_, left_added_); }

  /// `rows` take the place of the right input, whose columns they start with.
  void read_right_from(Node rows) { join_.right = std::move(rows); }

  template <class Op>
  Node finish(Op op) {
    Node left = append_columns(std::move(join_.left), std::move(left_added_));
    Node right = append_columns(std::move(join_.right), std::move(right_added_));
    const size_t right_start = left.schema.size();
    Node node = join(join_.outer ? plan::Join::Kind::Left : plan::Join::Kind::Inner, std::move(left), std::move(right));
    std::vector<Expr> written = column_run(node.schema, 0, left_width_);
    std::ranges::move(column_run(node.schema, right_start, right_width_), std::back_inserter(written));
    op.outer = join_.outer;
    op.keys = std::move(keys_);
    if (!terms_.empty()) {
      op.condition = conjunction(std::move(terms_));
      for_each_column(*op.condition, [&](Expr& column) { column.index = written[column.index].index; });
    }
    node.op = std::move(op);
    return project(std::move(node), std::move(written));
  }

 private:
  static uint32_t column_for(Expr value, size_t width, std::vector<Expr>& added) {
    if (value.kind == Expr::Kind::Column) return value.index;
    added.push_back(std::move(value));
    return static_cast<uint32_t>(width + added.size() - 1);
  }

  void add_key(Expr left, Expr right, bool nulls_equal) {
    if (left.type.layout() != right.type.layout()) {
      const TypeId wider = (left.type.width() > right.type.width() ? left : right).type.id;
      left = convert(std::move(left), wider);
      right = convert(std::move(right), wider);
    }
    keys_.push_back({left_column(std::move(left)),
                     column_for(std::move(right), join_.right.schema.size(), right_added_), nulls_equal});
  }

  AsOfJoin& join_;
  size_t left_width_;
  size_t right_width_;
  std::vector<Expr> terms_;
  std::vector<plan::JoinKey> keys_;
  std::vector<Expr> left_added_;
  std::vector<Expr> right_added_;
};

void refuse_subqueries(AsOfJoin& join, const Expr& time) {
  for (const Expr* expr : {&std::as_const(join.condition), &time}) {
    if (has_kind(*expr, Expr::Kind::Subquery)) {
      throw unsupported("a subquery in a join FOR SYSTEM_TIME AS OF", "Move it to WHERE.").at(join.position);
    }
    if (has_kind(*expr, Expr::Kind::Outer) || is_correlated(join.left) || is_correlated(join.right)) {
      throw unsupported("a join FOR SYSTEM_TIME AS OF that reads an enclosing query",
                        "Compare with the outer columns in WHERE, after the join.")
          .at(join.position);
    }
  }
}

Node temporal_join(Context& context, AsOfJoin& join, Typed time) {
  const Relation& table = *join.relation;
  const RelationPtr versions = context.catalog.find(*table.versions);
  plan::TemporalJoin op{.right_time = versions->event_time->column,
                        .right_arrival = table.visible_columns + 1,
                        .right_ended = table.visible_columns};
  const TypeId type = versions->columns[op.right_time].type.id;
  Expr left_time = coerce_argument(context, std::move(time), type, "FOR SYSTEM_TIME AS OF");
  refuse_subqueries(join, left_time);

  Builder builder(join);
  builder.read_right_from(scan(*versions));
  op.left_time = builder.left_column(std::move(left_time));
  std::vector<uint32_t> missing = table.key;
  builder.take_keys([&](const Expr& right) {
    const std::optional<uint32_t> column = widened_column(right);
    return column && std::erase(missing, *column) > 0;
  });
  if (!missing.empty()) {
    throw error_at(join.position, sqlstate::kInvalidColumnReference,
                   "a temporal join must equate the whole primary key of \"{}\"", table.name)
        .with_detail(fmt::format("Nothing in ON sets column \"{}\" equal to a value of the left side.",
                                 table.columns[missing.front()].name));
  }
  return builder.finish(std::move(op));
}

Node lookup_join(const Context& context, AsOfJoin& lookup) {
  if (context.lifetime == Lifetime::Once) {
    return join(lookup.outer ? plan::Join::Kind::Left : plan::Join::Kind::Inner, std::move(lookup.left),
                std::move(lookup.right), std::move(lookup.condition));
  }
  refuse_subqueries(lookup, boolean(true));
  Builder builder(lookup);
  builder.take_keys([](const Expr&) { return true; });
  return builder.finish(plan::LookupJoin{});
}

}  // namespace

Node bind_as_of_join(Context& context, AsOfJoin join, const Scope& left_scope, const ast::Expr& time) {
  const RelationPtr relation = join.relation;
  if (relation && relation->kind == RelationKind::Stream) {
    throw error_at(join.position, sqlstate::kWrongObjectType,
                   "stream \"{}\" has no versions or current rows to look up", relation->name)
        .with_hint("FOR SYSTEM_TIME AS OF reads a table or a view. Join two streams on a range of their times.");
  }
  if (is_proctime_call(time)) return lookup_join(context, join);

  Typed bound = ExpressionBinder(context, left_scope, {.name = "FOR SYSTEM_TIME AS OF"}).bind(time);
  if (bound.expr.kind == Expr::Kind::Column && is_processing_time(context, join.left, bound.expr.index)) {
    return lookup_join(context, join);
  }
  if (relation && relation->versions) return temporal_join(context, join, std::move(bound));

  const size_t position = bound.position;
  const bool has_watermark = relation && relation->query && !relation->query->properties.frontiers.empty();
  if (!reads_columns(coerce_argument(context, std::move(bound), TypeId::TimestampTz, "FOR SYSTEM_TIME AS OF")) ||
      has_watermark) {
    throw unsupported("reading past versions of anything but a versioned table",
                      "Use a table with a PRIMARY KEY and a WATERMARK, or write AS OF PROCTIME() for the current rows.")
        .at(position);
  }
  return lookup_join(context, join);
}

}  // namespace freshet::planner
