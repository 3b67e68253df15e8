#pragma once

// The options of streams and versioned tables, for CREATE and ALTER.

#include "parser/ast.h"
#include "planner/binder/context.h"

namespace freshet::planner {

/// These two return false if the option is not the stream's own.
bool apply_stream_option(Relation& stream, const ast::Option& option);
bool reset_stream_option(Relation& stream, const ast::Option& option);

/// For the hint at an unknown option. `stream` is null for a table that has no versions.
std::string_view known_options(const Relation* stream);

/// By the type of the event time.
int64_t default_max_future(TypeId type);

/// A new stream with that id for the late rows of `stream`, which learns of it.
Relation side_output_of(const Context& context, Relation& stream, RelationId id, size_t position);

/// Late rows must not vanish just because their stream keeps nothing.
inline Retention retention_of_late_rows(const Relation& stream) {
  return stream.retention.keeps_nothing() ? Retention{} : stream.retention;
}

}  // namespace freshet::planner
