#pragma once

#include <stop_token>

#include "catalog/relation.h"
#include "engine/backfills/ticket.h"

namespace freshet {

class Engine;

/// Takes a view or sink that is being built from where it stands to where it can be read.
///
/// 1. Between two epochs it pins a snapshot, and puts a journal in the flow in the view's place.
/// 2. Beside live work it runs the view over the snapshot, and then over the journal.
/// 3. When little is left it plays the rest while writers wait, and the view takes the journal's place.
/// 4. It waits for a checkpoint. No log record stands for the steps so far, so a crash before that starts them again,
///    and after it a replay treats the view as any other. Nobody has seen a row of it yet.
/// 5. It logs the change that lets the view be read, or swaps it with the one that it replaces.
///
/// Throws 57014 if it is stopped or the relation is dropped.
void run_backfill(Engine& engine, RelationId id, BackfillTicket& ticket, const std::stop_token& stop);

}  // namespace freshet
