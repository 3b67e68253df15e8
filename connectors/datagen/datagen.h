#pragma once

#include <memory>

#include "catalog/relation.h"
#include "connectors/options.h"
#include "executor/source.h"

namespace freshet {

/// Made-up rows at a steady rate. docs/datagen.md lists the options.
std::unique_ptr<Source> open_datagen(const Relation& stream, const Schema& fields, ConnectorOptions options,
                                     uint64_t position);

}  // namespace freshet
