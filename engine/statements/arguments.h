#pragma once

// Parameters as the protocol gives them.

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "common/value.h"
#include "engine/client.h"

namespace freshet {

/// 0 gives Unknown. Throws for a type that we lack.
std::vector<TypeId> types_of_oids(std::span<const uint32_t> oids);

/// The values of a Bind, one for each type. Throws an Error that names the parameter.
std::vector<Value> read_arguments(std::span<const TypeId> types,
                                  std::span<const std::optional<std::string_view>> values, const Formats& formats,
                                  std::string_view time_zone);

}  // namespace freshet
