// Entries are made of the ordered partition, sortable times and packed rows:
//   changes and rows:  partition, time, row
//   sessions:          partition, end, start
//   deadlines:         end, start, partition

#include "executor/time/grid/session_rows.h"

#include <algorithm>

#include "executor/state/sharded_rows.h"
#include "executor/time/grid/window_time.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

constexpr size_t kTimeBytes = sizeof(int64_t);

struct Session {
  int64_t start;
  int64_t end;

  bool operator==(const Session&) const = default;
};

/// Changes of one partition that lie close together, and all the sessions that they touch.
struct Cluster {
  std::string_view partition;
  Shard shard = 0;
  Session reach{};
  std::vector<OrderedTable::Entry> changes;
  std::vector<Session> sessions;

  int64_t time_of(const OrderedTable::Entry& row) const { return read_sortable(row.key.substr(partition.size())); }
};

std::string key_at(std::string_view partition, int64_t time) {
  std::string key(partition);
  append_sortable(key, time);
  return key;
}

/// Gathers rows with their bounds.
class Output {
 public:
  Output(const FlowContext& context, Worker& worker, const Schema& schema, Receiver& next)
      : context_(context), worker_(worker), gatherer_(schema), next_(next) {}

  void add(std::string_view packed, Session session, int64_t weight) {
    bounds_.clear();
    append_packed(bounds_, Layout::Int64, &session.start);
    append_packed(bounds_, Layout::Int64, &session.end);
    gatherer_.add(packed, weight, bounds_);
    if (gatherer_.full()) flush();
  }

  void flush() {
    context_.check_cancelled();
    if (gatherer_.size() == 0) return;
    const Batch batch = gatherer_.take();
    if (!next_.satisfied()) next_.push(worker_, batch);
  }

 private:
  const FlowContext& context_;
  Worker& worker_;
  std::string bounds_;
  RowGatherer gatherer_;
  Receiver& next_;
};

class SessionRows : public Operator {
 public:
  SessionRows(FlowContext& context, const plan::Node& node, Receiver& next)
      : context_(context),
        schema_(node.schema),
        plan_(std::get<plan::Windows>(node.op)),
        grid_(plan::grid_of(plan_.windowing)),
        gap_(plan_.windowing.size),
        next_(next),
        changes_(context.crew),
        rows_(context.crew),
        sessions_(context.crew),
        deadlines_(context.crew) {
    context.state.insert(context.state.end(), {&rows_, &sessions_, &deadlines_});
  }

  void push(Worker& worker, const Batch& batch) override {
    const Scratch scratch(worker);
    const auto hashes = hash_rows(batch, plan_.partition, *scratch);
    std::string entry;
    for (size_t row = 0; row < batch.size; ++row) {
      const std::optional<int64_t> time = window_time_of(context_, worker, grid_, batch, row, plan_.windowing.time);
      if (!time) continue;
      entry.clear();
      append_ordered(entry, batch, row, plan_.partition);
      append_sortable(entry, *time);
      append_packed(entry, batch, row);
      changes_.add(worker, shard_of(hashes[row]), entry, batch.weight(row));
    }
  }

  void finish(const Step& step) override {
    changes_.deliver();
    // Each move of a session's end rewrites all its rows, so changes wait for as long as they may.
    if (!step.last && !plan_.windowing.frontier) return;
    const int64_t bound = least_to_come(plan_.windowing, step);
    context_.crew.each(changes_.size(), [&](Worker& worker) {
      apply_changes(worker);
      if (plan_.windowing.frontier) forget_closed(worker, bound);
    });
  }

 private:
  std::string_view partition_of(std::string_view entry) const {
    std::string_view rest = entry;
    for (const uint32_t column : plan_.partition) skip_ordered(rest, schema_[column].type.layout());
    return entry.substr(0, entry.size() - rest.size());
  }

  void apply_changes(Worker& worker) {
    const OrderedTable changes = std::exchange(changes_.part(worker), {});
    Output output(context_, worker, schema_, next_);
    for (OrderedTable::Cursor cursor = changes.seek({}); cursor.valid();) {
      const Scratch scratch(worker);
      apply(worker, take_cluster(worker, cursor, *scratch), output);
    }
    output.flush();
  }

  Cluster take_cluster(const Worker& worker, OrderedTable::Cursor& cursor, Arena& arena) {
    Cluster cluster{copy_into(arena, partition_of(cursor.entry().key)), cursor.entry().shard};
    const std::string_view partition = cluster.partition;
    cluster.reach.start = cluster.reach.end = cluster.time_of(cursor.entry());
    OrderedTable::Cursor old = sessions_.part(worker).seek(key_at(partition, cluster.reach.start));
    for (; cursor.valid() && cursor.entry().key.starts_with(partition); cursor.next()) {
      const int64_t time = cluster.time_of(cursor.entry());
      if (time > cluster.reach.end) break;
      cluster.changes.emplace_back(cursor.entry()).key = copy_into(arena, cursor.entry().key);
      cluster.reach.end = std::max(cluster.reach.end, time + gap_);
      for (; old.valid() && old.entry().key.starts_with(partition); old.next()) {
        const std::string_view times = old.entry().key.substr(partition.size());
        const Session session{read_sortable(times.substr(kTimeBytes)), read_sortable(times)};
        if (session.start > time + gap_) break;
        cluster.sessions.push_back(session);
        cluster.reach = {std::min(cluster.reach.start, session.start), std::max(cluster.reach.end, session.end)};
      }
    }
    return cluster;
  }

  void apply(const Worker& worker, const Cluster& cluster, Output& output) {
    OrderedTable& rows = rows_.part(worker);
    const auto packed = [&](const OrderedTable::Entry& row) {
      return row.key.substr(cluster.partition.size() + kTimeBytes);
    };
    const auto give_all = [&](Session session, int64_t sign) {
      for_each_row(rows, cluster.partition, session,
                   [&](const OrderedTable::Entry& row) { output.add(packed(row), session, sign * row.weight); });
      record(worker, cluster.partition, cluster.shard, session, sign);
    };
    const auto is_added_inside = [&](const OrderedTable::Entry& change) {
      const int64_t time = cluster.time_of(change);
      return change.weight > 0 && time >= cluster.sessions[0].start && time + gap_ <= cluster.sessions[0].end;
    };

    const bool keeps_bounds = cluster.sessions.size() == 1 && std::ranges::all_of(cluster.changes, is_added_inside);
    if (!keeps_bounds) {
      for (const Session session : cluster.sessions) give_all(session, -1);
    }
    for (const OrderedTable::Entry& change : cluster.changes) {
      rows.add(change.key, change.weight, change.shard);
      if (keeps_bounds) output.add(packed(change), cluster.sessions[0], change.weight);
    }
    if (keeps_bounds) return;

    std::vector<Session> sessions;
    for_each_row(rows, cluster.partition, cluster.reach, [&](const OrderedTable::Entry& row) {
      const int64_t time = cluster.time_of(row);
      if (sessions.empty() || time > sessions.back().end) sessions.push_back({time, time});
      sessions.back().end = time + gap_;
    });
    for (const Session session : sessions) give_all(session, 1);
  }

  static void for_each_row(const OrderedTable& rows, std::string_view partition, Session session, const auto& visit) {
    const std::string end = key_at(partition, session.end);
    for (auto cursor = rows.seek(key_at(partition, session.start)); cursor.valid() && cursor.entry().key < end;
         cursor.next()) {
      visit(cursor.entry());
    }
  }

  void record(const Worker& worker, std::string_view partition, Shard shard, Session session, int64_t sign) {
    const std::string times = key_at(key_at({}, session.end), session.start);
    sessions_.part(worker).add(std::string(partition) + times, sign, shard);
    if (plan_.windowing.frontier) deadlines_.part(worker).add(times + std::string(partition), sign, shard);
  }

  void forget_closed(const Worker& worker, int64_t bound) {
    const OrderedTable deadlines = deadlines_.part(worker);
    const OrderedTable rows = rows_.part(worker);
    for (auto cursor = deadlines.seek({}); cursor.valid(); cursor.next()) {
      const OrderedTable::Entry deadline = cursor.entry();
      const Session session{read_sortable(deadline.key.substr(kTimeBytes)), read_sortable(deadline.key)};
      if (!is_complete(session.end, bound)) break;
      const std::string_view partition = deadline.key.substr(2 * kTimeBytes);
      for_each_row(rows, partition, session,
                   [&](const OrderedTable::Entry& row) { rows_.part(worker).add(row.key, -row.weight, row.shard); });
      record(worker, partition, deadline.shard, session, -1);
    }
  }

  const FlowContext& context_;
  const Schema& schema_;
  const plan::Windows& plan_;
  functions::WindowGrid grid_;
  int64_t gap_;
  Receiver& next_;
  ShardedRows changes_;  // Empty between epochs.
  ShardedRows rows_;
  ShardedRows sessions_;
  ShardedRows deadlines_;
};

}  // namespace

std::unique_ptr<Operator> make_session_rows(FlowContext& context, const plan::Node& node, Receiver& next) {
  return std::make_unique<SessionRows>(context, node, next);
}

}  // namespace freshet
