#include "executor/state/row_format.h"

#include "storage/chunk.h"
#include "storage/row_codec.h"

namespace freshet {

RowFormat::RowFormat(const Relation& relation, const Index* index)
    : relation_(relation),
      head_columns_(index != nullptr ? index->columns : relation.key),
      has_serials_(index == nullptr && relation.is_view() && relation.query->properties.append_only),
      has_chunks_(has_serials_ || (relation.sink && !relation.key.empty() && relation.query->properties.append_only)) {}

size_t RowFormat::encode(std::string& entry, const Batch& batch, size_t row) const {
  entry.clear();
  append_ordered(entry, batch, row, head_columns_);
  const size_t head = entry.size();
  append_packed(entry, batch, row);
  return head;
}

Batch RowFormat::rows_of(std::string_view entry, std::vector<bool> wanted, Arena& arena) const {
  entry = row_of(entry).substr(sizeof kChunkMark);
  wanted.resize(relation_.columns.size(), wanted.empty());
  return read_chunk(entry, relation_.columns, wanted, arena);
}

std::string_view RowFormat::row_of(std::string_view entry) const {
  if (has_serials_) return entry.substr(kSerialBytes);
  for (const uint32_t column : head_columns_) skip_ordered(entry, relation_.columns[column].type.layout());
  return entry;
}

}  // namespace freshet
