#pragma once

#include "executor/state/piece.h"
#include "storage/ordered_table.h"

namespace freshet {

/// The entries of an outbox for the rows that a sink owes, which are the parts of its view, in the order of their key.
std::vector<Piece> stage_outbox_entries(RowFiles& files, const Relation& sink, std::span<const OrderedTable> owed,
                                        uint64_t epoch, int64_t now);

uint64_t count_owed_rows(const Relation& sink, std::span<const OrderedTable> owed);

}  // namespace freshet
