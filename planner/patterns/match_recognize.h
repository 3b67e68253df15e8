#pragma once

#include "planner/binder/scope.h"

namespace freshet::ast {
struct MatchRecognize;
}

namespace freshet::planner {

/// A Match over `input`, with the result's columns in the standard's order. The optimiser adds what depends on the
/// input's properties, and refuses what a view cannot do.
Node bind_match_recognize(Context& context, Source input, const ast::MatchRecognize& syntax, size_t position);

}  // namespace freshet::planner
