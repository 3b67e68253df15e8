#include "executor/time/clock_filter.h"

#include "executor/operators/held_rows.h"

namespace freshet {
namespace {

/// A row waits for its start, shows, and waits for its end. One that is taken back goes the same way, and so cancels
/// wherever the row itself has come to.
class ClockFilter : public Operator {
 public:
  ClockFilter(FlowContext& context, const plan::Node& node, Receiver& next)
      : plan_(std::get<plan::ClockFilter>(node.op)),
        next_(next),
        waiting_(context, node.schema),
        showing_(context, node.schema) {}

  void push(Worker& worker, const Batch& batch) override {
    const auto is_null = [&](std::optional<uint32_t> column, size_t row) {
      return column && batch.columns[*column].nulls[row] != 0;
    };
    const Scratch scratch(worker);
    const auto has_times = [&](size_t row) { return !is_null(plan_.from, row) && !is_null(plan_.until, row); };
    waiting_.hold(worker, rows_where(batch, has_times, *scratch), plan_.from);
  }

  void finish(const Step& step) override {
    const int64_t now = step.clock();
    waiting_.release(now + 1, [&](Worker& worker, const Batch& started) {
      const Scratch scratch(worker);
      const auto lasts = [&](size_t row) {
        return !plan_.until || started.columns[*plan_.until].as<int64_t>()[row] > now;
      };
      const Batch current = rows_where(started, lasts, *scratch);
      if (current.size == 0) return;
      if (plan_.until) showing_.hold(worker, current, plan_.until);
      next_.push(worker, current);
    });
    showing_.release(now + 1, [&](Worker& worker, const Batch& ended) {
      const Scratch scratch(worker);
      const Batch taken_back{ended.size, ended.columns, scratch->allocate<int64_t>(ended.size)};
      for (size_t row = 0; row < ended.size; ++row) taken_back.weights[row] = -ended.weight(row);
      next_.push(worker, taken_back);
    });
  }

 private:
  static Batch rows_where(const Batch& batch, const auto& test, Arena& arena) {
    std::vector<uint32_t> rows;
    for (uint32_t row = 0; row < batch.size; ++row) {
      if (test(row)) rows.push_back(row);
    }
    return rows.size() == batch.size ? batch : batch.pick_rows(rows, arena);
  }

  const plan::ClockFilter& plan_;
  Receiver& next_;
  HeldRows waiting_;
  HeldRows showing_;
};

}  // namespace

std::unique_ptr<Operator> make_clock_filter(FlowContext& context, const plan::Node& node, Receiver& next) {
  return std::make_unique<ClockFilter>(context, node, next);
}

}  // namespace freshet
