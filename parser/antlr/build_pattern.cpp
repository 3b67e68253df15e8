// MATCH_RECOGNIZE.

#include "parser/antlr/builder.h"
#include "parser/ast_pattern.h"

namespace freshet::syntax {
namespace {

using Kind = ast::Pattern::Kind;

ast::Identifier variable(const Rule* word) {
  ast::Identifier name = identifier(word);
  name.text = ast::variable_name(std::move(name.text), first(word).type == G::QUOTED_IDENTIFIER);
  return name;
}

class PatternBuilder {
 public:
  explicit PatternBuilder(size_t& depth) : depth_(depth) {}

  ast::Pattern build(G::PatternContext* rule) {
    if (!rule) return {};
    const Descent descent(depth_, first(rule).position);
    return list(Kind::Alternation, rule->patternChain(), first(rule));
  }

 private:
  ast::Pattern list(Kind kind, const auto& rules, const Token& place) {
    if (rules.size() == 1) return build(rules[0]);
    ast::Pattern result{.kind = kind, .position = place.position};
    for (auto* rule : rules) result.parts.push_back(build(rule));
    return result;
  }

  ast::Pattern build(G::PatternChainContext* rule) {
    return list(Kind::Chain, rule->patternStep(), rule->ARROW(0) ? token(rule->ARROW(0)) : first(rule));
  }

  ast::Pattern build(G::PatternStepContext* rule) {
    if (!rule->NOT()) return list(Kind::Sequence, rule->patternFactor(), first(rule));
    return {.kind = Kind::Not, .variable = variable(rule->identifier()).text, .position = first(rule).position};
  }

  ast::Pattern build(G::PatternFactorContext* rule) {
    auto* quantifier = rule->quantifier();
    if (!quantifier) return build(rule->patternPrimary());
    ast::Pattern result{
        .kind = Kind::Repetition, .reluctant = rule->QUESTION() != nullptr, .position = first(quantifier).position};
    result.parts.push_back(build(rule->patternPrimary()));
    if (quantifier->PLUS()) result.min = 1;
    if (quantifier->QUESTION()) result.max = 1;
    if (quantifier->least) result.min = integer_value(token(quantifier->least));
    if (quantifier->most) result.max = integer_value(token(quantifier->most));
    if (quantifier->least && !quantifier->COMMA()) result.max = result.min;
    return result;
  }

  ast::Pattern build(G::PatternPrimaryContext* rule) {
    const Token& word = first(rule);
    switch (word.type) {
      case G::CARET:
        return {.kind = Kind::Start, .position = word.position};
      case G::DOLLAR:
        return {.kind = Kind::End, .position = word.position};
      case G::OPEN:
        return build(rule->pattern(0));
      case G::PERMUTE:
        return list(Kind::Permutation, rule->pattern(), word);
      case G::OPEN_BRACE: {
        ast::Pattern result{.kind = Kind::Exclusion, .position = word.position};
        result.parts.push_back(build(rule->pattern(0)));
        return result;
      }
      default:
        return {.kind = Kind::Variable, .variable = variable(rule).text, .position = word.position};
    }
  }

  size_t& depth_;
};

ast::MatchRecognize::Rows rows_per_match(G::RowsPerMatchContext* rule) {
  using enum ast::MatchRecognize::Rows;
  if (!rule || rule->ONE()) return One;
  if (rule->UNMATCHED()) return AllWithUnmatched;
  return rule->OMIT() ? AllOmitEmpty : AllShowEmpty;
}

ast::MatchRecognize::Skip after_match(G::AfterMatchContext* rule) {
  using enum ast::MatchRecognize::Skip;
  if (!rule || rule->PAST()) return PastLastRow;
  if (rule->NEXT()) return ToNextRow;
  return rule->FIRST() ? ToFirst : ToLast;
}

}  // namespace

ast::PatternTable Builder::pattern_table(G::MatchRecognizeContext* rule, ast::FromItem input) {
  ast::MatchRecognize clause{.partition_by = exprs(rule->exprs()),
                             .rows = rows_per_match(rule->rowsPerMatch()),
                             .skip = after_match(rule->afterMatch()),
                             .pattern = PatternBuilder(depth_).build(rule->pattern()),
                             .within = optional_expr(rule->expr())};
  if (auto* order = rule->orderBy()) clause.order_by = sort_keys(order->sortKeys());
  for (auto* measure : rule->measure())
    clause.measures.push_back({identifier(measure->label()), expr(measure->expr())});
  if (auto* skip = rule->afterMatch(); skip && skip->identifier()) clause.skip_target = variable(skip->identifier());
  for (auto* subset : rule->subset()) {
    clause.subsets.push_back({variable(subset->identifier())});
    for (auto* member : subset->columnList()->identifiers()->identifier()) {
      clause.subsets.back().members.push_back(variable(member));
    }
  }
  for (auto* definition : rule->definition()) {
    clause.definitions.push_back({variable(definition->identifier()), expr(definition->expr())});
  }
  return {share(std::move(input)), share(std::move(clause))};
}

}  // namespace freshet::syntax
