#include "engine/statements/alter.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/archive.h"
#include "executor/state/widening.h"
#include "plan/evaluate.h"

namespace freshet {
namespace {

/// A CHECK that comes with a column reads no other.
void check_backfill(const Relation& relation, const Check& check, int64_t now) {
  plan::Expr condition = check.condition;
  plan::walk(condition, [&](plan::Expr& part) {
    if (part.kind == plan::Expr::Kind::Column) part = *relation.rules[part.index].backfill;
  });
  if (const Value holds = plan::evaluate(condition, {.now = now}); holds.is_null() || holds.as<bool>()) return;
  throw Error(sqlstate::kCheckViolation,
              fmt::format(R"(check constraint "{}" of relation "{}" is violated by the new column's default)",
                          check.name, relation.name))
      .with_hint("Rows that were written without the column read its DEFAULT, or NULL.")
      .about({relation.schema_name, relation.name, "", check.name});
}

std::string link_facts(const Relation& relation) {
  const ConnectorLink link = relation.connector.value_or(ConnectorLink());
  return to_bytes(relation.visible_columns, relation.retention, relation.event_time, link.options, link.generation);
}

}  // namespace

void settle_backfills(const Invocation& invocation, CatalogChange& change) {
  const int64_t now = invocation.transaction().now;
  for (Relation& relation : change.relations) {
    const RelationPtr before = invocation.catalog().find(relation.id);
    if (before == nullptr || relation.rules.empty() || !has_gained_columns(*before, relation)) continue;
    for (ColumnRule& rule : std::span(relation.rules).subspan(before->visible_columns)) {
      rule.backfill = plan::Expr::constant(plan::evaluate(*rule.backfill, {.now = now}));
    }
    for (const Check& check : relation.checks) {
      if (std::ranges::count(before->checks, check.id, &Check::id) == 0) check_backfill(relation, check, now);
    }
  }
}

std::optional<std::string> altered_link(const Catalog& catalog, const CatalogChange& change) {
  for (const Relation& relation : change.relations) {
    const RelationPtr before = catalog.find(relation.id);
    if (before == nullptr) continue;
    const RelationPtr linked = before->versions_of ? catalog.find(*before->versions_of) : before;
    if (linked->connector && link_facts(*before) != link_facts(relation)) return linked->connector->identity;
  }
  return std::nullopt;
}

}  // namespace freshet
