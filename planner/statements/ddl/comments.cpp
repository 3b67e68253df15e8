// COMMENT ON.

#include <algorithm>

#include "common/overloaded.h"
#include "planner/statements/ddl/ddl.h"
#include "planner/statements/ddl/objects.h"

namespace freshet::planner {
namespace {

/// The whole object is logged again with each change, comments included.
constexpr size_t kMaxCommentBytes = size_t{64} << 10;

/// Adds a copy of the object to the change, and gives the place of the comment in that.
std::string& comment_in(CatalogChange& change, const Object& object) {
  return *std::visit(
      Overloaded{[&](const RelationPtr& relation) { return &change.relations.emplace_back(*relation).comment; },
                 [&](const NamespacePtr& schema) { return &change.schemas.emplace_back(*schema).comment; },
                 [&](const SqlFunctionPtr& function) { return &change.functions.emplace_back(*function).comment; },
                 [&](const RolePtr& role) { return &change.roles.emplace_back(*role).comment; },
                 [&](const ColumnOf& part) {
                   Relation& relation = change.relations.emplace_back(*part.relation);
                   relation.column_comments.resize(relation.visible_columns);
                   return &relation.column_comments[part.column];
                 },
                 [&](const IndexOf& part) {
                   Relation& relation = change.relations.emplace_back(*part.relation);
                   if (part.name == relation.key_name) return &relation.key_comment;
                   return &std::ranges::find(relation.indexes, part.name, &Index::name)->comment;
                 }},
      object);
}

}  // namespace

planned::ChangeCatalog plan_action(Context& context, const ast::Comment& syntax) {
  const Object object = find_owned(context, syntax.object, Verb::Comment).value();
  if (syntax.text && syntax.text->size() > kMaxCommentBytes) {
    throw Error(sqlstate::kProgramLimitExceeded, fmt::format("a comment can have at most {} bytes", kMaxCommentBytes));
  }
  planned::ChangeCatalog plan{.tag = "COMMENT", .names = "ON " + syntax.object.name.name};
  comment_in(plan.change, object) = syntax.text.value_or("");
  return plan;
}

}  // namespace freshet::planner
