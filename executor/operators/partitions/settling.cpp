#include "executor/operators/partitions/settling.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "storage/row_codec.h"

namespace freshet {
namespace {

using Row = PartitionCursor::Row;
using Milestone = Milestones::Milestone;

constexpr size_t kFewestMilestonesKept = 3;

bool within(const OrderedTable::Cursor& cursor, std::string_view partition) {
  return cursor.valid() && cursor.entry().key.starts_with(partition);
}

Row unchanged(const OrderedTable::Entry& entry, Arena& arena) {
  return {copy_into(arena, entry.key), entry.weight, entry.weight};
}

}  // namespace

Settling::Settling(FlowContext& context, const plan::Node& node, const plan::Reach& reach, Partitions& partitions)
    : plan_(std::get<plan::Window>(node.op)),
      input_(node.inputs[0].schema),
      reach_(reach),
      partitions_(partitions),
      bases_(context.crew),
      timers_(context),
      long_(context.crew.size()) {
  context.state.push_back(&bases_);
  context.caches.push_back(this);
}

void Settling::weigh() {
  size_t bytes = 0;
  for (const LongPartitions& known : long_) bytes += known.bytes();
  memory_.set(bytes);
}

void Settling::shed(double part) {
  for (LongPartitions& known : long_) known.shed(part);
}

void Settling::take_tail(Worker& worker, const PartitionCursor& partition, Tail& tail) {
  const std::string_view key = partition.key();
  timers_.set_no_later(worker, partition.shard(), key, passing_time({partition.first_change()}));

  LongPartitions& known = long_[worker.index()];
  Milestones* found = known.find(key);
  std::optional<Milestones> fresh;
  Milestones& milestones = found != nullptr ? *found : fresh.emplace(start_milestones(worker, key));
  milestones.prepare_for(worker, partitions_.rows(worker), partition.first_change());
  fill_tail(worker, partition, milestones, tail);
  if (fresh && fresh->all().size() >= kFewestMilestonesKept) found = &known.add(key, std::move(*fresh));
  if (found != nullptr) known.set_bytes(key, found->bytes());
}

Milestones Settling::start_milestones(const Worker& worker, std::string_view partition) {
  const OrderedTable::Cursor base = bases_.part(worker).seek(partition);
  return {plan_, input_, partition,
          within(base, partition) ? Prefix::read(base.entry().key.substr(partition.size())) : Prefix()};
}

void Settling::fill_tail(const Worker& worker, const PartitionCursor& partition, const Milestones& milestones,
                         Tail& tail) {
  // Tries milestones ever further back, until one is out of reach. The last try costs as much as all the others.
  const std::span<const Milestone> all = milestones.all();
  size_t start = all.size() - 1;
  for (size_t stride = 1; !read_from(worker, partition, all[start], tail) && start > 0; stride *= 2) {
    start -= std::min(start, stride);
  }
  tail.far_starts.clear();
  if (start == 0) return;

  std::vector<Zone> zones;
  for (size_t call = 0; call < plan_.calls.size(); ++call) {
    if (plan::slides(plan_.calls[call])) zones.push_back(zone_of(call, milestones, tail));
  }
  std::ranges::sort(zones, std::greater(), &Zone::last);
  const size_t first_start = start;
  for (const Zone& zone : zones) {
    if (zone.last >= start) {
      start = std::min(start, zone.first);
      continue;
    }
    Tail::FarStart& far =
        tail.far_starts.emplace_back(Tail::FarStart{.call = zone.call,
                                                    .skipped = all[start].prefix.rows - all[zone.last].prefix.rows,
                                                    .fold = milestones.fold_between(zone.call, zone.last, start)});
    OrderedTable::Cursor cursor = partitions_.rows(worker).seek(all[zone.first].entry);
    for (; cursor.entry().key < all[zone.last].entry; cursor.next()) {
      far.rows.push_back(unchanged(cursor.entry(), tail.entries));
    }
  }
  if (start != first_start) read_from(worker, partition, all[start], tail);
}

/// False if the affected rows may read earlier ones, not counting where sliding frames start.
bool Settling::read_from(const Worker& worker, PartitionCursor partition, const Milestone& start, Tail& tail) {
  const Row change{copy_into(tail.entries, partition.first_change())};
  partition.skip_to(partitions_.rows(worker), start.entry);
  tail.prefix = start.prefix;
  tail.rows.clear();
  partition.read_all(tail.rows, tail.entries);
  const auto place = std::ranges::lower_bound(tail.rows, change.entry, {}, &Row::entry) - tail.rows.begin();
  const auto [affected, read] = involved(tail.rows, static_cast<size_t>(place), time_of(change), reach_.near);
  tail.first_affected = affected;
  if (read == 0) return false;

  // A day or a month before a later time can be an earlier one. A frame's start then stays where it was, as in
  // PostgreSQL, so the row that put it there must be read.
  for (size_t call = 0; call < start.latest_starts.size(); ++call) {
    const plan::WindowCall& sliding = plan_.calls[call];
    if (!plan::slides(sliding) || !sliding.frame.start.limit) continue;
    if (start.latest_starts[call] > frame_starts(sliding.frame.start, tail).first) return false;
  }
  return true;
}

/// The least and the greatest place at which the frame of an affected row may start: a time, or a count of rows.
std::pair<int64_t, int64_t> Settling::frame_starts(const plan::Frame::Edge& edge, const Tail& tail) const {
  int64_t least = std::numeric_limits<int64_t>::max();
  int64_t greatest = std::numeric_limits<int64_t>::min();
  int64_t position = tail.prefix.rows;
  for (size_t i = 0; i < tail.rows.size(); ++i) {
    const Row& row = tail.rows[i];
    const int64_t copies = std::max(row.before, row.after);
    position += copies;
    const int64_t last =
        edge.limit ? time_in(SortedRow(row.entry).packed, input_, *edge.limit) : position - edge.offset;
    if (i >= tail.first_affected) least = std::min(least, edge.limit ? last : last - copies);
    greatest = std::max(greatest, last);
  }
  return {least, greatest};
}

Settling::Zone Settling::zone_of(size_t call, const Milestones& milestones, const Tail& tail) const {
  const plan::Frame::Edge& edge = plan_.calls[call].frame.start;
  const auto [least, greatest] = frame_starts(edge, tail);
  const auto count_below = [&](int64_t bound) {
    const auto is_below = [&](const Milestone& one) { return (edge.limit ? one.time : one.prefix.rows) < bound; };
    return static_cast<size_t>(std::ranges::partition_point(milestones.all(), is_below) - milestones.all().begin());
  };
  // The zone has a stretch to spare, so that the first row of every frame is in it.
  return {call, std::max<size_t>(count_below(least), 1) - 1, count_below(greatest) + 1};
}

void Settling::drop_settled(const Step& step) {
  const int64_t horizon = step.bound(*plan_.settles, &Progress::horizon);
  timers_.take_due(horizon, [&](Worker& worker, Shard shard, std::string_view partition) {
    drop(worker, shard, partition, horizon);
  });
}

/// A pass waits until about half of the rows can go, so that each row pays for a constant share of one.
void Settling::drop(Worker& worker, Shard shard, std::string_view partition, int64_t horizon) {
  LongPartitions& known = long_[worker.index()];
  if (const Milestones* found = known.find(partition); found != nullptr && horizon != kTimeInfinity) {
    const std::span<const Milestone> all = found->all();
    const bool few_rows = (all.back().prefix.rows - all.front().prefix.rows) / 2 < reach_.back.rows;
    const bool few_groups = (all.back().prefix.groups - all.front().prefix.groups) / 2 < reach_.back.groups;
    if (few_rows || few_groups) return;
  }

  const Scratch scratch(worker);
  OrderedTable& table = partitions_.rows(worker);
  std::vector<Row> rows;
  for (OrderedTable::Cursor cursor = table.seek(partition); within(cursor, partition); cursor.next()) {
    rows.push_back(unchanged(cursor.entry(), *scratch));
  }
  const auto count_while = [&](const auto& holds) {
    return static_cast<size_t>(std::ranges::partition_point(rows, holds) - rows.begin());
  };
  const size_t settled = count_while([&](const Row& row) { return is_complete(time_of(row), horizon); });
  const size_t dropped = horizon == kTimeInfinity ? rows.size() : involved(rows, settled, horizon, reach_.back).second;
  const size_t passed = count_while([&](const Row& row) { return is_complete(passing_time(row), horizon); });
  if (passed < rows.size()) timers_.set(worker, shard, partition, passing_time(rows[(passed + rows.size()) / 2]));
  if (dropped == 0) return;

  known.erase(partition);
  if (reach_.carries) {
    const Milestones start = start_milestones(worker, partition);
    std::string base(partition);
    start.extended(worker, start.all().front().prefix, rows, dropped).append_to(base);
    bases_.erase_prefix(worker, partition);
    if (horizon != kTimeInfinity) bases_.add(worker, shard, base, 1);
  }
  for (const Row& row : std::span(rows).first(dropped)) table.add(row.entry, -row.after, shard);
  if (dropped == rows.size() && !reach_.carries) partitions_.note_gone(worker, partition);
}

void Settling::forget(const Worker& worker, std::string_view partition) {
  long_[worker.index()].erase(partition);
  bases_.erase_prefix(worker, partition);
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

size_t Settling::step_back(Rows rows, size_t place, int64_t time, const plan::Extent& extent) const {
  size_t by_rows = place;
  for (int64_t left = extent.rows; left > 0 && by_rows > 0;) left -= rows[--by_rows].after;

  size_t by_groups = place;
  for (int64_t left = extent.groups.value_or(-1); left >= 0 && by_groups > 0;) {
    if (are_peers(plan_, rows, by_groups - 1, by_groups) || left-- > 0) --by_groups;
  }

  size_t by_time = place;
  if (extent.time) {
    const auto is_beyond = [&](const Row& row) { return Int128{time_of(row)} + *extent.time < time; };
    by_time = static_cast<size_t>(std::ranges::partition_point(rows.first(place), is_beyond) - rows.begin());
  }
  return std::min({by_rows, by_groups, by_time});
}

std::pair<size_t, size_t> Settling::involved(Rows rows, size_t place, int64_t time, const plan::Extent& back) const {
  const size_t affected = step_back(rows, place, time, reach_.ahead);
  return {affected, step_back(rows, affected, affected < place ? time_of(rows[affected]) : time, back)};
}

}  // namespace freshet
