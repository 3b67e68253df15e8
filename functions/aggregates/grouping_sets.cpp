#include "functions/builtins.h"

namespace freshet::functions {
namespace {

/// `sets` has a 0 or a 1 for each grouping set.
bool is_in_set(std::string_view sets, int32_t number) { return sets[static_cast<size_t>(number)] == '1'; }

}  // namespace

void register_grouping_sets(Registry& registry) { registry.add<is_in_set>("$in_set"); }

}  // namespace freshet::functions
