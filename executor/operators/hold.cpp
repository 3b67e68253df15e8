#include "executor/operators/hold.h"

#include "executor/rows.h"
#include "executor/state/sharded_rows.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

/// An entry is the ordered time and the packed row. Its shard depends on the whole row, so opposite changes meet.
class Hold : public Operator {
 public:
  Hold(FlowContext& context, const plan::Node& node, Receiver& next)
      : crew_(context.crew),
        schema_(node.schema),
        plan_(std::get<plan::Hold>(node.op)),
        columns_(first_columns(node.schema.size())),
        next_(next),
        held_(context.crew) {
    context.state.push_back(&held_);
  }

  void push(Worker& worker, const Batch& batch) override {
    const Scratch scratch(worker);
    const auto hashes = hash_rows(batch, columns_, *scratch);
    std::string entry;
    for (size_t row = 0; row < batch.size; ++row) {
      entry.clear();
      append_ordered(entry, Layout::Int64, batch.columns[plan_.frontier.column].at(row));
      append_packed(entry, batch, row);
      held_.add(worker, shard_of(hashes[row]), entry, batch.weight(row));
    }
  }

  void finish(const Step& step) override {
    held_.deliver();
    const bool final = plan_.until == plan::Hold::Until::Horizon;
    const int64_t bound = step.bound(plan_.frontier, final ? &Progress::horizon : &Progress::watermark);
    std::string limit;
    append_ordered(limit, Layout::Int64, &bound);
    const auto is_due = [&](const OrderedTable::Cursor& cursor) {
      return cursor.valid() && (cursor.entry().key < limit || bound == kTimeInfinity);
    };

    bool any_due = false;
    crew_.each(0, [&](const Worker& worker) { any_due |= is_due(held_.part(worker).seek({})); });
    if (!any_due) return;
    crew_.each(held_.size(), [&](Worker& worker) {
      const OrderedTable before = held_.part(worker);
      RowGatherer released(schema_);
      for (OrderedTable::Cursor cursor = before.seek({}); is_due(cursor); cursor.next()) {
        OrderedTable::Entry entry = cursor.entry();
        held_.part(worker).add(entry.key, -entry.weight, entry.shard);
        skip_ordered(entry.key, Layout::Int64);
        released.add(entry.key, entry.weight);
        if (released.full()) next_.push(worker, released.take());
      }
      if (released.size() > 0) next_.push(worker, released.take());
    });
  }

 private:
  Crew& crew_;
  const Schema& schema_;
  const plan::Hold& plan_;
  std::vector<uint32_t> columns_;
  Receiver& next_;
  ShardedRows held_;
};

}  // namespace

std::unique_ptr<Operator> make_hold(FlowContext& context, const plan::Node& node, Receiver& next) {
  return std::make_unique<Hold>(context, node, next);
}

}  // namespace freshet
