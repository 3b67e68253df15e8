#include "executor/state/group_record.h"

#include <cstring>

#include "common/archive.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

void read_cell(std::string_view& bytes, const codegen::Cell& cell, codegen::Entry* entry) {
  if (cell.state_size > 0) {
    if (bytes.size() < cell.state_size) Reader::corrupt();
    std::memcpy(cell.bytes(entry), bytes.data(), cell.state_size);
    bytes.remove_prefix(cell.state_size);
    return;
  }
  Decimal room;  // The widest datum.
  cell.set(entry, read_packed(bytes, cell.type.layout(), &room) ? &room : nullptr);
}

}  // namespace

void append_group_key(std::string& out, const codegen::EntryLayout& layout, const codegen::Entry* entry) {
  for (const codegen::Cell& cell : layout.keys) append_packed(out, cell.type.layout(), cell.get(entry));
}

void append_group_value(std::string& out, const codegen::EntryLayout& layout, codegen::Entry* entry) {
  put_varint(out, entry->hash);
  put_varint(out, zigzag(entry->weight));
  put_varint(out, (entry->marks & mark::kShown) != 0 ? 1 : 0);
  for (const codegen::Cell& cell : layout.folds) {
    if (cell.state_size > 0) {
      out.append(cell.bytes(entry), cell.state_size);
    } else {
      append_packed(out, cell.type.layout(), cell.get(entry));
    }
  }
}

uint64_t hash_in_group_value(std::string_view value) { return Reader(value).varint(); }

void read_group_key(std::string_view& key, const codegen::EntryLayout& layout, codegen::Entry* entry) {
  for (const codegen::Cell& cell : layout.keys) read_cell(key, cell, entry);
}

void read_group_value(std::string_view& value, const codegen::EntryLayout& layout, codegen::Entry* entry) {
  Reader head(value);
  head.varint();
  entry->weight = unzigzag(head.varint());
  if (head.varint() != 0) entry->marks |= mark::kShown;
  value = head.rest();
  for (const codegen::Cell& cell : layout.folds) read_cell(value, cell, entry);
}

}  // namespace freshet
