#include "executor/state/timed_rows.h"

#include "storage/row_codec.h"

namespace freshet {

void TimedRows::add(const Worker& worker, Shard shard, int64_t time, std::string_view bytes, int64_t weight) {
  thread_local std::string entry;
  entry.clear();
  append_ordered(entry, Layout::Int64, &time);
  entry += bytes;
  rows_.add(worker, shard, entry, weight);
}

void TimedRows::take_due(int64_t bound, const std::function<void(Worker&, const OrderedTable::Entry&)>& visit,
                         const std::function<void(Worker&)>& done) {
  rows_.deliver();
  std::string limit;
  append_ordered(limit, Layout::Int64, &bound);
  const auto is_due = [&](const OrderedTable::Cursor& cursor) {
    return cursor.valid() && (cursor.entry().key < limit || bound == kTimeInfinity);
  };

  bool any_due = false;
  crew_.each(0, [&](const Worker& worker) { any_due |= is_due(rows_.part(worker).seek({})); });
  if (!any_due) return;
  crew_.each(rows_.size(), [&](Worker& worker) {
    const OrderedTable before = rows_.part(worker);
    rows_.part(worker).erase({}, bound == kTimeInfinity ? std::string_view() : limit);
    for (OrderedTable::Cursor cursor = before.seek({}); is_due(cursor); cursor.next()) {
      OrderedTable::Entry entry = cursor.entry();
      skip_ordered(entry.key, Layout::Int64);
      visit(worker, entry);
    }
    done(worker);
  });
}

}  // namespace freshet
