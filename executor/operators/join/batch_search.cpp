#include "executor/operators/join/batch_search.h"

#include "executor/equal_rows.h"
#include "executor/operators/join/changes.h"
#include "executor/rows.h"

namespace freshet::join {
namespace {

constexpr uint32_t kLeftOut = UINT32_MAX;

/// A search that finds more for each of its rows probably spans what lies between their bounds.
constexpr size_t kMostFoundPerRow = 4;

constexpr size_t kMostFoundBytes = size_t{4} << 20;

/// So many rows that come pay for hashing one that is stored.
constexpr size_t kRowsWorthHashing = 32;

/// One search for each group of rows, by the widest of their bounds. All rows of the batch can match.
class Round {
 public:
  /// `leaders` names the group of each row, as in EqualRows, or is kLeftOut.
  Round(Worker& worker, const Pairing& pairing, const Batch& batch, std::span<const uint32_t> leaders, uint8_t* matched)
      : worker_(worker), pairing_(pairing), batch_(batch), leaders_(leaders), matched_(matched) {
    std::fill_n(groups_, batch.size, Group());
    for (const uint32_t leader : leaders) {
      if (leader != kLeftOut) ++groups_[leader].size;
    }
  }

  /// Returns whether it has given up any group.
  bool run(const ShardedRows& stored, std::span<const uint64_t> hashes) {
    const std::vector<std::vector<Search>> by_owner = plan(stored.part_count(), hashes);
    bool has_given_up = false;
    for (size_t owner = 0; owner < by_owner.size(); ++owner) {
      const OrderedTable& part = stored.part_at(owner);
      for (size_t i = 0; i < by_owner[owner].size() && !part.empty(); ++i) {
        part.fetch_ahead(by_owner[owner], i, [](const Search& search) { return search.edges.lower; });
        has_given_up |= !fetch(part, by_owner[owner][i]);
      }
    }
    flush();
    return has_given_up;
  }

  bool is_given_up(uint32_t row) const { return groups_[leaders_[row]].is_given_up; }

 private:
  struct Group {
    uint32_t size = 0;
    uint32_t first = 0;  // In `found_`.
    uint32_t last = 0;
    bool is_given_up = false;
  };

  struct Search {
    uint32_t leader = 0;
    Encoder::Search edges;
  };

  /// For each leader, the row of its group whose bound lets most through.
  const uint32_t* find_widest(const Side::Bound& bound) const {
    auto* widest = scratch_->allocate<uint32_t>(batch_.size);
    const Column& column = batch_.columns[bound.column];
    with_layout(column.type.layout(), [&]<class T>() {
      const int sign = bound.upper ? 1 : -1;
      for (uint32_t row = 0; row < batch_.size; ++row) {
        widest[row] = row;
        if (leaders_[row] == kLeftOut) continue;
        uint32_t& best = widest[leaders_[row]];
        best = sign * compare(column.as<T>()[row], column.as<T>()[best]) > 0 ? row : best;
      }
    });
    return widest;
  }

  std::vector<std::vector<Search>> plan(size_t owners, std::span<const uint64_t> hashes) const {
    std::vector<const uint32_t*> widest;
    for (const Side::Bound& bound : pairing_.side.bounds) widest.push_back(find_widest(bound));
    std::vector<std::vector<Search>> by_owner(owners);
    std::vector<uint32_t> rows_by_bound(widest.size());
    Encoder encoder(pairing_.side);
    for (uint32_t row = 0; row < batch_.size; ++row) {
      if (leaders_[row] != row) continue;
      for (size_t i = 0; i < widest.size(); ++i) rows_by_bound[i] = widest[i][row];
      const auto [key_size, lower, upper] = encoder.search_of(batch_, row, rows_by_bound);
      by_owner[owner_of(shard_of(hashes[row]), owners)].push_back(
          {row, {key_size, copy_into(*scratch_, lower), copy_into(*scratch_, upper)}});
    }
    return by_owner;
  }

  bool is_full() const { return found_.size() >= Batch::kTargetRows || found_bytes_ >= kMostFoundBytes; }

  /// False if it gives the group up.
  bool fetch(const OrderedTable& part, const Search& search) {
    Group& group = groups_[search.leader];
    const bool may_be_too_wide = group.size > 1 && !pairing_.side.bounds.empty();
    const size_t bytes_before = found_bytes_;
    group.first = group.last = static_cast<uint32_t>(found_.size());
    for (auto cursor = part.seek(search.edges.lower); cursor.valid(); cursor.next()) {
      const OrderedTable::Entry entry = cursor.entry();
      if (entry.key >= search.edges.upper) break;
      if (may_be_too_wide && (group.last - group.first >= kMostFoundPerRow * group.size ||
                              found_bytes_ - bytes_before > kMostFoundBytes)) {
        found_.resize(group.last = group.first);
        group.is_given_up = true;
        return false;
      }
      found_.push_back({copy_into(*copies_, row_of(pairing_.other, entry.key, search.edges.key_size)), entry.weight});
      found_bytes_ += entry.key.size();
      ++group.last;
      if (!may_be_too_wide && is_full()) flush();
    }
    if (is_full()) flush();
    return true;
  }

  void flush() {
    if (found_.empty()) return;
    const Scratch scratch(worker_);
    RowGatherer others(pairing_.other.schema);
    for (const OrderedTable::Entry& row : found_) others.borrow(row.key, row.weight);
    auto* runs = scratch->allocate<Partners::Run>(batch_.size);
    size_t count = 0;
    for (uint32_t row = 0; row < batch_.size; ++row) {
      if (leaders_[row] == kLeftOut) continue;
      const Group& group = groups_[leaders_[row]];
      runs[count] = {row, group.first, group.last};
      count += group.first < group.last ? 1 : 0;
    }
    Partners partners{.others = others.take(), .runs = {runs, count}};
    pairing_.narrow(batch_, partners);
    pairing_.give(worker_, batch_, partners, matched_);
    for (Group& group : std::span(groups_, batch_.size)) group.first = group.last = 0;
    found_.clear();
    found_bytes_ = 0;
    copies_->reset();
  }

  Worker& worker_;
  const Pairing& pairing_;
  const Batch& batch_;
  std::span<const uint32_t> leaders_;
  uint8_t* matched_;
  Scratch scratch_{worker_};
  Scratch copies_{worker_};
  Group* groups_ = scratch_->allocate<Group>(batch_.size);  // By leader.
  std::vector<OrderedTable::Entry> found_;                  // Packed rows.
  size_t found_bytes_ = 0;
};

std::span<const uint32_t> rows_where(size_t rows, Arena& arena, const auto& is_wanted) {
  auto* wanted = arena.allocate<uint32_t>(rows);
  size_t count = 0;
  for (uint32_t row = 0; row < rows; ++row) {
    wanted[count] = row;
    count += is_wanted(row) ? 1 : 0;
  }
  return {wanted, count};
}

}  // namespace

BatchSearch::BatchSearch(Worker& worker, const plan::Node& node, const Pairing& pairing, const ShardedRows& stored,
                         size_t rows_to_come)
    : pairing_(pairing), stored_(stored) {
  if (rows_to_come < Batch::kTargetRows || stored.size() * kRowsWorthHashing > rows_to_come ||
      stored.bytes() > kMostFoundBytes)
    return;
  hashed_.emplace(node, pairing.other.input);
  RowGatherer rows(pairing.other.schema);
  for (size_t owner = 0; owner < stored.part_count(); ++owner) {
    stored.part_at(owner).in_blocks([&](std::span<const OrderedTable::Entry> block) {
      for (const OrderedTable::Entry& entry : block) rows.borrow(row_of(pairing.other, entry.key), entry.weight);
      hashed_->push(worker, rows.take());
    });
  }
  hashed_->seal(worker);
}

void BatchSearch::join(Worker& worker, const Batch& batch) const {
  const Side& side = pairing_.side;
  const Scratch scratch(worker);
  const auto show_alone = [&](const Batch& rows, const auto& is_alone) {
    if (!side.shows_alone(false)) return;
    if (const auto alone = rows_where(rows.size, *scratch, is_alone); !alone.empty())
      pairing_.next.push(worker, side.alone(rows.pick_rows(alone, *scratch), false, *scratch));
  };
  const auto has_nulls = [&](uint32_t column) { return std::memchr(batch.columns[column].nulls, 1, batch.size); };
  Batch rows = batch;
  if (std::ranges::any_of(side.required, has_nulls)) {
    const auto can_match = [&](uint32_t row) { return side.can_match(batch, row); };
    show_alone(batch, std::not_fn(can_match));
    rows = batch.pick_rows(rows_where(batch.size, *scratch, can_match), *scratch);
  }
  if (rows.size == 0) return;

  uint8_t* matched = side.shows_alone(false) ? scratch->allocate<uint8_t>(rows.size) : nullptr;
  if (matched != nullptr) std::memset(matched, 0, rows.size);
  if (hashed_) {
    Partners partners = hashed_->partners_of(side, rows, *scratch);
    pairing_.narrow(rows, partners);
    pairing_.give(worker, rows, partners, matched);
  } else {
    search_tables(worker, rows, matched);
  }
  show_alone(rows, [&](uint32_t row) { return matched[row] == 0; });
}

void BatchSearch::search_tables(Worker& worker, const Batch& batch, uint8_t* matched) const {
  const Scratch scratch(worker);
  const EqualRows keys(batch, pairing_.side.keys, *scratch);
  Round by_key(worker, pairing_, batch, keys.leaders, matched);
  if (!by_key.run(stored_, keys.hashes)) return;
  std::vector<uint32_t> singles(batch.size);
  for (uint32_t row = 0; row < batch.size; ++row) singles[row] = by_key.is_given_up(row) ? row : kLeftOut;
  Round(worker, pairing_, batch, singles, matched).run(stored_, keys.hashes);
}

}  // namespace freshet::join
