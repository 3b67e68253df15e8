#include <algorithm>

#include "planner/optimizer/fold.h"
#include "planner/optimizer/rewrites.h"

namespace freshet::planner {
namespace {

/// The one value that `term` allows in a column of the relation.
std::optional<Expr> fixed_value(const Expr& term, const plan::Scan& source, uint32_t column) {
  const auto is_column = [&](const Expr& e) {
    return e.kind == Expr::Kind::Column && source.columns[e.index] == column;
  };
  if (term.kind == Expr::Kind::IsNull && is_column(term.arguments[0])) return null_of(term.arguments[0].type);
  if (!is_call(term, "=")) return std::nullopt;
  for (const size_t side : {0, 1}) {
    const Expr& value = term.arguments[1 - side];
    if (is_column(term.arguments[side]) && !reads_columns(value) && is_immutable(value)) return value;
  }
  return std::nullopt;
}

/// `=` takes mixed types, such as smallint and integer, but a key has the column's own. A value that does not fit it
/// becomes NULL, or is rounded; then the condition has to stay.
Expr as_key(Expr value, TypeId type) {
  if (as_parameter(value.type.id) == as_parameter(type)) return value;
  const bool exact = is_integer(type) && value.type.width() < Type(type).width();
  value = convert(std::move(value), type);
  return exact ? value : compound(Expr::Kind::Try, type, list_of(std::move(value)));
}

void use_key(Node& node, const Catalog& catalog) {
  auto* selection = as<plan::Filter>(node);
  auto* source = selection != nullptr ? as<plan::Scan>(node.inputs[0]) : nullptr;
  if (source == nullptr) return;

  std::vector<Expr> terms = conjuncts(selection->condition);
  std::vector<Expr> key;
  const RelationPtr relation = catalog.find(source->relation);
  for (const uint32_t column : relation->key) {
    std::optional<Expr> value;
    const auto term = std::ranges::find_if(terms, [&](const Expr& candidate) {
      value = fixed_value(candidate, *source, column);
      return value.has_value();
    });
    if (!value) return;
    value = as_key(std::move(*value), relation->columns[column].type.id);
    // A lookup of NULL finds NULLs, which `=` must still refuse.
    if (!value->nullable || term->kind == Expr::Kind::IsNull) terms.erase(term);
    fold_constants(*value);
    key.push_back(std::move(*value));
  }
  source->key = std::move(key);
  replace_with_input(node);
  node = filter(std::move(node), conjunction(std::move(terms)));
}

}  // namespace

void use_key_lookups(Node& root, const Catalog& catalog) {
  bottom_up(root, [&](Node& node) { use_key(node, catalog); });
}

}  // namespace freshet::planner
