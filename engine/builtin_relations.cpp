#include "engine/builtin_relations.h"

namespace freshet {
namespace {

Relation builtin(RelationId id, RelationKind kind, std::string name, Schema columns) {
  const auto count = static_cast<uint32_t>(columns.size());
  return {.id = id,
          .kind = kind,
          .schema_name = std::string(kSystemSchema),
          .name = std::move(name),
          .columns = std::move(columns),
          .visible_columns = count,
          .rules = std::vector<ColumnRule>(count)};
}

Relation dead_letters() {
  Relation stream = builtin(kDeadLettersId, RelationKind::Stream, "dead_letters",
                            {{"failed_at", TypeId::TimestampTz, false},
                             {"source", TypeId::Text, false},
                             {"position", TypeId::Text, false},
                             {"reason", TypeId::Text, false},
                             {"key", TypeId::Bytea},
                             {"value", TypeId::Bytea}});
  stream.arrival = stream.visible_columns;
  stream.columns.push_back({"$arrival", TypeId::Int64, false});
  return stream;
}

/// See engine/ingest/keys.h.
Relation ingest_keys() {
  Relation table = builtin(kIngestKeysId, RelationKind::Table, "ingest_keys",
                           {{"relation", TypeId::Oid, false},
                            {"role", TypeId::Oid, false},
                            {"key", TypeId::Text, false},
                            {"committed_at", TypeId::TimestampTz, false},
                            {"digest", TypeId::Bytea, false},
                            {"rows", TypeId::Int64, false},
                            {"notices", TypeId::Bytea, false}});
  table.key = {0, 1, 2};
  table.key_name = "ingest_keys_pkey";
  table.key_id = kIngestKeysId + 1;
  table.indexes = {{.name = "ingest_keys_committed_at_idx", .columns = {3}, .id = kIngestKeysId + 2}};
  return table;
}

}  // namespace

std::vector<Relation> builtin_relations() { return {dead_letters(), ingest_keys()}; }

}  // namespace freshet
