#include "engine/system_relations.h"

#include <map>
#include <set>

#include "engine/introspection/topics.h"
#include "executor/rows.h"
#include "functions/builtins.h"

namespace freshet {
namespace {

using namespace introspection;

void add_functions(functions::Registry& registry) {
  for (const auto add : {add_comment_functions, add_definition_functions, add_empty_functions, add_helper_functions,
                         add_privilege_functions, add_procedure_functions, add_reference_functions,
                         add_session_functions, add_size_functions}) {
    add(registry);
  }
}

struct SystemRelation {
  const Definition& definition;
  Shape shape;
};

/// The first call also enters the system functions.
const std::map<RelationId, SystemRelation>& system_relations() {
  static const auto kById = [] {
    functions::extend_registry(add_functions);
    std::map<RelationId, SystemRelation> by_id;
    for (const auto topic :
         {backfill_relations, class_relations, comment_relations, constraint_relations, database_relations,
          dependency_relations, empty_relations, freshet_relations, link_relations, monitoring_relations,
          procedure_relations, quota_relations, role_relations, session_relations, standard_access_relations,
          standard_constraint_relations, standard_relations, statistics_relations, type_relations}) {
      for (const Definition& definition : topic())
        by_id.emplace(definition.id, SystemRelation{definition, Shape(definition)});
    }
    return by_id;
  }();
  return kById;
}

std::string_view schema_of(RelationId id) {
  return id >= kFirstOwnView ? kSystemSchema : id >= kFirstStandardView ? kInformationSchema : kCatalogSchema;
}

}  // namespace

std::string shown_name(const Relation& relation) {
  return relation.schema_name == kPublicSchema ? relation.name : relation.schema_name + "." + relation.name;
}

void add_system_relations(Catalog& catalog) {
  for (const auto& [id, relation] : system_relations()) {
    catalog.add({.id = id,
                 .kind = RelationKind::System,
                 .schema_name = std::string(schema_of(id)),
                 .name = std::string(relation.definition.name),
                 .columns = relation.shape.columns,
                 .visible_columns = relation.shape.visible_columns});
  }
}

void read_system_relation(const Relation& relation, const Snapshot& snapshot, const BatchConsumer& consume) {
  const auto& [definition, shape] = system_relations().at(relation.id);
  if (definition.list == nullptr) return;
  Listing listing(shape, snapshot, consume);
  definition.list(listing);
  listing.flush();
}

void for_each_error(const RelationState& view, const std::function<bool(std::vector<Value>)>& visit) {
  RowGatherer rows(error_schema());
  for (const OrderedTable& part : view.errors) {
    for (auto cursor = part.seek({}); cursor.valid(); cursor.next()) {
      rows.add(cursor.entry().key, 1);
      const Batch error = rows.take();
      const Value count = Value::of(TypeId::Int64, cursor.entry().weight);
      if (!visit({error.value(0, 0), error.value(0, 1), error.value(0, 2), count})) return;
    }
  }
}

std::vector<RelationPtr> upstream_relations(const plan::Node& root, const Catalog& catalog) {
  std::vector<RelationPtr> found;
  std::set<RelationId> seen;
  const auto add_inputs = [&](const plan::Node& query) {
    for (const RelationId id : plan::scanned_relations(query)) {
      RelationPtr input = catalog.find(id);  // The rows given to a sequel are in no catalog.
      if (input != nullptr && seen.insert(id).second) found.push_back(std::move(input));
    }
  };
  add_inputs(root);
  for (size_t next = 0; next < found.size();) {
    if (const Relation& relation = *found[next++]; relation.is_view()) add_inputs(*relation.query);
  }
  return found;
}

}  // namespace freshet
