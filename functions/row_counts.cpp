// Checks on numbers of rows, which the planner puts where a subquery's value or a computed LIMIT is used.

#include "functions/builtins.h"

namespace freshet::functions {
namespace {

Result<bool> is_one_row(CallContext& context, int64_t count) {
  if (count <= 1) return count == 1;
  return context.fail(
      Error(sqlstate::kCardinalityViolation, "more than one row returned by a subquery used as an expression"));
}

Result<int64_t> checked_limit(CallContext& context, int64_t count) {
  if (count >= 0) return count;
  return context.fail(Error(sqlstate::kInvalidRowCountInLimit, "LIMIT must not be negative"));
}

Result<int64_t> checked_offset(CallContext& context, int64_t count) {
  if (count >= 0) return count;
  return context.fail(Error(sqlstate::kInvalidRowCountInOffset, "OFFSET must not be negative"));
}

}  // namespace

void register_row_counts(Registry& registry) {
  registry.add<is_one_row>("$one_row");
  registry.add<checked_limit>("$limit");
  registry.add<checked_offset>("$offset");
}

}  // namespace freshet::functions
