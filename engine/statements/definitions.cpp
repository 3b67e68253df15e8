#include "engine/statements/definitions.h"

#include <fmt/core.h>

namespace freshet {
namespace {

void note_missing_history(const Invocation& invocation, const Relation& view) {
  for (const RelationId id : plan::scanned_relations(*view.query)) {
    const uint64_t expired = invocation.latest->state(id).stream.status.rows_expired;
    if (expired == 0) continue;
    invocation.session.notices.push_back(
        {.message = fmt::format(R"(view "{}" starts without the first {} rows of "{}", which are no longer retained)",
                                view.name, expired, invocation.catalog().find(id)->name),
         .hint = "Create views before the data, or give the stream a longer retention."});
  }
}

}  // namespace

Tag run(const Invocation& invocation, const planned::ChangeCatalog& statement) {
  invocation.require_writable(statement.tag);
  const CatalogChange& change = statement.change;
  if (change.empty()) return statement.tag;
  const auto is_new = [&](const Relation& relation) { return invocation.catalog().find(relation.id) == nullptr; };
  for (const Relation& relation : change.relations) {
    if (is_new(relation)) Sources::validate(relation);
  }
  if (!invocation.change_catalog(CatalogRecord{change}, statement.tag, statement.names)) return std::nullopt;
  for (const Relation& relation : change.relations) {
    if (relation.is_view() && is_new(relation)) note_missing_history(invocation, relation);
  }
  for (const RelationId id : change.dropped) invocation.transaction().forget(id);
  return statement.tag;
}

}  // namespace freshet
