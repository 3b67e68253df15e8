#include "planner/statements/ddl/follow_rename.h"

#include <algorithm>
#include <map>
#include <set>

#include "parser/parser.h"
#include "planner/statements/ddl/definition_text.h"
#include "planner/statements/ddl/dependencies.h"
#include "planner/statements/ddl/meaning.h"

namespace freshet::planner {
namespace {

using Kind = Renaming::Kind;

/// Whether the name at `position` is all of a column of the view's result, and so names that column.
bool names_result_column(const ast::Statement& statement, size_t position) {
  const auto* view = std::get_if<ast::CreateView>(&statement.node);
  if (view == nullptr) return false;
  const ast::Query* query = view->query.get();
  while (const auto* operation = std::get_if<ast::SetOperation>(&query->body)) query = operation->left.get();
  const auto* select = std::get_if<ast::Select>(&query->body);
  return select != nullptr && std::ranges::any_of(select->items, [&](const ast::SelectItem& item) {
           return !item.alias && item.expr.as<ast::ColumnRef>() != nullptr && item.expr.position == position;
         });
}

/// The expressions of a CREATE TABLE or CREATE STREAM, as typed.
std::vector<std::string> expression_texts(std::string_view definition) {
  std::vector<std::string> texts;
  const ast::Statement statement = parse(definition).front();
  if (const auto* create = std::get_if<ast::CreateRelation>(&statement.node)) {
    for (const ast::ColumnDefinition& column : create->columns) {
      for (const ast::Constraint& constraint : column.constraints) texts.push_back(constraint.text);
    }
    for (const ast::Constraint& constraint : create->constraints) texts.push_back(constraint.text);
  }
  return texts;
}

void update_expression_texts(Relation& relation, std::string_view old_definition) {
  const std::vector<std::string> before = expression_texts(old_definition);
  const std::vector<std::string> after = expression_texts(relation.definition);
  const auto update = [&](std::string& text) {
    if (const auto found = std::ranges::find(before, text); found != before.end()) text = after[found - before.begin()];
  };
  for (ColumnRule& rule : relation.rules) update(rule.text);
  for (Check& check : relation.checks) update(check.text);
}

class Follower {
 public:
  Follower(const Context& context, const std::vector<Renaming>& renamings, const CatalogChange& change)
      : context_(context), before_(context.catalog), after_(context.catalog), renamings_(renamings) {
    after_.apply(change);
    for (const Relation& relation : change.relations) renamed_.insert(relation.id);
    for (const SqlFunction& function : change.functions) renamed_.insert(function.id);
  }

  /// What a definition expands is brought up to date before it.
  void follow(RelationId id) {
    if (!seen_.insert(id).second) return;
    const RelationPtr relation = before_.find(id);
    const std::vector<RelationId>& uses = relation ? relation->uses : before_.functions().at(id)->uses;
    for (const RelationId used : uses) follow(used);
    const auto is_renamed = [&](RelationId other) { return renamed_.contains(other); };
    if (!is_renamed(id) && std::ranges::none_of(uses, is_renamed)) return;
    if (relation) {
      follow_relation(*relation);
    } else {
      SqlFunction function = *after_.functions().at(id);
      respell(*before_.functions().at(id), function);
      after_.apply({.functions = {std::move(function)}});
    }
    changed_.insert(id);
  }

  void put_results(CatalogChange& change) const {
    change.relations.clear();
    change.functions.clear();
    for (const RelationId id : changed_) {
      if (const RelationPtr relation = after_.find(id)) {
        change.relations.push_back(*relation);
      } else {
        change.functions.push_back(*after_.functions().at(id));
      }
    }
  }

 private:
  void follow_relation(const Relation& old) {
    if (old.late_rows_of || old.versions_of) return;
    Relation relation = *after_.find(old.id);
    const std::vector<std::string> names = respell(old, relation).columns;
    const auto columns = std::span(relation.columns).first(relation.visible_columns);
    if (!names.empty() && !std::ranges::equal(names, columns, {}, {}, &Field::name)) {
      set_column_list(relation.definition, columns);
    }
    if (!relation.rules.empty()) update_expression_texts(relation, old.definition);
    if (relation.event_time && relation.event_time->late_stream != 0) {
      Relation late = *after_.find(relation.event_time->late_stream);
      late.definition = relation.definition;
      changed_.insert(late.id);
      after_.add(std::move(late));
    }
    after_.add(std::move(relation));
  }

  /// Of a relation or a function.
  Meaning respell(const auto& old, auto& object) const {
    for (BoundName& name : object.bound_names) {
      for (const Renaming& renaming : renamings_) {
        if (renaming.kind == Kind::Object && renaming.id == name.id) name.name = renaming.to;
        if (renaming.kind == Kind::Schema && renaming.from == name.schema) name.schema = renaming.to;
      }
    }
    std::optional<Meaning> meaning;
    while (!meaning) {
      try {
        meaning = meaning_of(object, after_, context_.session);
      } catch (const Error& error) {
        if (error.position && respell_definition(object.definition, *error.position, old.bound_names)) continue;
        throw refusal(old.id, context_.rights.owns(old.permissions) ? "would fail: " + error.message : "would fail");
      }
    }
    if (meaning->plan != meaning_of(old, before_, context_.session).plan) {
      throw refusal(old.id, "would mean something else");
    }
    return std::move(*meaning);
  }

  /// False if no old name is at `position`.
  bool respell_definition(std::string& definition, size_t position, std::span<const BoundName> old_names) const {
    std::vector<ast::Statement> statements;
    try {
      statements = parse(definition);
    } catch (const Error&) {
      return false;
    }
    const auto* function = std::get_if<ast::CreateFunction>(&statements[0].node);
    if (function == nullptr || function->returned) {
      return respell_name(definition, position, old_names, names_result_column(statements[0], position));
    }
    std::string body = function->body;
    if (!respell_name(body, position, old_names, false)) return false;
    set_function_body(definition, *function, body);
    return true;
  }

  bool respell_name(std::string& text, size_t position, std::span<const BoundName> old_names, bool is_result) const {
    const std::vector<Word> parts = name_at(text, position);
    if (parts.empty()) return false;
    const auto is_written = [&](const BoundName& name) {
      return name.name == parts.back().name && name.schema == (parts.size() > 1 ? parts.end()[-2].name : "");
    };
    const bool ends_with_column = std::ranges::none_of(old_names, is_written);
    for (const Renaming& renaming : renamings_) {
      const size_t from_end =
          renaming.kind == Kind::Column ? 1 : (renaming.kind == Kind::Schema ? 2 : 1) + (ends_with_column ? 1 : 0);
      if (from_end > parts.size() || parts[parts.size() - from_end].name != renaming.from) continue;
      const Word& word = parts[parts.size() - from_end];
      const bool needs_alias = is_result && renaming.kind == Kind::Column;
      replace_word(text, word,
                   renaming.spelling + (needs_alias ? " AS " + text.substr(word.begin, word.end - word.begin) : ""));
      return true;
    }
    return false;
  }

  Error refusal(RelationId id, std::string_view fate) const {
    const std::string dependent = describe(context_, id);
    return Error(sqlstate::kDependentObjectsStillExist,
                 fmt::format(R"(cannot rename "{}" to "{}" because {} depends on it)", renamings_[0].from,
                             renamings_[0].to, dependent))
        .with_detail(fmt::format("With the new name, its definition {}.", fate))
        .with_hint(fmt::format("Choose another name, or drop {} and create it again afterwards.", dependent));
  }

  const Context& context_;
  const Catalog& before_;
  Catalog after_;
  const std::vector<Renaming>& renamings_;
  std::set<RelationId> renamed_;
  std::set<RelationId> seen_;
  std::set<RelationId> changed_;
};

}  // namespace

void follow_rename(const Context& context, const std::vector<Renaming>& renamings, CatalogChange& change) {
  Follower follower(context, renamings, change);
  for (const auto& [id, relation] : context.catalog.relations()) follower.follow(id);
  for (const auto& [id, function] : context.catalog.functions()) follower.follow(id);
  follower.put_results(change);
}

}  // namespace freshet::planner
