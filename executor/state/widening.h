#pragma once

// What ADD COLUMN does to rows that exist. New columns go after the visible ones and before the hidden ones.

#include "executor/state/indexed_rows.h"
#include "storage/chunk.h"

namespace freshet {

inline bool has_gained_columns(const Relation& before, const Relation& after) {
  return after.visible_columns > before.visible_columns;
}

/// For reading the chunks of a relation, whenever they were written, as its first `columns`.
Widening widening_of(const Relation& relation, size_t columns);

/// Rows of a table, or changes to them, with the columns that it has gained. Takes no time if there are none.
/// Throws 23502 if one of them is NOT NULL and has no default.
OrderedTable widen(const Relation& before, const Relation& after, const OrderedTable& rows);
IndexedRows widen(const Relation& before, const Relation& after, const IndexedRows& rows);

/// Throws 23502 unless rows that have only the first `columns` visible ones can stand in the relation.
void require_backfills(const Relation& relation, size_t columns);

}  // namespace freshet
