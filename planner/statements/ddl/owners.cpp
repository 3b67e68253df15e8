// ALTER ... OWNER TO.

#include "common/overloaded.h"
#include "planner/statements/ddl/ddl.h"
#include "planner/statements/ddl/objects.h"
#include "planner/statements/ddl/quotas.h"

namespace freshet::planner {
namespace {

/// But for a superuser, nobody can give away what the new owner could not have been made to create.
void check_gift(const Context& context, const Permissions& object, std::string_view schema_name, const Role& owner) {
  if (context.rights.is_superuser() || object.owner == owner.id) return;
  require_member_of(context, owner);
  require_create_in(Rights(context.catalog, owner.id), context.catalog, schema_name);
}

}  // namespace

planned::ChangeCatalog plan_action(Context& context, const ast::ChangeOwner& syntax) {
  planned::ChangeCatalog plan{.tag = alter_tag(syntax.object), .names = syntax.object.name.name};
  const std::optional<Object> object = find_owned(context, syntax.object, Verb::Alter, syntax.if_exists);
  if (!object) return plan;
  const RolePtr owner = role_named(context, syntax.owner);
  CatalogChange& change = plan.change;
  std::visit(Overloaded{[&](const RelationPtr& relation) {
                          check_gift(context, relation->permissions, relation->schema_name, *owner);
                          change.relations = with_companions(context.catalog, *relation);
                          keep_payers(context, change.relations.front());
                          for (Relation& each : change.relations) each.permissions.change_owner(owner->id);
                        },
                        [&](const SqlFunctionPtr& function) {
                          check_gift(context, function->permissions, function->schema_name, *owner);
                          change.functions.emplace_back(*function).permissions.change_owner(owner->id);
                        },
                        [&](const NamespacePtr& schema) {
                          if (schema->is_system()) {
                            throw unsupported("giving away a system schema", "Every role may read it.");
                          }
                          if (schema->permissions.owner == owner->id) return;
                          require_member_of(context, *owner);
                          require_schema_creator(context);
                          change.schemas.emplace_back(*schema).permissions.change_owner(owner->id);
                        },
                        [&](const auto& /*index*/) {
                          context.notices.push_back({Notice::Severity::Warning, sqlstate::kWrongObjectType,
                                                     fmt::format("cannot change owner of index \"{}\"", plan.names),
                                                     "Change the ownership of the index's relation, instead."});
                        }},
             *object);
  return plan;
}

}  // namespace freshet::planner
