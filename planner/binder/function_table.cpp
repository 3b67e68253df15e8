#include "planner/binder/function_table.h"

#include "planner/algebra/shapes.h"
#include "planner/expressions/expression_binder.h"

namespace freshet::planner {

Node bind_function_table(Context& context, const ast::FunctionTable& syntax, const std::string& name) {
  const Scope no_columns;
  ExpressionBinder binder(context, no_columns, {.name = "functions in FROM", .lifts_literals = true});
  const ast::Expr& written = syntax.call;
  const auto* function = written.as<ast::Call>();
  Node rows;
  if (function == nullptr || !is_set_function(*function)) {
    std::vector<Expr> columns = list_of(resolve_unknown(context, binder.bind(written)));
    if (syntax.with_ordinality) columns.push_back(bigint(1));
    rows = project(unit_row(), std::move(columns));
  } else {
    // unnest(a, b) is unnest(a) and unnest(b) in step.
    const std::span<const ast::Expr> operands = written.operands;
    const size_t count = function->name.name == "unnest" && operands.size() > 1 ? operands.size() : 1;
    std::vector<Expr> arguments;
    std::vector<plan::Expand::Call> calls;
    for (size_t i = 0; i < count; ++i) {
      SetCall call = binder.bind_set_call(*function, count > 1 ? operands.subspan(i, 1) : operands, written.position);
      calls.push_back({{call.function}, positions_from(arguments.size(), call.arguments.size())});
      std::ranges::move(call.arguments, std::back_inserter(arguments));
    }
    const size_t first = arguments.size();
    rows = expand(project(unit_row(), std::move(arguments)), std::move(calls), syntax.with_ordinality);
    std::vector<Expr> columns = column_run(rows.schema, first, rows.schema.size() - first);
    rows = project(std::move(rows), std::move(columns));
  }
  const bool is_sole = rows.schema.size() == (syntax.with_ordinality ? 2 : 1);
  if (syntax.with_ordinality) rows.schema.back().name = "ordinality";
  for (Field& column : rows.schema) {
    if (column.name.empty()) column.name = is_sole ? name : column_name(written);
  }
  return rows;
}

}  // namespace freshet::planner
