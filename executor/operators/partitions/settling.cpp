// A milestone is a SortedRow whose packed part is a Prefix. Its sort key is a byte 0 and then the rest of its row's
// entry inverted, so that a cursor walks milestones from the latest back. That of a base is a byte 1.

#include "executor/operators/partitions/settling.h"

#include <algorithm>
#include <string>

#include "storage/row_codec.h"

namespace freshet {
namespace {

using Row = PartitionCursor::Row;

constexpr size_t kRowsBetweenMilestones = 16;

std::string base_key(std::string_view partition) { return std::string(partition) + '\1'; }

void append_inverted(std::string& out, std::string_view bytes) {
  for (const char byte : bytes) out.push_back(static_cast<char>(~byte));
}

std::string milestone_key(std::string_view partition, std::string_view entry) {
  std::string key = std::string(partition) + '\0';
  append_inverted(key, entry.substr(partition.size()));
  return key;
}

/// For a base, the start of the partition.
std::string entry_at(const SortedRow& milestone) {
  std::string entry(milestone.partition);
  append_inverted(entry, milestone.head.substr(entry.size() + 1));
  return entry;
}

bool within(const OrderedTable::Cursor& cursor, std::string_view partition) {
  return cursor.valid() && cursor.entry().key.starts_with(partition);
}

}  // namespace

Settling::Settling(FlowContext& context, const plan::Node& node, const plan::Reach& reach, Partitions& partitions)
    : plan_(std::get<plan::Window>(node.op)),
      input_(node.inputs[0].schema),
      reach_(reach),
      folds_(std::ranges::any_of(plan_.calls, plan::is_running)),
      partitions_(partitions),
      milestones_(context.crew),
      timers_(context) {
  context.state.push_back(&milestones_);
}

void Settling::take_tail(Worker& worker, PartitionCursor& partition, Tail& tail) {
  const std::string_view key = partition.key();
  const Row change{partition.first_change()};
  const int64_t time = time_of(change);
  timers_.set_no_later(worker, partition.shard(), key, passing_time(change));

  // Tries milestones ever further back, until one is out of reach. The last try costs as much as all the others.
  OrderedTable::Cursor milestone = milestones_.part(worker).seek(milestone_key(key, change.entry));
  const std::string base = base_key(key);
  std::string start_key;
  for (size_t stride = 1;; stride *= 2) {
    const bool found = within(milestone, key);
    start_key = found ? std::string(SortedRow(milestone.entry().key).head) : base;
    PartitionCursor cursor = partition;
    if (found) cursor.skip_to(partitions_.rows(worker), entry_at(SortedRow(milestone.entry().key)));
    tail.rows.clear();
    while (const auto row = cursor.next()) tail.rows.push_back(*row);
    const auto place = std::ranges::lower_bound(tail.rows, change.entry, {}, &Row::entry) - tail.rows.begin();
    const auto [affected, read] = involved(tail.rows, static_cast<size_t>(place), time);
    if (read > 0 || start_key == base) {
      tail.first_affected = affected;
      tail.prefix = found ? Prefix::read(SortedRow(milestone.entry().key).packed) : Prefix();
      break;
    }
    for (size_t i = 0; i < stride && within(milestone, key) && !within(milestone, base); ++i) milestone.next();
  }

  erase_milestones(worker, key, key, start_key);
  Prefix prefix = tail.prefix;
  for (size_t row = kRowsBetweenMilestones; row < tail.rows.size(); row += kRowsBetweenMilestones) {
    extend(worker, prefix, tail.rows, row - kRowsBetweenMilestones, row);
    add_milestone(worker, partition.shard(), key, milestone_key(key, tail.rows[row].entry), prefix);
  }
}

void Settling::drop_settled(const Step& step) {
  const int64_t horizon = step.bound(*plan_.settles, &Progress::horizon);
  timers_.take_due(horizon, [&](Worker& worker, Shard shard, std::string_view partition) {
    drop(worker, shard, partition, horizon);
  });
}

void Settling::drop(Worker& worker, Shard shard, std::string_view partition, int64_t horizon) {
  OrderedTable& table = partitions_.rows(worker);
  std::vector<Row> rows;
  for (OrderedTable::Cursor cursor = table.seek(partition); within(cursor, partition); cursor.next()) {
    rows.push_back({cursor.entry().key, cursor.entry().weight, cursor.entry().weight});
  }
  const auto count_while = [&](const auto& holds) {
    return static_cast<size_t>(std::ranges::partition_point(rows, holds) - rows.begin());
  };
  const size_t settled = count_while([&](const Row& row) { return is_complete(time_of(row), horizon); });
  const size_t dropped = horizon == kTimeInfinity ? rows.size() : involved(rows, settled, horizon).second;

  // The next pass waits until half of the rows have passed, so that each row pays for a constant share of one.
  const size_t passed = count_while([&](const Row& row) { return is_complete(passing_time(row), horizon); });
  if (passed < rows.size()) timers_.set(worker, shard, partition, passing_time(rows[(passed + rows.size()) / 2]));
  if (dropped == 0) return;

  const std::string base = base_key(partition);
  const OrderedTable::Cursor old_base = milestones_.part(worker).seek(base);
  Prefix prefix = within(old_base, base) ? Prefix::read(SortedRow(old_base.entry().key).packed) : Prefix();
  extend(worker, prefix, rows, 0, dropped);
  erase_milestones(worker, partition,
                   dropped < rows.size() ? milestone_key(partition, rows[dropped].entry) : std::string(partition), {});
  if (reach_.carries && horizon != kTimeInfinity) add_milestone(worker, shard, partition, base, prefix);

  std::string entry;
  for (size_t i = 0; i < dropped; ++i) {
    entry = table.seek(partition).entry().key;
    table.add(entry, -rows[i].after, shard);
  }
  if (dropped == rows.size() && !reach_.carries) partitions_.note_gone(worker, partition);
}

void Settling::forget(const Worker& worker, std::string_view partition) {
  milestones_.erase_prefix(worker, partition);
  timers_.cancel(worker, partition);
}

int64_t Settling::time_of(const Row& row) const {
  return time_in(SortedRow(row.entry).packed, input_, plan_.settles->column);
}

/// Once the horizon is past this, only a count of rows or groups can keep the row.
int64_t Settling::passing_time(const Row& row) const {
  const Int128 time = Int128{time_of(row)} + reach_.back.time.value_or(0) + reach_.ahead.time.value_or(0);
  return static_cast<int64_t>(std::min<Int128>(time, kTimeInfinity));
}

bool Settling::are_peers(Rows rows, size_t a, size_t b) const {
  return b < rows.size() && peer_key(plan_, SortedRow(rows[a].entry)) == peer_key(plan_, SortedRow(rows[b].entry));
}

size_t Settling::step_back(Rows rows, size_t place, int64_t time, const plan::Extent& extent) const {
  size_t by_rows = place;
  for (int64_t left = extent.rows; left > 0 && by_rows > 0;) left -= rows[--by_rows].after;

  size_t by_groups = place;
  for (int64_t left = extent.groups.value_or(-1); left >= 0 && by_groups > 0;) {
    if (are_peers(rows, by_groups - 1, by_groups) || left-- > 0) --by_groups;
  }

  size_t by_time = place;
  if (extent.time) {
    const auto is_beyond = [&](const Row& row) { return Int128{time_of(row)} + *extent.time < time; };
    by_time = static_cast<size_t>(std::ranges::partition_point(rows.first(place), is_beyond) - rows.begin());
  }
  return std::min({by_rows, by_groups, by_time});
}

std::pair<size_t, size_t> Settling::involved(Rows rows, size_t place, int64_t time) const {
  const size_t affected = step_back(rows, place, time, reach_.ahead);
  return {affected, step_back(rows, affected, affected < place ? time_of(rows[affected]) : time, reach_.back)};
}

void Settling::extend(Worker& worker, Prefix& prefix, Rows rows, size_t begin, size_t end) const {
  if (!reach_.carries) return;
  const Scratch scratch(worker);
  const Batch row = Batch::allocate(input_, 1, *scratch);
  for (size_t i = begin; i < end; ++i) {
    prefix.rows += rows[i].after;
    prefix.peers += rows[i].after;
    if (!are_peers(rows, i, i + 1)) {
      ++prefix.groups;
      prefix.peers = 0;
    }
    if (!folds_) continue;
    std::string_view packed = SortedRow(rows[i].entry).packed;
    read_packed(packed, row, 0);
    prefix.fold(plan_, row, rows[i].after);
  }
}

void Settling::add_milestone(const Worker& worker, Shard shard, std::string_view partition, std::string key,
                             const Prefix& prefix) {
  const size_t head_size = key.size();
  prefix.append_to(key);
  seal_sorted_row(key, partition.size(), head_size);
  milestones_.add(worker, shard, key, 1);
}

/// An empty `until` is the end of the partition.
void Settling::erase_milestones(const Worker& worker, std::string_view partition, std::string_view from,
                                std::string_view until) {
  OrderedTable& table = milestones_.part(worker);
  for (OrderedTable::Cursor cursor = table.seek(from); within(cursor, partition); cursor = table.seek(from)) {
    const OrderedTable::Entry milestone = cursor.entry();
    if (!until.empty() && milestone.key >= until) return;
    table.add(std::string(milestone.key), -milestone.weight, milestone.shard);
  }
}

}  // namespace freshet
