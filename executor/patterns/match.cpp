#include "executor/patterns/match.h"

#include <algorithm>

#include "common/archive.h"
#include "executor/patterns/intake.h"
#include "executor/patterns/key_store.h"
#include "executor/patterns/search/search.h"
#include "executor/state/idle_keys.h"
#include "executor/state/sharded_rows.h"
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
  }

  void push(Worker& worker, const Batch& batch) override { intake_.push(worker, batch); }
  bool satisfied() const override { return next_.satisfied(); }

  void finish(const Step& step) override {
    const plan::Match& match = program_->plan;
    const int64_t horizon = horizon_at(step);
    // A row still to come may have the horizon's time. Only a later commit is sure to put it after those taken.
    const bool ties_known = match.order.size() <= 1 && step.last;
    const Intake::Due due{horizon, ties_known || horizon == kTimeInfinity};
    if (const size_t rows = work(due); rows > 0) {
      context_.crew.each(rows, [&](Worker& worker) {
        share_of(worker).finish(intake_, due);
        if (horizon == kTimeInfinity) shares_[worker.index()].reset();
      });
    }
    if (horizon == kTimeInfinity) waiting_at_load_ = 0;
    if (idle_) {
      idle_->take_idle(
          step, [&](Worker& worker, Shard shard, std::string_view key) { share_of(worker).keys().forget(key, shard); });
    }
    intake_.clear();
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
