#include "engine/system_relations.h"

#include <set>

#include "executor/rows.h"

namespace freshet {
namespace {

using Row = std::vector<Value>;
using AddRow = std::function<bool(Row)>;

Value bigint(uint64_t count) { return Value::of(TypeId::Int64, static_cast<int64_t>(count)); }

/// With its schema, unless that is public.
Value shown_name(const Relation& relation) {
  return Value::text(relation.schema_name == kPublicSchema ? relation.name
                                                           : relation.schema_name + "." + relation.name);
}

void list_relation(const Relation& relation, const Snapshot& /*snapshot*/, const AddRow& add) {
  if (relation.versions_of) return;
  add({Value::text(relation.schema_name), Value::text(relation.name), Value::text(kind_name(relation.kind)),
       Value::text(relation.definition)});
}

void list_errors(const Relation& relation, const Snapshot& snapshot, const AddRow& add) {
  if (!relation.is_view()) return;
  for_each_error(snapshot.state(relation.id), [&](Row row) {
    row.insert(row.begin(), shown_name(relation));
    return add(std::move(row));
  });
}

void list_watermark(const Relation& relation, const Snapshot& snapshot, const AddRow& add) {
  std::optional<int64_t> least;
  Value holder(TypeId::Text);
  const auto consider = [&](int64_t watermark, Value name) {
    if (least && *least <= watermark) return;
    least = watermark;
    if (relation.is_view()) holder = std::move(name);
  };
  std::vector<RelationPtr> inputs;
  if (relation.is_view()) inputs = upstream_relations(*relation.query, *snapshot.catalog);
  inputs.push_back(snapshot.catalog->find(relation.id));
  for (const RelationPtr& input : inputs) {
    if (input->event_time) consider(snapshot.state(input->id).stream.status.watermark, shown_name(*input));
  }
  if (!least) return;
  for (const RelationPtr& input : inputs) {
    if (!input->is_view()) continue;
    consider(snapshot.state(input->id).match_watermark, Value::text("a partial match in " + input->name));
  }
  add({shown_name(relation), Value::text(kind_name(relation.versions_of ? RelationKind::Table : relation.kind)),
       Value::copy_of(TypeId::Timestamp, *least == kTimeMinusInfinity ? nullptr : &*least), std::move(holder)});
}

void list_view(const Relation& relation, const Snapshot& snapshot, const AddRow& add) {
  if (!relation.is_view()) return;
  const RelationState& state = snapshot.state(relation.id);
  add({shown_name(relation), bigint(state.view_rows), bigint(state.state_entries)});
}

void list_partial_matches(const Relation& relation, const Snapshot& snapshot, const AddRow& add) {
  if (!relation.is_view()) return;
  const auto timestamp = [](const Value& time) { return Value::copy_of(TypeId::Timestamp, time.data()); };
  for (const MatchSnapshot& pattern : snapshot.state(relation.id).matches) {
    pattern.partial_matches([&](const PartialMatch& match) {
      return add({shown_name(relation), Value::text(match.key), Value::text(match.matched), bigint(match.rows),
                  timestamp(match.started), timestamp(match.deadline)});
    });
  }
}

void list_stream(const Relation& relation, const Snapshot& snapshot, const AddRow& add) {
  if (relation.kind != RelationKind::Stream || relation.versions_of) return;
  const StreamStatus& status = snapshot.state(relation.id).stream.status;
  add({shown_name(relation), bigint(status.rows_accepted), bigint(status.rows_late),
       bigint(status.rows_accepted - status.rows_expired), bigint(status.bytes_retained)});
}

void list_indexes(const Relation& relation, const Snapshot& /*snapshot*/, const AddRow& add) {
  const auto list = [&](const std::string& name, std::span<const uint32_t> columns, bool unique) {
    std::string names;
    for (const uint32_t column : columns) names += (names.empty() ? "" : ", ") + relation.columns[column].name;
    add({Value::text(name), shown_name(relation), Value::text(names), Value::of(TypeId::Bool, unique)});
  };
  if (!relation.key_name.empty()) list(relation.key_name, relation.key, true);
  for (const Index& index : relation.indexes) list(index.name, index.columns, index.unique);
}

void list_functions(const Snapshot& snapshot, const AddRow& add) {
  for (const auto& [id, function] : snapshot.catalog->functions()) {
    add({Value::text(function->schema_name), Value::text(function->signature()), Value::text(function->definition)});
  }
}

template <auto list>
void for_each_relation(const Snapshot& snapshot, const AddRow& add) {
  for (const auto& [id, relation] : snapshot.catalog->relations()) list(*relation, snapshot, add);
}

struct SystemRelation {
  std::string name;
  Schema columns;
  void (*list)(const Snapshot& snapshot, const AddRow& add);
};

/// The id of each is its place here, from 1.
const std::vector<SystemRelation>& system_relations() {
  using enum TypeId;
  static const std::vector<SystemRelation> all{
      {"relations",
       {{"schema_name", Text}, {"name", Text}, {"kind", Text}, {"definition", Text}},
       for_each_relation<list_relation>},
      {"view_errors",
       {{"view_name", Text}, {"sqlstate", Text}, {"message", Text}, {"input", Text}, {"count", Int64}},
       for_each_relation<list_errors>},
      {"watermarks",
       {{"name", Text}, {"kind", Text}, {"watermark", Timestamp}, {"held_back_by", Text}},
       for_each_relation<list_watermark>},
      {"streams",
       {{"name", Text},
        {"rows_accepted", Int64},
        {"rows_late", Int64},
        {"rows_retained", Int64},
        {"bytes_retained", Int64}},
       for_each_relation<list_stream>},
      {"indexes",
       {{"name", Text}, {"relation", Text}, {"columns", Text}, {"is_unique", Bool}},
       for_each_relation<list_indexes>},
      {"functions", {{"schema_name", Text}, {"signature", Text}, {"definition", Text}}, list_functions},
      {"views", {{"name", Text}, {"stored_rows", Int64}, {"state_entries", Int64}}, for_each_relation<list_view>},
      {"partial_matches",
       {{"view_name", Text},
        {"key", Text},
        {"matched", Text},
        {"rows", Int64},
        {"started", Timestamp},
        {"deadline", Timestamp}},
       for_each_relation<list_partial_matches>},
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
  system_relations()[relation.id - 1].list(snapshot, [&](Row row) {
    rows.push_back(std::move(row));
    if (rows.size() == Batch::kTargetRows) flush();
    return wanted;
  });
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
      RelationPtr input = catalog.find(id);  // The rows given to a sequel are in no catalog.
      if (input != nullptr && seen.insert(id).second) found.push_back(std::move(input));
    }
  };
  add_inputs(root);
  for (size_t next = 0; next < found.size();) {
    if (const RelationPtr relation = found[next++]; relation->is_view()) add_inputs(*relation->query);
  }
  return found;
}

}  // namespace freshet
