#include "engine/connectors/feed.h"

#include <algorithm>

#include "connectors/connector.h"
#include "engine/connectors/intake.h"
#include "engine/quotas/usage.h"

namespace freshet {
namespace {

/// A poll that takes longer is stuck on something, such as a schema registry, with records in its hands.
constexpr std::chrono::milliseconds kLongestPoll{500};

/// Lasts as long as its Source does.
class Feed {
 public:
  Feed(Coordinator& coordinator, codegen::Compiler& compiler, RowFiles& files, Throttle& throttle, StatusBoard& board,
       std::span<const RelationPtr> relations, const std::stop_token& stop)
      : coordinator_(coordinator), throttle_(throttle), board_(board), stop_(stop) {
    const SnapshotPtr snapshot = coordinator.snapshot();
    coordinator.log().wait_until_durable(snapshot->epoch);  // The source may confirm where it starts.
    for (const RelationPtr& relation : relations) {
      if (relation->connector->paused) {
        resting_.push_back(source_target(relation, source_progress(*relation, *snapshot).position));
      } else {
        targets_.push_back(
            intakes_.emplace_back(compiler, files, relation, [&coordinator] { return coordinator.snapshot(); })
                .target());
      }
    }
    source_ = connector_of(*relations.front()).open_source(targets_, resting_, stop);
  }

  ~Feed() { vouch_for_silence({}); }

  /// Returns how long to wait before the next, or nothing after the last.
  std::optional<std::chrono::microseconds> step(const std::function<void()>& note_progress) {
    if (!wait_for_quotas()) return std::nullopt;
    arena_.reset();
    const int64_t now = coordinator_.now();
    SourcePoll poll = source_->poll(now, arena_);
    if (!poll.chunks.empty()) vouch_for_silence({});
    for (SourceChunk& chunk : poll.chunks) {
      take_tickets(targets_.at(chunk.target), chunk.incoming.rows.size + chunk.dead_letters.size(),
                   *coordinator_.snapshot()->catalog);
      intakes_.at(chunk.target).take(chunk, now, arena_);
    }
    if (!poll.standings.empty() && commit(poll, now)) note_progress();
    const std::chrono::microseconds wait(poll.wait_micros);
    const bool is_caught_up = !poll.standings.empty() && !poll.partitions.empty() &&
                              std::ranges::all_of(poll.partitions, &SourcePoll::Partition::caught_up);
    if (poll.finished) {
      vouch_for_silence(std::chrono::years(100));
    } else {
      vouch_for_silence(is_caught_up ? wait + kLongestPoll : std::chrono::microseconds());
    }
    show(poll);
    return poll.finished ? std::nullopt : std::optional(wait);
  }

 private:
  Throttle::Tickets take_tickets(const SourceTarget& target, uint64_t rows, const Catalog& catalog) {
    const RelationPtr relation = catalog.find(target.relation->id);
    return relation != nullptr ? throttle_.take(limited_payers(*relation, catalog), rows) : Throttle::Tickets();
  }

  /// Rows are paid for after their commit, since the other system may not wait with a poll half done. Returns false if
  /// a stop is requested.
  bool wait_for_quotas() {
    for (const SourceTarget& target : targets_) {
      const Throttle::Tickets tickets = take_tickets(target, 0, *coordinator_.snapshot()->catalog);
      while (true) {
        const SnapshotPtr latest = coordinator_.snapshot();
        const std::optional<Error> refusal = lack_of_room(*target.relation, 0, *latest);
        if (!refusal && throttle_.is_due(tickets, *latest->catalog)) break;
        if (refusal) board_.report(*target.relation, refusal->message);
        vouch_for_silence({});
        if (!sleep_unless_stopped(Throttle::kGlance, stop_)) return false;
      }
    }
    return true;
  }

  bool commit(const SourcePoll& poll, int64_t now) {
    CommitRecord proposal;
    for (size_t i = 0; i < intakes_.size(); ++i) intakes_[i].finish(poll, poll.standings.at(i), now, proposal);
    const bool has_news = !proposal.advances.empty();
    if (has_news) coordinator_.log().wait_until_durable(coordinator_.commit(std::move(proposal), true).position);
    source_->confirm();
    return has_news;
  }

  void vouch_for_silence(std::chrono::microseconds duration) {
    for (const SourceTarget& target : targets_) coordinator_.vouch_for_silence(written_id(*target.relation), duration);
  }

  void show(const SourcePoll& poll) const {
    for (const SourceTarget& target : targets_) {
      board_.update(target.relation->id, [&](LinkStatus& status) {
        if (!poll.place.empty()) {
          status.place = poll.place;
          status.lag = poll.lag;
        }
        if (poll.trouble.empty())
          status.state = poll.finished ? LinkStatus::State::Finished : LinkStatus::State::Running;
      });
      if (!poll.trouble.empty()) board_.report(*target.relation, poll.trouble);
    }
  }

  Coordinator& coordinator_;
  Throttle& throttle_;
  StatusBoard& board_;
  const std::stop_token stop_;
  std::deque<Intake> intakes_;
  std::vector<SourceTarget> targets_;
  std::vector<SourceTarget> resting_;
  Arena arena_;
  std::unique_ptr<Source> source_;
};

}  // namespace

LinkThread::Work feed_work(Coordinator& coordinator, codegen::Compiler& compiler, RowFiles& files, Throttle& throttle,
                           StatusBoard& board, std::vector<RelationPtr> relations) {
  return
      [&, relations = std::move(relations)](const std::stop_token& stop, const std::function<void()>& note_progress) {
        Feed feed(coordinator, compiler, files, throttle, board, relations, stop);
        for (auto wait = feed.step(note_progress); wait && sleep_unless_stopped(*wait, stop);)
          wait = feed.step(note_progress);
        // A source that has finished is silent for good.
        while (sleep_unless_stopped(std::chrono::hours(1), stop)) continue;
      };
}

}  // namespace freshet
