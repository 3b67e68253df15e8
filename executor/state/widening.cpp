#include "executor/state/widening.h"

#include <fmt/core.h>

#include "common/error.h"
#include "executor/state/row_format.h"
#include "storage/row_codec.h"

namespace freshet {

Widening widening_of(const Relation& relation, size_t columns) {
  Widening widening{.hidden = columns - relation.visible_columns};
  for (const ColumnRule& rule : relation.rules) {
    if (rule.backfill) widening.added.push_back(rule.backfill->value);
  }
  return widening;
}

OrderedTable widen(const Relation& before, const Relation& after, const OrderedTable& rows) {
  if (!has_gained_columns(before, after) || rows.empty()) return rows;
  require_backfills(after, before.visible_columns);
  std::string added;
  for (uint32_t i = before.visible_columns; i < after.visible_columns; ++i) {
    append_packed(added, after.columns[i].type.layout(), after.rules[i].backfill->value.data());
  }

  const RowFormat format(before);
  Batch skipped;
  for (const Field& column : std::span(before.columns).first(before.visible_columns)) {
    skipped.columns.push_back({.type = column.type});
  }
  OrderedTable widened;
  std::string entry;
  for (auto cursor = rows.seek({}); cursor.valid(); cursor.next()) {
    const OrderedTable::Entry stored = cursor.entry();
    std::string_view hidden = format.row_of(stored.key);
    read_packed(hidden, skipped, 0);
    entry.assign(stored.key).insert(stored.key.size() - hidden.size(), added);
    widened.add(entry, stored.weight, stored.shard);
  }
  return widened;
}

IndexedRows widen(const Relation& before, const Relation& after, const IndexedRows& rows) {
  if (!has_gained_columns(before, after)) return rows;
  IndexedRows widened{widen(before, after, rows.rows)};
  widened.follow(after);
  return widened;
}

void require_backfills(const Relation& relation, size_t columns) {
  for (size_t i = columns; i < relation.visible_columns; ++i) {
    const Field& column = relation.columns[i];
    if (column.nullable || !relation.rules[i].backfill->value.is_null()) continue;
    throw Error(sqlstate::kNotNullViolation,
                fmt::format(R"(column "{}" of relation "{}" contains null values)", column.name, relation.name))
        .with_detail("There are rows that were written without it.")
        .with_hint("A new column that is NOT NULL needs a DEFAULT for those.")
        .about({relation.schema_name, relation.name, column.name});
  }
}

}  // namespace freshet
