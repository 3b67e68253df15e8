// freshet.quotas.

#include <cmath>

#include "engine/introspection/topics.h"
#include "engine/quotas/usage.h"
#include "engine/sessions/session_state.h"
#include "engine/system_relations.h"

namespace freshet::introspection {
namespace {

void list_quotas(Listing& out) {
  const Catalog& catalog = *out.snapshot().catalog;
  for (const auto& [id, role] : catalog.roles()) {
    if (!role->quotas.any() || !out.viewer().rights().is_member_of(id)) continue;
    const Usage usage = usage_of(id, catalog, out.snapshot());
    std::string stopped;
    for (const RelationPtr& view : usage.stopped) stopped += (stopped.empty() ? "" : ", ") + shown_name(*view);
    out.add({{"role_name", role->name},
             {"views", usage.views},
             {"views_limit", role->quotas.views},
             {"state_bytes", usage.state_bytes},
             {"state_bytes_limit", role->quotas.state_bytes},
             {"stopped_views", unless_empty(stopped)}});
    if (!role->quotas.ingest_rate) continue;
    const Throttle::Figures figures = current_session().engine.throttle.figures(*role);
    out.set({{"ingest_rate", figures.rows_last_second},
             {"ingest_rate_limit", role->quotas.ingest_rate},
             {"waiting_rows", std::llround(std::ceil(figures.backlog_rows))}});
  }
}

constexpr Definition kDefinitions[] = {
    {14030, "quotas",
     "role_name text, views views_limit state_bytes state_bytes_limit ingest_rate ingest_rate_limit waiting_rows int8, "
     "stopped_views text",
     list_quotas},
};

}  // namespace

Definitions quota_relations() { return kDefinitions; }

}  // namespace freshet::introspection
