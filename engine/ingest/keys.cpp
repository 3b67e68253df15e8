#include "engine/ingest/keys.h"

#include <algorithm>

#include "common/archive.h"
#include "engine/builtin_relations.h"
#include "engine/commit/table_changes.h"
#include "executor/state/row_format.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

/// More than one, so that the table shrinks after a burst, and few enough that no commit is held up.
constexpr size_t kMaxForgottenAtOnce = 64;

Batch as_row(const Relation& table, const KeyedAnswer& answer, Arena& arena) {
  const std::vector<Value> values[] = {{
      Value::of(TypeId::Oid, int64_t{answer.key.relation}),
      Value::of(TypeId::Oid, int64_t{answer.key.role}),
      Value::text(answer.key.text),
      Value::of(TypeId::TimestampTz, answer.committed_at),
      Value::text(answer.digest, TypeId::Bytea),
      Value::of(TypeId::Int64, static_cast<int64_t>(answer.rows)),
      Value::text(to_bytes(answer.remarks), TypeId::Bytea),
  }};
  return Batch::of_rows(table.columns, values, arena);
}

KeyedAnswer answer_in(const Batch& row) {
  const auto number = [&](size_t column) { return *row.columns[column].as<int64_t>(); };
  const auto bytes = [&](size_t column) { return std::string(row.columns[column].as<String>()->view()); };
  return {.key = {static_cast<RelationId>(number(0)), static_cast<RoleId>(number(1)), bytes(2)},
          .committed_at = number(3),
          .digest = bytes(4),
          .rows = static_cast<uint64_t>(number(5)),
          .remarks = from_bytes<std::vector<KeyedAnswer::Remark>>(bytes(6))};
}

Batch unpacked(const Relation& table, std::string_view packed, Arena& arena) {
  Batch row = Batch::allocate(table.columns, 1, arena);
  read_packed(packed, row, 0);
  return row;
}

bool has_expired(const Batch& row, int64_t now) { return answer_in(row).committed_at <= now - kIngestKeyLifetime; }

}  // namespace

void KeyedAnswer::add(std::span<const Notice> notices) {
  for (const Notice& notice : notices) {
    remarks.push_back({notice.severity, std::string(notice.code), notice.message, notice.hint});
  }
}

RelationPtr ingest_keys_in(const Catalog& catalog) { return catalog.find(kIngestKeysId); }

std::optional<KeyedAnswer> find_answer(const Snapshot& snapshot, const IngestKey& key, int64_t now) {
  const Relation& table = *ingest_keys_in(*snapshot.catalog);
  Arena arena;
  TableChanges rows(table, snapshot.state(table.id).rows.front(), {});
  const auto packed = rows.find_same(nullptr, as_row(table, {key}, arena), 0);
  if (!packed) return std::nullopt;
  const Batch row = unpacked(table, *packed, arena);
  return has_expired(row, now) ? std::nullopt : std::optional(answer_in(row));
}

Piece stage_draft(const Relation& table, const KeyedAnswer& answer, Stager& stager) {
  Arena arena;
  return stager.stage(as_row(table, answer, arena));
}

void settle_ingest_key(const LiveState& state, RowFiles& files, CommitRecord& record, std::span<const Notice> notices) {
  const auto write = std::ranges::find(record.writes, kIngestKeysId, &Write::relation);
  if (write == record.writes.end()) return;
  const Relation& table = *ingest_keys_in(state.catalog());
  Arena arena;
  KeyedAnswer answer =
      answer_in(write->pieces.at(0).read(table.columns, std::vector(table.columns.size(), true), arena));
  answer.committed_at = record.time;
  answer.add(notices);
  Stager stager(files, table);
  write->pieces =
      stage_changes(table, changes_to_remember(table, state.table_rows(table.id), answer, kMaxIngestKeys), stager);
}

OrderedTable changes_to_remember(const Relation& table, IndexedRows rows, const KeyedAnswer& answer, size_t max_keys) {
  rows.follow(table);
  TableChanges changes(table, rows, {});
  size_t count = rows.rows.size();
  Arena arena;
  const Batch fresh = as_row(table, answer, arena);
  if (const auto packed = changes.find_same(nullptr, fresh, 0)) {
    const Batch earlier = unpacked(table, *packed, arena);
    if (has_expired(earlier, answer.committed_at)) count -= changes.erase(earlier, 0) ? 1 : 0;
  }
  changes.insert(fresh, 0);
  ++count;

  const Index& by_time = table.indexes.front();
  const RowFormat format(table, &by_time);
  OrderedTable::Cursor oldest = rows.ordered_by(&by_time).seek({});
  for (size_t i = 0; i < kMaxForgottenAtOnce && oldest.valid(); ++i, oldest.next()) {
    const Batch row = unpacked(table, format.row_of(oldest.entry().key), arena);
    if (count <= max_keys && !has_expired(row, answer.committed_at)) break;
    count -= changes.erase(row, 0) ? 1 : 0;
  }
  return changes.changes().rows;
}

}  // namespace freshet
