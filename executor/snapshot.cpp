#include "executor/snapshot.h"

#include <algorithm>
#include <tuple>

#include "executor/rows.h"
#include "executor/state/row_format.h"
#include "executor/state/sum_cursor.h"
#include "storage/bytes.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

std::string extended(std::string prefix, const Value& value) {
  append_ordered(prefix, value.type().layout(), value.data());
  return prefix;
}

/// The entries that a request asks for, or nothing if a bound is NULL.
std::optional<KeyRange> range_of(const RowRequest& request) {
  const auto& [lower, upper] = std::tie(request.lower, request.upper);
  std::string prefix;
  for (const Value& value : request.key) prefix = extended(std::move(prefix), value);
  if (!lower && !upper) return KeyRange::with_prefix(prefix);
  if ((lower && lower->value.is_null()) || (upper && upper->value.is_null())) return std::nullopt;

  // NULL sorts last, so the values end where it starts, and something comes after each of them.
  KeyRange range{prefix, extended(prefix, Value((lower ? lower : upper)->value.type()))};
  if (lower) {
    range.begin = extended(prefix, lower->value);
    if (!lower->inclusive) range.begin = prefix_end(range.begin);
  }
  if (upper) {
    range.end = extended(prefix, upper->value);
    if (upper->inclusive) range.end = prefix_end(*range.end);
  }
  return range;
}

/// A whole key lies in one part. Anything else may lie in any.
std::span<const IndexedRows> parts_to_search(const Relation& relation, std::span<const IndexedRows> parts,
                                             const RowRequest& request) {
  if (request.index || request.key.empty() || request.key.size() < relation.key.size()) return parts;
  uint64_t hash = 0;
  for (const Value& value : request.key) {
    hash = value.is_null()
               ? hash_null(hash)
               : with_layout(value.type().layout(), [&]<class T>() { return hash_value(hash, value.as<T>()); });
  }
  return parts.subspan(owner_of(shard_of(hash), parts.size()), 1);
}

bool same_rows(const RelationState& a, const RelationState& b) {
  const auto same = [](const IndexedRows& x, const IndexedRows& y) { return x.rows.same_version(y.rows); };
  return a.stream.status.rows_accepted == b.stream.status.rows_accepted && std::ranges::equal(a.rows, b.rows, same);
}

}  // namespace

size_t RelationState::bytes() const {
  size_t sum = state_bytes;
  for (const IndexedRows& part : rows) {
    sum += part.rows.bytes();
    for (const auto& [id, entries] : part.indexes) sum += entries.bytes();
  }
  for (const OrderedTable& part : errors) sum += part.bytes();
  return sum;
}

const Schema& error_schema() {
  static const Schema schema{
      {"sqlstate", TypeId::Text, false}, {"message", TypeId::Text, false}, {"input", TypeId::Text, false}};
  return schema;
}

const RelationState& Snapshot::state(RelationId id) const {
  return *std::ranges::lower_bound(states_, id, {}, &Item::id)->state;
}

const ConnectorProgress* Snapshot::progress(RelationId id) const {
  const auto item = std::ranges::lower_bound(states_, id, {}, &Item::id);
  return item != states_.end() && item->id == id ? item->progress.get() : nullptr;
}

void Snapshot::set_progress(RelationId id, ConnectorProgress progress) {
  std::ranges::lower_bound(states_, id, {}, &Item::id)->progress =
      std::make_shared<const ConnectorProgress>(std::move(progress));
}

void Snapshot::set_state(RelationId id, RelationState state) {
  auto place = std::ranges::lower_bound(states_, id, {}, &Item::id);
  if (place == states_.end() || place->id != id) place = states_.insert(place, {id});
  if (place->state == nullptr || !same_rows(*place->state, state)) place->changed_at = epoch;
  place->state = std::make_shared<const RelationState>(std::move(state));
}

void Snapshot::remove_state(RelationId id) {
  std::erase_if(states_, [&](const Item& item) { return item.id == id; });
}

Epoch Snapshot::changed_at(RelationId id) const {
  return std::ranges::lower_bound(states_, id, {}, &Item::id)->changed_at;
}

void Snapshot::set_changed_at(RelationId id, Epoch since) {
  std::ranges::lower_bound(states_, id, {}, &Item::id)->changed_at = since;
}

bool read_pieces(const Relation& relation, std::span<const Piece> pieces, const RowRequest& request,
                 const BatchConsumer& consume) {
  Arena arena;
  return std::ranges::all_of(pieces, [&](const Piece& piece) {
    arena.reset();
    return consume(piece.read(relation, request.wanted, arena));
  });
}

bool read_rows(const Relation& relation, std::span<const IndexedRows> parts, const IndexedRows& changes,
               const RowRequest& request, const BatchConsumer& consume) {
  const std::optional<KeyRange> range = range_of(request);
  if (!range) return true;
  const Index* index = request.index ? &relation.indexes[*request.index] : nullptr;
  const RowFormat format(relation, index);
  RowGatherer rows(relation.columns, request.wanted);
  Arena arena;
  const bool reads_values = request.wanted.empty() || std::ranges::count(request.wanted, true) > 0;
  for (const IndexedRows& part : parts_to_search(relation, parts, request)) {
    SumCursor cursor(part.ordered_by(index), changes.ordered_by(index), *range);
    const bool whole = cursor.for_each([&](const OrderedTable::Entry& entry) {
      if (entry.weight < 0) throw concurrent_update(relation);
      if (format.is_chunk(entry.key)) {
        arena.reset();
        return (rows.size() == 0 || consume(rows.take())) && consume(format.rows_of(entry.key, request.wanted, arena));
      }
      if (entry.weight > 0) rows.add(reads_values ? format.row_of(entry.key) : std::string_view(), entry.weight);
      return !rows.full() || consume(rows.take());
    });
    if (!whole) return false;
  }
  return rows.size() == 0 || consume(rows.take());
}

Error concurrent_update(const Relation& table) {
  return Error(sqlstate::kSerializationFailure, "could not serialize access due to concurrent update")
      .with_detail("Another transaction changed a row of \"" + table.name + "\" that this one changes.")
      .with_hint("Run the transaction again.");
}

}  // namespace freshet
