// freshet.backfills.

#include "engine/introspection/topics.h"
#include "engine/sessions/session_state.h"
#include "engine/system_relations.h"

namespace freshet::introspection {
namespace {

void list_backfills(Listing& out) {
  constexpr std::string_view kPhases[] = {"reading", "catching up", "saving", "swapping"};
  const Catalog& catalog = out.viewer().catalog();
  for (const auto& [id, relation] : catalog.relations()) {
    if (!relation->build) continue;
    const std::optional<RelationId> old = relation->build->replaces;
    if (!out.viewer().rights().owns(catalog.find(old.value_or(id))->permissions)) continue;
    const std::shared_ptr<BackfillTicket> ticket = current_session().engine.backfills.ticket(id);
    out.add({{"name", shown_name(*catalog.find(old.value_or(id)))},
             {"kind", old              ? "replacement"
                      : relation->sink ? "sink"
                                       : "view"},
             {"phase", kPhases[static_cast<size_t>(ticket->phase.load())]},
             {"rows_read", ticket->rows_read.load()},
             {"rows_total", ticket->rows_total.load()},
             {"backlog_rows", ticket->backlog_rows.load()},
             {"built_as", shown_name(*relation)}});
    if (const int64_t started = ticket->started; started != 0) out.set({{"started", started}});
  }
}

constexpr Definition kDefinitions[] = {
    {14031, "backfills",
     "name kind phase text, rows_read rows_total backlog_rows int8, started timestamptz, built_as text",
     list_backfills},
};

}  // namespace

Definitions backfill_relations() { return kDefinitions; }

}  // namespace freshet::introspection
