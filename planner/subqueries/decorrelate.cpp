#include "planner/subqueries/decorrelate.h"

#include <algorithm>
#include <map>

#include "planner/algebra/shapes.h"

namespace freshet::planner {
namespace {

using plan::Join;

/// Keys that match `count` columns of each side, NULL with NULL too.
std::vector<Join::Key> matching_keys(size_t left, size_t right, size_t count) {
  std::vector<Join::Key> keys;
  for (size_t i = 0; i < count; ++i) {
    keys.push_back({static_cast<uint32_t>(left + i), static_cast<uint32_t>(right + i), true});
  }
  return keys;
}

void refuse_correlated(const Node& node, bool reads_outer) {
  const char* hint = "Move the condition on the outer query's columns outside it.";
  if (as<plan::Match>(node) != nullptr) {
    throw unsupported(reads_outer ? "a column of an outer query in MATCH_RECOGNIZE"
                                  : "MATCH_RECOGNIZE over rows that depend on an outer query",
                      hint);
  }
  if (as<plan::TemporalJoin>(node) != nullptr || as<plan::LookupJoin>(node) != nullptr) {
    throw unsupported("a FOR SYSTEM_TIME join that depends on an outer query", hint);
  }
}

/// A plan "carries" the domain once it has the domain's columns after its own.
class DomainPusher {
 public:
  DomainPusher(const Context& context, const Domain& domain)
      : context_(context), domain_(domain), count_(domain.width) {}

  void carry(Node& node) {
    if (!push(node)) cross_with_domain(node);
  }

  /// Adds the domain's columns to the keys of an Aggregate whose input carries them.
  Node group_by_domain(Node node) const {
    auto op = std::get<plan::Aggregate>(std::move(node.op));
    const auto shift = [&](uint32_t& column) { column += static_cast<uint32_t>(count_); };
    for (plan::AggregateCall& call : op.calls) {
      if (call.argument) shift(*call.argument);
      std::ranges::for_each(call.collected, shift);
      std::ranges::for_each(call.order, shift, &plan::SortKey::column);
    }
    const size_t width = own_width(node.inputs[0]);
    Node input = move_to_end(std::move(node.inputs[0]), 0, width);
    return move_to_end(aggregate(std::move(input), count_ + op.key_count, std::move(op.calls)), 0, count_);
  }

 private:
  /// Makes `node` carry the domain if it depends on it, and says whether it does.
  bool push(Node& node) {
    if (const auto* op = as<plan::Reference>(node)) return push_reference(node, op->id);
    if (as<plan::With>(node) != nullptr) return push_with(node);
    if (as<plan::Recursive>(node) != nullptr) return push_recursive(node);

    std::vector<bool> carried;
    for (Node& input : node.inputs) carried.push_back(push(input));
    const bool inputs_depend = std::ranges::count(carried, true) > 0;
    bool reads = false;
    for_each_expression(node, [&](const Expr& expr) { reads |= has_kind(expr, Expr::Kind::Outer); });
    if (!inputs_depend && !reads) return false;

    refuse_correlated(node, reads);
    if (auto* op = as<Join>(node)) {
      if (inputs_depend || !is_plain_inner(*op)) return push_join(node, carried[0], carried[1]);
      // As a filter, the condition may make the domain needless.
      Expr condition = *std::exchange(op->condition, std::nullopt);
      node = filter(std::move(node), std::move(condition));
    }
    if (!inputs_depend && substitute_for_domain(node)) carried[0] = true;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (!carried[i]) cross_with_domain(node.inputs[i]);
    }
    const std::vector<Expr> own = column_run(node.inputs[0].schema, 0, own_width(node.inputs[0]));
    const std::vector<Expr> outer = domain_columns(node.inputs[0]);
    for_each_expression(node, [&](Expr& expr) { expr = instantiate(std::move(expr), own, outer); });
    node = pass_through(std::move(node));
    return true;
  }

  /// For an operator whose inputs carry the domain.
  Node pass_through(Node node) const {
    const size_t width = own_width(node.inputs[0]);
    const std::vector<uint32_t> positions = positions_from(width, count_);
    if (is_total(node)) return total_for_each_value(std::move(node));
    if (as<plan::Aggregate>(node) != nullptr) return group_by_domain(std::move(node));
    if (const auto* op = as<plan::Sort>(node)) return limit_rows(std::move(node.inputs[0]), positions, *op, false);
    if (auto* op = as<plan::Project>(node)) {
      std::ranges::move(domain_columns(node.inputs[0]), std::back_inserter(op->columns));
      node.schema = schema_of(node);
      return node;
    }
    if (auto* op = as<plan::Window>(node)) std::ranges::copy(positions, std::back_inserter(op->partition));
    if (auto* op = as<plan::TopN>(node)) std::ranges::copy(positions, std::back_inserter(op->partition));
    if (auto* op = as<plan::Windows>(node); op != nullptr && op->windowing.kind == plan::Windowing::Kind::Session) {
      std::ranges::copy(positions, std::back_inserter(op->partition));
    }
    node.schema = schema_of(node);
    return move_to_end(std::move(node), width, count_);
  }

  /// A total has a row even for a value that has no input.
  Node total_for_each_value(Node node) const {
    const std::vector<plan::AggregateCall> calls = as<plan::Aggregate>(node)->calls;
    Node rows = join(Join::Kind::Left, domain_.rows(), group_by_domain(std::move(node)));
    as<Join>(rows)->keys = matching_keys(0, calls.size(), count_);
    std::vector<Expr> columns;
    for (const plan::AggregateCall& call : calls) {
      columns.push_back(or_result_of_no_rows(column_of(rows.schema, count_ + columns.size()), call));
    }
    std::ranges::move(column_run(rows.schema, 0, count_), std::back_inserter(columns));
    return project(std::move(rows), std::move(columns));
  }

  bool is_plain_inner(const Join& op) const {
    return op.kind == Join::Kind::Inner && !is_subquery(context_, *op.condition, Subquery::Kind::Lateral);
  }

  bool push_join(Node& node, bool left_carries, bool right_carries) {
    Join& op = *as<Join>(node);
    Node& left = node.inputs[0];
    Node& right = node.inputs[1];
    // A side whose rows are kept with no match must have them once for each value.
    if (!left_carries && (op.kind != Join::Kind::Inner || !right_carries)) {
      cross_with_domain(left);
      left_carries = true;
    }
    if (!right_carries && op.kind == Join::Kind::Full) {
      cross_with_domain(right);
      right_carries = true;
    }
    const size_t left_width = left_carries ? own_width(left) : left.schema.size();
    const size_t right_width = right_carries ? own_width(right) : right.schema.size();
    const size_t right_start = left.schema.size();
    const size_t domain_start = left_carries ? left_width : right_start + right_width;
    if (left_carries && right_carries) {
      std::ranges::move(matching_keys(left_width, right_width, count_), std::back_inserter(op.keys));
    }
    if (op.condition) {
      Schema both = left.schema;
      both.insert(both.end(), right.schema.begin(), right.schema.end());
      std::vector<Expr> own = column_run(both, 0, left_width);
      std::ranges::move(column_run(both, right_start, right_width), std::back_inserter(own));
      op.condition = instantiate(std::move(*op.condition), own, column_run(both, domain_start, count_));
    }

    const size_t added = node.schema.size() - left_width;
    node.schema = schema_of(node);
    std::vector<Expr> columns = column_run(node.schema, 0, left_width);
    std::ranges::move(column_run(node.schema, right_start, added), std::back_inserter(columns));
    for (size_t i = 0; i < count_; ++i) {
      Expr value = column_of(node.schema, domain_start + i);
      if (op.kind == Join::Kind::Full) {
        value = coalesce(std::move(value), column_of(node.schema, right_start + right_width + i));
      }
      columns.push_back(std::move(value));
    }
    node = project(std::move(node), std::move(columns));
    return true;
  }

  bool push_reference(Node& node, uint32_t id) const {
    const auto found = carriers_.find(id);
    if (found == carriers_.end()) return false;
    const Schema& shared = found->second;
    for (const uint32_t column : positions_from(shared.size() - count_, count_)) {
      as<plan::Reference>(node)->columns.push_back(column);
      node.schema.push_back(shared[column]);
    }
    return true;
  }

  bool push_with(Node& node) {
    const bool shared_carries = push(node.inputs[0]);
    if (shared_carries) carriers_[as<plan::With>(node)->id] = node.inputs[0].schema;
    const bool carries = push(node.inputs[1]);
    node.schema = schema_of(node);
    return carries;
  }

  bool push_recursive(Node& node) {
    if (!depends(node)) return false;
    carry(node.inputs[0]);
    carriers_[as<plan::Recursive>(node)->id] = all_nullable(node.inputs[0].schema);
    carry(node.inputs[1]);
    node.schema = schema_of(node);
    return true;
  }

  bool depends(Node& node) const {
    bool found = is_correlated(node);
    bottom_up(node, [&](const Node& part) {
      const auto* op = as<plan::Reference>(part);
      found |= op != nullptr && carriers_.contains(op->id);
    });
    return found;
  }

  /// If `node` is a filter that equates every outer value with something of its input, makes the input carry those.
  bool substitute_for_domain(Node& node) const {
    auto* op = as<plan::Filter>(node);
    if (op == nullptr || !domain_.allows_more) return false;
    std::vector<Expr> terms = conjuncts(op->condition);
    std::vector<Expr> stand_ins(count_);
    std::vector<bool> found(count_);
    for (Expr& term : terms) {
      if (!is_call(term, "=")) continue;
      const size_t side = term.arguments[0].kind == Expr::Kind::Outer ? 0 : 1;
      const Expr& value = term.arguments[side];
      const Expr& other = term.arguments[1 - side];
      if (value.kind != Expr::Kind::Outer || found[value.index] || has_kind(other, Expr::Kind::Outer)) continue;
      if (as_parameter(value.type.id) != as_parameter(other.type.id) || is_volatile(other)) continue;
      found[value.index] = true;
      stand_ins[value.index] = other;
      term = negate(is_null(value));
    }
    if (std::ranges::count(found, false) > 0) return false;
    op->condition = conjunction(std::move(terms));
    node.inputs[0] = append_columns(std::move(node.inputs[0]), std::move(stand_ins));
    return true;
  }

  void cross_with_domain(Node& node) const {
    node = is_unit_row(node) ? domain_.rows() : join(Join::Kind::Inner, std::move(node), domain_.rows());
  }

  /// These two are for a plan that carries the domain.
  size_t own_width(const Node& node) const { return node.schema.size() - count_; }
  std::vector<Expr> domain_columns(const Node& node) const { return column_run(node.schema, own_width(node), count_); }

  const Context& context_;
  const Domain& domain_;
  size_t count_;
  std::map<uint32_t, Schema> carriers_;  // The With and Recursive nodes whose shared rows carry the domain.
};

}  // namespace

Node decorrelate(const Context& context, Node plan, const Domain& domain) {
  DomainPusher(context, domain).carry(plan);
  return plan;
}

Node decorrelate_nonempty(const Context& context, Node total, const Domain& domain) {
  DomainPusher pusher(context, domain);
  pusher.carry(total.inputs[0]);
  return pusher.group_by_domain(std::move(total));
}

Expr or_result_of_no_rows(Expr column, const plan::AggregateCall& call) {
  using enum plan::AggregateCall::Kind;
  if (call.kind != Accumulate && call.kind != Collect) return column;
  Arena arena;
  CallContext context{.arena = &arena};
  alignas(16) char datum[sizeof(Decimal)] = {};
  Outcome outcome = Outcome::Null;
  if (call.kind == Accumulate) {
    const std::vector<int64_t> state(call.accumulator->state_size / sizeof(int64_t) + 1);
    outcome = call.accumulator->finish(context, datum, state.data());
  } else {
    Schema arguments;
    for (const TypeId type : call.collector->parameters) arguments.push_back({.type = type});
    outcome = call.collector->finish(context, datum, Batch::allocate(arguments, 0, arena));
  }
  if (outcome != Outcome::Value) return column;
  Expr result = Expr::constant(Value::copy_of(column.type, datum));
  return coalesce(std::move(column), std::move(result));
}

}  // namespace freshet::planner
