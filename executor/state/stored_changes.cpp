#include "executor/state/stored_changes.h"

#include "executor/rows.h"
#include "executor/state/row_format.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

/// Walks the entries of leaves that are in order.
class LeafCursor {
 public:
  explicit LeafCursor(std::span<Page* const> leaves) : leaves_(leaves) { enter(); }

  bool valid() const { return static_cast<bool>(leaf_); }
  std::string_view key() const { return leaf_->key(index_); }
  int64_t weight() const { return leaf_->weight(index_); }
  Shard shard() const { return leaf_->shard(index_); }

  void next() {
    if (++index_ < leaf_->count()) return;
    leaves_ = leaves_.subspan(1);
    enter();
  }

 private:
  void enter() {
    leaf_ = Pin(leaves_.empty() ? nullptr : leaves_.front());
    index_ = 0;
  }

  std::span<Page* const> leaves_;
  Pin leaf_;
  size_t index_ = 0;
};

}  // namespace

void for_each_difference(const OrderedTable& before, const OrderedTable& after,
                         const std::function<void(const OrderedTable::Entry&)>& visit) {
  const OrderedTable::Difference leaves = after.difference_from(before);
  LeafCursor removed(leaves.removed);
  LeafCursor added(leaves.added);
  while (removed.valid() || added.valid()) {
    const int order = !added.valid() ? -1 : !removed.valid() ? 1 : removed.key().compare(added.key());
    const LeafCursor& first = order <= 0 ? removed : added;
    const int64_t change = (order >= 0 ? added.weight() : 0) - (order <= 0 ? removed.weight() : 0);
    if (change != 0) visit({first.key(), change, first.shard()});
    if (order <= 0) removed.next();
    if (order >= 0) added.next();
  }
}

size_t for_each_change(const Relation& relation, std::span<const IndexedRows> before,
                       std::span<const IndexedRows> after, const std::function<void(const StoredChange&)>& visit) {
  const RowFormat format(relation);
  RowGatherer lone(relation.columns);
  Arena arena;
  size_t count = 0;
  for (size_t part = 0; part < after.size(); ++part) {
    const auto decode = [&](const OrderedTable::Entry& entry) {
      ++count;
      if (format.is_chunk(entry.key)) {  // None is ever removed.
        arena.reset();
        return visit({part, entry, format.rows_of(entry.key, {}, arena)});
      }
      lone.add(format.row_of(entry.key), entry.weight);
      visit({part, entry, lone.take()});
    };
    for_each_difference(before.empty() ? OrderedTable() : before[part].rows, after[part].rows, decode);
  }
  return count;
}

void NetRows::add(const Batch& rows, int64_t sign) {
  Batch first = rows;
  first.columns.resize(columns_.size());
  std::string packed;
  for (size_t row = 0; row < rows.size; ++row) {
    packed.clear();
    append_packed(packed, first, row);
    rows_.add(packed, sign * rows.weight(row), 0);
  }
}

void NetRows::read(const std::function<void(const Batch&)>& consume) const {
  RowGatherer rows(columns_);
  for (const bool going : {true, false}) {
    for (auto cursor = rows_.seek({}); cursor.valid(); cursor.next()) {
      if ((cursor.entry().weight < 0) != going) continue;
      rows.add(cursor.entry().key, cursor.entry().weight);
      if (rows.full()) consume(rows.take());
    }
  }
  if (rows.size() > 0) consume(rows.take());
}

}  // namespace freshet
