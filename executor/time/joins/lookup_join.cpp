#include "executor/time/joins/lookup_join.h"

#include "executor/state/sharded_rows.h"
#include "executor/time/joins/enriching_join.h"

namespace freshet::join {
namespace {

class LookupJoin : public EnrichingJoin {
 public:
  LookupJoin(FlowContext& context, const plan::Node& node, Receiver& next)
      : EnrichingJoin(context, node, next), rows_(context.crew) {
    context.state.push_back(&rows_);
  }

  void finish(const Step& /*step*/) override {
    each_share([&](Worker& worker, std::span<const Change> left, std::span<const Change> right) {
      OrderedTable& rows = rows_.part(worker);
      for (const Change& change : right) rows.add(change.entry(), change.weight, change.shard);
      look_up(worker, left, rows);
    });
  }

 private:
  void look_up(Worker& worker, std::span<const Change> left, const OrderedTable& rows) const {
    Enrichment result = enrichment(worker);
    std::string_view key;
    OrderedTable::Cursor first;
    for (size_t i = 0; i < left.size(); ++i) {
      rows.fetch_ahead(left, i, &Change::key);
      const Change& change = left[i];
      result.add_left(row_of(side(kLeft), change.entry(), change.key().size()), change.weight);
      if (change.key() != key) rows.seek(key = change.key(), first);
      for (OrderedTable::Cursor cursor = first; cursor.valid() && cursor.entry().key.starts_with(key); cursor.next()) {
        result.add_candidate(row_of(side(kRight), cursor.entry().key, key.size()), cursor.entry().weight);
      }
    }
    result.flush();
  }

  ShardedRows rows_;
};

}  // namespace
}  // namespace freshet::join

namespace freshet {

std::unique_ptr<BinaryOperator> make_lookup_join(FlowContext& context, const plan::Node& node, Receiver& next) {
  return std::make_unique<join::LookupJoin>(context, node, next);
}

}  // namespace freshet
