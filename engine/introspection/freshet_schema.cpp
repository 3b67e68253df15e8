// The relations of the schema `freshet`.

#include "engine/failed_rows.h"
#include "engine/introspection/sizes.h"
#include "engine/introspection/topics.h"
#include "engine/introspection/watermarks.h"
#include "engine/system_relations.h"

namespace freshet::introspection {
namespace {

/// Other schemas' system relations would only be in the way.
void list_relation(Listing& out, const Relation& relation) {
  if (relation.kind == RelationKind::System && relation.schema_name != kSystemSchema) return;
  const bool is_built_in = relation.is_stored() && relation.schema_name == kSystemSchema;
  out.add({{"schema_name", relation.schema_name},
           {"name", relation.name},
           {"kind", std::string(is_built_in ? "system " : "").append(kind_name(relation.kind))}});
  // A connector's options may hold the means to reach another system.
  const Viewer& viewer = out.viewer();
  if (!relation.connector ? viewer.may_inspect(relation) : viewer.rights().owns(relation.permissions)) {
    out.set({{"definition", relation.definition}});
  }
}

void list_errors(Listing& out, const Relation& view) {
  if (!view.is_view() || !may_see_inputs(view, out.viewer().catalog(), out.viewer().rights())) return;
  for_each_error(out.snapshot().state(view.id), [&](const std::vector<Value>& error) {
    out.add({{"view_name", shown_name(view)},
             {"sqlstate", error[0]},
             {"message", error[1]},
             {"input", error[2]},
             {"count", error[3]}});
    return out.wanted();
  });
}

void list_partial_matches(Listing& out, const Relation& view) {
  if (!view.is_view() || !may_see_inputs(view, out.viewer().catalog(), out.viewer().rights())) return;
  for (const MatchSnapshot& pattern : out.snapshot().state(view.id).matches) {
    pattern.partial_matches([&](const PartialMatch& match) {
      out.add({{"view_name", shown_name(view)},
               {"key", match.key},
               {"matched", match.matched},
               {"rows", match.rows},
               {"started", match.started},
               {"deadline", match.deadline}});
      return out.wanted();
    });
  }
}

void list_watermark(Listing& out, const Relation& shown) {
  if (!out.viewer().may_inspect(shown)) return;
  const std::optional<HeldWatermark> mark = watermark_of(shown, out.snapshot());
  if (!mark) return;
  out.add({{"name", shown_name(shown)}, {"kind", kind_name(shown.kind)}});
  if (mark->time != kTimeMinusInfinity) out.set({{"watermark", mark->time}});
  if (const Relation& holder = *mark->holder; shown.is_view() && out.viewer().rights().may_see(holder)) {
    out.set({{"held_back_by", holder.is_view() ? "a partial match in " + holder.name : shown_name(holder)}});
  }
}

void list_view(Listing& out, const Relation& view) {
  if (!view.is_view() || !out.viewer().may_inspect(view)) return;
  out.add({{"name", shown_name(view)},
           {"stored_rows", row_count(out.viewer(), out.snapshot(), view)},
           {"state_entries", out.snapshot().state(view.id).state_entries}});
}

void list_stream(Listing& out, const Relation& stream) {
  if (stream.kind != RelationKind::Stream || stream.schema_name == kSystemSchema || !out.viewer().may_inspect(stream))
    return;
  const StreamStatus& status = out.snapshot().state(stream.id).stream.status;
  out.add({{"name", shown_name(stream)},
           {"rows_accepted", status.rows_accepted},
           {"rows_late", status.rows_late},
           {"rows_retained", status.rows_accepted - status.rows_expired},
           {"bytes_retained", status.bytes_retained}});
}

void list_indexes(Listing& out) {
  for (const Class& index : out.viewer().classes()) {
    if (!index.is_index() || index.relation->schema_name == kSystemSchema) continue;
    std::string names;
    for (size_t i = 0; i < index.width(); ++i) names += (i == 0 ? "" : ", ") + index.column(i).name;
    out.add({{"name", index.name},
             {"relation", shown_name(*index.relation)},
             {"columns", names},
             {"is_unique", index.is_unique()}});
  }
}

void list_functions(Listing& out) {
  for (const SqlFunction* function : out.viewer().functions()) {
    out.add({{"schema_name", function->schema_name},
             {"signature", function->signature()},
             {"definition", function->definition}});
  }
}

template <auto list>
void for_each_relation(Listing& out) {
  for (const Class& object : out.viewer().relations()) list(out, *object.relation);
}

/// Sinks are no relations to PostgreSQL's catalogs.
void list_relations(Listing& out) {
  for_each_relation<list_relation>(out);
  for (const auto& [id, relation] : out.viewer().catalog().relations()) {
    if (relation->sink && out.viewer().rights().may_see(*relation)) list_relation(out, *relation);
  }
}

constexpr Definition kDefinitions[] = {
    {14001, "relations", "schema_name name kind definition text", list_relations},
    {14002, "view_errors", "view_name sqlstate message input text, count int8", for_each_relation<list_errors>},
    {14003, "watermarks", "name kind text, watermark timestamp, held_back_by text", for_each_relation<list_watermark>},
    {14004, "streams", "name text, rows_accepted rows_late rows_retained bytes_retained int8",
     for_each_relation<list_stream>},
    {14005, "indexes", "name relation columns text, is_unique bool", list_indexes},
    {14006, "functions", "schema_name signature definition text", list_functions},
    {14007, "views", "name text, stored_rows state_entries int8", for_each_relation<list_view>},
    {14008, "partial_matches", "view_name key matched text, rows int8, started deadline timestamp",
     for_each_relation<list_partial_matches>},
};

}  // namespace

Definitions freshet_relations() { return kDefinitions; }

}  // namespace freshet::introspection
