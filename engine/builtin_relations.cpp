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

}  // namespace

std::vector<Relation> builtin_relations() { return {dead_letters()}; }

}  // namespace freshet
