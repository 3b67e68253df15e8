#include "engine/statements/definitions.h"

#include <algorithm>

#include "engine/backfills/building.h"
#include "engine/backfills/indexing.h"
#include "engine/connectors/link_ddl.h"
#include "engine/statements/alter.h"

namespace freshet {
namespace {

void clean_up_after(const Invocation& invocation, std::span<const RelationId> dropped) {
  std::vector<RelationPtr> linked;
  for (const RelationId id : dropped) {
    invocation.transaction().forget(id);
    if (RelationPtr gone = invocation.catalog().find(id); gone && gone->connector) linked.push_back(std::move(gone));
  }
  if (linked.empty()) return;
  Log& log = invocation.engine().coordinator.log();
  log.wait_until_durable(log.end());
  if (std::ranges::any_of(linked, is_reread)) invocation.engine().checkpointer.checkpoint();
  release_links(invocation, std::move(linked));
}

/// So that no row outlives the statement that shortened its retention.
void follow_retentions(const Invocation& invocation, const CatalogChange& change) {
  const auto is_shortened = [&](const Relation& relation) {
    const RelationPtr before = invocation.catalog().find(relation.id);
    return before != nullptr &&
           (relation.retention.micros < before->retention.micros || relation.retention.bytes < before->retention.bytes);
  };
  if (std::ranges::any_of(change.relations, is_shortened)) invocation.engine().coordinator.expire_rows();
}

/// Returns false as Invocation::change_catalog() does.
bool commit(const Invocation& invocation, CatalogRecord record, const planned::ChangeCatalog& statement) {
  const auto needs_building = [&](const Relation& relation) {
    return relation.query && invocation.catalog().find(relation.id) == nullptr;
  };
  if (std::ranges::any_of(record.change.relations, needs_building)) {
    return build(invocation, std::move(record), statement.tag, statement.names);
  }
  if (adds_index(invocation.catalog(), record.change)) {
    return build_index_beside(invocation, std::move(record), statement.tag, statement.names);
  }
  return invocation.change_catalog(std::move(record), statement.tag, statement.names);
}

Tag carry_out(const Invocation& invocation, const planned::ChangeCatalog& statement) {
  CatalogRecord record{statement.change};
  CatalogChange& change = record.change;
  const auto is_new = [&](const Relation& relation) { return invocation.catalog().find(relation.id) == nullptr; };

  settle_backfills(invocation, change);
  std::vector<RelationPtr> linked;
  for (Relation& relation : change.relations) {
    if (statement.reset_to) reset_link(invocation, relation, *statement.reset_to);
    if (relation.connector && !is_new(relation)) alter_link(invocation, relation);
    if (!is_new(relation)) continue;
    if (relation.is_view()) wait_for_lookups(invocation, change);
    if (!relation.connector) continue;
    create_link(invocation, relation);
    linked.push_back(std::make_shared<const Relation>(relation));
  }
  bool is_done = false;
  try {
    is_done = commit(invocation, std::move(record), statement);
  } catch (const Error& error) {
    if (error.code == sqlstate::kQueryCanceled) release_links(invocation, std::move(linked));
    throw;
  }
  if (!is_done) {
    release_links(invocation, std::move(linked));
    return std::nullopt;
  }
  clean_up_after(invocation, statement.change.dropped);
  follow_retentions(invocation, statement.change);
  return statement.tag;
}

}  // namespace

Tag run(const Invocation& invocation, const planned::ChangeCatalog& statement) {
  invocation.require_writable(statement.tag);
  if (statement.change.empty()) return statement.tag;
  const std::optional<std::string> link = altered_link(invocation.catalog(), statement.change);
  if (!link) return carry_out(invocation, statement);

  // A new start builds on where the source stands. What it committed after that was taken would come twice, and a
  // replay would judge a commit that follows the ALTER by other rules.
  Tag tag;
  invocation.engine().links.while_stopped(*link, [&] { tag = carry_out(invocation, statement); });
  return tag;
}

}  // namespace freshet
