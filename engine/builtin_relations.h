#pragma once

#include <vector>

#include "catalog/relation.h"

namespace freshet {

/// Their ids are stored in data folders.
inline constexpr RelationId kDeadLettersId = 15000;
inline constexpr RelationId kIngestKeysId = 15001;  ///< Its key and its index have the next two.

/// The streams and tables that every database has in the schema `freshet`. They are kept like any other, and the first
/// role owns them, but only the server writes to them.
std::vector<Relation> builtin_relations();

}  // namespace freshet
