#include "engine/subscriptions/backlog.h"

#include <algorithm>
#include <utility>

#include "engine/subscriptions/change_log.h"

namespace freshet {

void Backlog::add(const Relation& relation, Epoch first, const Snapshot& snapshot, std::span<const Write> writes) {
  if (bytes_ > ChangeLog::kMaxBytes) throw too_far_behind(relation);
  RowParts rows = rows_of(snapshot.state(relation.id));
  size_t bytes = 1;
  for (const OrderedTable& part : rows) bytes += part.bytes();
  const size_t room = std::clamp<size_t>(kMaxPinnedBytes / bytes, 2, kMaxVersions);
  if (versions_.size() < room || versions_.back().changes.epoch <= boundary_) versions_.push_back({{.first = first}});

  Version& version = versions_.back();
  version.changes.epoch = snapshot.epoch;
  version.rows = std::move(rows);
  version.relation = snapshot.catalog->find(relation.id);
  if (relation.kind != RelationKind::Stream) return;
  for (const Write& write : writes) {
    if (write.relation != relation.id) continue;
    for (const Piece& piece : write.pieces) {
      version.changes.pieces.push_back(piece);
      bytes_ += piece.bytes.size();
    }
  }
}

std::vector<Backlog::Version> Backlog::take() {
  bytes_ = 0;
  return std::exchange(versions_, {});
}

}  // namespace freshet
