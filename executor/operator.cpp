#include "executor/operator.h"

#include "plan/evaluate.h"

namespace freshet {

int64_t Step::bound(const plan::Frontier& frontier, int64_t Progress::* mark) const {
  try {
    const Value value =
        plan::evaluate(frontier.bound, {.watermark = [&](RelationId id) { return progress(id).*mark; }});
    return value.is_null() ? kTimeMinusInfinity : value.as<int64_t>();
  } catch (const Error&) {
    return kTimeMinusInfinity;  // A bound outside the range of timestamps closes nothing.
  }
}

}  // namespace freshet
