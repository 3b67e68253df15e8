#include "connectors/kafka/follower.h"

#include <fmt/core.h>

#include <algorithm>

namespace freshet::kafka {
namespace {

// In a backlog a commit gathers this much, and otherwise it ends with what is at hand.
constexpr size_t kCommitRecords = 100'000;
constexpr size_t kCommitBytes = size_t{32} << 20;
constexpr std::chrono::milliseconds kCommitTime{100};

constexpr size_t kLeastSharers = 8;
constexpr std::chrono::seconds kSettlingTime{1};

}  // namespace

Follower::Follower(SourceSetup& setup, Position position, size_t sharers, std::stop_token stop)
    : setup_(setup),
      position_(std::move(position)),
      stop_(std::move(stop)),
      sharers_(sharers),
      consumer_(setup.settings, setup.group, sharers, stop_),
      pool_(setup.decoder.wants_headers()) {
  position_.check_within(consumer_.client(), consumer_.bounds());
  // Compaction takes records from the midst of a partition, so they could not be read again.
  gives_recipes_ = setup.keeps_no_rows && !is_compacted(consumer_.client(), stop_);
}

SourcePoll Follower::poll(Arena& arena) {
  sighting_ = consumer_.watcher().sighting();
  if (sighting_.ends.size() < position_.partitions.size()) {
    position_.check_within(consumer_.client(), {.ends = sighting_.ends});
  }
  start_new_partitions();
  if (!gathered_) gathered_ = Gathered{.deadline = steady_now() + kCommitTime};
  SourcePoll poll{.trouble = sighting_.trouble};
  if (gather(poll, arena)) conclude(poll);
  return poll;
}

void Follower::confirm() { consumer_.watcher().report(position_.offsets()); }

std::optional<size_t> Follower::better_sharers() const {
  if (gathered_ || !sighting_.is_fresh()) return std::nullopt;
  size_t busy = 0;
  int64_t backlog = 0;
  for (int32_t id = 0; id < started_; ++id) {
    if (!has_backlog(id)) continue;
    ++busy;
    backlog += sighting_.ends[id] - position_.partitions[id].next;
  }
  const size_t wanted = std::min(std::max(busy, kLeastSharers), position_.partitions.size());
  const bool is_unsafe = wanted > 2 * sharers_;
  const bool is_slow =
      3 * wanted <= sharers_ && backlog > int64_t{kCommitRecords} && steady_now() - opened_at_ > kSettlingTime;
  return is_unsafe || is_slow ? std::optional(wanted) : std::nullopt;
}

void Follower::start_new_partitions() {
  position_.partitions.resize(sighting_.ends.size());
  for (; started_ < std::ssize(position_.partitions); ++started_) {
    // The last record is fetched again, to see that it is still the same.
    const Position::Partition& place = position_.partitions[started_];
    const bool has_last = place.last && place.last->offset >= consumer_.bounds().firsts[started_];
    consumer_.start(started_, has_last ? place.last->offset : place.next);
    pacer_.add_partition(steady_now());
  }
}

/// Returns whether the commit is complete. A poll gives only a batch of it, which the engine gets while it is in the
/// cache.
bool Follower::gather(SourcePoll& poll, Arena& arena) {
  pool_.reset();
  auto& [deadline, recipe, count, bytes] = *gathered_;
  const size_t poll_end = count + Batch::kTargetRows;
  for (Instant now = steady_now(); count < kCommitRecords && bytes < kCommitBytes && now < deadline;
       now = steady_now()) {
    if (count >= poll_end) return false;
    bool more_is_coming = false;
    const std::optional<int32_t> partition = pacer_.choose(now, [&](int32_t id) {
      if (consumer_.has_news(id)) return Pacer::Supply::AtHand;
      if (!has_backlog(id)) return Pacer::Supply::None;
      more_is_coming = true;
      return Pacer::Supply::Coming;
    });
    if (!partition) {
      if (count > 0 && !more_is_coming) break;
      consumer_.wait(deadline);
      continue;
    }
    if (count > 0 && consumer_.has_failed(*partition)) break;  // What came before the failure is committed first.

    const Records& records = take(*partition, arena);
    if (records.size() == 0) continue;
    const SourceChunk& chunk = poll.chunks.emplace_back(setup_.decoder.decode(records, arena));
    pacer_.note_served(*partition, time_reached(records, chunk.incoming.rows), now);
    recipe.push_back({*partition, records.stamps.front().offset, records.stamps.back()});
    count += records.size();
    bytes += records.bytes;
  }
  return true;
}

const Records& Follower::take(int32_t partition, Arena& arena) {
  const Client& client = consumer_.client();
  if (consumer_.has_failed(partition)) position_.check_within(client, find_bounds(client, stop_));  // The usual cause.

  Position::Partition& place = position_.partitions[partition];
  Records& records = pool_.lend(partition);
  const std::optional<Stamp> passed = consumer_.take(partition, {.first = place.next}, records, arena);
  if (passed && passed != place.last) {
    throw replaced_topic(
        client, fmt::format("offset {} of partition {} is not the record that was read", passed->offset, partition));
  }
  place.next = std::max(place.next, consumer_.next(partition));
  if (records.size() > 0) place.last = records.stamps.back();
  return records;
}

bool Follower::has_backlog(int32_t partition) const {
  return sighting_.ends[partition] - position_.partitions[partition].next >= int64_t{Batch::kTargetRows};
}

/// The least event time of a chunk, which one row from the future does not spoil, or else Kafka's own time.
std::optional<int64_t> Follower::time_reached(const Records& records, const Batch& rows) const {
  if (!setup_.event_time) return records.stamps.back().timestamp;
  int64_t least = kTimeInfinity;
  for (size_t row = 0; row < rows.size; ++row) {
    const Column& times = rows.columns[*setup_.event_time];
    if (times.nulls[row] == 0) least = std::min(least, times.as<int64_t>()[row]);
  }
  return least == kTimeInfinity ? std::nullopt : std::optional(least);
}

void Follower::conclude(SourcePoll& poll) {
  if (gives_recipes_ && !gathered_->recipe.empty()) poll.recipe = to_bytes(gathered_->recipe);
  gathered_.reset();
  const bool is_in_touch = sighting_.is_fresh();
  poll.lag = 0;
  for (int32_t id = 0; id < started_; ++id) {
    const int64_t end = std::max(sighting_.ends[id], consumer_.fetched_end(id));
    const int64_t lag = std::max<int64_t>(end - position_.partitions[id].next, 0);
    *poll.lag += lag;
    poll.partitions.push_back({.id = id, .caught_up = is_in_touch && lag == 0});
  }
  poll.standings = {{.position = to_bytes(position_), .loaded = position_.is_loaded()}};
  poll.place = offsets_text(position_.offsets());
}

}  // namespace freshet::kafka
