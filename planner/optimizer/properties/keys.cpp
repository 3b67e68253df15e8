#include "planner/optimizer/properties/keys.h"

#include <map>
#include <set>

#include "planner/algebra/shapes.h"
#include "planner/optimizer/conditions/comparison.h"
#include "planner/optimizer/properties/frontiers.h"

namespace freshet::planner {
namespace {

using plan::Join;
using Keys = std::vector<Key>;

/// Joins would multiply them.
constexpr size_t kMaxKeys = 4;

/// For the columns of an input that come out, their place.
using ColumnMap = std::map<uint32_t, uint32_t>;

Keys surviving_keys(const Keys& keys, const ColumnMap& map) {
  Keys result;
  for (Key key : keys) {
    if (!std::ranges::all_of(key, [&](uint32_t column) { return map.contains(column); })) continue;
    for (uint32_t& column : key) column = map.at(column);
    result.push_back(std::move(key));
  }
  return result;
}

/// Drops the keys that contain another.
Keys shortest(Keys keys) {
  std::ranges::sort(keys,
                    [](const Key& a, const Key& b) { return a.size() != b.size() ? a.size() < b.size() : a < b; });
  Keys result;
  for (Key& key : keys) {
    const std::set<uint32_t> members(key.begin(), key.end());
    if (result.size() == kMaxKeys || has_key_among(result, [&](uint32_t c) { return members.contains(c); })) continue;
    result.push_back(std::move(key));
  }
  return result;
}

/// Each column once.
Key extended(const Key& columns, std::optional<size_t> more = std::nullopt) {
  std::set<uint32_t> members(columns.begin(), columns.end());
  if (more) members.insert(static_cast<uint32_t>(*more));
  return {members.begin(), members.end()};
}

/// A column that has one value tells no rows apart.
Keys without(Keys keys, const std::set<uint32_t>& fixed) {
  for (Key& key : keys) std::erase_if(key, [&](uint32_t column) { return fixed.contains(column); });
  return keys;
}

void add_fixed_columns(const Expr& condition, std::set<uint32_t>& fixed) {
  if (condition.kind == Expr::Kind::And) {
    for (const Expr& term : condition.arguments) add_fixed_columns(term, fixed);
  } else if (const std::optional<Comparison> test = as_restriction(condition); test && test->is_equality()) {
    fixed.insert(test->left->index);
  }
}

bool finds_at_most_one(const Node& join, const std::vector<Join::Key>& pairs, size_t side) {
  return has_key_among(join.inputs[side].properties.keys, [&](uint32_t column) {
    return std::ranges::count(pairs, column, side == 0 ? &Join::Key::left : &Join::Key::right) > 0;
  });
}

struct KeyDerivation {
  const Node& node;
  bool forgets;
  const Keys& below = node.inputs[0].properties.keys;
  const size_t width = node.inputs[0].schema.size();

  Keys operator()(const plan::Filter& op) const {
    std::set<uint32_t> fixed;
    add_fixed_columns(op.condition, fixed);
    return without(below, fixed);
  }

  Keys operator()(const plan::Project& op) const {
    ColumnMap map;
    for (uint32_t i = 0; i < op.columns.size(); ++i) {
      const Expr& source = is_time_shift(op.columns[i]) ? op.columns[i].arguments[0] : op.columns[i];
      if (source.kind == Expr::Kind::Column) map.try_emplace(source.index, i);
    }
    return surviving_keys(below, map);
  }

  /// A forgotten group's row is taken back, unless it was promised to stay. Then the key may come again.
  Keys operator()(const plan::Aggregate& op) const {
    const bool rows_stay = node.properties.append_only || !node.properties.frontiers.empty();
    return forgets && rows_stay && !op.closes && op.key_count > 0 ? Keys() : Keys{positions_from(0, op.key_count)};
  }

  /// Two rows with one key but different times are let go at different moments, so both may show.
  Keys operator()(const plan::Hold& op) const {
    Keys keys = below;
    std::erase_if(keys, [&](const Key& key) { return std::ranges::count(key, op.frontier.column) == 0; });
    return keys;
  }

  Keys operator()(const plan::Sort& op) const { return op.limit == bigint(1) ? Keys(1) : below; }

  Keys operator()(const Join& op) const {
    if (op.kind == Join::Kind::Semi || op.kind == Join::Kind::Anti || op.kind == Join::Kind::Mark) return below;
    Keys right = node.inputs[1].properties.keys;
    for (Key& key : right) {
      for (uint32_t& column : key) column += static_cast<uint32_t>(width);
    }
    Keys keys;
    if (op.kind != Join::Kind::Full && matches_at_most_one(node, 1)) keys = below;
    if (op.kind == Join::Kind::Inner && matches_at_most_one(node, 0))
      keys.insert(keys.end(), right.begin(), right.end());
    const auto is_never_null = [&](uint32_t column) {
      return !(column < width ? node.inputs[0].schema[column] : node.inputs[1].schema[column - width]).nullable;
    };
    for (const Key& one : below) {
      for (const Key& other : right) {
        Key both = one;
        both.insert(both.end(), other.begin(), other.end());
        // A full join may give NULLs in all of them for a row of each side.
        if (op.kind != Join::Kind::Full || std::ranges::any_of(both, is_never_null)) keys.push_back(std::move(both));
      }
    }
    return keys;
  }

  Keys operator()(const plan::With& /*op*/) const { return node.inputs[1].properties.keys; }
  Keys operator()(const plan::Recursive& op) const { return op.distinct ? Keys{positions_from(0, width)} : Keys(); }

  Keys operator()(const plan::Expand& op) const {
    Keys keys = op.ordinality ? below : Keys();
    for (Key& key : keys) key.push_back(static_cast<uint32_t>(node.schema.size() - 1));
    return keys;
  }

  Keys operator()(const plan::Window& op) const {
    Keys keys = below;
    const auto number = std::ranges::find(op.calls, plan::WindowCall::Kind::RowNumber, &plan::WindowCall::kind);
    if (number != op.calls.end() && !forgets)
      keys.push_back(extended(op.partition, width + (number - op.calls.begin())));
    return keys;
  }

  Keys operator()(const plan::TopN& op) const {
    Keys keys = below;
    // A forgotten partition keeps its rows in the result, and is numbered afresh.
    if (op.numbering != plan::WindowCall::Kind::RowNumber || forgets) return keys;
    if (op.limit == 1) keys.insert(keys.begin(), extended(op.partition));
    if (op.numbered) keys.push_back(extended(op.partition, width));
    return keys;
  }

  /// These are derived with their frontiers.
  Keys operator()(const plan::Windows& /*op*/) const { return node.properties.keys; }
  Keys operator()(const plan::WindowAggregate& /*op*/) const { return node.properties.keys; }

  Keys operator()(const plan::TemporalJoin& /*op*/) const { return below; }
  Keys operator()(const plan::LookupJoin& op) const { return finds_at_most_one(node, op.keys, 1) ? below : Keys(); }
  Keys operator()(const plan::ClockFilter& /*op*/) const { return below; }
  Keys operator()(const plan::Match& /*op*/) const { return {}; }
  Keys operator()(const plan::Union& /*op*/) const { return {}; }
  Keys operator()(const plan::Repeat& /*op*/) const { return {}; }

  /// These have no inputs.
  Keys operator()(const plan::Scan& /*op*/) const { return {}; }
  Keys operator()(const plan::Values& /*op*/) const { return {}; }
  Keys operator()(const plan::Reference& /*op*/) const { return {}; }
};

}  // namespace

bool matches_at_most_one(const Node& join, size_t side) { return finds_at_most_one(join, as<Join>(join)->keys, side); }

std::vector<Key> keys_of(const Node& node, bool forgets) {
  return shortest(std::visit(KeyDerivation{node, forgets}, node.op));
}

std::vector<Key> keys_of(const plan::Scan& scan, const Relation& relation, Lifetime lifetime) {
  Keys keys = relation.query ? relation.query->properties.keys : Keys();
  if (!relation.key.empty()) keys.push_back(relation.key);
  // A view may outlive an index, but not a constraint.
  for (const Index& index : relation.indexes) {
    const bool lasts = relation.kind == RelationKind::Table && (index.constraint || lifetime == Lifetime::Once);
    const auto is_nullable = [&](uint32_t column) { return relation.columns[column].nullable; };
    if (index.unique && lasts && std::ranges::none_of(index.columns, is_nullable))
      keys.push_back(extended(index.columns));
  }
  const Key& order = scan.index ? relation.indexes[*scan.index].columns : relation.key;
  const std::set<uint32_t> fixed(order.begin(), order.begin() + std::ssize(scan.key));
  return shortest(keys_among(without(std::move(keys), fixed), scan.columns));
}

std::vector<Key> keys_among(const std::vector<Key>& keys, const std::vector<uint32_t>& columns) {
  ColumnMap map;
  for (uint32_t i = 0; i < columns.size(); ++i) map.try_emplace(columns[i], i);
  return surviving_keys(keys, map);
}

}  // namespace freshet::planner
