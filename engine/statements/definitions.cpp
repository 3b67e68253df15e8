#include "engine/statements/definitions.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/connectors/link_ddl.h"
#include "engine/statements/alter.h"

namespace freshet {
namespace {

void note_missing_history(const Invocation& invocation, const Relation& view) {
  for (const RelationId id : plan::scanned_relations(*view.query)) {
    const uint64_t expired = invocation.latest->state(id).stream.status.rows_expired;
    if (expired == 0) continue;
    invocation.session.notices.push_back(
        {.message = fmt::format(R"({} "{}" starts without the first {} rows of "{}", which are no longer retained)",
                                view.sink ? "sink" : "view", view.name, expired, invocation.catalog().find(id)->name),
         .hint = "Create views before the data, or give the stream a longer retention."});
  }
}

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

Tag carry_out(const Invocation& invocation, const planned::ChangeCatalog& statement) {
  Record record = CatalogRecord{statement.change};
  CatalogChange& change = std::get<CatalogRecord>(record).change;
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
  if (!invocation.change_catalog(record, statement.tag, statement.names)) {
    release_links(invocation, std::move(linked));
    return std::nullopt;
  }

  for (const Relation& relation : change.relations) {
    const bool starts_from_history = relation.is_view() || (relation.sink && relation.sink->snapshot);
    if (starts_from_history && is_new(relation)) note_missing_history(invocation, relation);
  }
  clean_up_after(invocation, change.dropped);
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
