#include "executor/state/versions.h"

#include <algorithm>

#include "storage/chunk.h"

namespace freshet {

Batch as_versions(Batch rows, bool ended, Arena& arena) {
  const Column flags = Batch::allocate({{.type = TypeId::Bool}}, rows.size, arena).columns.front();
  std::fill_n(flags.as<bool>(), rows.size, ended);
  rows.columns.push_back(flags);
  return rows;
}

std::vector<Piece> pieces_from_start(const Snapshot& snapshot, const Relation& stream) {
  const StreamState& history = snapshot.state(stream.id).stream;
  std::vector<Piece> retained = history.pieces();
  if (!stream.versions_of || history.status.rows_expired == 0) return retained;

  // Versions expire in order of arrival, so one that is retained ties with a key's latest only if that is retained too.
  const Relation& table = *snapshot.catalog->find(*stream.versions_of);
  const IndexedRows& rows = snapshot.state(table.id).rows.front();
  const IndexedRows ends{history.ended_keys};
  auto arrival = -static_cast<int64_t>(rows.rows.size() + ends.rows.size());
  std::vector<Piece> pieces;
  for (const IndexedRows* part : {&rows, &ends}) {
    read_rows(table, {part, 1}, {}, {std::vector(table.columns.size(), true)}, [&](const Batch& batch) {
      Arena arena;
      Piece& piece = pieces.emplace_back(Piece{.rows = batch.size, .first_arrival = arrival});
      piece.note_times(batch.columns[stream.event_time->column]);
      append_chunk(piece.bytes, as_versions(batch, part == &ends, arena));
      arrival += static_cast<int64_t>(batch.size);
      return true;
    });
  }
  std::ranges::move(retained, std::back_inserter(pieces));
  return pieces;
}

}  // namespace freshet
