#include "executor/operators/join/match_tracker.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "storage/bytes.h"

namespace freshet::join {
namespace {

/// The rows of a key that have a match lie all on one side of an edge, which the other side's least or greatest row
/// sets. With no range the edge is before or after the whole key. Only the rows that the edge passes over flip.
class SearchTracker : public MatchTracker {
 public:
  SearchTracker(const OrderedTable& rows, const Side& other_side, const OrderedTable& other_rows,
                std::span<const Change> other_changes)
      : rows_(rows),
        other_side_(other_side),
        other_rows_(other_rows),
        matches_below_(other_side.bounds.empty() || other_side.bounds.front().upper) {
    for (const Change& change : other_changes) {
      if (!old_edges_.empty() && old_edges_.back().first == change.key()) continue;
      old_edges_.emplace_back(change.key(), edge(change.key()));
    }
  }

  bool has_match(const Change& change) override {
    if (change.key() != last_key_) {
      last_key_ = change.key();
      last_edge_ = edge(last_key_);
    }
    return (change.entry() < last_edge_) == matches_below_;
  }

  void settle(const Flip& flip) override {
    last_key_ = {};
    if (rows_.empty()) return;
    for (const auto& [key, before] : old_edges_) {
      const std::string after = edge(key);
      if (after == before) continue;
      const bool matched = (after > before) == matches_below_;
      const auto [from, to] = std::minmax(before, after);
      for (auto cursor = rows_.seek(from); cursor.valid() && cursor.entry().key < to; cursor.next()) {
        flip(cursor.entry().key, cursor.entry().weight, matched);
      }
    }
  }

 private:
  std::string edge(std::string_view key) const {
    const bool wants_greatest = other_side_.order && matches_below_;
    const OrderedTable::Cursor best = wants_greatest ? other_rows_.last_with_prefix(key) : other_rows_.seek(key);
    if (!best.valid() || !best.entry().key.starts_with(key)) return matches_below_ ? std::string(key) : prefix_end(key);
    if (!other_side_.order) return prefix_end(key);
    const std::string_view entry = best.entry().key;
    std::string edge(entry.substr(0, entry.size() - row_of(other_side_, entry, key.size()).size()));
    make_edge(edge, other_side_.bounds.front());
    return edge;
  }

  const OrderedTable& rows_;
  const Side& other_side_;
  const OrderedTable& other_rows_;
  bool matches_below_;
  std::vector<std::pair<std::string_view, std::string>> old_edges_;  // Of the keys that the other side changes.
  std::string_view last_key_;
  std::string last_edge_;
};

int64_t weight_of(const OrderedTable& table, std::string_view entry) {
  const OrderedTable::Cursor cursor = table.seek(entry);
  return cursor.valid() && cursor.entry().key == entry ? cursor.entry().weight : 0;
}

class CountTracker : public MatchTracker {
 public:
  CountTracker(const OrderedTable& rows, OrderedTable& counts) : rows_(rows), counts_(counts) {}

  bool has_match(const Change& change) override { return weight_of(counts_, change.entry()) != 0; }

  void count(std::string_view entry, Shard shard, int64_t matches) override { gains_.add(entry, matches, shard); }

  void settle(const Flip& flip) override {
    for (auto cursor = gains_.seek({}); cursor.valid(); cursor.next()) {
      const OrderedTable::Entry gain = cursor.entry();
      const int64_t matches = counts_.add(gain.key, gain.weight, gain.shard);
      if (matches == 0 || matches == gain.weight) flip(gain.key, weight_of(rows_, gain.key), matches != 0);
    }
  }

 private:
  const OrderedTable& rows_;
  OrderedTable& counts_;
  OrderedTable gains_;  // Summed over the step, so that a row which trades one match for another does not flip.
};

}  // namespace

std::unique_ptr<MatchTracker> track_by_search(const OrderedTable& rows, const Side& other_side,
                                              const OrderedTable& other_rows, std::span<const Change> other_changes) {
  return std::make_unique<SearchTracker>(rows, other_side, other_rows, other_changes);
}

std::unique_ptr<MatchTracker> track_by_count(const OrderedTable& rows, OrderedTable& counts) {
  return std::make_unique<CountTracker>(rows, counts);
}

}  // namespace freshet::join
