#include "executor/backfill/handover.h"

#include <algorithm>

#include "executor/backfill/continuation.h"
#include "executor/state/stored_changes.h"

namespace freshet {
namespace {

/// The view's rows become those of the new query.
class Exchange : public Handover {
 public:
  Exchange(RelationPtr old, RelationPtr next)
      : old_(std::move(old)),
        next_(std::move(next)),
        difference_({old_->columns.begin(), old_->columns.begin() + old_->visible_columns}) {}

  size_t advance(const Sides& sides) override {
    if (!sides.has_readers && seen_.old.state.rows.empty()) return 0;
    const size_t changes = for_each_change(*old_, seen_.old.state.rows, sides.old.state.rows,
                                           [&](const StoredChange& change) { difference_.add(change.rows, -1); }) +
                           for_each_change(*next_, seen_.next.state.rows, sides.next.state.rows,
                                           [&](const StoredChange& change) { difference_.add(change.rows, 1); });
    seen_ = sides;
    return changes;
  }

  bool reaches_back() const override {
    bool found = next_lags(seen_);
    read([&](const Batch& rows) {
      for (size_t row = 0; row < rows.size; ++row) found = found || is_final(rows, row);
    });
    return found;
  }

  void complete(View& next) override {
    read([&](const Batch& rows) { next.readers().push(next.crew().first(), {&rows, 1}); });
  }

 private:
  bool is_final(const Batch& rows, size_t row) const {
    return std::ranges::any_of(seen_.old.bounds, [&](const auto& bound) {
      if (bound.first >= rows.columns.size()) return false;
      const auto* time = static_cast<const int64_t*>(rows.columns[bound.first].at(row));
      return time != nullptr && is_complete(*time, bound.second);
    });
  }

  /// The readers of a view with a retention have final rows that it has dropped, and must not get them again.
  void read(const std::function<void(const Batch&)>& consume) const {
    if (!old_->row_retention) return difference_.read(consume);
    difference_.read([&](const Batch& rows) {
      std::vector<uint32_t> open;
      for (uint32_t row = 0; row < rows.size; ++row) {
        if (!is_final(rows, row)) open.push_back(row);
      }
      Arena arena;
      if (!open.empty()) consume(rows.pick_rows(open, arena));
    });
  }

  const RelationPtr old_;
  const RelationPtr next_;
  Sides seen_;
  NetRows difference_;
};

}  // namespace

bool Handover::next_lags(const Sides& sides) {
  return std::ranges::any_of(sides.old.bounds, [&](const auto& bound) {
    const auto next = sides.next.bounds.find(bound.first);
    return next != sides.next.bounds.end() && next->second < bound.second;
  });
}

std::unique_ptr<Handover> Handover::between(RelationPtr old, RelationPtr next) {
  if (next->build->continues) return make_continuation(std::move(old), std::move(next));
  return std::make_unique<Exchange>(std::move(old), std::move(next));
}

}  // namespace freshet
