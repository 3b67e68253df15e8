#pragma once

#include <span>
#include <utility>
#include <vector>

#include "grammar/SqlParser.h"
#include "parser/antlr/nesting.h"
#include "parser/antlr/token.h"
#include "parser/ast.h"
#include "parser/literal_rows.h"

namespace freshet::syntax {

using G = grammar::SqlParser;
using Rule = antlr4::ParserRuleContext;

inline const Token& token(const antlr4::Token* token) { return *static_cast<const Token*>(token); }
inline const Token& token(antlr4::tree::TerminalNode* node) { return token(node->getSymbol()); }
inline const Token& first(const Rule* rule) { return token(rule->start); }
inline const Token& last(const Rule* rule) { return token(rule->stop); }

/// For rules whose child at that index is always a rule.
inline Rule* child(const Rule* rule, size_t index = 0) { return static_cast<Rule*>(rule->children[index]); }

template <typename T>
std::shared_ptr<const T> share(T node) {
  return std::make_shared<const T>(std::move(node));
}

/// Unlike a braced list, this moves the operands.
ast::Expr make_expr(ast::Expr::Node node, size_t position, auto... operands) {
  ast::Expr result{std::move(node), {}, position};
  (result.operands.push_back(std::move(operands)), ...);
  return result;
}

ast::Expr make_call(std::string name, size_t position, auto... arguments) {
  return make_expr(ast::Call{.name = {.name = std::move(name), .position = position}}, position,
                   std::move(arguments)...);
}

/// As typed. Empty for null.
std::string text_of(const Rule* rule);

Error syntax_error(const Token& token);
Error redundant_option(const Token& token);
int32_t integer_value(const Token& token);
std::string string_of(antlr4::tree::TerminalNode* string);

ast::Identifier identifier(const Token& token);
ast::Identifier identifier(const Rule* word);
std::vector<ast::Identifier> identifiers(G::IdentifiersContext* list);
ast::QualifiedName qualified_name(G::QualifiedNameContext* name);
ast::QualifiedName qualified_name(G::QualifierContext* qualifier, G::LabelContext* name);
std::vector<ast::QualifiedName> qualified_names(G::QualifiedNamesContext* list);
ast::RoleName role_name(G::RoleNameContext* rule);

/// These two take null for a part that was left out.
std::optional<ast::Identifier> optional_identifier(const Rule* word);
std::vector<ast::Identifier> column_list(G::ColumnListContext* list);

/// The statements that hold no expression.
ast::Statement::Node show(G::ShowContext* rule);
ast::Statement::Node set(G::SetContext* rule);
ast::DropFunction drop_function(G::DropFunctionContext* rule);
ast::SetSetting reset(G::ResetSettingContext* rule);
ast::TransactionControl transaction(G::TransactionContext* rule);
ast::Discard discard(G::DiscardContext* rule);
ast::Subscribe subscribe(G::SubscribeContext* rule);
ast::Fetch fetch(G::FetchContext* rule);
ast::Comment comment(G::CommentContext* rule);
ast::CreateSink create_sink(G::CreateSinkContext* rule);
ast::SteerConnector steer_connector(G::SteerConnectorContext* rule);
ast::CreateRole create_role(G::CreateRoleContext* rule);
ast::AlterRole alter_role(G::AlterRoleContext* rule);
ast::Statement::Node grant(G::GrantContext* rule);

ast::ObjectKind object_kind(const Token& word);
std::string option_value(G::OptionValueContext* value);
std::vector<ast::Option> option_list(G::OptionListContext* rule);
std::vector<ast::Option> with_options(G::WithOptionsContext* rule);
ast::DropFunction::Signature signature(G::SignatureContext* rule);
ast::Expr sql_value(G::SqlValueContext* rule);

ast::TypeName type_name(G::TypeNameContext* type);
ast::TypeName type_name(G::TypedLiteralContext* literal);

/// Turns one statement's parse tree into our own, and checks what the grammar leaves open. Each method builds the rule
/// of its name. One that returns a pointer or a list takes null for a part that was left out.
class Builder {
 public:
  /// Takes the rows out of `literal_rows`.
  Builder(std::span<const Token> tokens, std::span<LiteralRows> literal_rows)
      : tokens_(tokens), literal_rows_(literal_rows) {}

  ast::Statement statement(G::StatementContext* rule);

 private:
  class Chain;

  const Token& after(const Token& token) const { return tokens_[token.index + 1]; }

  // builder.cpp
  ast::Statement::Node statement_node(G::StatementContext* rule);
  ast::Statement::Node data_statement(G::DataStatementContext* rule);

  // build_statement.cpp
  ast::CreateRelation create_relation(G::CreateRelationContext* rule);
  ast::ColumnDefinition column_definition(G::ColumnDefinitionContext* rule);
  ast::CreateTableAs create_table_as(G::CreateTableAsContext* rule);
  ast::CreateView create_view(G::CreateViewContext* rule);
  ast::CreateIndex create_index(G::CreateIndexContext* rule);
  ast::AdvanceWatermark advance_watermark(G::AdvanceWatermarkContext* rule);
  ast::Insert insert(G::InsertContext* rule, ast::With with);
  ast::Update update(G::UpdateContext* rule, ast::With with);
  ast::Delete delete_from(G::DeleteFromContext* rule, ast::With with);
  std::vector<ast::Assignment> assignments(G::AssignmentsContext* rule);
  std::vector<ast::SelectItem> returning(G::ReturningContext* rule);
  ast::Copy copy(G::CopyContext* rule);
  ast::Explain explain(G::ExplainContext* rule);

  // build_alter.cpp
  ast::Statement::Node alter(G::AlterContext* rule);

  // build_cursor.cpp
  ast::DeclareCursor declare_cursor(G::DeclareCursorContext* rule);
  ast::Prepare prepare(G::PrepareContext* rule);

  // build_function.cpp
  ast::CreateFunction create_function(G::CreateFunctionContext* rule);

  // build_query.cpp
  ast::Query query(G::WithClauseContext* with, G::QueryBodyContext* body);
  ast::QueryPtr query(G::QueryContext* rule);
  ast::QueryPtr subquery(G::SubqueryContext* rule);
  ast::With with_clause(G::WithClauseContext* rule);
  ast::Query set_operations(G::QueryBodyContext* rule, size_t& next, bool intersections);
  ast::Query query_term(G::QueryTermContext* rule);
  void add_order_and_limits(G::QueryBodyContext* rule, ast::Query& query);
  std::vector<ast::SortKey> sort_keys(G::SortKeysContext* rule);
  ast::Values values(G::ValuesContext* rule);
  ast::Select select(G::SelectContext* rule);
  std::vector<ast::SelectItem> select_list(G::SelectListContext* rule);
  ast::ExprPtr where(G::WhereContext* rule);
  std::vector<ast::Expr> grouping_items(G::GroupingItemsContext* rule);
  std::vector<ast::FromItem> from_list(G::FromListContext* rule);
  ast::FromItem from_item(G::FromItemContext* rule);
  ast::FromItem from_factor(G::FromFactorContext* rule);
  ast::FromItem from_primary(G::FromPrimaryContext* rule);
  ast::TableRef table_ref(G::FromPrimaryContext* rule);
  ast::FunctionTable function_table(G::FunctionTableContext* rule, bool lateral);
  ast::WindowTable window_table(G::WindowTableContext* rule);

  // build_pattern.cpp
  ast::PatternTable pattern_table(G::MatchRecognizeContext* rule, ast::FromItem input);

  // build_operators.cpp
  ast::Expr expr(Rule* chain);
  ast::ExprPtr optional_expr(G::ExprContext* rule);
  std::vector<ast::Expr> exprs(G::ExprsContext* rule);

  // build_operand.cpp
  ast::Expr operand(G::OperandContext* rule);
  ast::Expr primary(Rule* rule);
  ast::Expr indirection(G::IndirectionContext* rule, ast::Expr base);
  ast::Expr bracketed(G::BracketedContext* rule);
  ast::Expr case_expr(G::CaseExprContext* rule);
  ast::Expr cast_expr(G::CastExprContext* rule);
  ast::Expr array_elements(G::ArrayElementsContext* rule);
  ast::Expr call(G::CallContext* rule);
  ast::Window window(G::WindowContext* rule);
  ast::Frame frame(G::FrameContext* rule);
  ast::FrameBound frame_bound(G::FrameBoundContext* rule);
  ast::Expr extract(G::ExtractContext* rule);
  ast::Expr substring(G::SubstringContext* rule);
  ast::Expr trim(G::TrimContext* rule);
  ast::Expr position(G::PositionContext* rule);
  ast::Expr overlay(G::OverlayContext* rule);

  std::span<const Token> tokens_;
  std::span<LiteralRows> literal_rows_;
  size_t tallest_ = 0;  ///< See Height.
  size_t depth_ = 0;    ///< See Descent.
};

}  // namespace freshet::syntax
