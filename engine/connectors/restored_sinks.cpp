#include "engine/connectors/restored_sinks.h"

#include <fcntl.h>

#include <algorithm>

#include "common/archive.h"
#include "engine/commit/record.h"
#include "storage/bytes.h"

namespace freshet {
namespace {

struct Note {
  uint64_t changes;
  uint64_t check;
};

}  // namespace

std::filesystem::path RestoredSinks::path_of(RelationId sink) const { return folder_ / numbered_name(sink, ".sink"); }

std::optional<uint64_t> RestoredSinks::changes_of(RelationId sink) const {
  if (!std::filesystem::exists(path_of(sink))) return std::nullopt;
  Note note{};
  File(path_of(sink), O_RDONLY).read(0, reinterpret_cast<char*>(&note), sizeof note);
  if (note.check != checksum(bytes_of(note.changes))) throw damaged(path_of(sink), "it has a wrong checksum");
  return note.changes;
}

void RestoredSinks::forget(RelationId sink) const {
  if (!std::filesystem::exists(folder_)) return;
  remove_file(path_of(sink));
  sync_folder(folder_);
}

void RestoredSinks::add_to(const FolderCopy& copy, std::string_view manifest) const {
  const auto contents = from_bytes<Manifest>(manifest);
  for (const Relation& sink : contents.catalog.relations) {
    const auto item = std::ranges::find(contents.stored, sink.id, &Manifest::Item::relation);
    if (!sink.sink || item == contents.stored.end()) continue;
    const uint64_t changes = changes_of(sink.id).value_or(item->stream.rows_accepted);
    copy.add_contents(path_of(sink.id), bytes_of(Note{changes, checksum(bytes_of(changes))}));
  }
}

}  // namespace freshet
