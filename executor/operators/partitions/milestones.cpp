#include "executor/operators/partitions/milestones.h"

#include <algorithm>
#include <array>
#include <utility>

#include "plan/reach.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

constexpr size_t kRowsInStretch = 16;

bool has_tree(const plan::WindowCall& call) {
  return call.kind == plan::WindowCall::Kind::Aggregate && plan::slides(call);
}

/// Gives `visit` each of the rows as a batch, with its copies.
void unpack_each(Worker& worker, const Schema& schema, Milestones::Rows rows, const auto& visit) {
  const Scratch scratch(worker);
  const Batch batch = Batch::allocate(schema, 1, *scratch);
  for (const PartitionCursor::Row& row : rows) {
    std::string_view packed = SortedRow(row.entry).packed;
    read_packed(packed, batch, 0);
    visit(batch, row.after);
  }
}

}  // namespace

Milestones::Milestones(const plan::Window& plan, const Schema& input, std::string_view partition, Prefix base)
    : plan_(plan), input_(input) {
  milestones_.push_back({std::string(partition), kTimeMinusInfinity, std::move(base)});
}

size_t Milestones::bytes() const {
  constexpr size_t kBytesPerCall = 3 * sizeof(std::string) + 64;
  return milestones_.size() *
         (sizeof(Milestone) + milestones_.back().entry.size() + plan_.calls.size() * kBytesPerCall);
}

void Milestones::prepare_for(Worker& worker, const OrderedTable& table, std::string_view change) {
  while (milestones_.size() > 1 && milestones_.back().entry >= change) milestones_.pop_back();
  for (Tree& tree : trees_) {
    for (size_t height = 0; height < tree.size(); ++height) tree[height].resize((milestones_.size() - 1) >> height);
  }

  std::array<PartitionCursor::Row, kRowsInStretch + 1> rows;
  std::array<std::string, kRowsInStretch + 1> entries;
  size_t count = 0;
  for (auto cursor = table.seek(milestones_.back().entry); cursor.valid() && cursor.entry().key < change;
       cursor.next()) {
    rows[count] = {entries[count] = cursor.entry().key, cursor.entry().weight, cursor.entry().weight};
    if (++count < rows.size()) continue;
    add_stretch(worker, rows);
    rows.front() = {entries.front() = entries.back(), rows.back().before, rows.back().after};
    count = 1;
  }
}

/// The last of `rows` is the first of the next stretch.
void Milestones::add_stretch(Worker& worker, Rows rows) {
  const std::string_view next = rows.back().entry;
  const Rows stretch = rows.first(rows.size() - 1);
  milestones_.push_back({std::string(next), time_in(SortedRow(next).packed, input_, plan_.settles->column),
                         extended(worker, milestones_.back().prefix, rows, stretch.size()),
                         milestones_.back().latest_starts});
  if (std::ranges::none_of(plan_.calls, plan::slides)) return;

  std::vector<int64_t>& latest = milestones_.back().latest_starts;
  latest.resize(plan_.calls.size(), kTimeMinusInfinity);
  std::vector<std::string> folds(plan_.calls.size());
  unpack_each(worker, input_, stretch, [&](const Batch& row, int64_t copies) {
    for (size_t i = 0; i < folds.size(); ++i) {
      const plan::WindowCall& call = plan_.calls[i];
      if (has_tree(call)) fold_row(folds[i], call.aggregate, row, copies);
      const void* limit = call.frame.start.limit ? row.columns[*call.frame.start.limit].at(0) : nullptr;
      if (limit != nullptr) latest[i] = std::max(latest[i], *static_cast<const int64_t*>(limit));
    }
  });
  trees_.resize(folds.size());
  for (size_t call = 0; call < folds.size(); ++call) {
    if (has_tree(plan_.calls[call])) add_leaf(call, std::move(folds[call]));
  }
}

void Milestones::add_leaf(size_t call, std::string fold) {
  Tree& tree = trees_[call];
  for (size_t height = 0;; ++height) {
    if (height == tree.size()) tree.emplace_back();
    std::vector<std::string>& level = tree[height];
    level.push_back(std::move(fold));
    if (level.size() % 2 != 0) return;
    fold = level[level.size() - 2];
    merge_folds(fold, level.back(), plan_.calls[call].aggregate, input_);
  }
}

std::string Milestones::fold_between(size_t call, size_t first, size_t last) const {
  std::string fold;
  while (has_tree(plan_.calls[call]) && first < last) {
    size_t height = 0;
    while (first % (size_t{2} << height) == 0 && first + (size_t{2} << height) <= last) ++height;
    merge_folds(fold, trees_[call][height][first >> height], plan_.calls[call].aggregate, input_);
    first += size_t{1} << height;
  }
  return fold;
}

Prefix Milestones::extended(Worker& worker, Prefix prefix, Rows rows, size_t end) const {
  for (size_t i = 0; i < end; ++i) {
    prefix.rows += rows[i].after;
    prefix.peers += rows[i].after;
    if (are_peers(plan_, rows, i, i + 1)) continue;
    ++prefix.groups;
    prefix.peers = 0;
  }
  if (std::ranges::any_of(plan_.calls, plan::is_running)) {
    unpack_each(worker, input_, rows.first(end),
                [&](const Batch& row, int64_t copies) { prefix.fold(plan_, row, copies); });
  }
  return prefix;
}

bool are_peers(const plan::Window& window, Milestones::Rows rows, size_t a, size_t b) {
  return b < rows.size() && peer_key(window, SortedRow(rows[a].entry)) == peer_key(window, SortedRow(rows[b].entry));
}

}  // namespace freshet
