// Only the input is kept. A partition that changes is evaluated as it was and as it is, and the difference is given.
// Where rows settle, only the tail of the partition is evaluated and kept.

#include "executor/operators/window.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "executor/operators/partitions/partitions.h"
#include "executor/operators/partitions/settling.h"
#include "executor/operators/partitions/window_calls.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

using Row = PartitionCursor::Row;

/// A partition is evaluated in memory, with a row for each copy.
constexpr int64_t kMaxPartitionRows = 100'000'000;

/// A partition before or after its changes. Hands out the results of the affected rows, in order.
class Version {
 public:
  Version(const plan::Node& node, const Schema& calls, const std::vector<bool>& columns_read)
      : plan_(std::get<plan::Window>(node.op)), calls_(calls), gatherer_(node.inputs[0].schema, columns_read) {}

  void evaluate(const Tail& tail, int64_t Row::* copies) {
    const std::span<const Row> rows = tail.rows;
    arena_.reset();
    position_ = 0;
    for (const Row& row : rows.first(tail.first_affected)) position_ += static_cast<size_t>(row.*copies);
    Int128 size = 0;
    for (const Row& row : rows) size += std::max<int64_t>(row.*copies, 0);
    too_large_ = size > kMaxPartitionRows;
    if (too_large_ || size == 0) return;

    values_.columns.resize(calls_.size());
    failures_.clear();
    for (const Tail::FarStart& far : tail.far_starts) {
      const size_t start_rows = gather(far.rows, rows, copies) - static_cast<size_t>(size);
      fill(far.call, {tail.prefix, far.fold, start_rows, far.skipped});
    }
    if (tail.far_starts.size() < calls_.size()) gather({}, rows, copies);
    for (size_t call = 0; call < calls_.size(); ++call) {
      if (std::ranges::count(tail.far_starts, call, &Tail::FarStart::call) == 0)
        fill(call, {tail.prefix, tail.prefix.fold_of(call)});
    }
  }

  /// For the next `copies` rows, calls `on_values(packed)` or `on_failure(error, copies)`.
  void take(int64_t copies, const auto& on_values, const auto& on_failure) {
    if (too_large_ && copies > 0) {
      return on_failure(Error(sqlstate::kProgramLimitExceeded,
                              fmt::format("a window partition can have at most {} rows", kMaxPartitionRows)),
                        copies);
    }
    for (; copies > 0; --copies, ++position_) {
      if (const auto failure = failures_.find(position_); failure != failures_.end()) {
        on_failure(failure->second, 1);
        continue;
      }
      packed_.clear();
      append_packed(packed_, values_, position_);
      on_values(std::string_view(packed_));
    }
  }

 private:
  /// Makes a partition of two runs of rows, and gives its size.
  size_t gather(std::span<const Row> first, std::span<const Row> second, int64_t Row::* copies) {
    partition_.group_of.clear();
    partition_.group_starts.clear();
    std::string_view head;
    for (const std::span<const Row> rows : {first, second}) {
      for (const Row& row : rows) {
        if (row.*copies <= 0) continue;
        const SortedRow sorted(row.entry);
        if (gatherer_.size() == 0 || (!plan_.order.empty() && peer_key(plan_, sorted) != head)) start_group();
        head = peer_key(plan_, sorted);
        for (int64_t i = 0; i < row.*copies; ++i) gatherer_.borrow(sorted.packed, 1);
        partition_.group_of.resize(gatherer_.size(), static_cast<uint32_t>(partition_.group_starts.size() - 1));
      }
    }
    start_group();
    partition_.rows = gatherer_.take();
    return partition_.rows.size;
  }

  /// Keeps the results of the rows after the omitted ones.
  void fill(size_t call, const Omitted& omitted) {
    CallResults results = evaluate_call(plan_, call, calls_[call], partition_, omitted, arena_);
    Column& column = values_.columns[call] = results.values;
    column.values = static_cast<char*>(column.values) + omitted.place * column.type.width();
    column.nulls += omitted.place;
    for (auto& [row, error] : results.failures) {
      if (row >= omitted.place) failures_.try_emplace(row - omitted.place, std::move(error));
    }
  }

  void start_group() { partition_.group_starts.push_back(static_cast<uint32_t>(gatherer_.size())); }

  const plan::Window& plan_;
  const Schema& calls_;
  RowGatherer gatherer_;
  Arena arena_;
  OrderedPartition partition_;
  Batch values_;
  std::map<size_t, Error> failures_;  // By row.
  bool too_large_ = false;
  size_t position_ = 0;
  std::string packed_;
};

class Window : public Operator {
 public:
  Window(FlowContext& context, const plan::Node& node, Receiver& next)
      : context_(context),
        node_(node),
        plan_(std::get<plan::Window>(node.op)),
        calls_(node.schema.end() - std::ssize(plan_.calls), node.schema.end()),
        columns_read_(columns_read(plan_, node.inputs[0].schema.size())),
        next_(next),
        partitions_(context, node, plan_.partition, plan_.order, plan_.closes, plan_.arrival) {
    if (!plan_.settles || context.plain_select) return;
    if (const std::optional<plan::Reach> reach = plan::reach_of(node))
      settling_.emplace(context, node, *reach, partitions_);
  }

  void push(Worker& worker, const Batch& batch) override { partitions_.add(worker, batch); }

  void finish(const Step& step) override {
    const size_t changes = partitions_.deliver();
    // Operators further on act on the watermark, so a result that a watermark bounds cannot wait for the last step.
    // Nor can the changes to rows that are to be forgotten.
    if (!step.last && node_.properties.frontiers.empty() && !plan_.closes && !settling_) return;
    context_.crew.each(changes, [&](Worker& worker) {
      if (partitions_.changes(worker).empty()) return;
      give_differences(worker);
      partitions_.apply(worker);
    });
    partitions_.expire(step, [&](const Worker& worker, std::string_view partition) {
      if (settling_) settling_->forget(worker, partition);
    });
    if (settling_) settling_->drop_settled(step);
  }

 private:
  void give_differences(Worker& worker) {
    ExtendedRows output(node_.schema, worker, next_);
    Version before(node_, calls_, columns_read_);
    Version after(node_, calls_, columns_read_);
    Tail tail;
    partitions_.for_each_changed(worker, [&](PartitionCursor& partition) {
      tail.entries.reset();
      if (settling_) {
        settling_->take_tail(worker, partition, tail);
      } else {
        tail.rows.clear();
        partition.read_all(tail.rows, tail.entries);
      }
      before.evaluate(tail, &Row::before);
      after.evaluate(tail, &Row::after);
      for (const Row& row : std::span(tail.rows).subspan(tail.first_affected))
        give_difference(worker, row, before, after, output);
    });
    output.flush();
  }

  void give_difference(Worker& worker, const Row& row, Version& before, Version& after, ExtendedRows& output) const {
    const std::string_view packed = SortedRow(row.entry).packed;
    const auto take = [&](Version& version, int64_t copies, int64_t sign, const auto& on_values) {
      version.take(copies, on_values, [&](const Error& error, int64_t failed) {
        context_.on_failure(worker, {error, describe(worker, packed), sign * failed});
      });
    };
    if (row.before <= 1 && row.after <= 1) {
      std::string_view was;  // Results are never empty.
      std::string_view is;
      take(before, row.before, -1, [&](std::string_view values) { was = values; });
      take(after, row.after, 1, [&](std::string_view values) { is = values; });
      if (was == is) return;
      if (!was.empty()) output.add(packed, was, -1);
      if (!is.empty()) output.add(packed, is, 1);
      return;
    }
    std::map<std::string, int64_t> weights;
    take(before, row.before, -1, [&](std::string_view values) { --weights[std::string(values)]; });
    take(after, row.after, 1, [&](std::string_view values) { ++weights[std::string(values)]; });
    for (const auto& [values, weight] : weights) output.add(packed, values, weight);
  }

  std::string describe(Worker& worker, std::string_view packed) const {
    const Scratch scratch(worker);
    const Batch row = Batch::allocate(node_.inputs[0].schema, 1, *scratch);
    read_packed(packed, row, 0);
    return describe_row(row, 0);
  }

  const FlowContext& context_;
  const plan::Node& node_;
  const plan::Window& plan_;
  Schema calls_;
  std::vector<bool> columns_read_;
  Receiver& next_;
  Partitions partitions_;
  std::optional<Settling> settling_;
};

}  // namespace

std::unique_ptr<Operator> make_window(FlowContext& context, const plan::Node& node, Receiver& next) {
  return std::make_unique<Window>(context, node, next);
}

}  // namespace freshet
