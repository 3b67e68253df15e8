#include "executor/state/remainder.h"

#include <algorithm>
#include <atomic>

#include "storage/memory_budget.h"

namespace freshet {
namespace {

constexpr uint64_t kMostBytesInMemory = uint64_t{64} << 20;
constexpr uint64_t kBudgetShares = 16;

std::atomic<uint64_t> bytes_in_memory = 0;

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
  if (bytes_in_memory + chunk.size() > std::min(kMostBytesInMemory, memory_usage().budget / kBudgetShares))
    return nullptr;
  auto remainder = std::make_shared<Remainder>(std::move(logged), nullptr, 0, chunk.size());
  remainder->bytes = chunk;
  bytes_in_memory += chunk.size();
  return remainder;
}

Remainder::~Remainder() { bytes_in_memory -= bytes.size(); }

bool Remainder::has_any(const std::vector<bool>& columns) const {
  for (size_t column = 0; column < columns.size(); ++column) {
    if (columns[column] && has(column)) return true;
  }
  return false;
}

}  // namespace freshet
