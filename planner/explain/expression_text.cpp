#include "planner/explain/expression_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "functions/text_form.h"
#include "planner/algebra/expressions.h"
#include "planner/algebra/progress.h"
#include "planner/expressions/overloads.h"

namespace freshet::planner {
namespace {

std::string watermark_text(RelationId id, const Catalog& catalog) {
  if (id == plan::kClockId) return "clock()";
  if (is_progress_id(id)) {
    const RelationPtr view = catalog.find(view_of_progress(id));
    return fmt::format("progress({})", view != nullptr ? name_text(view->name) : "");
  }
  const RelationPtr relation = catalog.find(id);
  return fmt::format("watermark({})", name_text(catalog.find(relation->versions_of.value_or(id))->name));
}

using enum Expr::Kind;

bool is_word_character(char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_' || c == '$'; }

std::string in_quotes(std::string_view text, char quote) {
  std::string result(1, quote);
  for (const char c : text) result.append(c == quote ? 2 : 1, c);
  return result + quote;
}

std::string constant_text(const Value& value) {
  if (value.is_null()) return "NULL";
  if (value.type().id == TypeId::Bool) return value.as<bool>() ? "true" : "false";
  return category_of(value.type().id) == TypeCategory::Number ? to_text(value) : in_quotes(to_text(value), '\'');
}

/// The arguments of a call as they were written, without those that the planner adds.
std::vector<const Expr*> written_arguments(const Expr& call) {
  std::vector<const Expr*> arguments;
  for (const Expr& argument : call.arguments) arguments.push_back(&argument);
  const std::vector<TypeId>& parameters = call.function->parameters;
  if (!parameters.empty() && parameters.back() == TypeId::Unknown) {
    const auto types = arguments.begin() + std::ssize(parameters) - 1;
    arguments.erase(types, types + 2);
  } else if (call.function->zoned) {
    arguments.pop_back();
  }
  return arguments;
}

bool is_operator(const Expr& expr) {
  return expr.kind == Call && expr.function->parameters.size() <= 2 && !is_word_character(expr.function->name[0]);
}

class Printer {
 public:
  Printer(std::span<const std::string> columns, const Catalog& catalog) : columns_(columns), catalog_(catalog) {}

  std::string print(const Expr& expr) {
    const std::vector<Expr>& arguments = expr.arguments;
    switch (expr.kind) {
      case Column:
        return columns_[expr.index];
      case Constant:
        return constant_text(expr.value);
      case Parameter:
        return fmt::format("${}", expr.index + 1);
      case Watermark:
        return watermark_text(expr.index, catalog_);
      case Call:
        return print_call(expr);
      case And:
      case Or:
        return join(arguments, expr.kind == And ? " AND " : " OR ",
                    [&](const Expr& term) { return operand(term, is_operator(term)); });
      case IsNull:
        return operand(arguments[0]) + " IS NULL";
      case Case:
        return print_case(arguments);
      case Coalesce:
        return fmt::format("coalesce({})", list(arguments));
      case Try:
        return fmt::format("try({})", list(arguments));
      case Let:
        return print_let(arguments);
      case Outer:
      case Subquery:
      case Local:
        break;
    }
    return fmt::format("@{}", lets_ - expr.index);
  }

 private:
  std::string list(std::span<const Expr> items) {
    return join(items, ", ", [&](const Expr& item) { return print(item); });
  }

  std::string operand(const Expr& expr, bool binds_tighter = false) {
    const bool loose =
        is_operator(expr) || expr.kind == And || expr.kind == Or || expr.kind == IsNull || expr.kind == Let;
    return loose && !binds_tighter ? "(" + print(expr) + ")" : print(expr);
  }

  std::string print_call(const Expr& expr) {
    const std::string_view name = expr.function->name;
    const std::vector<Expr>& arguments = expr.arguments;
    if (name == "$cast" || name == "$fit" || name == "$truncate")
      return operand(arguments[0]) + "::" + expr.type.name();
    if (name.starts_with("$window_")) {
      const auto duration = [&](size_t i) {
        return ", " + constant_text(Value::of(TypeId::Interval, Interval{.micros = arguments[i].value.as<int64_t>()}));
      };
      return fmt::format("{}({}{}{})", name.substr(1), print(arguments[0]), duration(1),
                         arguments[2] == bigint(0) ? "" : duration(2));
    }
    if (!is_operator(expr)) {
      return fmt::format("{}({})", name,
                         join(written_arguments(expr), ", ", [&](const Expr* item) { return print(*item); }));
    }
    if (expr.function->parameters.size() == 1) return fmt::format("{}{}", name, operand(arguments[0]));
    return fmt::format("{} {} {}", operand(arguments[0]), name, operand(arguments[1]));
  }

  std::string print_case(std::span<const Expr> branches) {
    std::string text = "CASE";
    for (; branches.size() > 1; branches = branches.subspan(2)) {
      text += fmt::format(" WHEN {} THEN {}", print(branches[0]), print(branches[1]));
    }
    return fmt::format("{} ELSE {} END", text, print(branches[0]));
  }

  std::string print_let(std::span<const Expr> arguments) {
    const std::string value = print(arguments[0]);
    ++lets_;
    const std::string body = print(arguments[1]);
    return fmt::format("LET @{} = {} IN {}", lets_--, value, body);
  }

  std::span<const std::string> columns_;
  const Catalog& catalog_;
  uint32_t lets_ = 0;
};

}  // namespace

std::string expression_text(const Expr& expr, std::span<const std::string> columns, const Catalog& catalog) {
  return Printer(columns, catalog).print(expr);
}

bool is_called(std::string_view label, std::string_view name) {
  if (!label.ends_with(name)) return false;
  label.remove_suffix(name.size());
  return label.empty() || (label.ends_with('.') && label.find_first_of(" (-") == std::string_view::npos);
}

std::string name_text(std::string_view name) {
  return std::ranges::all_of(name, is_word_character) ? std::string(name) : in_quotes(name, '"');
}

}  // namespace freshet::planner
