#include "engine/subscriptions/changes.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <span>
#include <string_view>

#include "executor/state/row_format.h"
#include "executor/state/stored_changes.h"
#include "storage/chunk.h"
#include "storage/memory_budget.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

std::string_view without_hidden_columns(const Relation& relation, std::string_view packed) {
  if (relation.visible_columns == relation.columns.size()) return packed;
  std::string_view rest = packed;
  for (const Field& column : std::span(relation.columns).first(relation.visible_columns)) {
    with_layout(column.type.layout(), [&]<class T>() {
      T skipped;
      read_packed(rest, column.type.layout(), &skipped);
    });
  }
  return packed.substr(0, packed.size() - rest.size());
}

Piece piece_of(const Batch& rows) {
  Piece piece{.rows = rows.size};
  append_chunk(piece.bytes, rows);
  piece.bytes.shrink_to_fit();
  return piece;
}

/// Counts a difference, which is built in memory, as a running query.
class DifferenceMemory {
 public:
  /// Throws 53200.
  void add(size_t bytes) {
    constexpr size_t kBytesBetweenChecks = size_t{1} << 20;
    if ((bytes_ += bytes) < charge_.bytes() + kBytesBetweenChecks) return;
    charge_.set(bytes_);
    try {
      make_room_for_query(bytes_);
    } catch (const Error& error) {
      if (error.code != sqlstate::kOutOfMemory) throw;
      throw Error(sqlstate::kOutOfMemory, "the changes of one epoch are too large for the server's memory budget")
          .with_hint("Subscribe again with a snapshot. Write in smaller commits, or give the server more --memory.");
    }
  }

  Piece counted(Piece piece) {
    add(piece.bytes.size());
    return piece;
  }

 private:
  size_t bytes_ = 0;
  MemoryCharge charge_{MemoryUse::Queries};
};

}  // namespace

RowParts rows_of(const RelationState& state) {
  RowParts parts;
  parts.reserve(state.rows.size());
  for (const IndexedRows& part : state.rows) parts.push_back(part.rows);
  return parts;
}

RelationPtr narrowed(const RelationPtr& relation, uint32_t width) {
  if (relation->visible_columns == width) return relation;
  auto narrow = std::make_shared<Relation>(*relation);
  narrow->visible_columns = width;
  return narrow;
}

Changes changes_from_nothing(const Relation& relation, const Snapshot& snapshot) {
  const RelationState& state = snapshot.state(relation.id);
  Changes changes{.epoch = snapshot.epoch,
                  .pieces = state.stream.pieces(),
                  .stored = rows_of(state),
                  .stored_as = narrowed(snapshot.catalog->find(relation.id), relation.visible_columns)};
  for (Piece& piece : changes.pieces) piece.first_arrival.reset();
  return changes;
}

std::vector<Piece> difference(const Relation& relation, const RowParts& before, const RowParts& after) {
  // Entries that differ may be the same row to a user, since serials and hidden columns do not show.
  std::vector<std::pair<std::string_view, int64_t>> rows;
  boost::unordered_flat_map<std::string_view, size_t> places;
  constexpr size_t kBytesBesideRow = 80;  // In those two.
  Arena copies;
  DifferenceMemory memory;
  const RowFormat format(relation);
  std::vector<Piece> pieces;
  for (size_t part = 0; part < after.size(); ++part) {
    for_each_difference(before.at(part), after[part], [&](const OrderedTable::Entry& changed) {
      const std::string_view entry = changed.key;
      // No chunk is ever removed.
      if (format.is_chunk(entry)) return pieces.push_back(memory.counted(piece_of_chunk(relation, entry)));
      const std::string_view row = copy_into(copies, without_hidden_columns(relation, format.row_of(entry)));
      memory.add(row.size() + kBytesBesideRow);
      const auto [place, is_new] = places.emplace(row, rows.size());
      if (is_new) rows.emplace_back(place->first, 0);
      int64_t& weight = rows[place->second].second;
      if (__builtin_add_overflow(weight, changed.weight, &weight)) throw too_many_copies();
    });
  }

  const Schema visible = visible_columns(relation);
  PieceBuilder builder(visible);
  for (const bool going : {true, false}) {
    for (const auto& [row, weight] : rows) {
      if (going ? weight < 0 : weight > 0) builder.add(row, weight);
      if (builder.full()) pieces.push_back(memory.counted(builder.take()));
    }
  }
  if (!builder.empty()) pieces.push_back(memory.counted(builder.take()));
  return pieces;
}

std::vector<Piece> difference_across(const Relation& old, const RowParts& before, const Relation& next,
                                     const RowParts& after) {
  NetRows net(visible_columns(old));
  const auto add = [&](const Relation& view, const RowParts& parts, int64_t sign) {
    for (const OrderedTable& part : parts) {
      const IndexedRows rows{part};
      for_each_change(view, {}, {&rows, 1}, [&](const StoredChange& change) { net.add(change.rows, sign); });
    }
  };
  add(old, before, -1);
  add(next, after, 1);
  std::vector<Piece> pieces;
  DifferenceMemory memory;
  net.read([&](const Batch& rows) { pieces.push_back(memory.counted(piece_of(rows))); });
  return pieces;
}

Piece piece_of_chunk(const Relation& relation, std::string_view entry) {
  Arena arena;
  Batch rows = RowFormat(relation).rows_of(entry, std::vector(relation.visible_columns, true), arena);
  rows.columns.resize(relation.visible_columns);
  return piece_of(rows);
}

Schema visible_columns(const Relation& relation) {
  return {relation.columns.begin(), relation.columns.begin() + relation.visible_columns};
}

void PieceBuilder::add(std::string_view packed, int64_t weight) {
  rows_.add(packed, weight);
  bytes_ += packed.size();
}

bool PieceBuilder::full() const {
  constexpr size_t kTargetBytes = size_t{256} << 10;
  return rows_.full() || bytes_ >= kTargetBytes;
}

Piece PieceBuilder::take() {
  bytes_ = 0;
  return piece_of(rows_.take());
}

}  // namespace freshet
