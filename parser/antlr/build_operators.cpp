// Operator precedence.

#include "parser/antlr/builder.h"

namespace freshet::syntax {
namespace {

/// PostgreSQL's levels, loosest first. ESCAPE is None, because only its LIKE may take it.
enum class Precedence : uint8_t {
  None,
  Or,
  And,
  Not,
  Is,
  Comparison,
  Like,
  Other,
  Additive,
  Multiplicative,
  Power,
  AtTimeZone,
  Collate,
  Sign,
  Cast
};

Precedence tighter(Precedence level) { return static_cast<Precedence>(static_cast<int>(level) + 1); }

bool is_associative(Precedence level) { return level < Precedence::Is || level > Precedence::Like; }

Precedence precedence_after_operand(const Token& word) {
  switch (word.type) {
    case G::OR:
      return Precedence::Or;
    case G::AND:
      return Precedence::And;
    case G::IS:
    case G::ISNULL:
    case G::NOTNULL:
      return Precedence::Is;
    case G::EQUALS:
    case G::COMPARISON:
      return Precedence::Comparison;
    case G::NOT:
    case G::BETWEEN:
    case G::FRAME_BETWEEN:
    case G::IN:
    case G::LIKE:
    case G::ILIKE:
    case G::SIMILAR:
      return Precedence::Like;
    case G::OTHER_OPERATOR:
    case G::OPERATOR:
      return Precedence::Other;
    case G::PLUS:
    case G::MINUS:
      return Precedence::Additive;
    case G::STAR:
    case G::DIVIDE:
      return Precedence::Multiplicative;
    case G::CARET:
      return Precedence::Power;
    case G::AT:
      return Precedence::AtTimeZone;
    case G::COLLATE:
      return Precedence::Collate;
    case G::DOUBLE_COLON:
      return Precedence::Cast;
    default:
      return Precedence::None;
  }
}

std::string operator_name(G::BinaryOperatorContext* rule) {
  if (auto* symbol = rule->symbol()) {
    if (auto* schema = rule->identifier(); schema && identifier(schema).text != "pg_catalog") {
      throw unsupported("an operator outside pg_catalog", "Write the operator alone.").at(first(schema).position);
    }
    return first(symbol).text == "!=" ? "<>" : std::string(first(symbol).text);
  }
  return std::string(rule->NOT() ? "!~~" : "~~") + (rule->ILIKE() ? "*" : "");
}

ast::Is::Kind tested_for(const Token& word) {
  switch (word.type) {
    case G::TRUE_:
      return ast::Is::Kind::True;
    case G::FALSE_:
      return ast::Is::Kind::False;
    case G::UNKNOWN:
      return ast::Is::Kind::Unknown;
    default:
      return ast::Is::Kind::Null;
  }
}

}  // namespace

/// Precedence climbing over the links of an `expr`: its prefixes, operands, infixes, postfixes and casts.
class Builder::Chain {
 public:
  Chain(Builder& builder, Rule* rule) : builder_(builder), rule_(rule) {}

  ast::Expr build() {
    ast::Expr result = climb(Precedence::Or);
    if (!done()) throw syntax_error(upcoming());
    return result;
  }

 private:
  bool done() const { return next_ == rule_->children.size(); }
  Rule* take() { return child(rule_, next_++); }
  const Token& upcoming() const { return done() ? builder_.after(last(rule_)) : first(child(rule_, next_)); }
  Precedence upcoming_level() const { return done() ? Precedence::None : precedence_after_operand(upcoming()); }

  bool take_infix(size_t type) {
    if (done() || upcoming().type != type) return false;
    ++next_;
    return true;
  }

  /// An operand with all the operators after it that bind at least as tightly as `loosest`.
  ast::Expr climb(Precedence loosest) {
    const Descent descent(builder_.depth_, upcoming().position);
    Height height(builder_.tallest_);
    ast::Expr left = prefixed(height);
    for (Precedence level; (level = upcoming_level()) >= loosest;) {
      Rule* link = take();
      const size_t position = first(link).position;
      if (link->getRuleIndex() == G::RuleInfix) {
        left = infix(static_cast<G::InfixContext*>(link), level, std::move(left), height);
        if (!is_associative(level) && upcoming_level() == level) throw syntax_error(upcoming());
      } else if (link->getRuleIndex() == G::RulePostfix) {
        left = postfix(static_cast<G::PostfixContext*>(link), std::move(left), height);
      } else {
        left = make_expr(ast::Cast{type_name(static_cast<G::TypeCastContext*>(link)->typeName())}, position,
                         std::move(left));
      }
      height.grow(position);
    }
    return left;
  }

  ast::Expr prefixed(Height& height) {
    Rule* link = take();
    if (link->getRuleIndex() == G::RuleOperand) return builder_.operand(static_cast<G::OperandContext*>(link));

    const Token& word = first(link);
    ast::Expr result =
        word.type == G::NOT
            ? make_expr(ast::Logical{ast::Logical::Kind::Not}, word.position, climb(Precedence::Not))
            : make_expr(ast::Operator{std::string(word.text)}, word.position,
                        climb(word.type == G::OTHER_OPERATOR ? tighter(Precedence::Other) : Precedence::Sign));
    height.grow(word.position);
    return result;
  }

  // Inlined, the temporaries of these two would swell the frame that every level of brackets pays for.
  [[gnu::noinline]] ast::Expr infix(G::InfixContext* link, Precedence level, ast::Expr left, Height& height) {
    const size_t position = first(link).position;
    if (level == Precedence::Or || level == Precedence::And) return logical(first(link), level, std::move(left));
    if (link->BETWEEN() || link->FRAME_BETWEEN()) return between(link, std::move(left));

    ast::Expr right = climb(tighter(level));
    if (level == Precedence::AtTimeZone) return make_call("timezone", position, std::move(right), std::move(left));
    if (level == Precedence::Is) {
      return make_expr(ast::Is{ast::Is::Kind::DistinctFrom, link->NOT() != nullptr}, position, std::move(left),
                       std::move(right));
    }
    auto* binary = link->binaryOperator();
    const bool escaped = level == Precedence::Like && take_infix(G::ESCAPE);
    if (escaped || !binary) {
      right = make_call(binary ? "like_escape" : "similar_to_escape", position, std::move(right));
      if (escaped) right.operands.push_back(climb(tighter(level)));
      height.grow(position);
    }
    std::string name = binary ? operator_name(binary) : link->NOT() ? "!~" : "~";
    return make_expr(ast::Operator{std::move(name)}, position, std::move(left), std::move(right));
  }

  ast::Expr logical(const Token& word, Precedence level, ast::Expr left) {
    const auto kind = word.type == G::AND ? ast::Logical::Kind::And : ast::Logical::Kind::Or;
    ast::Expr result = make_expr(ast::Logical{kind}, word.position, std::move(left));
    do {
      result.operands.push_back(climb(tighter(level)));
    } while (take_infix(word.type));
    return result;
  }

  ast::Expr between(G::InfixContext* link, ast::Expr value) {
    ast::Expr low = climb(Precedence::Is);
    if (!take_infix(G::AND)) throw syntax_error(upcoming());
    return make_expr(ast::Between{link->NOT() != nullptr, link->SYMMETRIC() != nullptr}, first(link).position,
                     std::move(value), std::move(low), climb(tighter(Precedence::Like)));
  }

  [[gnu::noinline]] ast::Expr postfix(G::PostfixContext* link, ast::Expr left, Height& height) {
    const size_t position = first(link).position;
    const bool negated = link->NOT() || link->NOTNULL();
    if (link->COLLATE())
      return make_expr(ast::Collate{qualified_name(link->qualifiedName()).name}, position, std::move(left));
    if (auto* binary = link->binaryOperator()) return quantified(link, operator_name(binary), std::move(left));
    if (!link->IN()) return make_expr(ast::Is{tested_for(last(link)), negated}, position, std::move(left));

    if (link->subquery()) {
      ast::Expr any = quantified(link, "=", std::move(left));
      if (!negated) return any;
      height.grow(position);
      return make_expr(ast::Logical{ast::Logical::Kind::Not}, position, std::move(any));
    }
    ast::Expr result{ast::InList{negated}, builder_.exprs(link->exprs()), position};
    result.operands.insert(result.operands.begin(), std::move(left));
    return result;
  }

  ast::Expr quantified(G::PostfixContext* link, std::string name, ast::Expr left) {
    const size_t position = first(link).position;
    const bool all = link->ALL() != nullptr;
    if (auto* query = link->subquery()) {
      const auto kind = all ? ast::Subquery::Kind::All : ast::Subquery::Kind::Any;
      return make_expr(ast::Subquery{kind, std::move(name), builder_.subquery(query)}, position, std::move(left));
    }
    return make_expr(ast::ArrayComparison{std::move(name), all}, position, std::move(left),
                     builder_.expr(link->expr()));
  }

  Builder& builder_;
  Rule* rule_;
  size_t next_ = 0;
};

ast::Expr Builder::expr(Rule* chain) { return Chain(*this, chain).build(); }

ast::ExprPtr Builder::optional_expr(G::ExprContext* rule) { return rule ? share(expr(rule)) : nullptr; }

std::vector<ast::Expr> Builder::exprs(G::ExprsContext* rule) {
  std::vector<ast::Expr> list;
  if (!rule) return list;
  for (auto* item : rule->expr()) list.push_back(expr(item));
  return list;
}

}  // namespace freshet::syntax
