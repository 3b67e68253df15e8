#include "connectors/postgres/cdc_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "common/overloaded.h"
#include "connectors/postgres/change_stream.h"
#include "connectors/postgres/link.h"
#include "connectors/postgres/snapshot.h"

namespace freshet::postgres {
namespace {

using namespace std::chrono_literals;

constexpr auto kPollTime = 100ms;
constexpr auto kBeat = 1s;  ///< How often the catalog is looked at, and the position of idle tables moves.
constexpr Lsn kNoLsn = std::numeric_limits<Lsn>::max();

/// Tables that are not loaded join the others in three steps:
///  1. A snapshot is asked for. The others go on until it has a place in the log and the stream has passed that.
///  2. The stream is closed, and the new tables are read.
///  3. The stream starts again from the snapshot's place, and each table skips what it has. No standings are given
///     from step 2 until it is back where it was, so all tables show one moment.
/// Beside a table that is being reset, whose old rows stand still, the others do not go on in step 1.
class CdcSource final : public Source {
 public:
  CdcSource(std::span<const SourceTarget> targets, std::span<const SourceTarget> resting, std::stop_token stop)
      : link_(*targets.front().relation), stop_(std::move(stop)), upstream_(link_.running(), link_.name, stop_) {
    upstream_.connection().end_predecessors();
    for (const SourceTarget& target : targets) replicas_.emplace_back(replicas_.size(), target, upstream_);
    for (const SourceTarget& target : resting) {
      resting_at_ = std::min(resting_at_, Position::parse(target.position).lsn.value_or(kNoLsn));
    }

    const bool is_under_way = least_position() != kNoLsn;
    loading_ = std::ranges::count(targets, Position::kReset, &SourceTarget::position) > 0;
    if (is_under_way) loading_ ? check_slot() : start_stream();
    if (std::ranges::all_of(replicas_, &Replica::loaded)) return;
    if (is_under_way || (resting_at_ != kNoLsn && upstream_.slot_position())) {
      snapshot_.emplace(link_.running(), link_.name + "_load", Snapshot::Slot::Temporary, stop_);
    } else {
      upstream_.drop_slot();
      snapshot_.emplace(link_.running(), link_.name, Snapshot::Slot::Lasting, stop_);
    }
  }

  SourcePoll poll(int64_t /*now*/, Arena& arena) override {
    const bool beats = from_now() >= next_beat_;
    if (beats) look_upstream();

    SourcePoll poll;
    const Instant deadline = from_now(kPollTime);
    bool drained = false;
    if (snapshot_ && can_load(deadline)) {
      load(deadline, arena);
    } else if (stream_) {
      drained = read_changes(deadline, arena);
    } else if (!snapshot_) {
      start_stream();
    }
    for (Replica& replica : replicas_) replica.rows().take(poll.chunks);

    must_move_ = must_move_ || beats || !poll.chunks.empty();
    withheld_ = !is_whole();
    if (!withheld_) {
      if (std::exchange(must_move_, false)) advance();
      for (const Replica& replica : replicas_) poll.standings.push_back({replica.position().text(), replica.loaded()});
      confirmable_ = snapshot_ ? 0 : std::min(least_position(), resting_at_);  // Step 3 needs the log again.
    }
    if (stream_) poll.lag = end_of_log_ - std::min(end_of_log_, stream_->reached());
    poll.partitions = {{.caught_up = drained && !withheld_ && !snapshot_ && poll.lag == 0}};
    poll.place = place();
    return poll;
  }

  void confirm() override {
    if (!stream_ || confirmable_ <= confirmed_) return;
    stream_->confirm(confirmable_);
    confirmed_ = confirmable_;
  }

 private:
  Lsn least_position() const {
    Lsn least = kNoLsn;
    for (const Replica& replica : replicas_) least = std::min(least, replica.position().lsn.value_or(kNoLsn));
    return least;
  }

  bool is_whole() const {
    if (loading_) return false;
    return stream_ ? !stream_->transaction() && stream_->reached() >= whole_at_ : least_position() >= whole_at_;
  }

  void advance() {
    for (Replica& replica : replicas_) {
      if (stream_ && replica.loaded()) replica.advance(stream_->reached());
    }
  }

  std::string place() {
    if (snapshot_) return loading_ && snapshot_->has_place() ? "reading the snapshot" : "waiting for a snapshot";
    return "LSN " + lsn_text(least_position());
  }

  void look_upstream() {
    end_of_log_ = upstream_.end_of_log();
    replicas_[beats_++ % replicas_.size()].verify(upstream_);
    if (stream_) stream_->ping();
    next_beat_ = from_now(kBeat);
  }

  void start_stream() {
    upstream_.connection().end_predecessors();
    check_slot();
    stream_.emplace(link_.running(), link_.name, least_position(), stop_);
    check_slot();  // Now nobody else can move it.
  }

  /// Asked to start before the slot's position, the server would start from that without a word.
  void check_slot() {
    const std::optional<Lsn> slot = upstream_.slot_position();
    end_of_log_ = upstream_.end_of_log();
    for (const Replica& replica : replicas_) {
      if (!replica.loaded()) continue;
      const Lsn lsn = *replica.position().lsn;
      if (!slot) throw gap(replica.target(), fmt::format("replication slot {} is gone or invalidated", link_.name));
      if (lsn < *slot || lsn > end_of_log_) {
        throw gap(replica.target(), fmt::format("it is at {}, and replication slot {} has only {} to {}", lsn_text(lsn),
                                                link_.name, lsn_text(*slot), lsn_text(end_of_log_)));
      }
    }
    confirmed_ = slot.value();
  }

  bool can_load(Instant deadline) {
    const std::optional<Lsn> place = snapshot_->place(stream_ ? from_now() : deadline);
    return place && (!stream_ || (is_whole() && stream_->reached() >= *place));
  }

  void load(Instant deadline, Arena& arena) {
    const Lsn place = *snapshot_->place(deadline);
    whole_at_ = std::max(whole_at_, place);
    if (stream_) {
      advance();
      whole_at_ = stream_->reached();
      stream_.reset();
    }
    Replica& replica = *std::ranges::find(replicas_, false, &Replica::loaded);
    if (snapshot_->load(replica, deadline, arena)) {
      replica.verify(upstream_);
      replica.advance(place);
    }
    loading_ = !std::ranges::all_of(replicas_, &Replica::loaded);
    if (!loading_) snapshot_.reset();
  }

  /// Takes what has come, and ends with a transaction if it can. True if no more had come.
  bool read_changes(Instant deadline, Arena& arena) {
    const uint64_t start = stream_->bytes_read();
    for (bool has_commit = false;;) {
      const auto message = stream_->next(has_commit && !stream_->transaction() ? from_now() : deadline);
      if (!message) return true;
      apply(*message, arena);
      has_commit = has_commit || std::holds_alternative<pgoutput::Commit>(*message);
      if (stream_->bytes_read() - start >= kPollBytes || from_now() >= deadline) return false;
      if (withheld_ && is_whole()) return false;  // Or a busy stream might never be seen between transactions.
    }
  }

  void apply(const pgoutput::Message& message, Arena& arena) {
    const std::optional<pgoutput::Begin>& transaction = stream_->transaction();
    for (Replica& replica : replicas_) {
      std::visit(Overloaded{[&](const pgoutput::Layout& layout) { replica.apply(layout); },
                            [&](const pgoutput::Change& change) { replica.apply(change, *transaction, arena); },
                            [&](const pgoutput::Truncate& truncate) { replica.apply(truncate, *transaction, arena); },
                            [](const auto&) {}},
                 message);
    }
  }

  Link link_;
  std::stop_token stop_;
  Upstream upstream_;
  std::vector<Replica> replicas_;
  std::optional<ChangeStream> stream_;
  std::optional<Snapshot> snapshot_;

  bool loading_ = false;    ///< In step 2, or before it for a reset.
  Lsn whole_at_ = 0;        ///< Where step 3 ends.
  bool withheld_ = false;   ///< The last poll had no standings.
  bool must_move_ = false;  ///< The next standings take the stream's position.

  Lsn resting_at_ = kNoLsn;
  Lsn confirmable_ = 0;
  Lsn confirmed_ = 0;
  Lsn end_of_log_ = 0;
  Instant next_beat_ = from_now(kBeat);
  size_t beats_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_cdc_source(std::span<const SourceTarget> targets, std::span<const SourceTarget> resting,
                                        std::stop_token stop) {
  return std::make_unique<CdcSource>(targets, resting, std::move(stop));
}

}  // namespace freshet::postgres
