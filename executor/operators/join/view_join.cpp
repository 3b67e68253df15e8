// A step's changes go to the owners of their keys, where they are sorted and summed. Each owner then applies those of
// one side and sign at a time, and joins them with the other side as it stands. Rows leave before any arrive, so every
// pair that is tested or given exists before the step or after it.
//
// Rows that show alone follow the same rule: those that leave go as they were shown, those that stay flip at most once,
// and those that arrive come as they stand at the end.
//
// Large batches of the busier side may bypass all that in a Backlog, and meet the other side once it has changed.
//
// Expired rows and idle keys are forgotten after that, in silence. The counts of their partners stay as they are.

#include "executor/operators/join/view_join.h"

#include <algorithm>
#include <array>

#include "executor/operators/join/backlog.h"
#include "executor/operators/join/expiry.h"
#include "executor/operators/join/match_tracker.h"
#include "executor/operators/join/residual.h"
#include "executor/operators/join/sweeper.h"
#include "executor/rows.h"
#include "executor/state/idle_keys.h"
#include "executor/state/sharded_rows.h"
#include "plan/forgetting.h"
#include "storage/row_codec.h"

namespace freshet::join {
namespace {

/// Whether both sides expire by one of the keys, as in a window join. Then the rows of a key outlive no change to it.
bool expires_by_key(const plan::Join& join) {
  return join.left_expires && join.right_expires && std::ranges::any_of(join.keys, [&](const plan::JoinKey& key) {
           return key.left == join.left_expires->column && key.right == join.right_expires->column;
         });
}

/// One side, with all that is kept of it.
struct Input : Receiver {
  Input(FlowContext& context, const plan::Node& node, size_t input, Receiver& next)
      : side(node, input), changes(side, context.crew.size()), rows(context.crew), next(next) {
    context.state.push_back(&rows);
    const auto& join = std::get<plan::Join>(node.op);
    const bool outlives_partners = (input == kLeft ? join.right_expires : join.left_expires) && !expires_by_key(join);
    if (side.ever_shows_alone() && (join.condition || join.ranges.size() > 1 || outlives_partners)) {
      context.state.push_back(&counts.emplace(context.crew));
    }
    if (const auto& expires = input == kLeft ? join.left_expires : join.right_expires) {
      sweeper.emplace(context.crew, side, expires->column, rows, std::bind_front(&Input::forget, this));
    }
  }

  void forget(const Worker& worker, std::string_view begin, std::string_view end) {
    rows.part(worker).erase(begin, end);
    if (counts) counts->part(worker).erase(begin, end);
  }

  void push(Worker& worker, const Batch& batch) override {
    rows_pushed.fetch_add(batch.size, std::memory_order_relaxed);
    if (backlog && backlog->admit(worker, batch)) return;
    const Scratch scratch(worker);
    const std::span<const uint32_t> hopeless = changes.send(worker, batch, *scratch);
    if (!hopeless.empty() && side.shows_alone(false)) give_alone(worker, batch.pick_rows(hopeless, *scratch), false);
  }

  void give_alone(Worker& worker, const Batch& batch, bool matched) const {
    const Scratch scratch(worker);
    next.push(worker, side.alone(batch, matched, *scratch));
  }

  Side side;
  Changes changes;
  ShardedRows rows;
  std::optional<ShardedRows> counts;
  std::optional<Sweeper> sweeper;
  std::optional<Backlog> backlog;
  std::atomic<uint64_t> rows_pushed = 0;
  Receiver& next;
};

/// Gathers the rows of a side that show alone.
class AloneRows {
 public:
  AloneRows(Worker& worker, const Input& input)
      : worker_(worker), input_(input), rows_{RowGatherer(input.side.schema), RowGatherer(input.side.schema)} {}

  void add(std::string_view entry, int64_t weight, bool matched) {
    if (weight == 0 || !input_.side.shows_alone(matched)) return;
    rows_[matched].add(row_of(input_.side, entry), weight);
    if (rows_[matched].full()) flush();
  }

  void flush() {
    for (const bool matched : {false, true}) {
      if (rows_[matched].size() > 0) input_.give_alone(worker_, rows_[matched].take(), matched);
    }
  }

 private:
  Worker& worker_;
  const Input& input_;
  std::array<RowGatherer, 2> rows_;
};

/// The copies of a pair. Beyond a limit they are cut off and the pair fails, so that the result remains a function of
/// the rows, however they came.
struct Copies {
  static constexpr int64_t kMax = (int64_t{1} << 62) - 1;

  Copies(int64_t a, int64_t b) {
    const Int128 product = Int128{a} * b;
    count = static_cast<int64_t>(std::clamp<Int128>(product, -kMax, kMax));
    cut = count != product;
  }

  int64_t count;
  bool cut;
};

/// One worker's part of a step.
class Pass {
 public:
  Pass(const FlowContext& context, Worker& worker, std::array<Input, 2>& inputs, const Residual& residual)
      : context_(context),
        worker_(worker),
        inputs_(inputs),
        residual_(residual),
        changes_{inputs[kLeft].changes.receive(worker), inputs[kRight].changes.receive(worker)} {}

  void run() {
    if (changes_[kLeft].empty() && changes_[kRight].empty()) return;
    for (const size_t input : {kLeft, kRight}) {
      if (inputs_[input].side.ever_shows_alone()) track(input);
    }
    apply(kLeft, Sign::Leaving);
    apply(kRight, Sign::Leaving);
    apply(kRight, Sign::Arriving);
    apply(kLeft, Sign::Arriving);
    for (const size_t input : {kLeft, kRight}) {
      if (trackers_[input]) settle(input);
      if (std::optional<Sweeper>& sweeper = inputs_[input].sweeper)
        sweeper->note_changes(worker_, changes_[input].size());
      if (std::optional<Backlog>& backlog = inputs_[input].backlog)
        backlog->note_other_changes(worker_, changes_[opposite(input)]);
    }
  }

  void touch_keys(IdleKeys& idle) const {
    for (const std::vector<Change>& changes : changes_) touch(idle, worker_, changes);
  }

 private:
  static constexpr size_t kChangesInBlock = 128;  // They stay in the cache between being stored and being joined.

  enum class Sign : uint8_t { Leaving, Arriving };

  struct Candidate {
    const Change* change;
    int64_t weight_after;  // Of the changed entry.
    OrderedTable::Entry stored;

    int64_t weight_before() const { return weight_after - change->weight; }
    Copies copies_before() const { return {weight_before(), stored.weight}; }
    Copies copies_after() const { return {weight_after, stored.weight}; }
  };

  static Sign sign_of(const Change& change) { return change.weight < 0 ? Sign::Leaving : Sign::Arriving; }
  bool counts_matches() const { return inputs_[kLeft].counts || inputs_[kRight].counts; }
  OrderedTable& rows(size_t input) { return inputs_[input].rows.part(worker_); }

  void track(size_t input) {
    const size_t other = opposite(input);
    std::optional<ShardedRows>& counts = inputs_[input].counts;
    trackers_[input] = counts ? track_by_count(rows(input), counts->part(worker_))
                              : track_by_search(rows(input), inputs_[other].side, rows(other), changes_[other]);
    AloneRows alone(worker_, inputs_[input]);
    show_changes(input, Sign::Leaving, alone);
  }

  void settle(size_t input) {
    AloneRows alone(worker_, inputs_[input]);
    const std::vector<Change>& changes = changes_[input];
    trackers_[input]->settle([&](std::string_view entry, int64_t weight, bool matched) {
      const auto change = std::ranges::lower_bound(changes, entry, {}, &Change::entry);
      if (change != changes.end() && change->entry() == entry) weight -= std::max<int64_t>(change->weight, 0);
      alone.add(entry, -weight, !matched);
      alone.add(entry, weight, matched);
    });
    show_changes(input, Sign::Arriving, alone);
  }

  void show_changes(size_t input, Sign sign, AloneRows& alone) {
    for (const Change& change : changes_[input]) {
      if (sign_of(change) == sign) alone.add(change.entry(), change.weight, trackers_[input]->has_match(change));
    }
    alone.flush();
  }

  void apply(size_t input, Sign sign) {
    std::vector<const Change*> block;
    for (const Change& change : changes_[input]) {
      if (sign_of(change) != sign) continue;
      block.push_back(&change);
      if (block.size() < kChangesInBlock) continue;
      apply(input, block);
      block.clear();
    }
    apply(input, block);
    if (!candidates_.empty()) join_candidates(input);
  }

  void apply(size_t input, std::span<const Change* const> block) {
    if (block.empty()) return;
    std::array<OrderedTable::Entry, kChangesInBlock> entries;
    std::array<int64_t, kChangesInBlock> weights{};
    for (size_t i = 0; i < block.size(); ++i) entries[i] = {block[i]->entry(), block[i]->weight, block[i]->shard};
    rows(input).add_sorted({entries.data(), block.size()}, weights.data());

    const OrderedTable& other = rows(opposite(input));
    if (other.empty() || !(gives_pairs(inputs_[kLeft].side.kind) || counts_matches())) return;
    std::string_view sought;
    OrderedTable::Cursor first;
    for (size_t i = 0; i < block.size(); ++i) {
      other.fetch_ahead(block, i, &Change::lower);
      const Change& change = *block[i];
      if (change.lower() != sought) other.seek(sought = change.lower(), first);
      if (!first.valid() || first.entry().key >= change.upper()) continue;
      for (OrderedTable::Cursor cursor = first; cursor.valid(); cursor.next()) {
        OrderedTable::Entry stored = cursor.entry();
        if (stored.key >= change.upper()) break;
        const bool is_repeated = !candidates_.empty() && candidates_.back().stored.key == stored.key;
        stored.key = is_repeated ? candidates_.back().stored.key : copy_into(*stored_keys_, stored.key);
        candidates_.push_back({&change, weights[i], stored});
        if (candidates_.size() == Batch::kTargetRows) join_candidates(input);
      }
    }
  }

  void join_candidates(size_t input) {
    const Scratch scratch(worker_);
    const Batch pairs = decode_candidates(input, *scratch);
    const std::span<uint32_t> matches = residual_.select(worker_, pairs, *scratch);
    if (counts_matches()) count(input, matches);
    if (gives_pairs(inputs_[kLeft].side.kind)) give(pairs, matches, *scratch);
    candidates_.clear();
    stored_keys_->reset();
  }

  Batch decode_candidates(size_t input, Arena& arena) const {
    const Side& own_side = inputs_[input].side;
    const Side& other_side = inputs_[opposite(input)].side;
    const Batch own = Batch::allocate(own_side.schema, candidates_.size(), arena);
    const Batch other = Batch::allocate(other_side.schema, candidates_.size(), arena);
    Batch pairs = input == kLeft ? side_by_side(own, other) : side_by_side(other, own);
    pairs.weights = arena.allocate<int64_t>(pairs.size);
    for (size_t i = 0; i < pairs.size; ++i) {
      const Candidate& candidate = candidates_[i];
      std::string_view own_row = row_of(own_side, candidate.change->entry(), candidate.change->key().size());
      std::string_view other_row = row_of(other_side, candidate.stored.key, candidate.change->key().size());
      read_packed(own_row, own, i);
      read_packed(other_row, other, i);
      pairs.weights[i] = candidate.copies_after().count - candidate.copies_before().count;
    }
    return pairs;
  }

  /// Counts are of distinct entries, so only an entry that comes or goes changes them.
  void count(size_t input, std::span<const uint32_t> matches) {
    for (const uint32_t place : matches) {
      const Candidate& match = candidates_[place];
      const int gain = int{match.weight_after != 0} - int{match.weight_before() != 0};
      if (gain == 0) continue;
      if (const auto& own = trackers_[input]) own->count(match.change->entry(), match.change->shard, gain);
      if (const auto& other = trackers_[opposite(input)]) other->count(match.stored.key, match.stored.shard, gain);
    }
  }

  void give(const Batch& pairs, std::span<uint32_t> matches, Arena& arena) {
    size_t kept = 0;
    for (const uint32_t place : matches) {
      const Candidate& match = candidates_[place];
      if (const int failures = int{match.copies_after().cut} - int{match.copies_before().cut}; failures != 0) {
        context_.on_failure(worker_, {too_many_copies(), describe_row(pairs, place), failures});
      }
      if (pairs.weights[place] != 0) matches[kept++] = place;
    }
    if (kept == 0) return;
    context_.check_cancelled();
    inputs_[kLeft].next.push(worker_, kept == pairs.size ? pairs : pairs.pick_rows(matches.first(kept), arena));
  }

  const FlowContext& context_;
  Worker& worker_;
  std::array<Input, 2>& inputs_;
  const Residual& residual_;
  std::array<std::vector<Change>, 2> changes_;
  std::array<std::unique_ptr<MatchTracker>, 2> trackers_;
  std::vector<Candidate> candidates_;
  Scratch stored_keys_{worker_};
};

class ViewJoin : public BinaryOperator {
 public:
  ViewJoin(FlowContext& context, const plan::Node& node, Receiver& next)
      : context_(context),
        join_(std::get<plan::Join>(node.op)),
        inputs_{Input(context, node, kLeft, next), Input(context, node, kRight, next)},
        residual_(context, node) {
    if (context.state_ttl && plan::can_forget(node)) idle_.emplace(context);
    if (join_.kind != plan::Join::Kind::Inner || idle_) return;
    for (const size_t input : {kLeft, kRight}) {
      const auto& expires = input == kLeft ? join_.left_expires : join_.right_expires;
      if (!expires || !node.inputs[input].properties.append_only) continue;
      inputs_[input].backlog.emplace(
          context, node, expires->column,
          Pairing(context, inputs_[input].side, inputs_[opposite(input)].side, residual_, next));
    }
  }

  void push(Worker& worker, const Batch& batch) override { inputs_[kLeft].push(worker, batch); }
  Receiver& right() override { return inputs_[kRight]; }

  void finish(const Step& step) override {
    join_changes();
    std::array bounds{final_below(step, join_.left_expires), final_below(step, join_.right_expires)};
    if (expires_by_key(join_)) bounds.fill(std::ranges::min(bounds));
    for (const size_t input : {kLeft, kRight}) {
      if (inputs_[input].backlog) finish_backlog(inputs_[input], inputs_[opposite(input)], bounds[input]);
    }
    for (Input& input : inputs_) {
      if (input.sweeper) input.sweeper->sweep(bounds[input.side.input]);
    }
    choose_backlog();
    if (idle_) forget_idle(step);
  }

 private:
  void join_changes() {
    const size_t changes = inputs_[kLeft].changes.size() + inputs_[kRight].changes.size();
    if (changes == 0) return;
    context_.crew.each(changes, [&](Worker& worker) {
      Pass pass(context_, worker, inputs_, residual_);
      pass.run();
      if (idle_) pass.touch_keys(*idle_);
    });
    for (Input& input : inputs_) input.changes.clear();
  }

  void finish_backlog(Input& input, const Input& other, int64_t bound) {
    input.backlog->finish(other.rows, bound);
    const size_t released = input.backlog->release(
        [&](Worker& worker, const Batch& batch) { input.changes.send(worker, batch, *Scratch(worker)); });
    if (released == 0) return;
    context_.crew.each(released, [&](const Worker& worker) {
      input.changes.store(worker, input.rows.part(worker));
      input.sweeper->note_changes(worker, released / context_.crew.size());
    });
    input.changes.clear();
  }

  /// Admitted rows search only the other side's index, so at most one side has a backlog at a time.
  void choose_backlog() {
    constexpr uint64_t kTimesBusier = 4;
    for (Input& input : inputs_) {
      const Input& other = inputs_[opposite(input.side.input)];
      if (!input.backlog) continue;
      input.backlog->set_wanted(input.rows_pushed > kTimesBusier * other.rows_pushed &&
                                (!other.backlog || other.backlog->empty()));
    }
  }

  void forget_idle(const Step& step) {
    idle_->take_idle(step, [&](const Worker& worker, Shard /*shard*/, std::string_view key) {
      for (Input& input : inputs_) input.forget(worker, key, prefix_end(key));
    });
  }

  const FlowContext& context_;
  const plan::Join& join_;
  std::array<Input, 2> inputs_;
  Residual residual_;
  std::optional<IdleKeys> idle_;
};

}  // namespace
}  // namespace freshet::join

namespace freshet {

std::unique_ptr<BinaryOperator> make_view_join(FlowContext& context, const plan::Node& node, Receiver& next) {
  return std::make_unique<join::ViewJoin>(context, node, next);
}

}  // namespace freshet
