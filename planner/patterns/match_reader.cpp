#include "planner/patterns/match_reader.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "common/ascii.h"
#include "planner/binder/enclosure.h"
#include "planner/expressions/aggregates.h"
#include "planner/patterns/variables.h"

namespace freshet::planner {
namespace {

using plan::Slot;
using Reach = ast::Call::Reach;

/// Empty for anything but a call of a built-in function with no OVER.
std::string_view function_of(const ast::Expr& syntax) {
  const auto* node = syntax.as<ast::Call>();
  if (node == nullptr || node->over || !(node->name.schema.empty() || node->name.schema == "pg_catalog")) return {};
  return node->name.name;
}

bool moves_in_partition(std::string_view function) { return function == "prev" || function == "next"; }
bool moves_in_match(std::string_view function) { return function == "first" || function == "last"; }

void check_arguments(const ast::Expr& syntax, size_t least, size_t most, std::string_view usage) {
  const ast::Call& node = *syntax.as<ast::Call>();
  const size_t count = syntax.operands.size();
  if (count >= least && count <= most && !node.star && !node.distinct && !node.filter && node.order_by.empty()) return;
  throw error_at(syntax.position, sqlstate::kUndefinedFunction, "{} takes {}", upper_case(node.name.name), usage);
}

uint32_t offset_of(const ast::Expr& navigation, uint32_t otherwise) {
  if (navigation.operands.size() < 2) return otherwise;
  const auto* literal = navigation.operands[1].as<ast::Literal>();
  if (literal != nullptr && literal->kind == ast::Literal::Kind::Integer) {
    const std::string& digits = literal->text;
    uint32_t offset = 0;
    const bool fits = std::from_chars(digits.data(), digits.data() + digits.size(), offset).ec == std::errc();
    if (fits && offset <= MatchReader::kMaxOffset) return offset;
  }
  throw error_at(start_of(navigation.operands[1]), sqlstate::kInvalidParameterValue,
                 "the offset of {} must be an integer literal from 0 to {}", upper_case(function_of(navigation)),
                 MatchReader::kMaxOffset);
}

Error subquery_refusal(size_t position) {
  return unsupported("a subquery in DEFINE or MEASURES", "Compute it as a column of the input, or over the result.")
      .at(position);
}

/// A SQL function may have brought a subquery along.
Expr checked(Expr expr, size_t position) {
  check_complexity(expr);
  plan::walk(expr, [&](const Expr& part) {
    if (part.kind == Expr::Kind::Subquery) throw subquery_refusal(position);
  });
  return expr;
}

}  // namespace

void refuse_running_or_final(const ast::Expr& syntax) {
  const auto* node = syntax.as<ast::Call>();
  if (node == nullptr || node->reach == Reach::Unstated) return;
  throw error_at(syntax.position, sqlstate::kSyntaxError,
                 "{} applies only to FIRST, LAST and aggregates in MATCH_RECOGNIZE",
                 node->reach == Reach::Final ? "FINAL" : "RUNNING");
}

ExpressionBinder MatchReader::binder() {
  return {context_, no_columns_, {.name = in_define_ ? "DEFINE" : "MEASURES", .match = this}};
}

Expr MatchReader::bind_condition(const ast::Expr& syntax) {
  in_define_ = true;
  return checked(binder().bind_condition(syntax, "DEFINE"), syntax.position);
}

Expr MatchReader::bind_measure(const ast::Expr& syntax) {
  in_define_ = false;
  return checked(resolve_unknown(context_, binder().bind(syntax)), syntax.position);
}

std::optional<Expr> MatchReader::bind(const ast::Expr& syntax) {
  if (syntax.as<ast::Subquery>() != nullptr) throw subquery_refusal(syntax.position);
  for (const ast::Expr& operand : syntax.operands) {
    // A comparison of rows binds its subquery without asking.
    if (operand.as<ast::Subquery>() != nullptr) throw subquery_refusal(operand.position);
  }
  if (const auto* column = syntax.as<ast::ColumnRef>()) return bind_column(*column, syntax.position);
  if (const auto* node = syntax.as<ast::Call>()) return bind_call(*node, syntax);
  return std::nullopt;
}

std::optional<Expr> MatchReader::bind_call(const ast::Call& node, const ast::Expr& syntax) {
  const std::string_view name = function_of(syntax);
  if (moves_in_match(name) || moves_in_partition(name)) return bind_navigation(syntax);
  if (name != "grouping" && is_aggregate(name)) return bind_aggregate(node, syntax);
  refuse_running_or_final(syntax);
  if (name == "classifier") return bind_classifier(syntax);
  if (name != "match_number" && name != "match_rowtime") return std::nullopt;
  check_arguments(syntax, 0, 0, "no arguments");
  if (name == "match_rowtime") return bind_row_time(syntax.position);
  return add_slot({.kind = Slot::Kind::MatchNumber, .type = TypeId::Int64}, syntax.position);
}

Expr MatchReader::bind_column(const ast::ColumnRef& node, size_t position) {
  const bool qualified = node.names.size() > 1;
  const std::string variable = qualified ? ast::variable_name(node.names[0], node.quoted) : "";
  const Enclosure* outer = context_.surroundings.enclosure;
  if (outer != nullptr && !variables_.has(variable) && !input_.claims(node.names) &&
      outer->distance_to(node.names) > 0) {
    throw unsupported("a column of an enclosing query in DEFINE or MEASURES", "Join the matches with its rows instead.")
        .at(position);
  }
  if (node.names.size() > 2) {
    throw error_at(position, sqlstate::kSyntaxError, "only a pattern variable can qualify a column here");
  }
  Slot slot = route_to({variable, position});
  slot.column = input_.resolve({&node.names.back(), 1}, position);
  slot.type = input_.row[slot.column].type;
  return add_slot(std::move(slot), position);
}

Expr MatchReader::bind_classifier(const ast::Expr& syntax) {
  constexpr std::string_view kUsage = "nothing, or the name of a pattern variable or subset";
  check_arguments(syntax, 0, 1, kUsage);
  ast::Identifier variable{.position = syntax.position};
  if (!syntax.operands.empty()) {
    const auto* name = syntax.operands[0].as<ast::ColumnRef>();
    if (name == nullptr || name->names.size() > 1) {
      throw error_at(syntax.position, sqlstate::kUndefinedFunction, "CLASSIFIER takes {}", kUsage);
    }
    variable = {ast::variable_name(name->names[0], name->quoted), syntax.operands[0].position};
  }
  Slot slot = route_to(variable);
  slot.kind = Slot::Kind::Classifier;
  slot.type = TypeId::Text;
  return add_slot(std::move(slot), syntax.position);
}

Expr MatchReader::bind_row_time(size_t position) {
  if (in_define_ || enclosing_) {
    throw error_at(position, sqlstate::kSyntaxError, "MATCH_ROWTIME is not allowed in {}",
                   in_define_ ? "DEFINE" : enclosing_->function);
  }
  if (!match_.time) {
    throw error_at(position, sqlstate::kWindowingError,
                   "MATCH_ROWTIME needs an ORDER BY that starts with an ascending timestamp");
  }
  return add_slot({.kind = Slot::Kind::RowTime, .type = input_.row[*match_.time].type.id}, position);
}

Expr MatchReader::bind_navigation(const ast::Expr& syntax) {
  enter(syntax, false);
  add_to_route(syntax);
  const ast::Expr* argument = syntax.operands.data();
  if (moves_in_partition(function_of(syntax)) && moves_in_match(function_of(*argument))) {
    add_to_route(*argument);
    argument = argument->operands.data();
  }
  Expr value = binder().bind(*argument).expr;
  if (!enclosing_->variable) {
    throw error_at(syntax.position, sqlstate::kSyntaxError, "the argument of {} must read a column or CLASSIFIER()",
                   enclosing_->function);
  }
  enclosing_.reset();
  return value;
}

Expr MatchReader::bind_aggregate(const ast::Call& node, const ast::Expr& syntax) {
  enter(syntax, true);
  ExpressionBinder arguments = binder();
  AggregateRequest request;
  const auto* star = syntax.operands.size() == 1 ? syntax.operands[0].as<ast::Star>() : nullptr;
  if (node.name.name == "count" && star != nullptr && star->qualifier.size() == 1 && !node.distinct) {
    route_to({ast::variable_name(star->qualifier[0], star->quoted), syntax.operands[0].position});
    ast::Call count_rows = node;
    count_rows.star = true;
    request = bind_aggregate_call(arguments, count_rows, {.position = syntax.position});
  } else {
    request = bind_aggregate_call(arguments, node, syntax);
  }
  if (node.within_group && !syntax.operands.empty() && reads_columns(request.inputs[0])) {
    throw error_at(syntax.position, sqlstate::kGroupingError, "the direct argument of {} must be a constant",
                   enclosing_->function);
  }

  InputColumns inputs({});
  Slot slot{.kind = Slot::Kind::Aggregate,
            .type = request.result().type,
            .final = reads_final(syntax),
            .call = inputs.add(request)};
  for (Expr& input : std::move(inputs).take()) slot.arguments.push_back(checked(std::move(input), syntax.position));
  const std::string variable = enclosing_->variable.value_or("");
  if (!variable.empty()) slot.variables = variables_.members({variable});
  enclosing_.reset();
  return add_slot(std::move(slot), syntax.position);
}

void MatchReader::enter(const ast::Expr& call, bool is_aggregate) {
  std::string function = upper_case(function_of(call));
  if (enclosing_) {
    const bool navigates = !is_aggregate && !enclosing_->is_aggregate;
    throw error_at(call.position, navigates ? sqlstate::kSyntaxError : sqlstate::kGroupingError,
                   "{} cannot be nested in {}", function, enclosing_->function)
        .with_hint(navigates ? "Only FIRST and LAST nest, as the whole first argument of PREV or NEXT." : "");
  }
  enclosing_ = Enclosing{std::move(function), is_aggregate};
}

void MatchReader::add_to_route(const ast::Expr& navigation) {
  check_arguments(navigation, 1, 2, "a value and an optional offset");
  const std::string_view function = function_of(navigation);
  Slot& route = enclosing_->route;
  if (moves_in_partition(function)) {
    refuse_running_or_final(navigation);
    route.shift = static_cast<int32_t>(offset_of(navigation, 1)) * (function == "prev" ? -1 : 1);
  } else {
    route.first = function == "first";
    route.offset = offset_of(navigation, 0);
    route.final = reads_final(navigation);
  }
}

bool MatchReader::reads_final(const ast::Expr& call) const {
  if (call.as<ast::Call>()->reach != Reach::Final) return false;
  if (in_define_) {
    throw error_at(call.position, sqlstate::kSyntaxError, "FINAL is not allowed in DEFINE")
        .with_hint("A condition sees the match only as far as the row under test.");
  }
  return match_.rows != plan::Match::Rows::One;  // There the current row is the last.
}

Slot MatchReader::route_to(const ast::Identifier& variable) {
  Slot slot = enclosing_ ? enclosing_->route : Slot();
  if (!variable.text.empty()) slot.variables = variables_.members(variable);
  if (!enclosing_) return slot;
  if (enclosing_->variable.value_or(variable.text) != variable.text) {
    throw error_at(variable.position, sqlstate::kSyntaxError,
                   "all columns inside {} must name the same pattern variable, or none", enclosing_->function);
  }
  enclosing_->variable = variable.text;
  // An aggregate chooses the rows, and its arguments read each as the current one.
  return enclosing_->is_aggregate ? Slot() : slot;
}

Expr MatchReader::add_slot(Slot slot, size_t position) {
  std::vector<Slot>& slots = match_.slots;
  const auto index = static_cast<uint32_t>(std::ranges::find(slots, slot) - slots.begin());
  if (index == kMaxSlots) {
    throw error_at(position, sqlstate::kProgramLimitExceeded,
                   "DEFINE and MEASURES can read at most {} different values of a match", kMaxSlots);
  }
  if (index == slots.size()) slots.push_back(std::move(slot));
  return Expr::column(index, {.type = slots[index].type, .nullable = true});
}

}  // namespace freshet::planner
