#include "common/batch.h"

namespace freshet {
namespace {

template <class T>
T* gather(const T* values, std::span<const uint32_t> rows, Arena& arena) {
  T* picked = arena.allocate<T>(rows.size());
  // Bytes are copied because the slot of a NULL may hold no valid T.
  for (size_t i = 0; i < rows.size(); ++i) std::memcpy(picked + i, values + rows[i], sizeof(T));
  return picked;
}

}  // namespace

void Column::set(size_t row, const void* datum, Arena& arena) const {
  nulls[row] = datum == nullptr ? 1 : 0;
  if (datum == nullptr) return;
  if (holds_bytes(type.layout())) {
    as<String>()[row] = arena.keep(static_cast<const String*>(datum)->view());
  } else {
    std::memcpy(as<char>() + row * type.width(), datum, type.width());
  }
}

Batch Batch::allocate(const Schema& schema, size_t rows, Arena& arena) {
  Batch batch{.size = rows};
  batch.columns.reserve(schema.size());
  for (const Field& field : schema) {
    batch.columns.push_back({arena.allocate(rows * field.type.width()), arena.allocate<uint8_t>(rows), field.type});
    std::memset(batch.columns.back().nulls, 0, rows);
  }
  return batch;
}

Batch Batch::of_rows(const Schema& schema, std::span<const std::vector<Value>> rows, Arena& arena) {
  Batch batch = allocate(schema, rows.size(), arena);
  for (size_t row = 0; row < rows.size(); ++row) {
    for (size_t i = 0; i < schema.size(); ++i) batch.columns[i].set(row, rows[row][i].data(), arena);
  }
  return batch;
}

Batch Batch::slice(size_t first, size_t count) const {
  Batch part{count, columns, weights != nullptr ? weights + first : nullptr};
  for (Column& column : part.columns) {
    if (column.values == nullptr) continue;
    column.values = column.as<char>() + first * column.type.width();
    column.nulls += first;
  }
  return part;
}

Batch Batch::pick_columns(std::span<const uint32_t> indexes) const {
  Batch picked{.size = size, .weights = weights};
  picked.columns.reserve(indexes.size());
  for (const uint32_t index : indexes) picked.columns.push_back(columns[index]);
  return picked;
}

Batch Batch::pick_rows(std::span<const uint32_t> rows, Arena& arena) const {
  Batch picked{rows.size(), columns, weights != nullptr ? gather(weights, rows, arena) : nullptr};
  for (Column& column : picked.columns) {
    if (column.values == nullptr) continue;
    column.nulls = gather(column.nulls, rows, arena);
    with_layout(column.type.layout(), [&]<class T>() { column.values = gather(column.as<T>(), rows, arena); });
  }
  return picked;
}

}  // namespace freshet
