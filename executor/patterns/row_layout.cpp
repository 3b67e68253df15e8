#include "executor/patterns/row_layout.h"

#include <algorithm>
#include <cstring>

#include "common/archive.h"
#include "common/ordering.h"
#include "executor/rows.h"
#include "storage/row_codec.h"

namespace freshet::patterns {
namespace {

constexpr size_t aligned(size_t bytes) { return (bytes + 7) & ~size_t{7}; }

}  // namespace

RowLayout::RowLayout(const Schema& input, std::span<const Need> needs, size_t truths) : truths_(truths) {
  for (size_t i = 0; i < input.size(); ++i) {
    cells_.push_back({input[i].type, input[i].type.layout(), needs[i], size_});
    if (needs[i] != Need::Never) size_ += aligned(input[i].type.width());
  }
  for (Cell& cell : cells_) {
    if (cell.need != Need::Never) cell.null_offset = size_++;
  }
  truths_offset_ = size_;
  size_ = aligned(size_ + truths);
}

char* RowLayout::spread(const Batch& batch, Arena& arena) const {
  const size_t stride = size_;
  char* rows = arena.allocate(batch.size * stride);
  std::memset(rows, 0, batch.size * stride);
  for (size_t i = 0; i < cells_.size(); ++i) {
    const Cell cell = cells_[i];
    if (cell.need == Need::Never) continue;
    const Column column = batch.columns[i];
    with_layout(cell.layout, [&]<class T>() {
      char* row = rows;
      for (size_t at = 0; at < batch.size; ++at, row += stride) {
        if (column.nulls[at] != 0) {
          row[cell.null_offset] = 1;
        } else if constexpr (std::is_base_of_v<String, T>) {
          new (row + cell.offset) String(arena.keep(column.as<T>()[at].view()));
        } else {
          new (row + cell.offset) T(column.as<T>()[at]);
        }
      }
    });
  }
  return rows;
}

void RowLayout::pack(std::string& out, Row row, Need least) const {
  out.append(row + truths_offset_, truths_);
  for (const Cell& cell : cells_) {
    if (cell.need >= least) append_packed(out, cell.layout, cell.at(row));
  }
}

Row RowLayout::unpack(std::string_view& bytes, Need least, Arena& arena) const {
  char* row = arena.allocate(size_);
  if (bytes.size() < truths_) Reader::corrupt();
  bytes.remove_prefix(bytes.copy(row + truths_offset_, truths_));
  for (const Cell& cell : cells_) {
    if (cell.need >= least) row[cell.null_offset] = read_packed(bytes, cell.layout, row + cell.offset) ? 0 : 1;
  }
  return row;
}

std::unique_ptr<char[]> RowLayout::copy(Row row, Need least) const {
  const auto long_text = [&](const Cell& cell) {
    const auto* text =
        static_cast<const String*>(cell.need >= least && holds_bytes(cell.layout) ? cell.at(row) : nullptr);
    return text != nullptr && !text->is_inline() ? text->view() : std::string_view();
  };
  size_t bytes = size_;
  for (const Cell& cell : cells_) bytes += long_text(cell).size();
  auto owned = std::make_unique_for_overwrite<char[]>(bytes);
  char* end = std::copy_n(row, size_, owned.get());
  for (const Cell& cell : cells_) {
    const std::string_view text = long_text(cell);
    if (text.empty()) continue;
    text.copy(end, text.size());
    new (owned.get() + cell.offset) String({end, text.size()});
    end += text.size();
  }
  return owned;
}

uint64_t RowLayout::hash(Row row, std::span<const uint32_t> columns) const {
  uint64_t hash = 0;
  for (const uint32_t column : columns) hash = hash_datum(hash, cells_[column].layout, at(row, column));
  return hash;
}

bool RowLayout::equal(Row a, Row b, std::span<const uint32_t> columns) const {
  return std::ranges::all_of(columns, [&](uint32_t column) {
    return compare_datums(cells_[column].layout, at(a, column), at(b, column)) == 0;
  });
}

int RowLayout::compare(Row a, Row b, std::span<const plan::SortKey> keys) const {
  for (const plan::SortKey& key : keys) {
    const Cell& cell = cells_[key.column];
    if (const int order = compare_datums(cell.layout, cell.at(a), cell.at(b), key); order != 0) return order;
  }
  return 0;
}

std::string RowLayout::describe(Row row, std::span<const uint32_t> columns) const {
  std::vector<Value> values;
  for (const uint32_t column : columns) values.push_back(Value::copy_of(cells_[column].type, at(row, column)));
  return describe_values(values);
}

std::string RowLayout::describe(Row row) const {
  std::vector<uint32_t> columns = first_columns(cells_.size());
  std::erase_if(columns, [&](uint32_t column) { return cells_[column].need != Need::Always; });
  return describe(row, columns);
}

bool identical(Type type, const void* a, const void* b) {
  if (a == nullptr || b == nullptr) return a == b;
  if (holds_bytes(type.layout())) return equal(*static_cast<const String*>(a), *static_cast<const String*>(b));
  return std::memcmp(a, b, type.width()) == 0;
}

uint64_t hash_datum(uint64_t hash, Layout layout, const void* datum) {
  if (datum == nullptr) return hash_null(hash);
  return with_layout(layout, [&]<class T>() { return hash_value(hash, *static_cast<const T*>(datum)); });
}

int compare_datums(Layout layout, const void* a, const void* b, const plan::SortKey& key) {
  if (a == nullptr || b == nullptr) return (int{a == nullptr} - int{b == nullptr}) * (key.nulls_first ? -1 : 1);
  if (key.descending) std::swap(a, b);
  return with_layout(layout, [&]<class T>() { return compare(*static_cast<const T*>(a), *static_cast<const T*>(b)); });
}

}  // namespace freshet::patterns
