// ALTER ... RENAME.

#include <algorithm>

#include "functions/text/quoting.h"
#include "parser/parser.h"
#include "planner/statements/ddl/columns.h"
#include "planner/statements/ddl/ddl.h"
#include "planner/statements/ddl/definition_text.h"
#include "planner/statements/ddl/follow_rename.h"
#include "planner/statements/ddl/functions.h"
#include "planner/statements/ddl/objects.h"
#include "planner/statements/ddl/roles.h"
#include "planner/statements/ddl/schemas.h"
#include "planner/statements/relations.h"

namespace freshet::planner {
namespace {

using Kind = Renaming::Kind;

/// The last word of the statement, quoted if it was.
std::string typed_name(const Context& context) {
  const Word word = words_of(context.text).back();
  return std::string(context.text.substr(word.begin, word.end - word.begin));
}

class Renamer {
 public:
  Renamer(Context& context, const ast::Identifier& name, CatalogChange& change)
      : context_(context), name_(name), spelling_(typed_name(context)), change_(change) {}

  void operator()(const RelationPtr& old) {
    require_create_in(context_.rights, context_.catalog, old->schema_name);
    claim_name(context_, old->schema_name, name_, false);
    change_.relations = with_companions(context_.catalog, *old);
    std::vector<Renaming> renamings{renaming(Kind::Object, old->id, old->name)};
    for (Relation& relation : change_.relations) {
      std::string name = name_.text;
      if (relation.late_rows_of) {
        name = late_stream_name(context_.catalog, old->schema_name, name_);
        renamings.push_back({Kind::Object, relation.id, relation.name, name, functions::quote_identifier(name)});
      }
      relation.name = std::move(name);
    }
    std::string& definition = change_.relations[0].definition;
    replace_word(definition, created_name(definition).back(), spelling_);
    follow_rename(context_, renamings, change_);
  }

  void operator()(const ColumnOf& part) {
    const Relation& old = *part.relation;
    if (std::ranges::count(old.columns, name_.text, &Field::name) > 0) {
      throw error_at(name_.position, sqlstate::kDuplicateColumn, R"(column "{}" of relation "{}" already exists)",
                     name_.text, old.name);
    }
    change_.relations = with_companions(context_.catalog, old);
    const auto reads_it = [&](const auto& item) {
      return item.second->sink && std::ranges::count(change_.relations, item.second->sink->input, &Relation::id) > 0;
    };
    if (old.connector || std::ranges::any_of(context_.catalog.relations(), reads_it)) {
      throw unsupported("renaming a column that a connector reads or writes",
                        "The connector goes by the names of columns. Give it another name in a view.");
    }
    for (Relation& relation : change_.relations) relation.columns[part.column].name = name_.text;
    respell_column(change_.relations[0], part.column);
    follow_rename(context_, {renaming(Kind::Column, old.id, old.columns[part.column].name)}, change_);
  }

  void operator()(const IndexOf& part) {
    require_create_in(context_.rights, context_.catalog, part.relation->schema_name);
    claim_name(context_, part.relation->schema_name, name_, false);
    Relation& relation = change_.relations.emplace_back(*part.relation);
    const auto index = std::ranges::find(relation.indexes, part.name, &Index::name);
    const bool is_key = index == relation.indexes.end();
    (is_key ? relation.key_name : index->name) = name_.text;
    if (is_key || index->constraint) respell_constraint(relation, part.name);
  }

  void operator()(const SqlFunctionPtr& old) {
    require_create_in(context_.rights, context_.catalog, old->schema_name);
    SqlFunction& function = change_.functions.emplace_back(*old);
    function.name = name_.text;
    claim_signature(context_.catalog, function, false, name_.position);
    replace_word(function.definition, created_name(function.definition).back(), spelling_);
    follow_rename(context_, {renaming(Kind::Object, old->id, old->name)}, change_);
  }

  void operator()(const NamespacePtr& old) {
    if (old->is_built_in()) throw unsupported("renaming a built-in schema", "Create another schema.");
    require_schema_creator(context_);
    claim_schema_name(context_, name_, false);
    change_.schemas.emplace_back(*old).name = name_.text;
    for (const auto& [id, relation] : context_.catalog.relations()) {
      if (relation->schema_name == old->name) move_along(change_.relations.emplace_back(*relation));
    }
    for (const auto& [id, function] : context_.catalog.functions()) {
      if (function->schema_name == old->name) move_along(change_.functions.emplace_back(*function));
    }
    follow_rename(context_, {renaming(Kind::Schema, old->id, old->name)}, change_);
  }

  void operator()(const RolePtr& old) {
    if (const std::string_view place = place_in_session(context_, *old); !place.empty()) {
      throw unsupported(fmt::format("renaming the {}", place), "Log in as another role to rename it.");
    }
    claim_role_name(context_.catalog, name_);
    change_.roles.emplace_back(*old).name = name_.text;
  }

 private:
  Renaming renaming(Kind kind, RelationId id, std::string from) const {
    return {kind, id, std::move(from), name_.text, spelling_};
  }

  /// Where the relation's own definition declares it.
  void respell_column(Relation& relation, uint32_t column) const {
    const ast::Statement statement = parse(relation.definition).front();
    if (const auto* create = std::get_if<ast::CreateRelation>(&statement.node)) {
      const Word word = name_at(relation.definition, create->columns[column].name.position).front();
      replace_word(relation.definition, word, spelling_);
    } else {
      set_column_list(relation.definition, std::span(relation.columns).first(relation.visible_columns));
    }
  }

  void respell_constraint(Relation& table, const std::string& old_name) const {
    if (std::ranges::count(table.checks, name_.text, &Check::name) > 0) {
      throw error_at(name_.position, sqlstate::kDuplicateObject, R"(constraint "{}" for relation "{}" already exists)",
                     name_.text, table.name);
    }
    const std::vector<Word> words = words_of(table.definition);
    const auto keyword = std::ranges::adjacent_find(words, [&](const Word& first, const Word& second) {
      return first.name == "constraint" && second.name == old_name;
    });
    if (keyword != words.end()) replace_word(table.definition, keyword[1], spelling_);
  }

  /// A relation or a function, with its schema.
  void move_along(auto& object) const {
    object.schema_name = name_.text;
    if (object.definition.empty()) return;
    const std::vector<Word> parts = created_name(object.definition);
    if (parts.size() > 1) replace_word(object.definition, parts[parts.size() - 2], spelling_);
  }

  Context& context_;
  const ast::Identifier& name_;
  const std::string spelling_;
  CatalogChange& change_;
};

}  // namespace

planned::ChangeCatalog plan_action(Context& context, const ast::Rename& syntax) {
  planned::ChangeCatalog plan{.tag = alter_tag(syntax.object), .names = syntax.object.name.name + " RENAME"};
  if (const std::optional<Object> object = find_owned(context, syntax.object, Verb::Alter, syntax.if_exists)) {
    std::visit(Renamer(context, syntax.new_name, plan.change), *object);
  }
  return plan;
}

}  // namespace freshet::planner
