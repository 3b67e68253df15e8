// The left rows of a key are kept earliest first and its versions latest first. So one search finds the version for a
// row, and the rows that a new version corrects lie together.
//
// In a step, left rows leave as they were shown, then new versions correct those that stay, and then left rows arrive.
// So no row is corrected twice, and none in the step in which it comes or goes.

#include "executor/time/joins/temporal_join.h"

#include <algorithm>
#include <optional>
#include <string>

#include "executor/operators/join/expiry.h"
#include "executor/time/joins/enrichment.h"
#include "plan/forgetting.h"

namespace freshet::join {
namespace {

class TemporalJoin : public BinaryOperator {
 public:
  TemporalJoin(FlowContext& context, const plan::Node& node, Receiver& next)
      : crew_(context.crew),
        plan_(std::get<plan::TemporalJoin>(node.op)),
        left_(node, kLeft, crew_.size()),
        right_(node, kRight, crew_.size()),
        residual_(context, node),
        next_(next),
        open_(context.crew),
        versions_(context.crew) {
    context.state.push_back(&open_);
    context.state.push_back(&versions_);
    if (plan_.left_frontier && plan_.right_frontier) {
      open_expiry_.emplace(context, left_.side, plan_.left_time);
      version_expiry_.emplace(context, right_.side, plan_.right_time);
    }
    if (context.state_ttl && plan::can_forget(node)) idle_.emplace(context);
  }

  void push(Worker& worker, const Batch& batch) override {
    const Scratch scratch(worker);
    const std::span<const uint32_t> hopeless = left_.changes.send(worker, batch, *scratch);
    if (hopeless.empty() || !left_.side.shows_alone(false)) return;
    next_.push(worker, left_.side.alone(batch.pick_rows(hopeless, *scratch), false, *scratch));
  }

  Receiver& right() override { return right_; }

  void finish(const Step& step) override {
    if (const size_t changes = left_.changes.size() + right_.changes.size(); changes > 0) {
      crew_.each(changes, [&](Worker& worker) { join_changes(worker); });
      left_.changes.clear();
      right_.changes.clear();
    }
    if (open_expiry_) forget_final(step);
    if (idle_) forget_idle(step);
  }

 private:
  void join_changes(Worker& worker) {
    const std::vector<Change> left = left_.changes.receive(worker);
    const std::vector<Change> right = right_.changes.receive(worker);
    change_rows(worker, left, /*leaving=*/true);
    correct_rows(worker, right);
    add_versions(worker, right);
    change_rows(worker, left, /*leaving=*/false);
    if (!idle_) return;
    touch(*idle_, worker, left);
    touch(*idle_, worker, right);
  }

  void forget_final(const Step& step) {
    const int64_t bound = std::min(final_below(step, plan_.left_frontier), final_below(step, plan_.right_frontier));
    open_expiry_->fire(bound,
                       [&](const Worker& worker, std::string_view prefix) { open_.erase_prefix(worker, prefix); });
    version_expiry_->fire(bound, [&](const Worker& worker, std::string_view prefix) {
      drop_versions(worker, prefix.substr(0, key_size_of(right_.side, prefix)), bound);
    });
  }

  /// Versions are the table's own rows, which never go for being idle.
  void forget_idle(const Step& step) {
    idle_->take_idle(step, [&](const Worker& worker, Shard /*shard*/, std::string_view key) {
      if (open_expiry_) open_expiry_->cancel(worker, open_.part(worker), key);
      open_.erase_prefix(worker, key);
    });
  }

  /// At the first of a key's versions that starts no later than `time`, or beyond the key.
  OrderedTable::Cursor seek_version(const Worker& worker, std::string_view key, int64_t time) {
    std::string sought(key);
    append_reversed(sought, time);
    return versions_.part(worker).seek(sought);
  }

  /// At the version that holds for a left row; not valid if none does.
  OrderedTable::Cursor version_for(const Worker& worker, std::string_view key, std::string_view row) {
    OrderedTable::Cursor best = seek_version(worker, key, *time_in(left_.side, row, plan_.left_time));
    if (best.valid() && best.entry().key.starts_with(key)) return best;
    return {};
  }

  static std::optional<std::string_view> entry_at(const OrderedTable::Cursor& version) {
    return version.valid() ? std::optional(version.entry().key) : std::nullopt;
  }

  bool is_end(std::string_view version_row) const { return is_true_in(right_.side, version_row, plan_.right_ended); }

  void show(Enrichment& result, std::string_view row, int64_t weight, std::optional<std::string_view> version,
            size_t key_size) const {
    result.add_left(row, weight);
    if (!version) return;
    const std::string_view version_row = row_of(right_.side, *version, key_size);
    if (!is_end(version_row)) result.add_candidate(version_row, 1);
  }

  void change_rows(Worker& worker, std::span<const Change> changes, bool leaving) {
    Enrichment result(worker, left_.side, residual_, next_);
    for (size_t i = 0; i < changes.size(); ++i) {
      const Change& change = changes[i];
      if ((change.weight < 0) != leaving) continue;
      versions_.part(worker).fetch_ahead(changes, i, &Change::key);
      open_.part(worker).fetch_ahead(changes, i, &Change::entry);
      const std::string_view row = row_of(left_.side, change.entry(), change.key().size());
      show(result, row, change.weight, entry_at(version_for(worker, change.key(), row)), change.key().size());
      const int64_t weight = open_.part(worker).add(change.entry(), change.weight, change.shard);
      if (open_expiry_) open_expiry_->note(worker, change, weight);
    }
    result.flush();
  }

  /// A new version takes the rows from its time on, up to the first that has a later version, new or old.
  void correct_rows(Worker& worker, std::span<const Change> versions) {
    Enrichment result(worker, left_.side, residual_, next_);
    const Change* previous = nullptr;
    for (const Change& version : versions) {
      const std::string_view key = version.key();
      const std::string_view end = previous != nullptr && previous->key() == key ? previous->lower() : version.upper();
      previous = &version;
      for (auto cursor = open_.part(worker).seek(version.lower()); cursor.valid(); cursor.next()) {
        const OrderedTable::Entry open = cursor.entry();
        if (open.key >= end) break;
        const std::string_view row = row_of(left_.side, open.key, key.size());
        const OrderedTable::Cursor holding = version_for(worker, key, row);
        const std::optional<std::string_view> shown = entry_at(holding);
        if (shown && *shown <= version.entry()) break;
        show(result, row, -open.weight, shown, key.size());
        show(result, row, open.weight, version.entry(), key.size());
      }
    }
    result.flush();
  }

  void add_versions(const Worker& worker, std::span<const Change> versions) {
    for (const Change& version : versions) {
      const int64_t weight = versions_.part(worker).add(version.entry(), version.weight, version.shard);
      if (version_expiry_) version_expiry_->note(worker, version, weight);
    }
  }

  /// Of a key's versions below the bound only the latest can still be needed, and not that if it ends the key.
  void drop_versions(const Worker& worker, std::string_view key, int64_t bound) {
    OrderedTable& versions = versions_.part(worker);
    OrderedTable::Cursor cursor = seek_version(worker, key, bound == kTimeInfinity ? bound : bound - 1);
    const auto in_key = [&] { return cursor.valid() && cursor.entry().key.starts_with(key); };
    if (in_key() && !is_end(row_of(right_.side, cursor.entry().key, key.size()))) cursor.next();
    for (std::string dropped; in_key(); cursor = versions.seek(dropped)) {
      dropped = cursor.entry().key;
      versions.add(dropped, -cursor.entry().weight, cursor.entry().shard);
    }
  }

  Crew& crew_;
  const plan::TemporalJoin& plan_;
  ExchangedSide left_;
  ExchangedSide right_;
  Residual residual_;
  Receiver& next_;
  ShardedRows open_;
  ShardedRows versions_;
  std::optional<Expiry> open_expiry_;
  std::optional<Expiry> version_expiry_;
  std::optional<IdleKeys> idle_;
};

}  // namespace
}  // namespace freshet::join

namespace freshet {

std::unique_ptr<BinaryOperator> make_temporal_join(FlowContext& context, const plan::Node& node, Receiver& next) {
  return std::make_unique<join::TemporalJoin>(context, node, next);
}

}  // namespace freshet
