#include "codegen/grouping.h"

#include <algorithm>

#include "codegen/runtime.h"

namespace freshet::codegen {
namespace {

constexpr size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

}  // namespace

void Cell::set(Entry* entry, const void* datum) const {
  reinterpret_cast<char*>(entry)[presence] = datum != nullptr ? 1 : 0;
  if (holds_bytes(type.layout())) {
    const String empty;
    runtime::assign_text(bytes(entry), datum != nullptr ? datum : &empty);
  } else if (datum != nullptr) {
    std::memcpy(bytes(entry), datum, type.width());
  }
}

EntryLayout::EntryLayout(const Grouping& grouping) {
  uint32_t next_presence = offsetof(Entry, marks) + 1;
  for (const Field& key : grouping.keys) keys.push_back({.type = key.type, .presence = next_presence++});
  for (const Fold& fold : grouping.folds) {
    if (fold.kind == Fold::Kind::Accumulate) {
      folds.push_back({.type = fold.type, .state_size = static_cast<uint32_t>(fold.accumulator->state_size)});
    } else {
      folds.push_back({.type = fold.type, .presence = next_presence++});
    }
  }

  size = next_presence;
  for (auto* cells : {&keys, &folds}) {
    for (Cell& cell : *cells) {
      const size_t width = cell.state_size > 0 ? round_up(cell.state_size, 8) : cell.type.width();
      cell.offset = static_cast<uint32_t>(round_up(size, std::min<size_t>(width, 8)));
      size = cell.offset + width;
    }
  }
  size = round_up(size, 8);
}

}  // namespace freshet::codegen
