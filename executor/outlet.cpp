#include "executor/outlet.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace freshet {
namespace {

constexpr uint32_t kNowhere = UINT32_MAX;

void push_to(std::span<const Dataflow::Inlet> inlets, Worker& worker, std::span<const Batch> batches) {
  for (const Batch& batch : batches) {
    for (const Dataflow::Inlet& inlet : inlets) inlet.push(worker, batch);
  }
}

template <class T>
void scatter(std::span<const uint32_t> places, const T* from, T* to) {
  for (size_t row = 0; row < places.size(); ++row) {
    if (places[row] != kNowhere) to[places[row]] = from[row];
  }
}

/// One batch of `size` rows, in which each row of the batches lies at its place. It shares their long text.
Batch rearranged(std::span<const Batch> batches, const uint32_t* places, size_t size, Arena& arena) {
  Batch all{.size = size, .columns = batches.front().columns};
  for (Column& column : all.columns) {
    if (column.values == nullptr) continue;
    column.values = arena.allocate(size * column.type.width());
    column.nulls = arena.allocate<uint8_t>(size);
  }
  if (std::ranges::any_of(batches, [](const Batch& batch) { return batch.weights != nullptr; })) {
    std::fill_n(all.weights = arena.allocate<int64_t>(size), size, 1);
  }
  for (const Batch& batch : batches) {
    const std::span<const uint32_t> its(std::exchange(places, places + batch.size), batch.size);
    if (batch.weights != nullptr) scatter(its, batch.weights, all.weights);
    for (size_t i = 0; i < all.columns.size(); ++i) {
      const Column& to = all.columns[i];
      if (to.values == nullptr) continue;
      scatter(its, batch.columns[i].nulls, to.nulls);
      with_layout(to.type.layout(), [&]<class T>() {
        using Bytes = std::array<char, sizeof(T)>;  // A NULL holds anything, which need not be a T.
        scatter(its, batch.columns[i].as<const Bytes>(), to.as<Bytes>());
      });
    }
  }
  return all;
}

}  // namespace

Outlet::Outlet(std::span<const Dataflow::Inlet> inlets) {
  for (const Dataflow::Inlet& inlet : inlets) add(inlet);
}

void Outlet::add(const Dataflow::Inlet& inlet) {
  inlets_.push_back(inlet);
  if (!inlet.guard) return unguarded_.push_back(inlet);
  auto index = std::ranges::find(indexes_, inlet.guard->column, &Index::column);
  if (index == indexes_.end()) index = indexes_.insert(index, {inlet.guard->column});
  index->all.push_back(inlet);
  const auto [place, is_new] = index->places.try_emplace(inlet.guard->key, index->lists.size());
  if (is_new) index->lists.emplace_back();
  index->lists[place->second].push_back(inlet);
  if (inlet.guard->takes_nulls) index->lists.front().push_back(inlet);
}

void Outlet::remove(std::span<const Dataflow::Inlet> inlets) {
  std::erase_if(inlets_, [&](const Dataflow::Inlet& inlet) {
    return std::ranges::count(inlets, inlet.receiver, &Dataflow::Inlet::receiver) > 0;
  });
  *this = Outlet(inlets_);
}

size_t Outlet::rows_worth_gathering() const {
  constexpr size_t kRowsForEachValue = 64;
  constexpr size_t kMostRows = 65'536;
  size_t values = 0;
  for (const Index& index : indexes_) values = std::max(values, index.is_used() ? index.lists.size() : 0);
  return std::min(values * kRowsForEachValue, kMostRows);
}

void Outlet::push(Worker& worker, std::span<const Batch> batches) const {
  if (batches.empty()) return;
  push_to(unguarded_, worker, batches);
  for (const Index& index : indexes_) {
    if (index.is_used()) {
      route(worker, index, batches);
    } else {
      push_to(index.all, worker, batches);
    }
  }
}

/// A counting sort by list, which keeps the order of each list's rows.
void Outlet::route(Worker& worker, const Index& index, std::span<const Batch> batches) {
  const Scratch scratch(worker);
  size_t rows = 0;
  for (const Batch& batch : batches) rows += batch.size;
  const std::span<uint32_t> places(scratch->allocate<uint32_t>(rows), rows);
  std::vector<uint32_t> ends(index.lists.size() + 1);
  for (auto place = places.begin(); const Batch& batch : batches) {
    const Column& column = batch.columns[index.column];
    const uint64_t* keys = guard_keys(column, batch.size, *scratch);
    for (size_t row = 0; row < batch.size; ++row, ++place) {
      if (column.nulls[row] != 0) {
        *place = index.lists.front().empty() ? kNowhere : 0;
      } else {
        const auto found = index.places.find(keys[row]);
        *place = found != index.places.end() ? found->second : kNowhere;
      }
      if (*place != kNowhere) ++ends[*place + 1];
    }
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  for (uint32_t& place : places) {
    if (place != kNowhere) place = ends[place]++;
  }

  const Batch sorted = rearranged(batches, places.data(), ends.back(), *scratch);
  for (size_t list = 0, begin = 0; list < index.lists.size(); begin = ends[list++]) {
    if (ends[list] == begin) continue;
    const Batch part = sorted.slice(begin, ends[list] - begin);
    push_to(index.lists[list], worker, {&part, 1});
  }
}

}  // namespace freshet
