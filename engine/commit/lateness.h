#pragma once

#include "executor/state/piece.h"

namespace freshet {

/// Judges a write to a stream with event time, whose watermark stood at `watermark` before it. Takes the late rows out
/// of the write, sets the watermark that it leaves, and adds notices for the writer. Returns the rows for the side
/// output. Throws if late rows are errors.
std::vector<Piece> judge_event_times(const Relation& stream, int64_t watermark, int64_t now, RowFiles& files,
                                     Write& write, std::vector<Notice>& notices);

}  // namespace freshet
