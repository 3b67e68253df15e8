// Definitions, changes, COPY and EXPLAIN.

#include "common/ascii.h"
#include "parser/antlr/builder.h"
#include "parser/spelling.h"

namespace freshet::syntax {
namespace {

ast::Option option(ast::Identifier name, G::OptionValueContext* value) {
  if (!value) return {.name = name, .value_position = name.position};
  return {.name = std::move(name), .value = option_value(value), .value_position = first(value).position};
}

void add_utility_options(G::UtilityOptionsContext* rule, std::vector<ast::Option>& options) {
  if (!rule) return;
  for (auto* item : rule->utilityOption()) {
    options.push_back(option(identifier(item->label()), item->optionValue()));
    options.back().columns = column_list(item->columnList());
    options.back().star = item->STAR() != nullptr;
  }
}

/// The option of the new syntax that `word` stands for, with `value` if that is a string or a format.
ast::Option old_option(std::string name, const Token& word, const Token& value) {
  ast::Option result{.name = {std::move(name), word.position}, .value_position = value.position};
  if (value.type == G::STRING) result.value = string_value(value.text, value.position);
  if (result.name.text == "format") result.value = lower_case(value.text);
  return result;
}

ast::Option old_copy_option(G::OldCopyOptionContext* rule) {
  const Token& word = first(rule);
  if (word.type == G::BINARY || word.type == G::CSV) return old_option("format", word, word);
  if (word.type != G::FORCE) return old_option(lower_case(word.text), word, last(rule));

  ast::Option force = old_option(rule->QUOTE() ? "force_quote"
                                 : rule->NOT() ? "force_not_null"
                                               : "force_null",
                                 word, word);
  force.star = rule->STAR() != nullptr;
  if (!force.star) force.columns = identifiers(rule->identifiers());
  return force;
}

ast::Constraint constraint(const Rule* rule, const Rule* name, const antlr4::Token* word) {
  using enum ast::Constraint::Kind;
  ast::Constraint result{.name = name ? identifier(name).text : "", .position = first(rule).position};
  switch (word->getType()) {
    case G::NOT:
      result.kind = NotNull;
      break;
    case G::NULL_:
      result.kind = Null;
      break;
    case G::DEFAULT:
      result.kind = Default;
      break;
    case G::PRIMARY:
      result.kind = PrimaryKey;
      break;
    case G::UNIQUE:
      result.kind = Unique;
      break;
    case G::CHECK:
      result.kind = Check;
      break;
    case G::METADATA:
      result.kind = Metadata;
      break;
    default:
      result.kind = Generated;
  }
  return result;
}

}  // namespace

std::string text_of(const Rule* rule) {
  return rule ? std::string(first(rule).text.begin(), last(rule).text.end()) : "";
}

std::vector<ast::Option> option_list(G::OptionListContext* rule) {
  std::vector<ast::Option> options;
  for (auto* item : rule->withOption()) {
    ast::Identifier name{.position = first(item).position};
    for (auto* part : item->label()) name.text += (name.text.empty() ? "" : ".") + identifier(part).text;
    options.push_back(option(std::move(name), item->optionValue()));
    options.back().end = last(item).end();
  }
  return options;
}

std::vector<ast::Option> with_options(G::WithOptionsContext* rule) {
  return rule ? option_list(rule->optionList()) : std::vector<ast::Option>();
}

ast::CreateRelation Builder::create_relation(G::CreateRelationContext* rule) {
  ast::CreateRelation create{.kind = object_kind(token(rule->kind)),
                             .name = qualified_name(rule->qualifiedName()),
                             .if_not_exists = rule->ifNotExists() != nullptr,
                             .options = with_options(rule->withOptions())};
  for (auto* element : rule->element()) {
    if (auto* column = element->columnDefinition()) {
      create.columns.push_back(column_definition(column));
    } else if (auto* item = element->tableConstraint()) {
      create.constraints.push_back(constraint(item, item->identifier(), item->kind));
      create.constraints.back().columns = column_list(item->columnList());
      create.constraints.back().expr = optional_expr(item->expr());
      create.constraints.back().text = text_of(item->expr());
    } else {
      auto* watermark = element->watermark();
      const size_t position = first(watermark).position;
      if (create.watermark)
        throw Error(sqlstate::kInvalidTableDefinition, "multiple watermarks are not allowed").at(position);
      create.watermark = {identifier(watermark->identifier()), expr(watermark->expr()), position};
    }
  }
  return create;
}

ast::ColumnDefinition Builder::column_definition(G::ColumnDefinitionContext* rule) {
  ast::ColumnDefinition column{identifier(rule->identifier())};
  if (rule->typeName()) {
    column.type = type_name(rule->typeName());
  } else {
    column.constraints.push_back({.kind = ast::Constraint::Kind::Generated,
                                  .expr = optional_expr(rule->expr()),
                                  .text = text_of(rule->expr()),
                                  .position = token(rule->AS()).position});
  }
  for (auto* item : rule->columnConstraint()) {
    column.constraints.push_back(constraint(item, item->identifier(), item->kind));
    column.constraints.back().expr = optional_expr(item->expr());
    column.constraints.back().text = item->STRING() ? string_of(item->STRING()) : text_of(item->expr());
  }
  return column;
}

ast::CreateTableAs Builder::create_table_as(G::CreateTableAsContext* rule) {
  return {.name = qualified_name(rule->qualifiedName()),
          .if_not_exists = rule->ifNotExists() != nullptr,
          .columns = column_list(rule->columnList()),
          .options = with_options(rule->withOptions()),
          .query = query(rule->query()),
          .with_data = rule->NO() == nullptr};
}

ast::CreateView Builder::create_view(G::CreateViewContext* rule) {
  if (rule->REPLACE() && rule->ifNotExists()) throw syntax_error(first(rule->ifNotExists()));
  ast::CreateView view{.name = qualified_name(rule->qualifiedName()),
                       .or_replace = rule->REPLACE() != nullptr,
                       .materialized = rule->MATERIALIZED() != nullptr,
                       .if_not_exists = rule->ifNotExists() != nullptr,
                       .columns = column_list(rule->columnList()),
                       .options = with_options(rule->withOptions()),
                       .query = query(rule->query()),
                       .query_begin = first(rule->query()).position,
                       .query_end = last(rule->query()).end()};
  if (auto* emit = rule->emit()) {
    view.emit = emit->FINAL() ? ast::Emit::Final : emit->ON() ? ast::Emit::OnWindowClose : ast::Emit::Changes;
    view.emit_position = first(emit).position;
  }
  return view;
}

ast::CreateSink create_sink(G::CreateSinkContext* rule) {
  return {qualified_name(rule->name), rule->ifNotExists() != nullptr, qualified_name(rule->input),
          with_options(rule->withOptions())};
}

ast::CreateIndex Builder::create_index(G::CreateIndexContext* rule) {
  return {.name = optional_identifier(rule->name),
          .unique = rule->UNIQUE() != nullptr,
          .if_not_exists = rule->ifNotExists() != nullptr,
          .relation = qualified_name(rule->qualifiedName()),
          .method = optional_identifier(rule->method),
          .keys = sort_keys(rule->sortKeys()),
          .where = where(rule->where())};
}

ast::AdvanceWatermark Builder::advance_watermark(G::AdvanceWatermarkContext* rule) {
  return {object_kind(token(rule->kind)), qualified_name(rule->qualifiedName()), expr(rule->expr())};
}

ast::Insert Builder::insert(G::InsertContext* rule, ast::With with) {
  ast::Insert result{.with = std::move(with),
                     .target = qualified_name(rule->qualifiedName()),
                     .alias = optional_identifier(rule->identifier()),
                     .columns = column_list(rule->columnList()),
                     .rows = query(rule->query())};
  if (auto* conflict = rule->onConflict()) {
    result.on_conflict = {.columns = column_list(conflict->columnList()),
                          .constraint = optional_identifier(conflict->identifier()),
                          .assignments = assignments(conflict->assignments()),
                          .where = where(conflict->where()),
                          .position = first(conflict).position};
  }
  result.returning = returning(rule->returning());
  return result;
}

ast::Update Builder::update(G::UpdateContext* rule, ast::With with) {
  return {.with = std::move(with),
          .target = qualified_name(rule->qualifiedName()),
          .alias = optional_identifier(rule->identifier()),
          .assignments = assignments(rule->assignments()),
          .from = from_list(rule->fromList()),
          .where = where(rule->where()),
          .returning = returning(rule->returning())};
}

ast::Delete Builder::delete_from(G::DeleteFromContext* rule, ast::With with) {
  return {.with = std::move(with),
          .target = qualified_name(rule->qualifiedName()),
          .alias = optional_identifier(rule->identifier()),
          .from = from_list(rule->fromList()),
          .where = where(rule->where()),
          .returning = returning(rule->returning())};
}

std::vector<ast::Assignment> Builder::assignments(G::AssignmentsContext* rule) {
  std::vector<ast::Assignment> list;
  if (!rule) return list;
  for (auto* item : rule->assignment()) {
    auto* columns = item->columnList();
    list.push_back({columns ? column_list(columns) : std::vector{identifier(item->identifier())}, columns != nullptr,
                    expr(item->expr())});
  }
  return list;
}

std::vector<ast::SelectItem> Builder::returning(G::ReturningContext* rule) {
  return select_list(rule ? rule->selectList() : nullptr);
}

ast::Copy Builder::copy(G::CopyContext* rule) {
  if (rule->file) {
    throw unsupported(rule->PROGRAM() ? "COPY with a program" : "COPY with a file on the server",
                      "Use psql's \\copy, or COPY ... FROM STDIN and TO STDOUT.")
        .at(token(rule->file).position);
  }
  ast::Copy result{.from = rule->direction->getType() == G::FROM,
                   .columns = column_list(rule->columnList()),
                   .query = subquery(rule->subquery()),
                   .where = where(rule->where())};
  if (result.where && !result.from) {
    throw Error(sqlstate::kSyntaxError, "WHERE clause not allowed with COPY TO").at(first(rule->where()).position);
  }
  if (rule->qualifiedName()) result.relation = qualified_name(rule->qualifiedName());
  if (rule->subscribe()) result.subscribe = subscribe(rule->subscribe());
  if (auto* binary = rule->BINARY()) result.options.push_back(old_option("format", token(binary), token(binary)));
  if (rule->delimiter)
    result.options.push_back(old_option("delimiter", token(rule->DELIMITERS()), token(rule->delimiter)));
  for (auto* item : rule->oldCopyOption()) result.options.push_back(old_copy_option(item));
  add_utility_options(rule->utilityOptions(), result.options);
  return result;
}

ast::Explain Builder::explain(G::ExplainContext* rule) {
  ast::Explain result{.query = query(rule->query())};
  if (!result.query) result.view = qualified_name(rule->qualifiedName());
  if (auto* word = rule->ANALYZE()) result.options.push_back(option({"analyze", token(word).position}, nullptr));
  if (auto* word = rule->VERBOSE()) result.options.push_back(option({"verbose", token(word).position}, nullptr));
  add_utility_options(rule->utilityOptions(), result.options);
  return result;
}

}  // namespace freshet::syntax
