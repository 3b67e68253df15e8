// Each worker combines the rows that it meets in a small table of its own. Those partial groups, not the rows, cross
// the exchange and are merged into their owners' groups, so a hot key costs no more than a cold one. A group's old row
// is taken back when it is first touched, and its new row is given once, however often it changes in between.

#include "executor/operators/aggregate.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "executor/operators/groups/kept_calls.h"
#include "executor/rows.h"
#include "executor/state/idle_keys.h"
#include "executor/state/keyed_state.h"
#include "plan/forgetting.h"

namespace freshet {
namespace {

using codegen::Entry;
using codegen::Shape;

/// A worker's partial groups are merged before they outgrow its cache.
constexpr size_t kMaxPartialGroups = 16'384;

template <class Body>
void in_batches(std::span<Entry* const> entries, const Body& body) {
  for (size_t first = 0; first < entries.size(); first += Batch::kTargetRows) {
    body(entries.subspan(first, std::min(Batch::kTargetRows, entries.size() - first)));
  }
}

class Aggregate : public Operator, private Cache {
 public:
  Aggregate(FlowContext& context, const plan::Node& node, const Schema& input, std::vector<codegen::Stage> stages,
            Receiver& next)
      : context_(context),
        node_(node),
        plan_(std::get<plan::Aggregate>(node.op)),
        next_(next),
        grouping_(grouping_of(node)),
        layout_(grouping_),
        finished_(grouping_.keys),
        pipeline_(input, std::move(stages), context.parameters),
        combine_(context.kernel(pipeline_.shape(grouping_))),
        finish_(context.kernel({.kind = Shape::Kind::Finish, .grouping = grouping_})),
        groups_(context.crew, layout_, plan_.key_count,
                plan_.closes ? std::optional(plan_.closes->column) : std::nullopt),
        kept_(context, node, grouping_, layout_) {
    for (const codegen::Fold& fold : grouping_.folds) finished_.push_back({.type = fold.type});
    for (size_t i = 0; i < context.crew.size(); ++i) shares_.emplace_back(layout_, context.crew.size());
    if (single_pass()) return;
    locate_ = &context.kernel({.kind = Shape::Kind::Locate, .grouping = grouping_});
    merge_ = &context.kernel({.kind = Shape::Kind::Merge, .grouping = grouping_});
    context.state.push_back(&groups_);
    context.caches.push_back(this);
    if (context.state_ttl && plan::can_forget(node)) {
      idle_.emplace(context);
    }
  }

  void push(Worker& worker, const Batch& batch) override {
    const Scratch scratch(worker);
    CallContext calls{.arena = &*scratch, .now = context_.now};
    codegen::Frame frame = pipeline_.frame(calls, batch);
    frame.use_table(shares_[worker.index()].partial, plan_.key_count > 0 ? batch.size : 1);
    context_.run(worker, combine_, frame, batch.size, [&](size_t row) { return describe_row(batch, row); });
    kept_.add(worker, batch);
  }

  void finish(const Step& step) override {
    // With no key there is one row, even for no input.
    if (codegen::HashTable& partial = shares_[0].partial;
        plan_.key_count == 0 && groups_.size() + partial.size() == 0) {
      partial.insert(0);
    }
    kept_.deliver();
    if (single_pass()) {
      std::vector<Entry*> entries;
      shares_[0].partial.for_each([&](Entry* entry) { entries.push_back(entry); });
      for (Entry* group : entries) kept_.update(context_.crew.first(), group);
      give(context_.crew.first(), entries, 1);
      return;
    }

    // Operators further on act on the watermark, so a result that a watermark bounds cannot wait for the last step.
    // Nor can groups be frozen while their rows are owed.
    const bool due =
        step.last || plan_.closes || !node_.properties.frontiers.empty() || is_short_of_memory() || kept_.needs_round();
    const size_t partial = total([](const Share& share) { return share.partial.size(); });
    if (partial > (due ? 0 : kMaxPartialGroups * shares_.size())) exchange(partial);
    if (const size_t touched = total([](const Share& share) { return share.touched.size(); }); due && touched > 0) {
      context_.crew.each(touched + kept_.waiting(), [&](Worker& worker) { show_touched(worker); });
      kept_.end_round();
    }
    if (plan_.closes) close(step.bound(*plan_.closes, &Progress::horizon));
    if (idle_) forget_idle(step);
  }

 private:
  struct alignas(kCacheLine) Share {
    Share(const codegen::EntryLayout& layout, size_t workers) : partial(layout), outboxes(workers) {}

    codegen::HashTable partial;
    std::vector<std::vector<Entry*>> outboxes;  // Partial groups by owner.
    std::vector<Entry*> touched;
    std::vector<Entry*> idle;
  };

  bool is_short_of_memory() const { return groups_.size() > groups_.hot_size() || excess_of_caches() > 0; }

  void weigh() override {
    groups_.weigh(0, total([](const Share& share) { return share.partial.reserved_bytes(); }));
  }

  void shed(double part) override {
    context_.crew.each(part > 0 ? groups_.hot_size() : 0, [&](const Worker& worker) {
      groups_.freeze_coldest(worker, part);
      codegen::HashTable& partial = shares_[worker.index()].partial;
      if (partial.size() == 0 && is_spare_room_wanted()) partial.release();
    });
  }

  /// A plain SELECT has one worker and one step, so its partial groups are the result.
  bool single_pass() const { return plan_.final_only && !plan_.closes; }

  size_t total(const auto& count) const {
    size_t sum = 0;
    for (const Share& share : shares_) sum += count(share);
    return sum;
  }

  void exchange(size_t partial_groups) {
    context_.crew.each(partial_groups, [&](const Worker& worker) {
      Share& share = shares_[worker.index()];
      share.partial.for_each(
          [&](Entry* entry) { share.outboxes[owner_of(shard_of(entry->hash), shares_.size())].push_back(entry); });
    });
    context_.crew.each(partial_groups, [&](Worker& worker) {
      for (const Share& sender : shares_) {
        in_batches(sender.outboxes[worker.index()], [&](std::span<Entry* const> sources) { merge(worker, sources); });
      }
    });
    context_.crew.each(partial_groups, [&](const Worker& worker) {
      Share& share = shares_[worker.index()];
      share.partial.clear();
      for (std::vector<Entry*>& outbox : share.outboxes) outbox.clear();
    });
  }

  void merge(Worker& worker, std::span<Entry* const> sources) {
    const Scratch scratch(worker);
    codegen::Frame frame{.sources = sources.data(), .targets = scratch->allocate<Entry*>(sources.size())};
    frame.use_table(groups_.table(worker), sources.size());
    locate_->run(frame, 0, sources.size());
    groups_.recall(worker, {frame.targets, sources.size()});

    std::vector<Entry*> outdated;
    for (Entry* group : std::span(frame.targets, sources.size())) {
      groups_.changed(worker, group);
      if (idle_) idle_->touch(worker, shard_of(group->hash), groups_.identify(group));
      if (plan_.final_only || (group->marks & mark::kTouched) != 0) continue;
      if (node_.properties.append_only && (group->marks & mark::kShown) != 0) continue;  // Its row cannot change.
      if ((group->marks & mark::kShown) != 0) outdated.push_back(group);
      group->marks = (group->marks | mark::kTouched) & ~mark::kShown;
      shares_[worker.index()].touched.push_back(group);
    }
    give(worker, outdated, -1);
    merge_->run(frame, 0, sources.size());
  }

  void show_touched(Worker& worker) {
    std::vector<Entry*> groups = std::exchange(shares_[worker.index()].touched, {});
    kept_.begin_round(worker);
    std::erase_if(groups, [&](Entry* group) {
      group->marks &= ~mark::kTouched;
      kept_.update(worker, group);
      if (group->weight != 0 || plan_.key_count == 0) {
        group->marks |= mark::kShown;
        return false;
      }
      if (!plan_.closes) groups_.erase(worker, group);
      return true;
    });
    give(worker, groups, 1);
  }

  void close(int64_t bound) {
    const size_t due = groups_.count_due(bound);
    if (due == 0) return;
    context_.crew.each(due, [&](Worker& worker) {
      for (std::vector<Entry*> groups; !(groups = groups_.take_due(worker, bound)).empty();) {
        if (plan_.final_only) {
          const auto emptied = std::ranges::partition(groups, [](const Entry* group) { return group->weight != 0; });
          const std::span<Entry* const> filled(groups.begin(), emptied.begin());
          for (Entry* group : filled) kept_.update(worker, group);
          give(worker, filled, 1);
        }
        forget(worker, groups);
      }
    });
  }

  /// A group's row is taken back, so that a key which returns has one row. A row that was promised to be final stays.
  void forget_idle(const Step& step) {
    const bool takes_back = !node_.properties.append_only && node_.properties.frontiers.empty();
    const auto flush = [&](Worker& worker) {
      const std::vector<Entry*> groups = std::exchange(shares_[worker.index()].idle, {});
      if (takes_back) give(worker, groups, -1);
      forget(worker, groups);
    };
    const auto gather = [&](Worker& worker, Shard /*shard*/, std::string_view identity) {
      std::vector<Entry*>& idle = shares_[worker.index()].idle;
      if (Entry* group = groups_.find(worker, identity)) idle.push_back(group);
      if (idle.size() == Batch::kTargetRows) flush(worker);
    };
    idle_->take_idle(step, gather, flush);
  }

  void forget(const Worker& worker, std::span<Entry* const> groups) {
    for (Entry* group : groups) kept_.forget(worker, group);
    groups_.erase(worker, groups);
  }

  /// Pushes the rows of the groups as they stand.
  void give(Worker& worker, std::span<Entry* const> all_groups, int64_t weight) {
    std::vector<Entry*> sound;
    if (kept_.can_fail()) {
      for (Entry* group : all_groups) {
        if (std::optional<Error> error = kept_.failure(group)) {
          context_.on_failure(worker, {std::move(*error), describe_key(group), weight});
        } else {
          sound.push_back(group);
        }
      }
      all_groups = sound;
    }
    in_batches(all_groups, [&](std::span<Entry* const> groups) {
      const Scratch scratch(worker);
      CallContext calls{.arena = &*scratch};
      Batch rows = Batch::allocate(finished_, groups.size(), *scratch);
      if (weight != 1) {
        rows.weights = scratch->allocate<int64_t>(groups.size());
        std::fill_n(rows.weights, groups.size(), weight);
      }
      codegen::Frame frame{.context = &calls,
                           .weights = rows.weights,
                           .output = rows.columns.data(),
                           .output_weights = rows.weights,
                           .sources = groups.data()};
      context_.run(worker, finish_, frame, groups.size(), [&](size_t row) { return describe_key(groups[row]); });
      rows.size = frame.output_size;
      rows.columns.resize(node_.schema.size());
      if (rows.size > 0 && !next_.satisfied()) next_.push(worker, rows);
    });
  }

  std::string describe_key(const Entry* group) const {
    std::vector<Value> key;
    key.reserve(layout_.keys.size());
    for (const codegen::Cell& cell : layout_.keys) key.push_back(Value::copy_of(cell.type, cell.get(group)));
    return describe_values(key);
  }

  const FlowContext& context_;
  const plan::Node& node_;
  const plan::Aggregate& plan_;
  Receiver& next_;
  codegen::Grouping grouping_;
  codegen::EntryLayout layout_;
  Schema finished_;  // What `finish_` writes: the node's columns, and any fold beyond them.
  codegen::Pipeline pipeline_;
  codegen::Kernel& combine_;
  codegen::Kernel& finish_;
  codegen::Kernel* locate_ = nullptr;
  codegen::Kernel* merge_ = nullptr;
  KeyedState groups_;
  KeptCalls kept_;
  std::optional<IdleKeys> idle_;
  std::deque<Share> shares_;
};

}  // namespace

bool fuses_input(const plan::Node& node) { return std::ranges::none_of(grouping_of(node).folds, needs_values); }

std::unique_ptr<Operator> make_aggregate(FlowContext& context, const plan::Node& node, const Schema& input,
                                         std::vector<codegen::Stage> stages, Receiver& next) {
  return std::make_unique<Aggregate>(context, node, input, std::move(stages), next);
}

}  // namespace freshet
