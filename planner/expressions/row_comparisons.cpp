// Rows are no values here. A predicate on rows is bound as predicates on their fields.

#include <algorithm>

#include "planner/algebra/shapes.h"
#include "planner/binder/enclosure.h"
#include "planner/expressions/expression_binder.h"

namespace freshet::planner {
namespace {

using enum Expr::Kind;

bool is_row(const ast::Expr& syntax) { return syntax.as<ast::Row>() != nullptr; }

bool is_scalar_subquery(const ast::Expr& syntax) {
  const auto* node = syntax.as<ast::Subquery>();
  return node != nullptr && node->kind == ast::Subquery::Kind::Scalar;
}

Expr any_of(std::vector<Expr> terms) {
  if (terms.empty()) return boolean(false);
  return terms.size() == 1 ? std::move(terms[0]) : compound(Or, TypeId::Bool, std::move(terms));
}

void check_lengths(size_t left, size_t right, size_t position) {
  if (left != right) throw error_at(position, sqlstate::kSyntaxError, "unequal number of entries in row expressions");
  if (left == 0) throw unsupported("comparing rows of zero length", "Give each row a field.").at(position);
}

/// Lets each of `fields` be used many times in what is passed to around().
SharedValues share(std::span<Typed> fields) {
  std::vector<Expr> values;
  for (Typed& field : fields) values.push_back(std::move(field.expr));
  SharedValues shared(std::move(values));
  for (size_t i = 0; i < fields.size(); ++i) fields[i].expr = shared[i];
  return shared;
}

/// The first pair that is not equal decides. `fields` are the left ones and then the right ones.
Expr compare_in_order(ExpressionBinder& binder, std::string_view name, std::vector<Typed> fields, size_t position) {
  const size_t count = fields.size() / 2;
  SharedValues shared = share(fields);
  const auto compare = [&](std::string_view comparison, size_t i) {
    return binder.apply_operator(comparison, fields[i], fields[count + i], position);
  };
  std::vector<Expr> branches;
  for (size_t i = 0; i < count; ++i) {
    if (i + 1 < count) branches.push_back(coalesce(compare("<>", i), boolean(true)));
    branches.push_back(compare(name, i));
  }
  // The first term follows from the second, but an index can use it.
  return std::move(shared).around(conjunction(
      list_of(compare(name[0] == '<' ? "<=" : ">=", 0), compound(Case, TypeId::Bool, std::move(branches)))));
}

Expr bind_row_test(ExpressionBinder& binder, const ast::Is& node, const ast::Expr& syntax) {
  std::vector<Typed> left = binder.bind_row(syntax.operands[0]);
  std::vector<Expr> terms;
  if (node.kind == ast::Is::Kind::Null) {
    for (Typed& field : left) {
      Expr test = binder.test_for_null(std::move(field));
      terms.push_back(node.negated ? negate(std::move(test)) : std::move(test));
    }
    return conjunction(std::move(terms));
  }
  std::vector<Typed> right = binder.bind_row(syntax.operands[1]);
  check_lengths(left.size(), right.size(), syntax.position);
  for (size_t i = 0; i < left.size(); ++i) {
    terms.push_back(binder.distinct_from(list_of(std::move(left[i]), std::move(right[i])), syntax.position));
  }
  return node.negated ? negate(any_of(std::move(terms))) : any_of(std::move(terms));
}

Expr bind_row_list(ExpressionBinder& binder, const ast::InList& node, const ast::Expr& syntax) {
  std::vector<Typed> subject = binder.bind_row(syntax.operands[0]);
  SharedValues shared = share(subject);
  std::vector<Expr> terms;
  for (const ast::Expr& item : std::span(syntax.operands).subspan(1)) {
    terms.push_back(binder.compare_rows("=", subject, binder.bind_row(item), syntax.position));
  }
  Expr found = std::move(shared).around(any_of(std::move(terms)));
  return node.negated ? negate(std::move(found)) : std::move(found);
}

}  // namespace

std::optional<Expr> ExpressionBinder::bind_row_predicate(const ast::Expr& syntax) {
  const std::vector<ast::Expr>& operands = syntax.operands;
  if (operands.empty() || !is_row(operands[0])) return std::nullopt;
  const bool all_rows = std::ranges::all_of(operands, is_row);
  const auto* comparison = syntax.as<ast::Operator>();
  if (comparison != nullptr && operands.size() == 2 && (all_rows || is_scalar_subquery(operands[1]))) {
    std::vector<Typed> left = bind_row(operands[0]);
    return compare_rows(comparison->name, std::move(left), bind_row(operands[1]), syntax.position);
  }
  if (!all_rows) return std::nullopt;
  if (const auto* list = syntax.as<ast::InList>()) return bind_row_list(*this, *list, syntax);
  const auto* test = syntax.as<ast::Is>();
  if (test == nullptr || (test->kind != ast::Is::Kind::Null && test->kind != ast::Is::Kind::DistinctFrom)) {
    return std::nullopt;
  }
  return bind_row_test(*this, *test, syntax);
}

std::vector<Typed> ExpressionBinder::bind_row(const ast::Expr& syntax) {
  if (is_scalar_subquery(syntax)) return bind_scalar_subquery(*syntax.as<ast::Subquery>(), syntax.position);
  if (!is_row(syntax)) return list_of(bind(syntax));
  std::vector<Typed> fields;
  for (const ast::Expr& field : syntax.operands) {
    if (const auto* star = field.as<ast::Star>()) {
      for (auto& [value, _] : bind_star(*star, field.position)) fields.push_back({std::move(value), field.position});
    } else {
      fields.push_back(bind(field));
    }
  }
  return fields;
}

Expr ExpressionBinder::compare_rows(std::string_view name, std::vector<Typed> left, std::vector<Typed> right,
                                    size_t position) {
  check_lengths(left.size(), right.size(), position);
  if (left.size() == 1) return apply_operator(name, std::move(left[0]), std::move(right[0]), position);
  if (name == "<" || name == "<=" || name == ">" || name == ">=") {
    std::ranges::move(right, std::back_inserter(left));
    return compare_in_order(*this, name, std::move(left), position);
  }
  if (name != "=" && name != "<>") {
    throw unsupported(fmt::format("operator {} on rows", name), "Rows take =, <>, <, <=, > and >=.").at(position);
  }
  std::vector<Expr> terms;
  for (size_t i = 0; i < left.size(); ++i) {
    terms.push_back(apply_operator(name, std::move(left[i]), std::move(right[i]), position));
  }
  return name == "=" ? conjunction(std::move(terms)) : any_of(std::move(terms));
}

}  // namespace freshet::planner
