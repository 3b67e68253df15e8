// What COMMENT ON said.

#include "engine/introspection/function_support.h"
#include "engine/introspection/topics.h"

namespace freshet::introspection {
namespace {

void list_descriptions(Listing& out) {
  const auto add = [&](uint32_t oid, RelationId catalog, size_t column, Text comment) {
    if (comment.empty()) return;
    out.add({{"objoid", oid}, {"classoid", catalog}, {"objsubid", column}, {"description", comment}});
  };
  for (const Class& object : out.viewer().classes()) add(object.oid, kPgClass, 0, object.comment);
  for (const Class& object : out.viewer().relations()) {
    size_t number = 0;
    for (const std::string& comment : object.relation->column_comments) add(object.oid, kPgClass, ++number, comment);
  }
  for (const SqlFunction* function : out.viewer().functions()) add(function->id, kPgProc, 0, function->comment);
  for (const Namespace* schema : out.viewer().schemas()) add(schema->id, kPgNamespace, 0, schema->comment);
}

void list_shared_descriptions(Listing& out) {
  for (const auto& [id, role] : out.viewer().catalog().roles()) {
    if (!role->comment.empty()) out.add({{"objoid", id}, {"classoid", kPgAuthid}, {"description", role->comment}});
  }
}

MaybeText keep_comment(CallContext& context, Text comment) {
  return comment.empty() ? std::nullopt : keep(context, std::string(comment));
}

/// With no catalog, that of whatever has the oid.
MaybeText describe_in(CallContext& context, Oid oid, Text catalog) {
  const auto viewer = Viewer::latest();
  const auto comment_of = [&](Text home, const auto* object) {
    return object != nullptr && (catalog.empty() || catalog == home) ? keep_comment(context, object->comment)
                                                                     : std::nullopt;
  };
  if (const MaybeText comment = comment_of("pg_class", viewer->find_class(oid.number()))) return comment;
  if (const MaybeText comment = comment_of("pg_proc", viewer->find_function(oid.number()))) return comment;
  return comment_of("pg_namespace", viewer->find_schema(oid.number()));
}

MaybeText describe(CallContext& context, Oid oid) { return describe_in(context, oid, ""); }

MaybeText describe_shared(CallContext& context, Oid oid, Text catalog) {
  const RolePtr role = latest_snapshot()->catalog->find_role(oid.number());
  return role && catalog == "pg_authid" ? keep_comment(context, role->comment) : std::nullopt;
}

MaybeText describe_column(CallContext& context, Oid oid, int32_t number) {
  if (number == 0) return describe_in(context, oid, "pg_class");
  const auto viewer = Viewer::latest();
  const Class* object = viewer->find_class(oid.number());
  if (object == nullptr || object->is_index() || number < 0) return std::nullopt;
  const std::vector<std::string>& comments = object->relation->column_comments;
  return static_cast<size_t>(number) <= comments.size() ? keep_comment(context, comments[number - 1]) : std::nullopt;
}

constexpr Definition kDefinitions[] = {
    {2396, "pg_shdescription", "objoid classoid oid, description text", list_shared_descriptions},
    {2609, "pg_description", "objoid classoid oid, objsubid int4, description text", list_descriptions},
};

}  // namespace

Definitions comment_relations() { return kDefinitions; }

void add_comment_functions(Registry& registry) {
  add_stable<describe, describe_in>(registry, "obj_description");
  add_stable<describe_shared>(registry, "shobj_description");
  add_stable<describe_column>(registry, "col_description");
}

}  // namespace freshet::introspection
