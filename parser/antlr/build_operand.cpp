// What stands between operators: literals, columns, calls and SQL's special forms.

#include "common/ascii.h"
#include "parser/antlr/builder.h"
#include "parser/spelling.h"

namespace freshet::syntax {
namespace {

ast::Expr literal(const Token& word) {
  using Kind = ast::Literal::Kind;
  switch (word.type) {
    case G::INTEGER:
      return make_expr(ast::Literal{Kind::Integer, std::string(word.text), word.ordinal}, word.position);
    case G::DECIMAL:
      return make_expr(ast::Literal{Kind::Decimal, std::string(word.text), word.ordinal}, word.position);
    case G::STRING:
      return make_expr(ast::Literal{Kind::String, string_value(word.text, word.position), word.ordinal}, word.position);
    case G::NULL_:
      return make_expr(ast::Literal{Kind::Null}, word.position);
    case G::PARAMETER:
      return make_expr(ast::Parameter{static_cast<uint32_t>(integer_value(word))}, word.position);
    case G::DEFAULT:
      return make_expr(ast::Default{}, word.position);
    default:
      return make_expr(ast::Literal{Kind::Bool, lower_case(word.text)}, word.position);
  }
}

ast::Expr typed_literal(G::TypedLiteralContext* rule) {
  return make_expr(ast::Cast{type_name(rule)}, first(rule).position, literal(token(rule->STRING())));
}

bool takes_indirection(const Rule* primary) {
  const size_t kind = primary->getRuleIndex();
  return kind == G::RuleIdentifier || kind == G::RuleBracketed || kind == G::RuleSubquery ||
         (kind == G::RuleLiteral && first(primary).type == G::PARAMETER);
}

/// Takes the names after a column's first, which the grammar leaves as indirections.
ast::Expr column(G::OperandContext* rule, size_t& next) {
  std::vector<std::string> names{name_value(first(rule).text)};
  const bool quoted = first(rule).type == G::QUOTED_IDENTIFIER;
  while (next < rule->children.size() && first(child(rule, next)).type == G::DOT) {
    const Token& word = last(child(rule, next++));
    if (word.type == G::STAR) return make_expr(ast::Star{std::move(names), quoted}, first(rule).position);
    names.push_back(name_value(word.text));
  }
  return make_expr(ast::ColumnRef{std::move(names), quoted}, first(rule).position);
}

Error invalid_frame(std::string message, const ast::FrameBound& bound) {
  return Error(sqlstate::kWindowingError, std::move(message)).at(bound.position);
}

void check_bounds(const ast::FrameBound& start, const ast::FrameBound& end) {
  using enum ast::FrameBound::Kind;
  if (start.kind == UnboundedFollowing) throw invalid_frame("frame start cannot be UNBOUNDED FOLLOWING", start);
  if (end.kind == UnboundedPreceding) throw invalid_frame("frame end cannot be UNBOUNDED PRECEDING", end);
  if (start.kind > end.kind) {
    throw invalid_frame(start.kind == CurrentRow ? "frame starting from current row cannot have preceding rows"
                                                 : "frame starting from following row cannot have preceding rows",
                        end);
  }
}

}  // namespace

ast::Expr sql_value(G::SqlValueContext* rule) {
  ast::Expr call = make_call(lower_case(first(rule).text), first(rule).position);
  if (auto* precision = rule->INTEGER()) call.operands.push_back(literal(token(precision)));
  return call;
}

ast::Expr Builder::operand(G::OperandContext* rule) {
  Height height(tallest_);
  Rule* head = child(rule);
  size_t next = 1;
  ast::Expr result = head->getRuleIndex() == G::RuleIdentifier ? column(rule, next) : primary(head);
  height.grow(result.position);
  for (; next < rule->children.size(); ++next) {
    auto* step = static_cast<G::IndirectionContext*>(child(rule, next));
    if (!takes_indirection(head) || result.as<ast::Star>()) throw syntax_error(first(step));
    result = indirection(step, std::move(result));
    height.grow(first(step).position);
  }
  return result;
}

ast::Expr Builder::primary(Rule* rule) {
  const Token& word = first(rule);
  switch (rule->getRuleIndex()) {
    case G::RuleLiteral:
      return literal(word);
    case G::RuleBracketed:
      return bracketed(static_cast<G::BracketedContext*>(rule));
    case G::RuleCall:
      return call(static_cast<G::CallContext*>(rule));
    case G::RuleTypedLiteral:
      return typed_literal(static_cast<G::TypedLiteralContext*>(rule));
    case G::RuleCaseExpr:
      return case_expr(static_cast<G::CaseExprContext*>(rule));
    case G::RuleCastExpr:
      return cast_expr(static_cast<G::CastExprContext*>(rule));
    case G::RuleSubquery:
      return make_expr(ast::Subquery{.query = subquery(static_cast<G::SubqueryContext*>(rule))}, word.position);
    case G::RuleKeywordSubquery: {
      const auto kind = word.type == G::EXISTS ? ast::Subquery::Kind::Exists : ast::Subquery::Kind::Array;
      auto* query = static_cast<G::KeywordSubqueryContext*>(rule)->subquery();
      return make_expr(ast::Subquery{.kind = kind, .query = subquery(query)}, word.position);
    }
    case G::RuleRow:
      return {ast::Row{.keyword = true}, exprs(static_cast<G::RowContext*>(rule)->exprs()), word.position};
    case G::RuleArray: {
      ast::Expr array = array_elements(static_cast<G::ArrayContext*>(rule)->arrayElements());
      array.position = word.position;
      return array;
    }
    case G::RuleSqlValue:
      return sql_value(static_cast<G::SqlValueContext*>(rule));
    case G::RuleExtract:
      return extract(static_cast<G::ExtractContext*>(rule));
    case G::RuleSubstring:
      return substring(static_cast<G::SubstringContext*>(rule));
    case G::RuleTrim:
      return trim(static_cast<G::TrimContext*>(rule));
    case G::RulePosition:
      return position(static_cast<G::PositionContext*>(rule));
    default:
      return overlay(static_cast<G::OverlayContext*>(rule));
  }
}

ast::Expr Builder::indirection(G::IndirectionContext* rule, ast::Expr base) {
  const size_t position = first(rule).position;
  if (rule->DOT())
    return make_expr(ast::FieldSelect{rule->STAR() ? "" : name_value(last(rule).text)}, position, std::move(base));

  const bool slice = rule->COLON() != nullptr;
  ast::Expr result =
      make_expr(ast::Subscript{slice, slice && rule->lower, rule->upper != nullptr}, position, std::move(base));
  for (auto* bound : rule->expr()) result.operands.push_back(expr(bound));
  return result;
}

ast::Expr Builder::bracketed(G::BracketedContext* rule) {
  std::vector<ast::Expr> items = exprs(rule->exprs());
  if (items.size() == 1) return std::move(items.front());
  return {ast::Row{}, std::move(items), first(rule).position};
}

ast::Expr Builder::case_expr(G::CaseExprContext* rule) {
  ast::Expr result = make_expr(ast::Case{rule->subject != nullptr, rule->otherwise != nullptr}, first(rule).position);
  for (auto* part : rule->expr()) result.operands.push_back(expr(part));
  return result;
}

ast::Expr Builder::cast_expr(G::CastExprContext* rule) {
  const Token& word = first(rule);
  return make_expr(ast::Cast{type_name(rule->typeName()), word.type == G::TRY_CAST}, word.position, expr(rule->expr()));
}

ast::Expr Builder::array_elements(G::ArrayElementsContext* rule) {
  Height height(tallest_);
  ast::Expr result{ast::Array{}, exprs(rule->exprs()), first(rule).position};
  for (auto* inner : rule->arrayElements()) result.operands.push_back(array_elements(inner));
  height.grow(result.position);
  return result;
}

ast::Expr Builder::call(G::CallContext* rule) {
  const size_t position = first(rule).position;
  ast::Call call{.name = {.name = name_value(first(rule).text), .position = position},
                 .star = rule->STAR() != nullptr,
                 .distinct = rule->DISTINCT() != nullptr};
  if (rule->qualifier()) call.name = qualified_name(rule->qualifier(), rule->label());
  if (rule->reach) {
    call.reach = rule->FINAL() ? ast::Call::Reach::Final : ast::Call::Reach::Running;
    call.name.name = name_value(after(first(rule)).text);
  }
  std::vector<ast::Expr> arguments = exprs(rule->exprs());

  auto* order = rule->orderBy();
  if (auto* within = rule->withinGroup()) {
    if (order || call.distinct) {
      throw Error(sqlstate::kSyntaxError, order ? "cannot use multiple ORDER BY clauses with WITHIN GROUP"
                                                : "cannot use DISTINCT with WITHIN GROUP")
          .at(first(within).position);
    }
    call.within_group = true;
    order = within->orderBy();
  }
  if (order) call.order_by = sort_keys(order->sortKeys());
  call.filter = where(rule->where());
  if (rule->window()) call.over = share(window(rule->window()));
  if (rule->over) {
    call.over =
        share(ast::Window{.base = identifier(rule->over), .bracketed = false, .position = first(rule->over).position});
  }
  return {std::move(call), std::move(arguments), position};
}

ast::Window Builder::window(G::WindowContext* rule) {
  ast::Window result{.base = optional_identifier(rule->identifier()),
                     .partition_by = exprs(rule->exprs()),
                     .position = first(rule).position};
  if (rule->orderBy()) result.order_by = sort_keys(rule->orderBy()->sortKeys());
  if (rule->frame()) result.frame = frame(rule->frame());
  return result;
}

ast::Frame Builder::frame(G::FrameContext* rule) {
  using Unit = ast::Frame::Unit;
  using Exclude = ast::Frame::Exclude;
  ast::Frame result{.unit = rule->ROWS()    ? Unit::Rows
                            : rule->RANGE() ? Unit::Range
                                            : Unit::Groups,
                    .start = frame_bound(rule->frameBound(0)),
                    .position = first(rule).position};
  result.end = rule->AND() ? frame_bound(rule->frameBound(1)) : ast::FrameBound{.position = result.start.position};
  check_bounds(result.start, result.end);
  if (rule->exclude)
    result.exclude = rule->CURRENT() ? Exclude::CurrentRow : rule->GROUP() ? Exclude::Group : Exclude::Ties;
  return result;
}

ast::FrameBound Builder::frame_bound(G::FrameBoundContext* rule) {
  using enum ast::FrameBound::Kind;
  const size_t position = first(rule).position;
  auto* offset = rule->expr();
  if (!offset) return {CurrentRow, nullptr, position};
  if (offset->start == offset->stop && is_word(first(offset).text, "unbounded")) {
    return {rule->PRECEDING() ? UnboundedPreceding : UnboundedFollowing, nullptr, position};
  }
  return {rule->PRECEDING() ? Preceding : Following, optional_expr(offset), position};
}

ast::Expr Builder::extract(G::ExtractContext* rule) {
  const Token& field = after(token(rule->OPEN()));
  return make_call(
      "extract", first(rule).position,
      field.type == G::STRING ? literal(field) : make_expr(ast::Keyword{name_value(field.text)}, field.position),
      expr(rule->expr()));
}

ast::Expr Builder::substring(G::SubstringContext* rule) {
  ast::Expr call = make_call("substring", first(rule).position, expr(rule->whole));
  for (ast::Expr& argument : exprs(rule->exprs())) call.operands.push_back(std::move(argument));
  if (rule->from || rule->count) {
    call.operands.push_back(rule->from ? expr(rule->from) : make_expr(ast::Keyword{"1"}, call.position));
  }
  if (rule->count) call.operands.push_back(expr(rule->count));
  return call;
}

ast::Expr Builder::trim(G::TrimContext* rule) {
  ast::Expr call = make_call(rule->LEADING() ? "ltrim" : rule->TRAILING() ? "rtrim" : "btrim", first(rule).position);
  call.operands = exprs(rule->second);
  for (ast::Expr& argument : exprs(rule->first)) call.operands.push_back(std::move(argument));
  return call;
}

ast::Expr Builder::position(G::PositionContext* rule) {
  return make_call("position", first(rule).position, expr(rule->expr()), expr(rule->exprBeforeIn()));
}

ast::Expr Builder::overlay(G::OverlayContext* rule) {
  ast::Expr call = make_call("overlay", first(rule).position);
  for (auto* argument : rule->expr()) call.operands.push_back(expr(argument));
  return call;
}

}  // namespace freshet::syntax
