#include "executor/patterns/match.h"

#include <algorithm>

#include "common/archive.h"
#include "executor/patterns/intake.h"
#include "executor/patterns/key_store.h"
#include "executor/patterns/search/search.h"
#include "executor/state/idle_keys.h"
#include "executor/state/sharded_rows.h"
#include "executor/state/timed_chunks.h"
#include "executor/steps.h"
#include "plan/forgetting.h"

namespace freshet::patterns {
namespace {

/// Calls `visit` with the timers that have run out, for as long as it returns true.
void visit_due_timers(const Program& program, const OrderedTable& table, int64_t horizon, const auto& visit) {
  visit_timed(table, Tag::Deadline,
              [&](const Timed& timer) { return program.deadline(timer.time) <= horizon && visit(timer); });
  if (horizon == kTimeInfinity) visit_timed(table, Tag::Waiting, visit);
}

/// One worker's keys.
class alignas(kCacheLine) Share : private Audience {
 public:
  Share(const FlowContext& context, const Program& program, Worker& worker, OrderedTable& table, IdleKeys* idle,
        Receiver& next)
      : context_(context),
        program_(program),
        worker_(worker),
        table_(table),
        idle_(idle),
        next_(next),
        keys_(program, table),
        search_(program, *this) {}

  void finish(Intake& intake, Intake::Due due) {
    intake.release(worker_, table_, due, [this](std::span<const Rows> keys, int64_t horizon) {
      for (size_t i = 0; i < keys.size() && !next_.satisfied(); ++i) {
        keys_.fetch_ahead(keys, i, [this](Rows rows) { return key_of(rows); });
        if (i + 1 < keys.size()) prefetch(keys[i + 1]);
        const std::string_view key = key_of(keys[i]);
        const Shard shard = shard_of(keys[i].front().hash);
        if (idle_ != nullptr) idle_->touch(worker_, shard, key);
        advance(key, shard, keys[i], horizon);
      }
    });
    wake_silent_keys(due.horizon);
    search_.flush();
    if (due.horizon == kTimeInfinity) table_ = {};  // What idle keys kept is of no more use.
  }

  KeyStore& keys() { return keys_; }

 private:
  using Rows = std::span<const Arrival>;

  static void prefetch(Rows rows) {
    constexpr size_t kMostRows = 32;
    for (const Arrival& arrival : rows.first(std::min(rows.size(), kMostRows))) __builtin_prefetch(arrival.row);
  }

  std::string_view key_of(Rows rows) {
    key_.clear();
    for (const uint32_t column : program_.plan.partition) {
      append_ordered(key_, program_.input[column].type.layout(), program_.layout.at(rows.front().row, column));
    }
    return key_;
  }

  void advance(std::string_view key, Shard shard, Rows rows, int64_t horizon) {
    Partition& partition = keys_.wake(key, shard);
    for (const Arrival& arrival : rows) partition.rows.push(arrival.row);
    partition.horizon = horizon;
    search_.advance(partition);
    keys_.rest();
  }

  void wake_silent_keys(int64_t horizon) {
    std::vector<std::pair<std::string, Shard>> due;
    do {
      due.clear();
      visit_due_timers(program_, table_, horizon, [&](const Timed& timer) {
        due.emplace_back(timer.rest, timer.entry.shard);
        return due.size() < Batch::kTargetRows;
      });
      for (size_t i = 0; i < due.size(); ++i) {
        keys_.fetch_ahead(due, i, &std::pair<std::string, Shard>::first);
        advance(due[i].first, due[i].second, {}, horizon);
      }
    } while (!due.empty());
  }

  void show(const Batch& rows) override { next_.push(worker_, rows); }
  void fail(RowFailure failure) override { context_.on_failure(worker_, std::move(failure)); }
  bool is_new_failure(Position position) override { return keys_.note_failure(position); }
  void check_cancelled() override { context_.check_cancelled(); }

  const FlowContext& context_;
  const Program& program_;
  Worker& worker_;
  OrderedTable& table_;
  IdleKeys* idle_;
  Receiver& next_;
  KeyStore keys_;
  Search search_;
  std::string key_;
};

class Matcher : public Operator, public MatchState, private Cache {
 public:
  Matcher(FlowContext& context, const plan::Node& node, Receiver& next)
      : context_(context),
        program_(
            std::make_shared<Program>(context, std::get<plan::Match>(node.op), node.inputs[0].schema, node.schema)),
        next_(next),
        table_(context.crew),
        intake_(*program_, context.crew.size()),
        shares_(context.crew.size()) {
    context.state.push_back(this);
    context.caches.push_back(this);
    if (context.state_ttl && plan::can_forget(node)) idle_.emplace(context);
    if (program_->plan.time && program_->plan.frontier && !context.plain_select)
      context.state.push_back(&early_.emplace(context.crew, program_->input));
  }

  void push(Worker& worker, const Batch& batch) override {
    const auto times = early_ ? TimedChunks::span_if_fit(batch, *program_->plan.time) : std::nullopt;
    if (times && times->first > reached_ && times->first < kTimeInfinity) {
      early_->add(worker, times->first, batch);
    } else {
      intake_.push(worker, batch);
    }
  }

  bool satisfied() const override { return next_.satisfied(); }

  void finish(const Step& step) override {
    const plan::Match& match = program_->plan;
    const int64_t horizon = horizon_at(step);
    // A row still to come may have the horizon's time. Only a later commit is sure to put it after those taken.
    const bool ties_known = match.order.size() <= 1 && step.last;
    const Intake::Due due{horizon, ties_known || horizon == kTimeInfinity};
    while (const std::optional<int64_t> cut = release_early(due)) match_rows({*cut, false});
    match_rows(due);
    reached_ = horizon;
    if (horizon == kTimeInfinity) waiting_at_load_ = 0;
    if (idle_) {
      idle_->take_idle(
          step, [&](Worker& worker, Shard shard, std::string_view key) { share_of(worker).keys().forget(key, shard); });
    }
    publish(step);
  }

  void publish(const Step& step) const override {
    if (!program_->plan.progress_id || !step.publish) return;
    int64_t least = horizon_at(step);
    for (const OrderedTable& part : table_.snapshot()) {
      for (const Tag tag : {Tag::Deadline, Tag::Waiting}) {
        visit_timed(part, tag, [&](const Timed& timer) {
          least = std::min(least, timer.time);
          return false;
        });
      }
    }
    step.publish(*program_->plan.progress_id, {least, least});
  }

  MatchSnapshot snapshot() const override { return {program_, table_.snapshot()}; }
  size_t size() const override { return table_.size(); }
  size_t bytes() const override { return table_.bytes(); }

  /// The number of waiting keys is a keyed record beside the table, so that a start need not read their timers.
  void save(StateId id, Checkpoint& checkpoint) override {
    table_.save(id, checkpoint);
    checkpoint.keyed.push_back({id});
    checkpoint.keyed.back().changes.put(0, "waiting", to_bytes(waiting_keys()));
  }

  void load(StateId id, CheckpointStore& store) override {
    table_.load(id, store);
    store.load_keyed(
        id, [&](Shard, std::string_view, std::string_view count) { waiting_at_load_ = from_bytes<int64_t>(count); });
  }

  int64_t waiting_keys() const override {
    int64_t keys = waiting_at_load_;
    for (const std::unique_ptr<Share>& share : shares_) keys += share ? share->keys().waiting_keys_added() : 0;
    return keys;
  }

 private:
  void match_rows(Intake::Due due) {
    if (const size_t rows = work(due); rows > 0) {
      context_.crew.each(rows, [&](Worker& worker) {
        share_of(worker).finish(intake_, due);
        if (due.horizon == kTimeInfinity) shares_[worker.index()].reset();
      });
    }
    intake_.clear();
  }

  /// Passes on the batches that have a row which is due. If those are too many, it stops at a time, and returns that.
  std::optional<int64_t> release_early(Intake::Due due) {
    if (!early_ || early_->size() == 0) return std::nullopt;
    const size_t most_rows = 2 * kStepRowsPerWorker * context_.crew.size();
    std::map<int64_t, size_t> rows_by_time;
    context_.crew.each(0, [&](const Worker& worker) {
      size_t seen = 0;
      int64_t last = kTimeMinusInfinity;
      early_->visit(worker, kTimeMinusInfinity, [&](const TimedChunks::Chunk& chunk) {
        if (!due.has(chunk.time)) return false;
        rows_by_time[chunk.time] += chunk.rows;
        const bool goes_on = std::exchange(last, chunk.time) == chunk.time || seen < most_rows;
        seen += chunk.rows;
        return goes_on;
      });
    });
    std::optional<int64_t> cut;
    size_t rows = 0;
    for (auto next = rows_by_time.begin(); next != rows_by_time.end() && !cut; ++next) {
      if (rows >= most_rows) cut = next->first;
      rows += next->second;
    }
    if (rows == 0) return std::nullopt;
    const Intake::Due taken = cut ? Intake::Due{*cut, false} : due;
    context_.crew.each(rows, [&](Worker& worker) {
      early_->take_first(worker, [&](const TimedChunks::Chunk& chunk) {
        if (taken.has(chunk.time)) intake_.push(worker, early_->read(chunk, {}, *Scratch(worker)));
        return taken.has(chunk.time);
      });
    });
    return cut;
  }

  void weigh() override {
    size_t bytes = 0;
    for (const auto& share : shares_) bytes += share ? share->keys().resident_bytes() : 0;
    memory_.set(bytes);
  }

  void shed(double part) override {
    for (const auto& share : shares_) {
      if (share) share->keys().shed(part);
    }
  }

  Share& share_of(Worker& worker) {
    std::unique_ptr<Share>& share = shares_[worker.index()];
    if (!share) {
      share =
          std::make_unique<Share>(context_, *program_, worker, table_.part(worker), idle_ ? &*idle_ : nullptr, next_);
    }
    return *share;
  }

  int64_t horizon_at(const Step& step) const {
    const plan::Match& match = program_->plan;
    if (program_->plain_select) return kTimeInfinity;
    return match.frontier ? step.bound(*match.frontier, &Progress::horizon) : kTimeMinusInfinity;
  }

  /// The rows and keys to deal with. Those in the table are counted only as far as it matters to the crew.
  size_t work(Intake::Due due) {
    size_t count = intake_.size();
    if (due.horizon == kTimeInfinity) return count + table_.size();
    const auto add = [&](const Timed&) { return ++count < Batch::kTargetRows; };
    context_.crew.each(0, [&](const Worker& worker) {
      visit_timed(table_.part(worker), Tag::Held, [&](const Timed& held) { return due.has(held.time) && add(held); });
      visit_due_timers(*program_, table_.part(worker), due.horizon, add);
    });
    return count;
  }

  FlowContext& context_;
  std::shared_ptr<const Program> program_;
  Receiver& next_;
  ShardedRows table_;
  Intake intake_;
  std::optional<TimedChunks> early_;  // Whole batches, until the horizon reaches their least time.
  int64_t reached_ = kTimeMinusInfinity;
  std::optional<IdleKeys> idle_;
  std::vector<std::unique_ptr<Share>> shares_;
  MemoryCharge memory_{MemoryUse::Caches};
  int64_t waiting_at_load_ = 0;
};

}  // namespace
}  // namespace freshet::patterns

namespace freshet {

std::unique_ptr<Operator> make_match(FlowContext& context, const plan::Node& node, Receiver& next) {
  return std::make_unique<patterns::Matcher>(context, node, next);
}

}  // namespace freshet
