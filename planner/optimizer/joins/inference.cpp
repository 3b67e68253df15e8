#include "planner/optimizer/joins/inference.h"

#include <map>

#include "planner/optimizer/conditions/comparison.h"
#include "planner/optimizer/conditions/terms.h"

namespace freshet::planner {
namespace {

/// Each restriction is repeated for every equal column, so only a few short ones are.
constexpr size_t kMaxRestrictions = 4;
constexpr size_t kMaxRestrictionSize = 200;

void add_restriction(const Expr& term, std::vector<Expr>& found) {
  if (found.size() < kMaxRestrictions && size_of(term) <= kMaxRestrictionSize && !needs_guard(term)) {
    found.push_back(term);
  }
}

void add_restrictions(const Expr& condition, uint32_t column, std::vector<Expr>& found) {
  if (condition.kind == Expr::Kind::And) {
    for (const Expr& term : condition.arguments) add_restrictions(term, column, found);
  } else if (restricted_column(condition) == column) {
    add_restriction(condition, found);
  }
}

/// Follows a column down to the filters that all of its values have passed.
void find_restrictions(const Node& root, uint32_t column, std::vector<Expr>& found) {
  for (const Node* node = &root; !node->inputs.empty();) {
    size_t next = 0;
    const size_t width = node->inputs[0].schema.size();
    if (const auto* selection = as<plan::Filter>(*node)) {
      add_restrictions(selection->condition, column, found);
    } else if (const auto* projection = as<plan::Project>(*node)) {
      if (projection->columns[column].kind != Expr::Kind::Column) return;
      column = projection->columns[column].index;
    } else if (const auto* grouping = as<plan::Aggregate>(*node)) {
      if (column >= grouping->key_count) return;
    } else if (const auto* op = as<plan::Join>(*node); op != nullptr && op->kind != plan::Join::Kind::Full) {
      if (column >= width && op->kind != plan::Join::Kind::Inner) return;
      next = column >= width ? 1 : 0;
      column -= static_cast<uint32_t>(next * width);
    } else {
      return;
    }
    node = &node->inputs[next];
  }
}

std::optional<Comparison> as_column_equality(const Expr& term) {
  const std::optional<Comparison> test = as_comparison(term);
  const bool of_columns = test && test->left->kind == Expr::Kind::Column && test->right->kind == Expr::Kind::Column;
  return of_columns && test->is_equality() ? test : std::nullopt;
}

/// The same restriction of another column, whose type may be wider or narrower.
Expr restated(Expr term, const Expr& column) {
  if (term.kind == Expr::Kind::Or) {
    for (Expr& arm : term.arguments) arm = restated(std::move(arm), column);
    return term;
  }
  term.arguments[term.arguments[0].kind == Expr::Kind::Column ? 0 : 1] = column;
  return call(term.function->name, std::move(term.arguments));
}

/// Sets of columns that are equal.
class EqualColumns {
 public:
  void unite(const Expr& a, const Expr& b) {
    for (const Expr* column : {&a, &b}) members_.try_emplace(column->index, *column, column->index);
    members_.at(leader_of(b.index)).second = leader_of(a.index);
  }

  uint32_t leader_of(uint32_t column) {
    for (auto member = members_.find(column); member != members_.end() && member->second.second != column;) {
      column = member->second.second = members_.at(member->second.second).second;
      member = members_.find(column);
    }
    return column;
  }

  void for_each(const auto& visit) {
    for (const auto& [index, member] : members_) visit(member.first, leader_of(index));
  }

 private:
  std::map<uint32_t, std::pair<Expr, uint32_t>> members_;  // Each column, and one nearer to its leader.
};

}  // namespace

void spread_restrictions(JoinGraph& graph) {
  EqualColumns equal;
  for (const Expr& term : graph.terms) {
    if (const std::optional<Comparison> test = as_column_equality(term)) equal.unite(*test->left, *test->right);
  }
  std::map<uint32_t, std::vector<Expr>> by_leader;
  for (const Expr& term : graph.terms) {
    if (const std::optional<uint32_t> column = restricted_column(term)) {
      add_restriction(term, by_leader[equal.leader_of(*column)]);
    }
  }
  equal.for_each([&](const Expr& column, uint32_t leader) {
    const size_t input = graph.input_of(column.index);
    find_restrictions(graph.inputs[input], column.index - graph.first_column(input), by_leader[leader]);
  });
  equal.for_each([&](const Expr& column, uint32_t leader) {
    for (const Expr& term : by_leader[leader]) graph.terms.push_back(restated(term, column));
  });
}

std::vector<Expr> restrictions_for_right(const Node& left, const std::vector<Expr>& terms) {
  const size_t width = left.schema.size();
  std::vector<Expr> result;
  for (const Expr& term : terms) {
    std::optional<Comparison> test = as_column_equality(term);
    if (test && test->left->index >= width) test = test->mirrored();
    if (!test || test->left->index >= width || test->right->index < width) continue;
    std::vector<Expr> found;
    find_restrictions(left, test->left->index, found);
    for (Expr& restriction : found) result.push_back(restated(std::move(restriction), *test->right));
  }
  return result;
}

}  // namespace freshet::planner
