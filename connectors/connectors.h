#pragma once

#include <memory>

#include "catalog/relation.h"
#include "executor/source.h"

namespace freshet {

/// Opens the connector of a stream, to give `fields`: the stream's columns that are not generated. `position` is the
/// number of rows that it gave in earlier runs. Throws if the connector or an option is unknown or wrong.
std::unique_ptr<Source> open_source(const Relation& stream, const Schema& fields, uint64_t position);

}  // namespace freshet
