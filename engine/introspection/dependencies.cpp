// pg_depend and pg_rewrite. As in PostgreSQL, it is a view's rule that depends on what the view reads. The rule has the
// view's oid.

#include "engine/introspection/constraints.h"
#include "engine/introspection/topics.h"

namespace freshet::introspection {
namespace {

struct Object {
  RelationId catalog;
  uint32_t oid;
  uint32_t column = 0;
};

constexpr char kNormal = 'n';
constexpr char kAutomatic = 'a';
constexpr char kInternal = 'i';

void depend(Listing& out, Object dependent, Object needed, char how) {
  out.add({{"classid", dependent.catalog},
           {"objid", dependent.oid},
           {"refclassid", needed.catalog},
           {"refobjid", needed.oid},
           {"refobjsubid", needed.column},
           {"deptype", how}});
}

void depend_on_uses(Listing& out, Object dependent, std::span<const RelationId> uses) {
  for (const RelationId id : uses) {
    if (out.viewer().find_class(id) != nullptr) depend(out, dependent, {kPgClass, id}, kNormal);
    if (out.viewer().find_function(id) != nullptr) depend(out, dependent, {kPgProc, id}, kNormal);
  }
}

bool has_rule(const Class& object) {
  return object.relation->kind != RelationKind::System && (object.relkind() == 'v' || object.relkind() == 'm');
}

void list_class_dependencies(Listing& out, const Class& object) {
  const Relation& relation = *object.relation;
  const Object self{kPgClass, object.oid};
  if (object.is_constraint()) {
    depend(out, self, {kPgConstraint, object.oid}, kInternal);
  } else if (object.is_index()) {
    for (const uint32_t column : object.key) depend(out, self, {kPgClass, relation.id, column + 1}, kAutomatic);
  } else {
    depend(out, self, {kPgNamespace, out.viewer().schema_oid(relation.schema_name)}, kNormal);
    if (relation.late_rows_of) depend(out, self, {kPgClass, *relation.late_rows_of}, kInternal);
    if (has_rule(object)) depend(out, {kPgRewrite, object.oid}, self, kInternal);
    depend_on_uses(out, has_rule(object) ? Object{kPgRewrite, object.oid} : self, relation.uses);
  }
}

void list_dependencies(Listing& out) {
  const Viewer& viewer = out.viewer();
  for (const Class& object : viewer.classes()) {
    if (object.relation->kind != RelationKind::System) list_class_dependencies(out, object);
  }
  for (const Constraint& constraint : constraints_of(viewer)) {
    for (const uint32_t column : constraint.columns) {
      depend(out, {kPgConstraint, constraint.oid}, {kPgClass, constraint.relation->id, column + 1}, kAutomatic);
    }
  }
  for (const SqlFunction* function : viewer.functions()) {
    depend(out, {kPgProc, function->id}, {kPgNamespace, viewer.schema_oid(function->schema_name)}, kNormal);
    depend_on_uses(out, {kPgProc, function->id}, function->uses);
  }
}

void list_rules(Listing& out) {
  for (const Class& object : out.viewer().relations()) {
    if (has_rule(object)) out.add({{"oid", object.oid}, {"ev_class", object.oid}});
  }
}

constexpr Definition kDefinitions[] = {
    {2608, "pg_depend", "classid objid oid, objsubid int4, refclassid refobjid oid, refobjsubid int4, deptype char",
     list_dependencies},
    {kPgRewrite, "pg_rewrite",
     "oid oid, rulename name=_RETURN, ev_class oid, ev_type char=1, ev_enabled char=O, is_instead bool=t, "
     "ev_qual ev_action text=<>",
     list_rules},
};

}  // namespace

Definitions dependency_relations() { return kDefinitions; }

}  // namespace freshet::introspection
