#include "engine/portals/results.h"

#include <algorithm>
#include <limits>

#include "engine/portals/fiber.h"
#include "engine/statements/copy.h"
#include "engine/statements/execution.h"

namespace freshet {
namespace {

/// The executor pushes rows. To hand them out on demand, it runs on a fiber that is suspended at each batch.
class QueryRows : public RowStream {
 public:
  QueryRows(const Invocation& invocation, const plan::Node& root, bool may_suspend)
      : plan_(invocation.plan),
        root_(root),
        own_(may_suspend ? std::make_unique<Own>(invocation) : nullptr),
        execution_(invocation.session, own_ ? own_->transaction : invocation.transaction(),
                   own_ ? own_->crew : invocation.session.crew, invocation.latest, parameters_of(invocation)) {
    execution_.check_views(plan_->views);
  }

  std::optional<Batch> next() override {
    if (!fiber_) {
      fiber_.emplace([this] {
        execution_.run(root_, [this](const Batch& batch) {
          if (batch.size == 0) return;
          batch_ = &batch;
          fiber_->suspend();
        });
      });
    }
    return fiber_->resume() ? std::optional(*batch_) : std::nullopt;
  }

  bool drain(const RowConsumer& consume) override {
    if (fiber_) return false;
    execution_.run(root_, consume);
    return true;
  }

 private:
  /// What a query cannot share with the statements that run while it is suspended.
  struct Own {
    explicit Own(const Invocation& invocation) : transaction(invocation.transaction()) {
      invocation.transaction().moment(invocation.latest);  // The original has now read, too.
    }

    Transaction transaction;
    Crew crew;
  };

  std::span<const Value> parameters_of(const Invocation& invocation) {
    parameters_.assign(invocation.parameters.begin(), invocation.parameters.end());
    return parameters_;
  }

  PlanPtr plan_;
  const plan::Node& root_;
  std::vector<Value> parameters_;
  std::unique_ptr<Own> own_;
  Execution execution_;
  const Batch* batch_ = nullptr;
  std::optional<Fiber> fiber_;  // Last, since its unwinding uses the rest.
};

class SpooledRows : public RowStream {
 public:
  explicit SpooledRows(std::unique_ptr<Spool> spool) : spool_(std::move(spool)) {}

  std::optional<Batch> next() override {
    if (next_piece_ == spool_->pieces().size()) return std::nullopt;
    arena_.reset();
    return spool_->pieces()[next_piece_++].read(spool_->schema(), std::vector(spool_->schema().size(), true), arena_);
  }

 private:
  std::unique_ptr<Spool> spool_;
  size_t next_piece_ = 0;
  Arena arena_;
};

class TextRows : public RowStream {
 public:
  TextRows(size_t columns, const std::vector<std::string_view>& cells) {
    if (cells.empty()) return;
    rows_ = Batch::allocate(Schema(columns, Field{.type = TypeId::Text}), cells.size() / columns, arena_);
    for (size_t i = 0; i < cells.size(); ++i)
      rows_->columns[i % columns].as<String>()[i / columns] = arena_.keep(cells[i]);
  }

  std::optional<Batch> next() override { return std::exchange(rows_, std::nullopt); }

 private:
  Arena arena_;
  std::optional<Batch> rows_;
};

class FetchedRows : public RowStream {
 public:
  FetchedRows(std::shared_ptr<RowReader> cursor, uint64_t count) : cursor_(std::move(cursor)), count_(count) {}

  std::optional<Batch> next() override { return next_few(count_); }

  // It takes no more than is wanted, since others may move the cursor before the next call.
  std::optional<Batch> next_few(uint64_t wanted) override {
    if (given_ == count_) return std::nullopt;
    std::optional<Batch> batch = cursor_->take(std::min(wanted, count_ - given_));
    if (!batch || (batch->size == 0 && given_ > 0)) return std::nullopt;
    given_ += batch->size;
    return batch;
  }

  void abandon() override {
    if (given_ > 0) cursor_->fail();
  }

 private:
  std::shared_ptr<RowReader> cursor_;
  uint64_t count_;
  uint64_t given_ = 0;
};

class CopiedRows : public RowStream {
 public:
  CopiedRows(Client& client, const CopyFormat& format, const Schema& columns, std::unique_ptr<RowStream> rows)
      : format_(format), out_(client, format_, columns), rows_(std::move(rows)) {}

  std::optional<Batch> next() override {
    std::optional<Batch> batch = rows_->next();
    if (!batch) {
      out_.finish();
    } else if (batch->size > 0) {
      out_.write(*batch);
    }
    return batch;
  }

 private:
  CopyFormat format_;
  CopyOut out_;
  std::unique_ptr<RowStream> rows_;
};

}  // namespace

std::unique_ptr<RowStream> query_rows(const Invocation& invocation, const planned::Select& select, bool may_suspend) {
  Transaction& transaction = invocation.transaction();
  if (!transaction.has_read() && invocation.plan->reads_clock_filter) {
    transaction.now = clock_of(*invocation.latest);  // So that the query and the view mean the same by now().
  }
  return std::make_unique<QueryRows>(invocation, select.rows, may_suspend);
}

std::unique_ptr<RowStream> spooled_rows(std::unique_ptr<Spool> spool) {
  return std::make_unique<SpooledRows>(std::move(spool));
}

std::unique_ptr<RowStream> text_rows(size_t columns, const std::vector<std::string_view>& cells) {
  return std::make_unique<TextRows>(columns, cells);
}

std::unique_ptr<RowStream> fetched_rows(std::shared_ptr<RowReader> cursor, std::optional<uint64_t> count) {
  return std::make_unique<FetchedRows>(std::move(cursor), count.value_or(std::numeric_limits<uint64_t>::max()));
}

std::unique_ptr<RowStream> copied_rows(Client& client, const CopyFormat& format, const Schema& columns,
                                       std::unique_ptr<RowStream> rows) {
  return std::make_unique<CopiedRows>(client, format, columns, std::move(rows));
}

}  // namespace freshet
