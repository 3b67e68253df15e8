#include "executor/time/grid/merger.h"

#include <algorithm>
#include <cstring>

#include "executor/rows.h"

namespace freshet {

Merger::Merger(const WindowGroups& groups, Worker& worker) : groups_(groups), worker_(worker) {
  for (const auto* cells : {&groups.layout.keys, &groups.layout.folds}) {
    for (const codegen::Cell& cell : *cells) {
      if (cell.state_size == 0 && holds_bytes(cell.type.layout())) text_cells_.push_back(cell);
    }
  }
}

Merger::~Merger() {
  for (const auto& block : blocks_) {
    for (size_t i = 0; i < kBlockEntries; ++i) release_text(reinterpret_cast<Entry*>(&block[i * groups_.layout.size]));
  }
}

Merger::Entry* Merger::vacant() {
  const size_t size = groups_.layout.size;
  if (vacant_.empty()) {
    char* block = blocks_.emplace_back(std::make_unique<char[]>(kBlockEntries * size)).get();
    for (size_t i = 0; i < kBlockEntries; ++i) vacant_.push_back(reinterpret_cast<Entry*>(block + i * size));
  }
  Entry* entry = vacant_.back();
  vacant_.pop_back();
  return entry;
}

Merger::Entry* Merger::blank() { return static_cast<Entry*>(std::memset(vacant(), 0, groups_.layout.size)); }

void Merger::give(const Entry* key, int64_t start, int64_t end, Entry* one, Entry* other, int64_t weight) {
  Entry* result = blank();
  groups_.copy_key(result, key);
  if (one != nullptr) merge(result, one);
  if (other != nullptr) merge(result, other);
  add_result({result, start, end, weight});
}

void Merger::give(int64_t start, int64_t end, std::span<const Slice> slices, int64_t weight) {
  if (slices.empty()) return;
  const Entry* first = slices.front().entry;
  auto* result = static_cast<Entry*>(std::memcpy(vacant(), first, groups_.layout.size));
  for (const codegen::Cell& cell : text_cells_) {
    std::memset(cell.bytes(result), 0, sizeof(String));
    cell.set(result, cell.get(first));
  }
  for (const Slice& slice : slices.subspan(1)) merge(result, slice.entry);
  add_result({result, start, end, weight});
}

void Merger::add_result(Result result) {
  results_.push_back(result);
  release(result.entry);
  if (results_.size() >= kMaxResults) flush();
}

void Merger::flush() {
  if (!targets_.empty()) {
    groups_.context.check_cancelled();
    codegen::Frame frame{.sources = sources_.data(), .targets = targets_.data()};
    groups_.merge.run(frame, 0, targets_.size());
    targets_.clear();
    sources_.clear();
  }
  std::erase_if(results_, [](const Result& result) { return result.entry->weight == 0; });
  if (!results_.empty()) push_results();
  results_.clear();
  if (!text_cells_.empty()) std::ranges::for_each(released_, [this](Entry* entry) { release_text(entry); });
  vacant_.insert(vacant_.end(), released_.begin(), released_.end());
  released_.clear();
}

void Merger::push_results() {
  const Scratch scratch(worker_);
  const size_t count = results_.size();
  CallContext calls{.arena = &*scratch};
  Batch rows = Batch::allocate(groups_.finished, count, *scratch);
  if (std::ranges::any_of(results_, [](const Result& result) { return result.weight != 1; })) {
    rows.weights = scratch->allocate<int64_t>(count);
  }
  auto** entries = scratch->allocate<Entry*>(count);
  for (size_t i = 0; i < count; ++i) {
    entries[i] = results_[i].entry;
    groups_.set_times(entries[i], results_[i].start, results_[i].end);
    if (rows.weights != nullptr) rows.weights[i] = results_[i].weight;
  }
  codegen::Frame frame{.context = &calls,
                       .weights = rows.weights,
                       .output = rows.columns.data(),
                       .output_weights = rows.weights,
                       .sources = entries};
  groups_.context.run(worker_, groups_.finish, frame, count, [&](size_t row) {
    std::vector<Value> key;
    const auto add = [&](const codegen::Cell& cell) {
      key.push_back(Value::copy_of(cell.type, cell.get(entries[row])));
    };
    std::ranges::for_each(std::span(groups_.layout.keys).first(groups_.plan.key_count), add);
    std::ranges::for_each(std::span(groups_.layout.folds).first(2), add);
    return describe_values(key);
  });
  rows.size = frame.output_size;
  rows.columns.erase(rows.columns.begin() + groups_.plan.key_count);
  if (rows.size > 0 && !groups_.next.satisfied()) groups_.next.push(worker_, rows);
}

void Merger::release_text(Entry* entry) const {
  for (const codegen::Cell& cell : text_cells_) cell.set(entry, nullptr);
}

}  // namespace freshet
