#include "executor/operators/groups/seen_values.h"

#include "executor/operators/groups/group_values.h"
#include "executor/rows.h"
#include "storage/bytes.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

/// Leaves in each the bits that were not set.
void set_bits(OrderedTable& table, std::span<TreeEntry> entries) {
  constexpr size_t kBlock = 256;  // Their leaves stay in the cache.
  std::array<int64_t, kBlock> sums{};
  std::vector<TreeEntry> excesses;
  for (size_t first = 0; first < entries.size(); first += kBlock) {
    const std::span<TreeEntry> block = entries.subspan(first, std::min(kBlock, entries.size() - first));
    table.add_sorted(block, sums.data());
    excesses.clear();
    for (size_t i = 0; i < block.size(); ++i) {
      const int64_t known = (sums[i] - block[i].weight) & block[i].weight;
      if (known != 0) excesses.push_back({block[i].key, -known, block[i].shard});
      block[i].weight -= known;
    }
    table.add_sorted(excesses);
  }
}

}  // namespace

SeenValues::SeenValues(FlowContext& context, const codegen::EntryLayout& layout, Layout value_layout)
    : layout_(layout),
      value_layout_(value_layout),
      seen_(context.crew),
      arrivals_(context.crew.size()),
      news_(context.crew.size()) {
  context.state.push_back(&seen_);
}

std::optional<size_t> SeenValues::add_column(uint32_t column) {
  const auto place = static_cast<size_t>(std::ranges::find(columns_, column) - columns_.begin());
  if (place == kMostColumns) return std::nullopt;
  if (place == columns_.size()) columns_.push_back(column);
  return place;
}

void SeenValues::add(Worker& worker, const Batch& batch, const EqualRows& groups) {
  const Scratch scratch(worker);
  const Column values = Batch::allocate({{.type = batch.columns[columns_[0]].type}}, batch.size, *scratch).columns[0];
  const std::span bits(scratch->allocate<uint8_t>(batch.size), batch.size);
  std::ranges::fill(bits, 0);
  with_layout(value_layout_, [&]<class T>() {
    for (size_t place = 0; place < columns_.size(); ++place) {
      const Column& column = batch.columns[columns_[place]];
      for (size_t row = 0; row < batch.size; ++row) {
        const T* from = column.nulls[row] == 0 ? column.as<T>() : values.as<T>();
        std::memmove(values.as<T>() + row, from + row, sizeof(T));
        bits[row] |= static_cast<uint8_t>((column.nulls[row] ^ 1U) << place);
      }
    }
  });
  for (size_t row = 0; row < batch.size; ++row) values.nulls[row] = bits[row] == 0 || batch.weight(row) == 0 ? 1 : 0;
  const EqualRows alike(groups, values, *scratch);
  for (size_t row = 0; row < batch.size; ++row) bits[alike.leaders[row]] |= bits[row];

  const std::vector<uint32_t> keys = first_columns(layout_.keys.size());
  std::string entry;
  for (size_t row = 0; row < batch.size; ++row) {
    if (alike.leaders[row] != row || values.nulls[row] != 0) continue;
    entry.clear();
    append_ordered(entry, batch, row, keys);
    const auto key_size = static_cast<uint32_t>(entry.size());
    append_ordered(entry, value_layout_, values.at(row));
    if (holds_bytes(value_layout_)) append_packed(entry, value_layout_, values.at(row));
    entry += static_cast<char>(bits[row]);
    arrivals_.send(worker, {entry, 1, shard_of(groups.hashes[row])}, bytes_of(key_size));
  }
}

void SeenValues::begin_round(const Worker& worker) {
  constexpr size_t kAhead = 16;
  const std::vector<TreeEntry> sent = arrivals_.receive(worker);
  if (sent.empty()) return;
  auto& [copies, entries, groups] = *(news_[worker.index()] = std::make_unique<News>());
  entries.reserve(sent.size());
  for (size_t i = 0; i < sent.size(); ++i) {
    if (i + kAhead < sent.size()) prefetch(sent[i + kAhead].key);
    const std::string_view key = sent[i].key.substr(0, sent[i].key.size() - 1);
    const int64_t bits = static_cast<uint8_t>(sent[i].key.back());
    if (!entries.empty() && entries.back().key == key) {
      entries.back().weight |= bits;
      continue;
    }
    entries.push_back({copy_into(copies, key), bits, sent[i].shard});  // They are read in this order from now on.
    if (!groups.empty() && key.starts_with(groups.back().first)) continue;
    const auto group_size = load_bytes<uint32_t>(sent[i].key.data() + sent[i].key.size());
    groups.emplace_back(entries.back().key.substr(0, group_size), entries.size() - 1);
  }
  set_bits(seen_.part(worker), entries);
}

void SeenValues::for_each_new(const Worker& worker, const codegen::Entry* group,
                              const std::function<void(size_t, const void*)>& visit) const {
  if (news_[worker.index()] == nullptr) return;
  const auto& [copies, entries, groups] = *news_[worker.index()];
  const std::string key = ordered_key_of(layout_, group);
  const auto found = std::ranges::lower_bound(groups, key, {}, &std::pair<std::string_view, size_t>::first);
  if (found == groups.end() || found->first != key) return;
  for (size_t i = found->second; i < (found + 1 == groups.end() ? entries.size() : found[1].second); ++i) {
    if (entries[i].weight == 0) continue;
    std::string_view value = entries[i].key.substr(key.size());
    if (holds_bytes(value_layout_)) skip_ordered(value, value_layout_);  // An integer's two forms are the same.
    Decimal room;                                                        // The widest datum.
    read_packed(value, value_layout_, &room);
    for (auto bits = static_cast<unsigned>(entries[i].weight); bits != 0; bits &= bits - 1)
      visit(static_cast<size_t>(std::countr_zero(bits)), &room);
  }
}

void SeenValues::end_round() {
  for (std::unique_ptr<News>& news : news_) news.reset();
  arrivals_.clear();
}

void SeenValues::forget(const Worker& worker, const codegen::Entry* group) {
  seen_.erase_prefix(worker, ordered_key_of(layout_, group));
}

}  // namespace freshet
