#include "executor/operators/values.h"

#include <algorithm>
#include <string>

#include "plan/evaluate.h"

namespace freshet {

void push_values(const FlowContext& context, const plan::Node& node, Receiver& next) {
  const plan::Environment environment{.parameters = context.parameters, .now = context.now};
  const auto& rows = std::get<plan::Values>(node.op).rows;
  Worker& worker = context.crew.first();
  for (size_t row = 0; row < rows.size() && !next.satisfied();) {
    const Scratch scratch(worker);
    const size_t end = std::min(row + Batch::kTargetRows, rows.size());
    Batch batch = Batch::allocate(node.schema, end - row, *scratch);
    for (batch.size = 0; row < end; ++row) {
      try {
        for (size_t i = 0; i < batch.columns.size(); ++i) {
          batch.columns[i].set(batch.size, plan::evaluate(rows[row][i], environment).data(), *scratch);
        }
        ++batch.size;
      } catch (Error& error) {
        context.on_failure(worker, {std::move(error), "row " + std::to_string(row + 1) + " of VALUES"});
      }
    }
    if (batch.size > 0) next.push(worker, batch);
  }
}

}  // namespace freshet
