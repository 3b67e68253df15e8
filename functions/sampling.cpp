// What TABLESAMPLE compares random() with.

#include "functions/builtins.h"

namespace freshet::functions {
namespace {

Result<double> sample_fraction(CallContext& context, std::optional<float> percent) {
  if (percent && *percent >= 0 && *percent <= 100) return *percent / 100.0;
  return context.fail(Error(sqlstate::kInvalidTablesampleArgument, percent
                                                                       ? "sample percentage must be between 0 and 100"
                                                                       : "TABLESAMPLE parameter cannot be null"));
}

}  // namespace

void register_sampling(Registry& registry) { registry.add<sample_fraction>("$sample_fraction"); }

}  // namespace freshet::functions
