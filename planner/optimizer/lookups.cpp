#include <algorithm>
#include <map>
#include <tuple>

#include "planner/optimizer/conditions/comparison.h"
#include "planner/optimizer/fold.h"
#include "planner/optimizer/rewrites.h"

namespace freshet::planner {
namespace {

/// An IN list up to this long becomes a lookup for each value.
constexpr size_t kMaxListedValues = 64;

/// A value of a column's own type that a term sets, and that term's number if the lookup makes it needless.
struct Limit {
  plan::Scan::Bound bound;
  std::optional<size_t> term;
};

/// What the terms say of one column.
struct Limits {
  std::optional<Limit> equal;
  std::vector<Expr> listed;
  std::optional<Limit> any_of;  ///< The array of `= ANY`.
  std::optional<Limit> lower;
  std::optional<Limit> upper;
};

/// Whether every value of the one type is a value of the other.
bool fits(Type value, Type column) { return value.layout() == column.layout() || value.width() < column.width(); }

/// Comparisons take mixed types, such as smallint and integer, but a lookup takes the column's own. A value that does
/// not fit it becomes NULL, or is rounded.
Expr as_key(const Comparison& test) {
  const Type type = test.left->type;
  Expr value = *test.right;
  if (value.type.layout() != type.layout()) value = convert(std::move(value), type.id);
  if (!fits(test.right->type, type)) value = compound(Expr::Kind::Try, type.id, list_of(std::move(value)));
  fold_quietly(value);
  return value;
}

void add_limit(const Comparison& test, size_t term, Limits& limits) {
  const TypeId type = test.left->type.id;
  const bool exact = fits(test.right->type, type);
  Limit limit{{as_key(test), !test.is_strict()}};
  Expr& value = limit.bound.value;
  if (test.is_equality()) {
    // A lookup of NULL finds NULLs, which `=` must still refuse.
    if (exact && !(value.nullable && test.left->nullable)) limit.term = term;
    limits.equal = std::move(limit);
    return;
  }
  if (exact) {
    limit.term = term;
  } else if (is_integer(type)) {
    value = compound(Expr::Kind::Coalesce, type, list_of(std::move(value), extreme_of(type, test.left_is_less())));
    limit.bound.inclusive = true;
  } else {
    return;
  }
  (test.left_is_less() ? limits.upper : limits.lower) = std::move(limit);
}

/// The values of an IN list, with NULL in the place of one that is there already.
std::vector<Expr> listed_values(const Expr& term) {
  std::vector<Expr> keys;
  for (const Expr& arm : term.arguments) {
    const std::optional<Comparison> test = as_restriction(arm);
    if (!test || !test->is_equality() || size_of(*test->right) > 2) return {};
    keys.push_back(as_key(*test));
  }
  for (size_t i = keys.size(); i-- > 1;) {
    std::vector<Expr> repeats;
    for (size_t earlier = 0; earlier < i; ++earlier) repeats.push_back(call("=", {keys[earlier], keys[i]}));
    const Type type = keys[i].type;
    keys[i] = compound(Expr::Kind::Case, type,
                       {compound(Expr::Kind::Or, TypeId::Bool, std::move(repeats)), null_of(type), keys[i]});
    fold_quietly(keys[i]);
  }
  return keys;
}

/// The column of `column = ANY (array)`, if the array is the same for all rows.
const Expr* column_in_array(const Expr& term) {
  if (!is_call(term, "$equals_any") || reads_columns(term.arguments[1]) || is_volatile(term)) return nullptr;
  const Expr* value = term.arguments.data();
  if (is_call(*value, "$cast") && value->type.id == TypeId::Text && is_string(value->arguments[0].type.id)) {
    value = value->arguments.data();
  }
  return value->kind == Expr::Kind::Column ? value : nullptr;
}

/// By column of the relation.
std::map<uint32_t, Limits> limits_of(const std::vector<Expr>& terms, const plan::Scan& source, const Schema& schema) {
  std::map<uint32_t, Limits> limits;
  for (size_t i = 0; i < terms.size(); ++i) {
    const Expr& term = terms[i];
    if (const std::optional<Comparison> test = as_restriction(term)) {
      add_limit(*test, i, limits[source.columns[test->left->index]]);
    } else if (term.kind == Expr::Kind::IsNull && term.arguments[0].kind == Expr::Kind::Column) {
      limits[source.columns[term.arguments[0].index]].equal = {{null_of(term.arguments[0].type), true}, i};
    } else if (const Expr* subject = column_in_array(term)) {
      limits[source.columns[subject->index]].any_of = {{term.arguments[1], true}, i};
    } else if (const std::optional<uint32_t> column = restricted_column(term)) {
      // Where the column has NULLs, each NULL among the values would read them all.
      if (term.arguments.size() > kMaxListedValues) continue;
      if (!schema[*column].nullable) limits[source.columns[*column]].listed = listed_values(term);
    }
  }
  return limits;
}

/// A way to read a part of a relation: by equal values for some columns, and then by a list or a range.
struct Path {
  std::optional<uint32_t> index;
  std::vector<const Limit*> equal;
  const Limits* next = nullptr;
  bool finds_one_row = false;

  bool is_listed() const { return next != nullptr && (next->any_of || !next->listed.empty()); }
  auto rank() const {
    const int bounds = next == nullptr ? 0 : int{next->lower.has_value()} + int{next->upper.has_value()};
    return std::tuple(finds_one_row, equal.size(), is_listed(), bounds);
  }
};

Path path_along(const std::vector<uint32_t>& columns, bool unique, const std::map<uint32_t, Limits>& limits) {
  Path path;
  for (const uint32_t column : columns) {
    const auto found = limits.find(column);
    if (found == limits.end()) return path;
    if (!found->second.equal) {
      path.next = &found->second;
      return path;
    }
    path.equal.push_back(&*found->second.equal);
  }
  path.finds_one_row = unique && !columns.empty();
  return path;
}

Path best_path(const Relation& relation, const std::map<uint32_t, Limits>& limits) {
  Path best = path_along(relation.key, true, limits);
  for (uint32_t i = 0; i < relation.indexes.size(); ++i) {
    Path path = path_along(relation.indexes[i].columns, relation.indexes[i].unique, limits);
    path.index = i;
    if (path.rank() > best.rank()) best = std::move(path);
  }
  return best;
}

void use_lookup(Node& node, const Catalog& catalog) {
  auto* selection = as<plan::Filter>(node);
  auto* source = selection != nullptr ? as<plan::Scan>(node.inputs[0]) : nullptr;
  if (source == nullptr) return;
  std::vector<Expr> terms = conjuncts(selection->condition);
  const std::map<uint32_t, Limits> limits = limits_of(terms, *source, node.inputs[0].schema);
  const Path path = best_path(*catalog.find(source->relation), limits);
  if (path.rank() == Path().rank()) return;

  const auto use = [&](const Limit& limit) {
    if (limit.term) terms[*limit.term] = boolean(true);
    return limit.bound;
  };
  source->index = path.index;
  for (const Limit* limit : path.equal) source->key.push_back(use(*limit).value);
  if (path.is_listed() && path.next->any_of) {
    source->any_of = use(*path.next->any_of).value;
  } else if (path.is_listed()) {
    std::vector<Node> lookups(path.next->listed.size(), node.inputs[0]);
    for (size_t i = 0; i < lookups.size(); ++i) as<plan::Scan>(lookups[i])->key.push_back(path.next->listed[i]);
    node.inputs[0] = union_all(std::move(lookups));
  } else if (path.next != nullptr) {
    if (path.next->lower) source->lower = use(*path.next->lower);
    if (path.next->upper) source->upper = use(*path.next->upper);
  }
  std::erase(terms, boolean(true));
  node = filter(std::move(node.inputs[0]), conjunction(std::move(terms)));
}

}  // namespace

void use_lookups(Node& root, const Catalog& catalog) {
  bottom_up(root, [&](Node& node) { use_lookup(node, catalog); });
}

}  // namespace freshet::planner
