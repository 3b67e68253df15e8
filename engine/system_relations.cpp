#include "engine/system_relations.h"

#include <set>

#include "executor/rows.h"

namespace freshet {
namespace {

using Row = std::vector<Value>;
using AddRow = std::function<bool(Row)>;

Value bigint(uint64_t count) { return Value::of(TypeId::Int64, static_cast<int64_t>(count)); }

void list_relation(const Relation& relation, const Snapshot& /*snapshot*/, const AddRow& add) {
  add({Value::text(relation.schema_name), Value::text(relation.name), Value::text(kind_name(relation.kind)),
       Value::text(relation.definition)});
}

void list_errors(const Relation& relation, const Snapshot& snapshot, const AddRow& add) {
  if (!relation.is_view()) return;
  for_each_error(snapshot.state(relation.id), [&](Row row) {
    row.insert(row.begin(), Value::text(relation.name));
    return add(std::move(row));
  });
}

void list_watermark(const Relation& relation, const Snapshot& snapshot, const AddRow& add) {
  const auto watermark_of = [&](const Relation& stream) { return snapshot.state(stream.id).stream.status.watermark; };
  const Relation* slowest = relation.event_time ? &relation : nullptr;
  if (relation.is_view()) {
    for (const RelationPtr& input : upstream_relations(*relation.query, *snapshot.catalog)) {
      if (input->event_time && (slowest == nullptr || watermark_of(*input) < watermark_of(*slowest))) {
        slowest = input.get();
      }
    }
  }
  if (slowest == nullptr) return;
  const int64_t watermark = watermark_of(*slowest);
  add({Value::text(relation.name), Value::text(kind_name(relation.kind)),
       Value::copy_of(TypeId::Timestamp, watermark == kTimeMinusInfinity ? nullptr : &watermark),
       relation.is_view() ? Value::text(slowest->name) : Value(TypeId::Text)});
}

void list_stream(const Relation& relation, const Snapshot& snapshot, const AddRow& add) {
  if (relation.kind != RelationKind::Stream) return;
  const StreamStatus& status = snapshot.state(relation.id).stream.status;
  add({Value::text(relation.name), bigint(status.rows_accepted), bigint(status.rows_late),
       bigint(status.rows_accepted - status.rows_expired), bigint(status.bytes_retained)});
}

struct SystemRelation {
  std::string name;
  Schema columns;
  void (*list)(const Relation& subject, const Snapshot& snapshot, const AddRow& add);  // For each relation there is.
};

/// The id of each is its place here, from 1.
const std::vector<SystemRelation>& system_relations() {
  using enum TypeId;
  static const std::vector<SystemRelation> all{
      {"relations", {{"schema_name", Text}, {"name", Text}, {"kind", Text}, {"definition", Text}}, list_relation},
      {"view_errors",
       {{"view_name", Text}, {"sqlstate", Text}, {"message", Text}, {"input", Text}, {"count", Int64}},
       list_errors},
      {"watermarks",
       {{"name", Text}, {"kind", Text}, {"watermark", Timestamp}, {"held_back_by", Text}},
       list_watermark},
      {"streams",
       {{"name", Text},
        {"rows_accepted", Int64},
        {"rows_late", Int64},
        {"rows_retained", Int64},
        {"bytes_retained", Int64}},
       list_stream},
  };
  return all;
}

}  // namespace

void add_system_relations(Catalog& catalog) {
  RelationId id = 0;
  for (const SystemRelation& relation : system_relations()) {
    catalog.add({.id = ++id,
                 .kind = RelationKind::System,
                 .schema_name = std::string(kSystemSchema),
                 .name = relation.name,
                 .columns = relation.columns,
                 .visible_columns = static_cast<uint32_t>(relation.columns.size())});
  }
}

void read_system_relation(const Relation& relation, const Snapshot& snapshot, const BatchConsumer& consume) {
  std::vector<Row> rows;
  bool wanted = true;
  const auto flush = [&] {
    Arena arena;
    wanted = wanted && consume(Batch::of_rows(relation.columns, rows, arena));
    rows.clear();
  };
  for (const auto& [id, subject] : snapshot.catalog->relations()) {
    system_relations()[relation.id - 1].list(*subject, snapshot, [&](Row row) {
      rows.push_back(std::move(row));
      if (rows.size() == Batch::kTargetRows) flush();
      return wanted;
    });
  }
  if (!rows.empty()) flush();
}

void for_each_error(const RelationState& view, const std::function<bool(Row)>& visit) {
  RowGatherer rows(error_schema());
  for (const OrderedTable& part : view.errors) {
    for (auto cursor = part.seek({}); cursor.valid(); cursor.next()) {
      rows.add(cursor.entry().key, 1);
      const Batch error = rows.take();
      if (!visit({error.value(0, 0), error.value(0, 1), error.value(0, 2), bigint(cursor.entry().weight)})) return;
    }
  }
}

std::vector<RelationPtr> upstream_relations(const plan::Node& root, const Catalog& catalog) {
  std::vector<RelationPtr> found;
  std::set<RelationId> seen;
  const auto add_inputs = [&](const plan::Node& query) {
    for (const RelationId id : plan::scanned_relations(query)) {
      if (seen.insert(id).second) found.push_back(catalog.find(id));
    }
  };
  add_inputs(root);
  for (size_t next = 0; next < found.size();) {
    if (const RelationPtr relation = found[next++]; relation->is_view()) add_inputs(*relation->query);
  }
  return found;
}

}  // namespace freshet
