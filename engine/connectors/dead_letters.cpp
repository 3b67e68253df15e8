#include "engine/connectors/dead_letters.h"

#include "engine/builtin_relations.h"
#include "engine/connectors/outside_text.h"
#include "engine/system_relations.h"

namespace freshet {
namespace {

void set_bytes(const Column& column, size_t row, const std::optional<std::string>& bytes) {
  column.nulls[row] = bytes ? 0 : 1;
  column.as<String>()[row] = bytes ? String(*bytes) : String("");
}

}  // namespace

Piece stage_dead_letters(Stager& stager, const Relation& source, std::span<const DeadLetter> letters, int64_t now) {
  static const Schema kColumns = [] {
    const Relation stream = builtin_relations().front();
    return Schema(stream.columns.begin(), stream.columns.begin() + stream.visible_columns);
  }();
  Arena arena;
  const Batch rows = Batch::allocate(kColumns, letters.size(), arena);
  const String name = arena.keep(shown_name(source));
  for (size_t row = 0; row < rows.size; ++row) {
    const DeadLetter& letter = letters[row];
    rows.columns[0].as<int64_t>()[row] = now;
    rows.columns[1].as<String>()[row] = name;
    rows.columns[2].as<String>()[row] = arena.keep(as_valid_text(letter.position));
    rows.columns[3].as<String>()[row] = arena.keep(as_valid_text(letter.reason));
    set_bytes(rows.columns[4], row, letter.key);
    set_bytes(rows.columns[5], row, letter.value);
  }
  return stager.stage(rows);
}

}  // namespace freshet
