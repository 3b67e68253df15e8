#include "executor/state/row_format.h"

#include "storage/row_codec.h"

namespace freshet {

RowFormat::RowFormat(const Relation& relation)
    : relation_(relation), has_serials_(relation.query && relation.query->properties.append_only) {}

size_t RowFormat::encode(std::string& entry, const Batch& batch, size_t row) const {
  entry.clear();
  append_ordered(entry, batch, row, relation_.key);
  const size_t head = entry.size();
  append_packed(entry, batch, row);
  return head;
}

std::string_view RowFormat::row_of(std::string_view entry) const {
  if (has_serials_) return entry.substr(kSerialBytes);
  for (const uint32_t column : relation_.key) skip_ordered(entry, relation_.columns[column].type.layout());
  return entry;
}

}  // namespace freshet
