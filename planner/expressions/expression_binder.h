#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "planner/binder/scope.h"
#include "planner/expressions/coercion.h"

namespace freshet::planner {

class Grouping;
class MatchReader;
class WindowCalls;

/// Where an expression stands.
struct Clause {
  std::string_view name;              ///< As in "aggregate functions are not allowed in WHERE".
  bool lifts_literals = false;        ///< Only where no expression is compared with another, as those of GROUP BY are.
  Grouping* grouping = nullptr;       ///< Takes the aggregate calls, where they are allowed.
  WindowCalls* windows = nullptr;     ///< Likewise for the calls of window functions.
  bool allows_set_functions = false;  ///< Only where the expression goes straight into a Project.
  MatchReader* match = nullptr;       ///< In DEFINE and MEASURES: binds all that reads rows.
};

/// A set-returning function and its converted arguments.
struct SetCall {
  const SetFunction* function = nullptr;
  std::vector<Expr> arguments;
};

using NamedValues = std::vector<std::pair<Expr, std::string>>;

/// Turns the syntax of expressions into typed expressions over the row of a scope. Each group of constructs has a file
/// of its own.
class ExpressionBinder {
 public:
  ExpressionBinder(Context& context, const Scope& scope, Clause clause)
      : context_(context), scope_(scope), clause_(clause) {}

  Typed bind(const ast::Expr& syntax);

  /// An expression that must be boolean, as the argument of `construct`.
  Expr bind_condition(const ast::Expr& syntax, std::string_view construct);

  /// A reference to a column of the scope, written at `position`.
  Typed bind_column(uint32_t column, size_t position);

  std::vector<Typed> bind_all(std::span<const ast::Expr> list);

  Context& context() const { return context_; }
  const Scope& scope() const { return scope_; }
  const Clause& clause() const { return clause_; }

  // expression_binder.cpp
  Expr bind_node(const ast::ColumnRef& node, const ast::Expr& syntax);
  Expr bind_node(const ast::Logical& node, const ast::Expr& syntax);

  // casts.cpp
  Expr bind_node(const ast::Cast& node, const ast::Expr& syntax);
  Expr bind_node(const ast::Collate& node, const ast::Expr& syntax);

  // fields.cpp
  Expr bind_node(const ast::FieldSelect& node, const ast::Expr& syntax);

  /// All fields of a record, or those of the `wanted` name.
  NamedValues bind_fields(const ast::Expr& record, std::string_view wanted = {});

  // arrays.cpp
  Expr bind_node(const ast::Array& node, const ast::Expr& syntax);
  Expr bind_node(const ast::Subscript& node, const ast::Expr& syntax);
  Expr bind_node(const ast::ArrayComparison& node, const ast::Expr& syntax);

  /// `ARRAY[elements]`, each cast to `type` if there is one.
  Expr bind_array(std::span<const ast::Expr> elements, std::optional<TypeId> type, size_t position);

  // literals.cpp
  Expr bind_node(const ast::Literal& node, const ast::Expr& syntax);
  static Expr bind_node(const ast::Keyword& node, const ast::Expr& syntax);
  Expr bind_number(const ast::Literal& literal, bool negative, size_t position);

  // operators.cpp
  Expr bind_node(const ast::Operator& node, const ast::Expr& syntax);
  Expr bind_like(std::string_view name, const ast::Expr& syntax);
  Expr apply_operator(std::string_view name, std::vector<Typed> operands, size_t position);
  Expr apply_operator(std::string_view name, Typed left, Typed right, size_t position);

  // predicates.cpp
  Expr bind_node(const ast::Is& node, const ast::Expr& syntax);
  Expr bind_node(const ast::Between& node, const ast::Expr& syntax);
  Expr bind_node(const ast::InList& node, const ast::Expr& syntax);
  Expr test_for_null(Typed value);
  Expr distinct_from(std::vector<Typed> operands, size_t position);

  // row_comparisons.cpp
  std::optional<Expr> bind_row_predicate(const ast::Expr& syntax);
  std::vector<Typed> bind_row(const ast::Expr& syntax);  ///< The fields of a row or of a scalar subquery.
  Expr compare_rows(std::string_view name, std::vector<Typed> left, std::vector<Typed> right, size_t position);

  // subqueries.cpp
  Expr bind_node(const ast::Subquery& node, const ast::Expr& syntax);
  std::vector<Typed> bind_scalar_subquery(const ast::Subquery& node, size_t position);
  NamedValues bind_star(const ast::Star& star, size_t position);
  size_t distance_to(const ast::ColumnRef& column) const;  ///< How many queries out it is found.
  /// A column of an enclosing query, or an aggregate of such columns alone, is a value of that query.
  std::optional<Expr> bind_in_outer_query(const ast::Expr& syntax);

  // set_functions.cpp
  NamedValues bind_set_function(const ast::Call& node, const ast::Expr& syntax);
  SetCall bind_set_call(const ast::Call& node, std::span<const ast::Expr> operands, size_t position);

  // conditionals.cpp
  Expr bind_node(const ast::Case& node, const ast::Expr& syntax);
  Expr bind_coalesce(const ast::Expr& syntax);
  Expr bind_nullif(const ast::Expr& syntax);
  Expr bind_extreme(const ast::Expr& syntax, bool greatest);

  // calls.cpp
  Expr bind_node(const ast::Call& node, const ast::Expr& syntax);
  std::optional<Expr> bind_special_form(std::string_view name, const ast::Expr& syntax);
  Expr apply_function(std::string_view name, std::vector<Typed> arguments, size_t position);
  Expr apply(const ScalarFunction& function, std::vector<Typed> arguments, size_t position);

  // sql_functions.cpp
  Expr bind_node(const ast::Parameter& node, const ast::Expr& syntax);

  // aggregates.cpp
  Expr bind_aggregate(const ast::Call& node, const ast::Expr& syntax);

  // window_functions.cpp
  Expr bind_window_call(const ast::Call& node, const ast::Expr& syntax);

 private:
  Context& context_;
  const Scope& scope_;
  Clause clause_;
};

/// The value of an expression that reads no column and no clock, as a `type`. `construct` names it in errors.
Value bind_constant(Context& context, const ast::Expr& syntax, TypeId type, std::string_view construct);

/// The offset of an expression's first token, or nearly: brackets leave no trace.
size_t start_of(const ast::Expr& syntax);

/// The name that PostgreSQL gives to a result column with no alias.
std::string column_name(const ast::Expr& syntax);

/// Whether a name is written so that it can be that of a built-in function.
bool may_be_built_in(const ast::QualifiedName& name);

/// True of GROUPING too.
bool is_aggregate(std::string_view name);
bool is_set_function(const ast::Call& node);
bool is_record_function(const ast::Call& node);  ///< A set-returning one with several columns.
bool is_window_function(std::string_view name);

/// The 42883 or 42725 error for a call that `matches` overloads fit equally well.
Error no_single_function(std::string_view name, std::span<const Typed> arguments, size_t matches, size_t position);

}  // namespace freshet::planner
