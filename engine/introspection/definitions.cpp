#include "engine/introspection/definitions.h"

#include <fmt/core.h>

#include "common/postgres_type.h"
#include "engine/introspection/function_support.h"
#include "engine/introspection/references.h"
#include "engine/introspection/topics.h"
#include "functions/text/quoting.h"
#include "parser/parser.h"

namespace freshet::introspection {
namespace {

using functions::quote_identifier;

std::string key_text(const Class& index) {
  std::string names;
  for (size_t i = 0; i < index.width(); ++i) names += (i == 0 ? "" : ", ") + quote_identifier(index.column(i).name);
  return names;
}

std::optional<std::string> constraint_definition(const Viewer& viewer, uint32_t oid, bool pretty) {
  if (const Class* index = viewer.find_class(oid); index != nullptr && index->is_constraint()) {
    return fmt::format("{} ({})", index->kind == Class::Kind::PrimaryKey ? "PRIMARY KEY" : "UNIQUE", key_text(*index));
  }
  for (const Class& object : viewer.relations()) {
    for (const Check& check : object.relation->checks) {
      if (check.id == oid) return pretty ? "CHECK (" + check.text + ")" : "CHECK ((" + check.text + "))";
    }
  }
  return std::nullopt;
}

/// The whole statement for column 0, and otherwise that column alone.
MaybeText get_index_part(CallContext& context, Oid oid, int32_t column, bool pretty) {
  const auto viewer = Viewer::latest();
  const Class* index = viewer->find_class(oid.number());
  if (index == nullptr || !index->is_index()) return std::nullopt;
  if (column == 0) return keep(context, index_definition(*viewer, *index, pretty));
  if (column < 0 || static_cast<size_t>(column) > index->width()) return String();
  return keep(context, quote_identifier(index->column(column - 1).name));
}

MaybeText get_index(CallContext& context, Oid oid) { return get_index_part(context, oid, 0, false); }

MaybeText get_constraint_as(CallContext& context, Oid oid, bool pretty) {
  return keep(context, constraint_definition(*Viewer::latest(), oid.number(), pretty));
}

MaybeText get_constraint(CallContext& context, Oid oid) { return get_constraint_as(context, oid, false); }

/// The further arguments are about layout, which is the author's here.
template <class Name, class... Layout>
MaybeText get_view(CallContext& context, Name name, Layout... /*layout*/) {
  const auto viewer = Viewer::latest();
  const Class* view = class_of(*viewer, name);
  return view != nullptr && !view->is_index() ? keep(context, view_definition(*viewer, *view->relation)) : std::nullopt;
}

/// The only rules are those that stand for the queries of views, under the views' oids.
template <class... Layout>
MaybeText get_rule(CallContext& context, Oid oid, Layout... /*layout*/) {
  const auto viewer = Viewer::latest();
  const Class* view = viewer->find_class(oid.number());
  const auto query = view != nullptr && !view->is_index() ? view_definition(*viewer, *view->relation) : std::nullopt;
  if (!query) return std::nullopt;
  return keep(context,
              fmt::format("CREATE RULE \"_RETURN\" AS ON SELECT TO {} DO INSTEAD{}", viewer->name_of(*view), *query));
}

/// Where PostgreSQL's catalogs hold a tree, ours hold the text.
template <class... Layout>
String get_expression(String text, Oid /*relation*/, Layout... /*layout*/) {
  return text;
}

bool is_lone_string(std::string_view text) {
  for (size_t end = 0; text.starts_with('\'') && (end = text.find('\'', 1)) != text.npos;) {
    text.remove_prefix(end + 1);  // A doubled quote reads as two strings that touch.
    if (text.empty()) return true;
  }
  return false;
}

MaybeText format_type(CallContext& context, Oid oid, std::optional<int32_t> modifier) {
  const PostgresType* type = find_postgres_type(oid.number());
  if (type == nullptr) return String(oid.number() == 0 ? "-" : "???");
  if (element_of(type->id) == TypeId::Bpchar && modifier == -1)
    return String(is_array(type->id) ? "bpchar[]" : "bpchar");
  return keep(context, modifier >= 0 ? with_modifier(type->id, *modifier).name() : type->sql_name);
}

}  // namespace

std::string index_definition(const Viewer& viewer, const Class& index, bool pretty) {
  const Relation& relation = *index.relation;
  return fmt::format(
      "CREATE {}INDEX {} ON {} USING btree ({})", index.is_unique() ? "UNIQUE " : "", quote_identifier(index.name),
      pretty ? viewer.name_of(*viewer.find_class(relation.id)) : qualified_name(relation.schema_name, relation.name),
      key_text(index));
}

std::optional<std::string> view_definition(const Viewer& viewer, const Relation& view) {
  if (!(view.is_view() || view.kind == RelationKind::NamedQuery) || !viewer.may_inspect(view)) return std::nullopt;
  const std::vector<ast::Statement> statements = parse(view.definition);
  const auto& syntax = std::get<ast::CreateView>(statements.front().node);
  const char* emit = syntax.emit == ast::Emit::Final           ? " EMIT FINAL"
                     : syntax.emit == ast::Emit::OnWindowClose ? " EMIT ON WINDOW CLOSE"
                                                               : "";
  return " " + view.definition.substr(syntax.query_begin, syntax.query_end - syntax.query_begin) + emit + ";";
}

std::string rule_definition(const Relation& relation, size_t column) {
  const std::string& text = relation.rules[column].text;
  return is_lone_string(text) ? text + "::" + postgres_type(relation.columns[column].type.id).sql_name : text;
}

void add_definition_functions(Registry& registry) {
  add_stable<get_index, get_index_part>(registry, "pg_get_indexdef");
  add_stable<get_constraint, get_constraint_as>(registry, "pg_get_constraintdef");
  add_stable<get_view<Oid>, get_view<Oid, bool>, get_view<Oid, int32_t>, get_view<Text>, get_view<Text, bool>>(
      registry, "pg_get_viewdef");
  add_stable<get_rule<>, get_rule<bool>>(registry, "pg_get_ruledef");
  registry.add<get_expression<>>("pg_get_expr");
  registry.add<get_expression<bool>>("pg_get_expr");
  registry.add_throwing<format_type>("format_type");
}

}  // namespace freshet::introspection
