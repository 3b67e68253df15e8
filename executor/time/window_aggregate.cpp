// Each worker combines the rows that it meets into partial groups, by key and slice. Those cross the exchange to the
// owner of the key, who has all its slices or sessions and makes windows of them.

#include "executor/time/window_aggregate.h"

#include <algorithm>
#include <deque>
#include <limits>

#include "executor/state/sharded_rows.h"
#include "executor/time/grid/timelines.h"
#include "executor/time/grid/window_time.h"

namespace freshet {
namespace {

using codegen::Entry;

/// A worker's partial groups are merged before they outgrow its cache.
constexpr size_t kMaxPartialGroups = 16'384;
constexpr int64_t kNothingClosed = std::numeric_limits<int64_t>::min();
constexpr int64_t kAllClosed = std::numeric_limits<int64_t>::max();

std::vector<codegen::Stage> followed_by(std::vector<codegen::Stage> stages, plan::Project last) {
  stages.emplace_back(std::move(last));
  return stages;
}

class WindowAggregate : public Operator, private Cache {
 public:
  WindowAggregate(FlowContext& context, const plan::Node& node, const Schema& input, std::vector<codegen::Stage> stages,
                  Receiver& next)
      : context_(context),
        groups_(context, node, next),
        pipeline_(input, followed_by(std::move(stages), groups_.slicing(node.inputs[0].schema)), context.parameters),
        combine_(context.kernel(pipeline_.shape(groups_.grouping))),
        saved_mark_(context.crew),
        has_frontier_(!node.properties.frontiers.empty() || groups_.plan.windowing.frontier) {
    context.crew.each(0, [&](Worker& worker) {
      shares_.emplace_back(groups_.layout, context.crew.size()).timelines = make_timelines(worker);
    });
    context.caches.push_back(this);
    context.state.insert(context.state.end(), {&groups_.state, &saved_mark_});
  }

  void push(Worker& worker, const Batch& batch) override {
    const Scratch scratch(worker);
    CallContext calls{.arena = &*scratch, .now = context_.now};
    codegen::Frame frame = pipeline_.frame(calls, batch);
    frame.use_table(shares_[worker.index()].partial, batch.size);
    context_.run(worker, combine_, frame, batch.size, [&](size_t row) { return describe_row(batch, row); });
  }

  void finish(const Step& step) override {
    restore();
    size_t partial = 0;
    for (const Share& share : shares_) partial += share.partial.size();
    // Operators further on act on the watermark, so a result that a watermark bounds cannot wait for the last step.
    const bool due = step.last || has_frontier_;
    if (partial > (due ? 0 : kMaxPartialGroups * shares_.size())) exchange(partial);
    close(mark_at(least_to_come(groups_.plan.windowing, step)));
    save_mark();
  }

 private:
  struct alignas(kCacheLine) Share {
    Share(const codegen::EntryLayout& layout, size_t workers) : partial(layout), outboxes(workers) {}

    codegen::HashTable partial;
    std::vector<std::vector<Entry*>> outboxes;  // Partial groups by owner.
    std::unique_ptr<Timelines> timelines;
  };

  std::unique_ptr<Timelines> make_timelines(Worker& worker) {
    return groups_.are_sessions() ? make_session_timelines(groups_, worker) : make_slice_timelines(groups_, worker);
  }

  void weigh() override {
    constexpr size_t kTimelineBytesPerEntry = 96;
    size_t spare = 0;
    for (const Share& share : shares_) spare += share.partial.reserved_bytes();
    groups_.state.weigh(kTimelineBytesPerEntry, spare);
  }

  void shed(double part) override {
    restore();
    context_.crew.each(part > 0 ? groups_.state.hot_size() : 0, [&](Worker& worker) {
      Share& share = shares_[worker.index()];
      if (groups_.state.should_restart(worker)) {
        share.timelines->freeze(1);
        share.timelines = make_timelines(worker);
        groups_.state.release_memory(worker);
      } else if (part > 0) {
        share.timelines->freeze(part);
      }
      if (share.partial.size() == 0 && is_spare_room_wanted()) share.partial.release();
    });
  }

  /// The mark before which all is complete, when no row to come is earlier than `time`.
  int64_t mark_at(int64_t time) const {
    if (!groups_.grid.admits(time)) return time < 0 ? kNothingClosed : kAllClosed;
    return groups_.are_sessions() ? time : groups_.grid.first_window(groups_.grid.tick_at(time));
  }

  bool is_in_a_window(const Entry* partial) const {
    const functions::WindowGrid& grid = groups_.grid;
    const int64_t* slice = groups_.slice(partial);
    return slice != nullptr && (grid.size >= grid.step || grid.first_window(*slice) <= grid.last_window(*slice));
  }

  void exchange(size_t partial_groups) {
    context_.crew.each(partial_groups, [&](const Worker& worker) {
      Share& share = shares_[worker.index()];
      share.partial.empty_buckets();
      share.partial.for_each([&](Entry* entry) {
        if (!is_in_a_window(entry)) return;
        groups_.shard_by_keys(entry);
        share.outboxes[owner_of(shard_of(entry->hash), shares_.size())].push_back(entry);
      });
    });
    context_.crew.each(partial_groups, [&](const Worker& worker) {
      std::vector<Entry*> inbox;
      for (Share& sender : shares_) {
        std::vector<Entry*>& outbox = sender.outboxes[worker.index()];
        inbox.insert(inbox.end(), outbox.begin(), outbox.end());
        outbox.clear();
      }
      if (inbox.empty()) return;
      if (groups_.state.has_frozen(worker)) thaw_keys_of(worker, inbox);
      shares_[worker.index()].timelines->absorb(inbox, closed_);
    });
    context_.crew.each(partial_groups, [&](const Worker& worker) { shares_[worker.index()].partial.clear(); });
  }

  void thaw_keys_of(const Worker& worker, std::vector<Entry*> partials) {
    Timelines& timelines = *shares_[worker.index()].timelines;
    std::erase_if(partials, [&](const Entry* partial) { return timelines.has_key_of(partial); });
    groups_.state.thaw(worker, partials, [&](Entry* entry) { timelines.adopt(entry, closed_); });
  }

  void close(int64_t mark) {
    const int64_t closed_before = std::exchange(closed_, std::max(closed_, mark));
    close_hot();
    close_frozen(closed_before);
  }

  /// The keys that are due come back a batch at a time, and make room for the next if they are not done with.
  void close_frozen(int64_t closed_before) {
    while (true) {
      bool any_due = false;
      context_.crew.each(0, [&](const Worker& worker) { any_due |= groups_.state.has_frozen_due(worker, closed_); });
      if (!any_due) return;
      context_.crew.each(Batch::kTargetRows, [&](const Worker& worker) {
        Timelines& timelines = *shares_[worker.index()].timelines;
        groups_.state.thaw_due(worker, closed_, [&](Entry* entry) { timelines.adopt(entry, closed_before); });
        timelines.close(closed_);
      });
      fit_budget();
    }
  }

  void close_hot() {
    // A key that is due gives at least one window, which costs as much as several rows.
    constexpr size_t kRowsPerKey = 8;
    size_t due = 0;
    for (const Share& share : shares_) due += share.timelines->count_due(closed_, Batch::kTargetRows / kRowsPerKey);
    if (due == 0) return;
    context_.crew.each(due * kRowsPerKey,
                       [&](const Worker& worker) { shares_[worker.index()].timelines->close(closed_); });
  }

  /// Slices outlast some of their windows, so checkpoints must say which of those have been given.
  void save_mark() {
    if (!groups_.plan.final_only || groups_.are_sessions()) return;
    const int64_t mark = groups_.state.size() > 0 ? closed_ : kNothingClosed;
    const int64_t saved = read_mark();
    if (mark == saved) return;
    for (const auto& [value, weight] : {std::pair(saved, -1), std::pair(mark, 1)}) {
      std::string entry;
      append_sortable(entry, value);
      if (value != kNothingClosed) saved_mark_.part(context_.crew.first()).add(entry, weight, 0);
    }
  }

  int64_t read_mark() {
    const OrderedTable::Cursor cursor = saved_mark_.part(context_.crew.first()).seek({});
    return cursor.valid() ? read_sortable(cursor.entry().key) : kNothingClosed;
  }

  void restore() {
    if (std::exchange(restored_, true)) return;
    closed_ = read_mark();
    context_.crew.each(groups_.state.hot_size(), [&](const Worker& worker) {
      Timelines& timelines = *shares_[worker.index()].timelines;
      groups_.state.table(worker).for_each([&](Entry* entry) { timelines.adopt(entry, closed_); });
    });
  }

  const FlowContext& context_;
  WindowGroups groups_;
  codegen::Pipeline pipeline_;
  codegen::Kernel& combine_;
  ShardedRows saved_mark_;  // At most one entry, in the first shard.
  std::deque<Share> shares_;
  int64_t closed_ = kNothingClosed;
  bool has_frontier_;
  bool restored_ = false;
};

}  // namespace

std::unique_ptr<Operator> make_window_aggregate(FlowContext& context, const plan::Node& node, const Schema& input,
                                                std::vector<codegen::Stage> stages, Receiver& next) {
  return std::make_unique<WindowAggregate>(context, node, input, std::move(stages), next);
}

}  // namespace freshet
