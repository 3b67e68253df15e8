#pragma once

#include "connectors/source.h"
#include "executor/state/piece.h"

namespace freshet {

/// Stages rows for freshet.dead_letters. `stager` is for that stream, and `source` is where the rows were bound.
Piece stage_dead_letters(Stager& stager, const Relation& source, std::span<const DeadLetter> letters, int64_t now);

}  // namespace freshet
