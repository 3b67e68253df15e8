#include <algorithm>
#include <map>

#include "planner/algebra/shapes.h"
#include "planner/optimizer/conditions/outcomes.h"
#include "planner/optimizer/conditions/terms.h"
#include "planner/optimizer/fold.h"
#include "planner/optimizer/joins/inference.h"
#include "planner/optimizer/joins/kinds.h"
#include "planner/optimizer/rewrites.h"

namespace freshet::planner {
namespace {

using plan::Join;
using Terms = std::vector<Expr>;

/// A condition that moves below a projection repeats the expressions that it reads. This bounds how much.
constexpr size_t kMaxRepeatedSize = 32;

/// And this bounds the copies made for the inputs of unions and for shared rows, in a whole plan.
constexpr size_t kMaxCopiedSize = kMaxExpressionSize / 2;

/// Adds the size of `expr`, less one, to `repeated`. Gives up early, since each of many terms may read it.
bool may_repeat(const Expr& expr, size_t& repeated) {
  repeated += expr.arguments.size();
  if (repeated > kMaxRepeatedSize) return false;
  return std::ranges::all_of(expr.arguments, [&](const Expr& argument) { return may_repeat(argument, repeated); });
}

bool may_pass(const plan::Project& projection, const Expr& term) {
  size_t repeated = 0;
  bool cheap = true;
  for_each_column(term, [&](const Expr& column) {
    const Expr& value = projection.columns[column.index];
    cheap = cheap && may_repeat(value, repeated) && !is_volatile(value);
  });
  return cheap && depth_of(term) + repeated < kMaxExpressionDepth;
}

/// Takes the terms that `may_move` out of `terms`. In `x <> 0 AND 1 / x > 2` the second never overtakes the first.
Terms take_terms(Terms& terms, const auto& may_move) {
  Terms taken;
  for (Expr& term : std::exchange(terms, {})) {
    (may_move(term) && (terms.empty() || !needs_guard(term)) ? taken : terms).push_back(std::move(term));
  }
  return taken;
}

void add_non_null(const Terms& terms, Demand& demand) {
  for (const Expr& term : terms) {
    for (const Expr* column : non_null_columns(term)) demand.non_null.push_back(column->index);
  }
}

/// Takes from `demand` what it asks of the columns from `first` on and before `end`, which an input gives. Terms that
/// need a guard go only if `every_row` of that input comes out of the operator.
Demand take_for_input(Demand& demand, size_t first, size_t end, bool every_row) {
  Demand taken{take_terms(demand.terms, [&](const Expr& term) {
    return reads_within(term, first, end) && !(every_row ? is_volatile(term) : needs_guard(term));
  })};
  for (const Expr& term : demand.terms) {
    if (std::optional<Expr> implied = implied_within(term, first, end)) add_terms(std::move(*implied), taken.terms);
  }
  for (Expr& term : taken.terms) term = shifted_down(std::move(term), first);
  for (const uint32_t column : demand.non_null) {
    if (column >= first && column < end) taken.non_null.push_back(column - first);
  }
  return taken;
}

/// For an operator that treats each set of rows with equal `columns` by itself.
Demand take_for_groups(Demand& demand, const std::vector<uint32_t>& columns, size_t width) {
  std::vector<bool> is_member(width);
  for (const uint32_t column : columns) is_member[column] = true;
  const auto passes = [&](uint32_t column) { return static_cast<bool>(is_member[column]); };
  Demand taken{take_terms(demand.terms, [&](const Expr& term) {
    return std::ranges::all_of(columns_read(term), passes) && !needs_guard(term);
  })};
  std::ranges::copy_if(demand.non_null, std::back_inserter(taken.non_null), passes);
  return taken;
}

Demand take_for_projection(Demand& demand, const plan::Project& projection) {
  Demand taken;
  for (Expr& term : take_terms(demand.terms, [&](const Expr& term) { return may_pass(projection, term); })) {
    substitute(term, projection.columns);
    fold_quietly(term);
    add_terms(std::move(term), taken.terms);
  }
  for (const uint32_t column : demand.non_null) {
    const Expr& value = projection.columns[column];
    if (value.kind == Expr::Kind::Column) taken.non_null.push_back(value.index);
  }
  return taken;
}

/// A pattern sees every row of a partition or none.
Demand take_for_match(Demand& demand, const plan::Match& op, size_t width) {
  std::vector<uint32_t> keys;
  for (uint32_t i = 0; i < op.passed.size(); ++i) {
    if (std::ranges::count(op.partition, op.passed[i]) > 0) keys.push_back(i);
  }
  Demand taken{take_for_groups(demand, keys, width).terms};
  for (Expr& term : taken.terms) for_each_column(term, [&](Expr& column) { column.index = op.passed[column.index]; });
  return taken;
}

/// What `demand` asks of an operator's first input.
Demand take_for_first_input(Demand& demand, const Node& node) {
  const size_t width = node.schema.size();
  const auto take_own = [&] { return take_for_input(demand, 0, node.inputs[0].schema.size(), false); };
  return std::visit(Overloaded{
                        [&](const plan::Project& op) { return take_for_projection(demand, op); },
                        [&](const plan::Aggregate& op) {
                          return op.key_count == 0 ? Demand()
                                                   : take_for_groups(demand, positions_from(0, op.key_count), width);
                        },
                        [&](const plan::Window& op) { return take_for_groups(demand, op.partition, width); },
                        [&](const plan::TopN& op) { return take_for_groups(demand, op.partition, width); },
                        [&](const plan::Sort& op) {
                          return op.limit || op.offset ? Demand() : take_for_input(demand, 0, width, true);
                        },
                        [&](const plan::Repeat&) { return take_own(); },
                        [&](const plan::Expand&) { return take_own(); },
                        [&](const plan::Match& op) { return take_for_match(demand, op, width); },
                        [&](const plan::Windows& op) {
                          const bool is_session = op.windowing.kind == plan::Windowing::Kind::Session;
                          return is_session ? take_for_groups(demand, op.partition, width) : take_own();
                        },
                        [&](const plan::TemporalJoin&) { return take_own(); },
                        [&](const plan::LookupJoin&) { return take_own(); },
                        [&](const plan::ClockFilter&) { return take_own(); },
                        [](const auto&) { return Demand(); },
                    },
                    node.op);
}

/// Moves the filters at the top of `node` into `demand`, and narrows what is below them. False if no row can pass.
bool absorb_filters(Node& node, Demand& demand) {
  while (auto* selection = as<plan::Filter>(node)) {
    Terms terms = terms_of(std::move(selection->condition));
    std::ranges::move(demand.terms, std::back_inserter(terms));
    demand.terms = std::move(terms);
    replace_with_input(node);
  }
  if (std::ranges::any_of(demand.terms, is_never_true)) {
    node = no_rows(std::move(node.schema));
    return false;
  }
  narrow_join(node, demand);
  return true;
}

void put_filter(Node& node, Terms terms) {
  remove_repeats(terms);
  node = filter(std::move(node), conjunction(std::move(terms)));
}

void set_condition(Node& node, Terms terms) {
  remove_repeats(terms);
  as<Join>(node)->condition = terms.empty() ? std::nullopt : std::optional(conjunction(std::move(terms)));
}

/// The inputs in their old order, with all terms in the last join. Ordering the joins gives each its place.
void rebuild(JoinGraph& graph, Node& node) {
  node = std::move(graph.inputs[0]);
  for (size_t i = 1; i < graph.inputs.size(); ++i) {
    node = join(Join::Kind::Inner, std::move(node), std::move(graph.inputs[i]));
  }
  set_condition(node, std::move(graph.terms));
  const std::vector<uint32_t> places = positions_from(0, node.schema.size());
  node = graph.finish(std::move(node), places);
}

class Pusher {
 public:
  /// Applies `demand` to the output of `node`, as far down as it goes.
  void push(Node& node, Demand demand) {
    if (!absorb_filters(node, demand)) return;
    if (is_inner_join(node)) return push_into_inner_joins(node, std::move(demand));
    if (as<Join>(node) != nullptr) {
      push_into_join(node, demand);
    } else if (as<plan::Union>(node) != nullptr) {
      push_into_union(node, demand);
    } else if (const auto* sharing = as<plan::With>(node)) {
      push(node.inputs[1], std::exchange(demand, {}));
      push(node.inputs[0], wanted_by_readers(sharing->id));
    } else if (const auto* reader = as<plan::Reference>(node)) {
      note_reader(*reader, demand.terms);
    } else {
      for (size_t i = 0; i < node.inputs.size(); ++i) {
        push(node.inputs[i], i == 0 ? take_for_first_input(demand, node) : Demand());
      }
    }
    put_filter(node, std::move(demand.terms));
  }

 private:
  void push_into_inner_joins(Node& node, Demand demand) {
    JoinGraph graph(node);
    for (uint32_t& column : demand.non_null) column = graph.outputs[column];
    for (Expr& term : demand.terms) {
      for_each_column(term, [&](Expr& column) { column.index = graph.outputs[column.index]; });
      graph.terms.push_back(std::move(term));
    }
    spread_restrictions(graph);
    demand.terms = std::move(graph.terms);
    add_non_null(demand.terms, demand);
    for (size_t i = 0; i < graph.inputs.size(); ++i) {
      push(graph.inputs[i], take_for_input(demand, graph.first_column(i), graph.end_column(i), false));
    }
    graph.terms = std::move(demand.terms);
    rebuild(graph, node);
  }

  /// A filter above the join may move to its left input, and a term of its condition to the right one.
  void push_into_join(Node& node, Demand& demand) {
    Join& op = *as<Join>(node);
    Demand matching{op.condition ? terms_of(std::move(*op.condition)) : Terms()};
    if (op.kind == Join::Kind::Full) {
      for (Node& input : node.inputs) push(input, {});
      return set_condition(node, std::move(matching.terms));
    }
    const size_t width = node.inputs[0].schema.size();
    add_non_null(matching.terms, matching);
    add_non_null(demand.terms, demand);
    Demand left = take_for_input(demand, 0, width, op.kind == Join::Kind::Left || op.kind == Join::Kind::Mark);
    if (op.kind == Join::Kind::Semi) {
      Demand more = take_for_input(matching, 0, width, false);
      std::ranges::move(more.terms, std::back_inserter(left.terms));
      std::ranges::move(more.non_null, std::back_inserter(left.non_null));
    }
    push(node.inputs[0], std::move(left));
    std::ranges::move(restrictions_for_right(node.inputs[0], matching.terms), std::back_inserter(matching.terms));
    push(node.inputs[1], take_for_input(matching, width, width + node.inputs[1].schema.size(), false));
    set_condition(node, std::move(matching.terms));
  }

  void push_into_union(Node& node, Demand& demand) {
    Demand each{take_terms(demand.terms, [&](const Expr& term) { return may_copy(term, node.inputs.size()); }),
                demand.non_null};
    for (Node& input : node.inputs) push(input, each);
  }

  void note_reader(const plan::Reference& reader, const Terms& terms) {
    Terms wanted;
    std::ranges::copy_if(terms, std::back_inserter(wanted),
                         [&](const Expr& term) { return !needs_guard(term) && may_copy(term, 1); });
    Expr& condition = readers_[reader.id].emplace_back(conjunction(std::move(wanted)));
    for_each_column(condition, [&](Expr& column) { column.index = reader.columns[column.index]; });
  }

  /// Shared rows that no reader wants need not be made. The readers keep their own filters.
  Demand wanted_by_readers(uint32_t id) {
    Expr any = compound(Expr::Kind::Or, TypeId::Bool, std::move(readers_[id]));
    fold_quietly(any);
    return {terms_of(std::move(any))};
  }

  bool may_copy(const Expr& term, size_t copies) {
    const size_t size = size_of(term) * copies;
    if (copied_ + size > kMaxCopiedSize) return false;
    copied_ += size;
    return true;
  }

  std::map<uint32_t, Terms> readers_;  // For each With, what each of its references lets pass.
  size_t copied_ = 0;
};

}  // namespace

void push_down_filters(Node& root) { Pusher().push(root, {}); }

}  // namespace freshet::planner
