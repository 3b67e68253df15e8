#include "engine/commit/logged_form.h"

#include <algorithm>

#include "common/archive.h"

namespace freshet {
namespace {

/// Calls `visit` with each piece of a record that lies in a file. `R` is Record or const Record.
template <class R, class Visit>
void for_each_staged_piece(R& record, const Visit& visit) {
  const auto visit_writes = [&](auto& holder) {
    if constexpr (requires { holder.writes; }) {
      for (auto& write : holder.writes) {
        for (auto& piece : write.pieces) {
          if (piece.in_file()) visit(piece);
        }
      }
    }
  };
  std::visit(visit_writes, record);
}

LoggedRecord whole(const Record& record) {
  LoggedRecord logged{to_bytes(record)};
  logged.footprint = footprint_of(record, logged.bytes.size());
  return logged;
}

}  // namespace

Footprint footprint_of(const Record& record, size_t record_bytes) {
  Footprint footprint{.replay_bytes = record_bytes};
  for_each_staged_piece(record, [&](const Piece& piece) {
    if (std::ranges::find(footprint.files, piece.file) != footprint.files.end()) return;
    footprint.files.push_back(piece.file);
    footprint.replay_bytes += piece.file->size();
  });
  return footprint;
}

LoggedRecord logged_form(const Record& record) {
  const auto* commit = std::get_if<CommitRecord>(&record);
  if (commit == nullptr ||
      std::ranges::none_of(commit->advances, [](const auto& it) { return it.recipe.has_value(); })) {
    return whole(record);
  }
  CommitRecord lean{.time = commit->time, .advances = commit->advances};
  uint64_t left_out = 0;
  for (const Write& write : commit->writes) {
    const auto advance = std::ranges::find(commit->advances, write.relation, &SourceAdvance::relation);
    if (advance == commit->advances.end() || !advance->recipe) {
      lean.writes.push_back(write);
      continue;
    }
    lean.writes.push_back({.relation = write.relation, .watermark = write.watermark, .late_rows = write.late_rows});
    for (const Piece& piece : write.pieces) left_out += piece.logged_bytes();
  }
  LoggedRecord logged = whole(std::move(lean));
  logged.footprint.replay_bytes += left_out;
  return logged;
}

Record read_record(std::string_view bytes, RowFiles& files) {
  auto record = from_bytes<Record>(bytes);
  for_each_staged_piece(record, [&](Piece& piece) { piece.file = files.find(piece.file_id); });
  return record;
}

}  // namespace freshet
