#include "executor/time/windows.h"

#include <algorithm>

#include "executor/time/grid/session_rows.h"
#include "executor/time/grid/window_time.h"

namespace freshet {
namespace {

/// HOP and CUMULATE, whose windows follow from each row's time alone.
class GridWindows : public Operator {
 public:
  GridWindows(FlowContext& context, const plan::Node& node, Receiver& next)
      : context_(context),
        plan_(std::get<plan::Windows>(node.op).windowing),
        grid_(plan::grid_of(plan_)),
        bounds_(node.schema.end() - 2, node.schema.end()),
        next_(next) {}

  void push(Worker& worker, const Batch& batch) override {
    const Scratch scratch(worker);
    const Batch bounds = Batch::allocate(bounds_, Batch::kTargetRows, *scratch);
    std::vector<uint32_t> rows;
    for (uint32_t row = 0; row < batch.size && !satisfied(); ++row) {
      const std::optional<int64_t> time = window_time_of(context_, worker, grid_, batch, row, plan_.time);
      if (!time) continue;
      const int64_t tick = grid_.tick_at(*time);
      for (int64_t window = grid_.first_window(tick), last = grid_.last_window(tick); window <= last; ++window) {
        if (grid_.repeats(window)) continue;
        bounds.columns[0].as<int64_t>()[rows.size()] = grid_.time_of(grid_.start(window));
        bounds.columns[1].as<int64_t>()[rows.size()] = grid_.time_of(grid_.end(window));
        rows.push_back(row);
        if (rows.size() == Batch::kTargetRows) give(worker, batch, rows, bounds);
      }
    }
    if (!rows.empty()) give(worker, batch, rows, bounds);
  }

  bool satisfied() const override { return next_.satisfied(); }

 private:
  void give(Worker& worker, const Batch& batch, std::vector<uint32_t>& rows, const Batch& bounds) {
    context_.check_cancelled();
    const Scratch scratch(worker);
    Batch result = batch.pick_rows(rows, *scratch);
    result.columns.insert(result.columns.end(), bounds.columns.begin(), bounds.columns.end());
    if (!satisfied()) next_.push(worker, result);
    rows.clear();
  }

  const FlowContext& context_;
  const plan::Windowing& plan_;
  functions::WindowGrid grid_;
  Schema bounds_;
  Receiver& next_;
};

}  // namespace

std::unique_ptr<Operator> make_windows(FlowContext& context, const plan::Node& node, Receiver& next) {
  if (std::get<plan::Windows>(node.op).windowing.kind == plan::Windowing::Kind::Session) {
    return make_session_rows(context, node, next);
  }
  return std::make_unique<GridWindows>(context, node, next);
}

}  // namespace freshet
