#pragma once

#include <functional>
#include <optional>
#include <span>

#include "executor/operator.h"
#include "executor/operators/partitions/sorted_row.h"
#include "executor/rows.h"
#include "executor/state/idle_keys.h"
#include "executor/state/sharded_rows.h"
#include "executor/state/timed_rows.h"

namespace freshet {

/// Walks one partition in order, as it was and as its changes leave it.
class PartitionCursor {
 public:
  struct Row {
    std::string_view entry;  ///< A SortedRow. One from next() lasts until the next call.
    int64_t before = 0;
    int64_t after = 0;
  };

  /// `changes` is at the first of a partition.
  PartitionCursor(const OrderedTable& rows, OrderedTable::Cursor changes);

  bool valid() const { return valid_; }

  Shard shard() const { return shard_; }
  std::string_view key() const { return key_; }
  std::optional<Row> next();

  /// Appends copies of the rest.
  void read_all(std::vector<Row>& rows, Arena& arena);

  /// These two come before any next(). `entry` is not after the first change.
  std::string_view first_change() const { return changes_.entry().key; }
  void skip_to(const OrderedTable& rows, std::string_view entry) { rows_ = rows.seek(entry); }

  /// From here on only the rows that change are given, and `before` is 0 for each.
  void skip_unchanged() { rows_ = {}; }

  /// Skips the rest, and goes on to the next partition that has changes.
  void next_partition(const OrderedTable& rows);

 private:
  void enter(const OrderedTable& rows);
  bool within(const OrderedTable::Cursor& cursor) const {
    return cursor.valid() && cursor.entry().key.starts_with(key_);
  }

  std::string key_;
  Shard shard_ = 0;
  bool valid_ = false;
  OrderedTable::Cursor rows_;
  OrderedTable::Cursor changes_;
};

/// Rows in partitions, each in an order and with one worker, and the changes to them that wait to be applied.
class Partitions {
 public:
  /// For the input of `node`. With no `order`, a plain SELECT keeps rows as they come, so that it can number those of a
  /// sorted subquery.
  Partitions(FlowContext& context, const plan::Node& node, std::span<const uint32_t> key,
             std::span<const plan::SortKey> order, const std::optional<plan::Frontier>& closes,
             std::optional<uint32_t> arrival = {});

  /// With a `limit`, rows may be left out that have so many strictly before them. No weight is negative then.
  void add(Worker& worker, const Batch& batch, std::optional<size_t> limit = {});

  /// Takes the changes to their workers, and says how many wait. Called on one thread.
  size_t deliver();

  OrderedTable& rows(const Worker& worker) { return rows_.part(worker); }
  OrderedTable& changes(const Worker& worker) { return changes_.part(worker); }

  /// Visits each of the worker's partitions that has changes. Neither table may change meanwhile.
  void for_each_changed(const Worker& worker, const std::function<void(PartitionCursor&)>& visit);

  /// Moves the worker's changes into its rows.
  void apply(const Worker& worker);

  /// The same, for a caller that changes the rows of those partitions itself.
  OrderedTable take_changes(const Worker& worker);

  /// Forgets the partitions that have closed or are idle, and tells `also` of each. Called on one thread when no
  /// changes wait, and at least in the last step of each epoch.
  void expire(
      const Step& step, const std::function<void(Worker&, std::string_view)>& also = [](Worker&, std::string_view) {});

  /// Nothing is kept of the partition any more.
  void note_gone(const Worker& worker, std::string_view partition);

 private:
  const Schema& input_;
  std::span<const uint32_t> key_;
  std::span<const plan::SortKey> order_;
  const plan::Frontier* closes_;
  std::optional<uint32_t> arrival_;
  bool by_arrival_;  // Then a serial number is the sort key, though all rows are peers.
  int64_t arrived_ = 0;
  ShardedRows rows_;
  ShardedRows changes_;               // Empty between epochs.
  std::optional<TimedRows> closing_;  // The keys of partitions.
  std::optional<IdleKeys> idle_;
};

/// Makes batches of rows that come in two packed parts, and pushes them.
class ExtendedRows {
 public:
  ExtendedRows(const Schema& schema, Worker& worker, Receiver& next) : rows_(schema), worker_(worker), next_(next) {}

  void add(std::string_view row, std::string_view extension, int64_t weight);
  void flush();

 private:
  RowGatherer rows_;
  Worker& worker_;
  Receiver& next_;
};

}  // namespace freshet
