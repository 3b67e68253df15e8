#pragma once

#include <functional>
#include <memory>

#include "executor/operators/join/hash_index.h"

namespace freshet {

/// The operator of a Join or TemporalJoin node in a plain SELECT. It takes the input `streamed`, which is the left one
/// unless the node is an Inner Join, and keeps the order of its rows. `index` gives the other input, sealed, and is
/// called when that is first needed, if ever.
std::unique_ptr<Operator> make_hash_join(FlowContext& context, const plan::Node& node, size_t streamed,
                                         std::function<const join::HashIndex&()> index, Receiver& next);

}  // namespace freshet
