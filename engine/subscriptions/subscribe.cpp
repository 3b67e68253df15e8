#include "engine/subscriptions/subscribe.h"

#include <algorithm>
#include <exception>

#include "engine/access/authorize.h"
#include "engine/engine.h"
#include "engine/failed_rows.h"

namespace freshet {
namespace {

class Subscription : public RowStream {
 public:
  Subscription(SessionState& session, const planned::Subscribe& plan)
      : doorbell_(session.interrupts.doorbell()),
        reader_(session.engine.coordinator.feeds().follow(*plan.relation, {plan.snapshot, plan.after},
                                                          [doorbell = doorbell_] { doorbell->ring(); })),
        relation_(plan.relation->id),
        role_(session.role()),
        columns_(plan.columns),
        progress_(plan.progress) {}

  std::optional<Batch> next() override {
    if (ending_) std::rethrow_exception(ending_);
    try {
      Batch rows = read();
      gave_rows_ = rows.size > 0;
      return rows;
    } catch (const Error&) {
      if (!gave_rows_) throw;
      // A FETCH that fails shows none of its rows, so this one ends here and the next one fails.
      ending_ = std::current_exception();
      doorbell_->ring();
      return Batch{};
    }
  }

  void confirm() override { authorize(); }

 private:
  Batch read() {
    std::optional<ChangeReader::Part> part = reader_->next();
    while (part && part->rows.size == 0 && !progress_) part = reader_->next();
    authorize();  // After the read, so that the catalog is no older than the rows.
    arena_.reset();
    if (!part) return {};
    return part->rows.size > 0 ? change_rows(part->epoch, part->rows) : progress_row(part->epoch);
  }

  void authorize() {
    const std::shared_ptr<const Catalog> catalog = reader_->catalog();
    if (authorized_version_ == catalog->version()) return;
    authorize_read(relation_, *catalog, role_);
    authorized_version_ = catalog->version();
  }

  Batch change_rows(Epoch epoch, const Batch& changes) {
    Batch rows = Batch::allocate({columns_[0], columns_[1]}, changes.size, arena_);
    std::fill_n(rows.columns[0].as<int64_t>(), rows.size, static_cast<int64_t>(epoch));
    for (size_t row = 0; row < rows.size; ++row) rows.columns[1].as<int64_t>()[row] = changes.weight(row);
    rows.columns.insert(rows.columns.end(), changes.columns.begin(), changes.columns.end());
    return rows;
  }

  Batch progress_row(Epoch epoch) {
    Batch row = Batch::allocate(columns_, 1, arena_);
    *row.columns[0].as<int64_t>() = static_cast<int64_t>(epoch);
    *row.columns[1].as<int64_t>() = 0;
    for (const Column& column : std::span(row.columns).subspan(2)) *column.nulls = 1;
    return row;
  }

  const std::shared_ptr<Doorbell> doorbell_;
  const std::unique_ptr<ChangeReader> reader_;
  const RelationId relation_;
  const RoleId role_;
  const Schema columns_;
  const bool progress_;
  std::optional<uint64_t> authorized_version_;
  bool gave_rows_ = false;
  std::exception_ptr ending_;
  Arena arena_;
};

void warn_of_failed_rows(const Invocation& invocation, const RelationPtr& relation) {
  const Rights reader(invocation.catalog(), invocation.session.role());
  for (const RelationPtr& view : views_behind(relation, invocation.catalog())) {
    if (view->fail_on_error) continue;  // The feed sees to those.
    if (auto warning = check_failed_rows(*view, invocation.latest->state(view->id), invocation.catalog(), reader)) {
      invocation.session.notices.push_back(std::move(*warning));
    }
  }
}

}  // namespace

std::unique_ptr<RowStream> open_subscription(const Invocation& invocation, const planned::Subscribe& subscribe) {
  invocation.client.begin_subscription();
  auto subscription = std::make_unique<Subscription>(invocation.session, subscribe);
  warn_of_failed_rows(invocation, subscribe.relation);
  return subscription;
}

}  // namespace freshet
