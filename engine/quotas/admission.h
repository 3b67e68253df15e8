#pragma once

// Quotas as a statement that writes meets them.

#include "engine/sessions/session_state.h"

namespace freshet {

/// Waits until the rates of the session's roles, and of those that pay for the target, let so many more rows in. Throws
/// if the statement is cancelled meanwhile.
void admit_rows(SessionState& session, const Relation& target, const Catalog& catalog, uint64_t rows);

/// Throws 53400 unless those that pay for the target have room for the bytes that a transaction holds for it.
void require_room(SessionState& session, const Relation& target, const Catalog& catalog, uint64_t held_bytes);

}  // namespace freshet
