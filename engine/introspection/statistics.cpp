// The pg_stat views of relations. A counter that Freshet does not keep is NULL.

#include "engine/introspection/sizes.h"
#include "engine/introspection/topics.h"

namespace freshet::introspection {
namespace {

template <bool kWithSystem>
void list_tables(Listing& out) {
  for (const Class& object : out.viewer().relations()) {
    const Relation& relation = *object.relation;
    if (object.relkind() == 'v' || (!kWithSystem && relation.kind == RelationKind::System)) continue;
    const std::optional<uint64_t> rows = row_count(out.viewer(), out.snapshot(), relation);
    out.add({{"relid", relation.id},
             {"schemaname", relation.schema_name},
             {"relname", relation.name},
             {"n_live_tup", rows}});
    if (rows && relation.kind == RelationKind::Stream) {
      out.set({{"n_tup_ins", out.snapshot().state(relation.id).stream.status.rows_accepted}});
    }
  }
}

void list_indexes(Listing& out) {
  for (const Class& index : out.viewer().classes()) {
    if (!index.is_index()) continue;
    out.add({{"relid", index.relation->id},
             {"indexrelid", index.oid},
             {"schemaname", index.relation->schema_name},
             {"relname", index.relation->name},
             {"indexrelname", index.name}});
  }
}

constexpr std::string_view kTableColumns =
    "relid oid, schemaname relname name, seq_scan seq_tup_read idx_scan idx_tup_fetch n_tup_ins n_tup_upd n_tup_del "
    "n_tup_hot_upd n_live_tup int8, n_dead_tup int8=0, n_mod_since_analyze n_ins_since_vacuum int8, last_vacuum "
    "last_autovacuum last_analyze last_autoanalyze timestamptz, vacuum_count autovacuum_count analyze_count "
    "autoanalyze_count int8=0";
constexpr std::string_view kIndexColumns =
    "relid indexrelid oid, schemaname relname indexrelname name, idx_scan idx_tup_read idx_tup_fetch int8";

constexpr Definition kDefinitions[] = {
    {12142, "pg_stat_all_tables", kTableColumns, list_tables<true>},
    {12161, "pg_stat_user_tables", kTableColumns, list_tables<false>},
    {12183, "pg_stat_all_indexes", kIndexColumns, list_indexes},
    {12192, "pg_stat_user_indexes", kIndexColumns, list_indexes},
};

}  // namespace

Definitions statistics_relations() { return kDefinitions; }

}  // namespace freshet::introspection
