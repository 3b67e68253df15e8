#include "executor/state/remainder.h"

#include <algorithm>
#include <atomic>

#include "storage/memory_budget.h"

namespace freshet {
namespace {

constexpr uint64_t kMostBytesInMemory = uint64_t{64} << 20;
constexpr uint64_t kBudgetShares = 16;

std::atomic<uint64_t> bytes_in_memory = 0;

std::shared_ptr<Remainder> with_room(std::vector<bool> logged, uint64_t size) {
  if (bytes_in_memory + size > std::min(kMostBytesInMemory, memory_usage().budget / kBudgetShares)) return nullptr;
  auto remainder = std::make_shared<Remainder>(std::move(logged), nullptr, 0, size);
  bytes_in_memory += size;
  return remainder;
}

void mark_scanned(const plan::Node& node, RelationId relation, std::vector<bool>& columns) {
  if (const auto* scan = std::get_if<plan::Scan>(&node.op); scan != nullptr && scan->relation == relation) {
    for (const uint32_t column : scan->columns) {
      if (column < columns.size()) columns[column] = true;
    }
  }
  for (const plan::Node& input : node.inputs) mark_scanned(input, relation, columns);
}

}  // namespace

std::vector<bool> logged_columns(const Catalog& catalog, const Relation& stream, size_t count) {
  std::vector<bool> columns(count, !stream.retention.keeps_nothing() || stream.versions_of);
  for (const auto& [id, reader] : catalog.relations()) {
    if (reader->query) mark_scanned(*reader->query, stream.id, columns);
  }
  return columns;
}

std::shared_ptr<const Remainder> Remainder::in_memory(std::vector<bool> logged, std::string_view chunk) {
  auto remainder = with_room(std::move(logged), chunk.size());
  if (remainder != nullptr) remainder->bytes = chunk;
  return remainder;
}

std::shared_ptr<const Remainder> Remainder::of_source(std::vector<bool> logged, const BatchSource& source) {
  if (!std::ranges::equal(logged, source.gives, std::logical_or())) return nullptr;
  auto remainder = with_room(std::move(logged), source.bytes);
  if (remainder != nullptr) remainder->decode = source.decode;
  return remainder;
}

Remainder::~Remainder() {
  if (file == nullptr) bytes_in_memory -= size;
}

bool Remainder::has_any(const std::vector<bool>& columns) const {
  for (size_t column = 0; column < columns.size(); ++column) {
    if (columns[column] && has(column)) return true;
  }
  return false;
}

}  // namespace freshet
