#include <fmt/core.h>

#include "planner/algebra/progress.h"
#include "planner/optimizer/time/rewrites.h"

namespace freshet::planner {
namespace {

void check_match(const plan::Match& op, const Node& input) {
  if (!input.properties.append_only) {
    throw unsupported("MATCH_RECOGNIZE over rows that can change in a view",
                      "Read a stream or a view with EMIT FINAL, or use a plain SELECT.")
        .with_detail("A match is never retracted, so its input must be append-only.");
  }
  if (op.order.empty()) {
    if (op.arrival) return;
    throw unsupported("MATCH_RECOGNIZE with no ORDER BY over these rows in a view", "Order by the event time.")
        .with_detail("It takes rows as they arrive, and grouping and joins lose the order of arrival.");
  }
  if (op.frontier) return;
  const std::string& name = input.schema[op.order[0].column].name;
  throw unsupported("MATCH_RECOGNIZE in a view that is not ordered by event time",
                    "Start ORDER BY with a column that has a watermark, ascending, or leave ORDER BY out to take rows "
                    "as they arrive.")
      .with_detail(fmt::format("{} {}, so an earlier row could come at any time.",
                               name.empty() ? "The first key of ORDER BY" : fmt::format("Column \"{}\"", name),
                               op.order[0].descending                      ? "is descending"
                               : input.schema[op.order[0].column].nullable ? "may be NULL or has no watermark"
                                                                           : "has no watermark"));
}

}  // namespace

void number_matches(Node& root, RelationId view) {
  uint32_t count = 0;
  bottom_up(root, [&](Node& node) {
    auto* op = as<plan::Match>(node);
    if (op == nullptr || op->order.empty()) return;
    if (count == kMaxMatchesInView) {
      throw Error(sqlstate::kStatementTooComplex,
                  fmt::format("a view can have at most {} MATCH_RECOGNIZE clauses", kMaxMatchesInView))
          .with_hint("Make a part of it a view of its own.");
    }
    if (view > kMaxViewIdWithMatch) {
      throw Error(sqlstate::kProgramLimitExceeded, "the ids for views with MATCH_RECOGNIZE are used up");
    }
    op->progress_id = progress_id(view, count++);
  });
}

void check_maintainable(const Node& root) {
  for (const Node& input : root.inputs) check_maintainable(input);
  if (const auto* op = as<plan::Match>(root)) check_match(*op, root.inputs[0]);
  if (as<plan::LookupJoin>(root) != nullptr && !root.inputs[0].properties.append_only) {
    throw unsupported("a lookup join of rows that can change",
                      "Its left side must be append-only, as a stream is. Leave out FOR SYSTEM_TIME AS OF for a join "
                      "that follows changes on both sides.");
  }
}

}  // namespace freshet::planner
