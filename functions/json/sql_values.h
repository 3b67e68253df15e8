#pragma once

// What the functions that make jsonb of SQL values share with those that make json. Everything here may throw.

#include <string>
#include <string_view>
#include <vector>

#include "functions/builtins.h"

namespace freshet::functions::json {

/// A value's text in JSON, where timestamps follow ISO 8601.
std::string scalar_text(TypeId type, const void* datum, std::string_view zone);

/// Whether that text goes without quotes. NaN and the infinities do not.
bool is_finite_number(TypeId type, std::string_view text);

/// The names of an object's members: every other argument, or the first column. They lie there or in the arena.
std::vector<std::string_view> member_names(CallContext& context, const AnyValues& values);
std::vector<std::string_view> member_names(CallContext& context, const Batch& rows);

/// The zone that follows an aggregate's `arity` arguments or a conversion's one, if it is zoned.
std::string_view zone_of(const Batch& rows, size_t arity);
std::string_view zone_of(TypeId type, const void* const* arguments);

void add_conversion(Registry& registry, std::string_view name, TypeId from, TypeId to, ScalarCall call);

/// Adds `result`_agg and `result`_object_agg for values of every type.
void add_aggregates(Registry& registry, TypeId result, decltype(Collector::finish) array,
                    decltype(Collector::finish) object);

}  // namespace freshet::functions::json
