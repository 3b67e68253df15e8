#include "planner/binder/grouping_sets.h"

#include <algorithm>
#include <span>
#include <unordered_set>

#include "planner/binder/context.h"

namespace freshet::planner {
namespace {

using Kind = ast::GroupingSet::Kind;
using Sets = std::vector<KeySet>;
using Bind = std::function<KeySet(const ast::Expr&)>;

constexpr size_t kMaxSets = 4096;
constexpr size_t kMaxCubeItems = 12;

void check_count(size_t count, size_t position) {
  if (count <= kMaxSets) return;
  throw error_at(position, sqlstate::kStatementTooComplex, "too many grouping sets present (maximum {})", kMaxSets);
}

/// Each set of one side together with each of the other.
Sets product(const Sets& left, const Sets& right, size_t position) {
  check_count(left.size() * right.size(), position);
  Sets sets;
  for (const KeySet& a : left) {
    for (const KeySet& b : right) sets.push_back(a | b);
  }
  return sets;
}

/// An expression, or a list of them in brackets.
KeySet keys_of(const ast::Expr& item, const Bind& bind) {
  const auto* row = item.as<ast::Row>();
  if (row == nullptr || row->keyword) return bind(item);
  KeySet keys;
  for (const ast::Expr& part : item.operands) keys |= keys_of(part, bind);
  return keys;
}

Sets sets_of(const ast::Expr& item, const Bind& bind) {
  const auto* set = item.as<ast::GroupingSet>();
  if (set == nullptr) return {keys_of(item, bind)};
  if (set->kind == Kind::Cube && item.operands.size() > kMaxCubeItems) {
    throw error_at(item.position, sqlstate::kTooManyColumns, "CUBE is limited to {} elements", kMaxCubeItems);
  }
  Sets sets(set->kind == Kind::Sets ? 0 : 1);
  for (const ast::Expr& part : item.operands) {
    if (set->kind == Kind::Rollup) {
      sets.push_back(sets.back() | keys_of(part, bind));
    } else if (set->kind == Kind::Cube) {
      sets = product(sets, {keys_of(part, bind), {}}, item.position);
    } else {
      std::ranges::copy(sets_of(part, bind), std::back_inserter(sets));
    }
    check_count(sets.size(), item.position);
  }
  if (set->kind == Kind::Rollup) std::ranges::reverse(sets);
  return sets;
}

}  // namespace

bool has_grouping_sets(const ast::Select& select) {
  return std::ranges::any_of(select.group_by,
                             [](const ast::Expr& item) { return item.as<ast::GroupingSet>() != nullptr; });
}

Sets expand_grouping_sets(const ast::Select& select, const Bind& bind) {
  Sets sets(1);
  for (const ast::Expr& item : select.group_by) sets = product(sets, sets_of(item, bind), item.position);
  if (select.group_by_distinct) {
    std::unordered_set<KeySet> seen;
    std::erase_if(sets, [&](const KeySet& set) { return !seen.insert(set).second; });
  }
  return sets;
}

}  // namespace freshet::planner
