#include "engine/quotas/usage.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/failed_rows.h"
#include "engine/system_relations.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

bool counts_against(const Relation& relation, RoleId role, const Catalog& catalog) {
  if (const auto whole = relation.versions_of ? relation.versions_of : relation.late_rows_of) {
    return counts_against(*catalog.find(*whole), role, catalog);
  }
  return relation.is_stored() && (relation.permissions.owner == role || std::ranges::count(relation.payers, role) > 0);
}

int64_t bytes_of(const Relation& relation, const Snapshot& snapshot) {
  if (snapshot.catalog->find(relation.id) == nullptr) return 0;
  const RelationState& state = snapshot.state(relation.id);
  const RelationState& spool = relation.sink ? snapshot.state(relation.sink->outbox) : state;
  return static_cast<int64_t>(state.bytes() + spool.stream.status.bytes_retained);
}

Error beyond_state_quota(const Role& role) {
  return Error(sqlstate::kConfigurationLimitExceeded,
               fmt::format("role \"{}\" has no room within its quota of {} state bytes", role.name,
                           *role.quotas.state_bytes))
      .with_hint(
          "Delete rows, drop views or shorten a retention, or have a superuser raise the quota. freshet.quotas shows "
          "what is in use.");
}

/// About what new indexes and columns will take. An index holds whole rows.
int64_t growth_of(const Relation& old, const Relation& relation, const Snapshot& snapshot) {
  std::string added;
  for (size_t i = old.rules.size(); i < relation.rules.size(); ++i) {
    append_packed(added, relation.columns[i].type.layout(), relation.rules[i].backfill->value.data());
  }
  const size_t new_indexes = relation.indexes.size() - std::min(old.indexes.size(), relation.indexes.size());
  size_t bytes = 0;
  for (const IndexedRows& part : snapshot.state(old.id).rows) {
    bytes += new_indexes * part.rows.bytes() + (1 + relation.indexes.size()) * part.rows.size() * added.size();
  }
  return static_cast<int64_t>(bytes);
}

/// By how much the change makes the role's relations grow. None if it gives the role nothing that takes room.
std::optional<int64_t> added_state(const CatalogChange& change, RoleId role, const Catalog& after,
                                   const Snapshot& snapshot) {
  std::optional<int64_t> total;
  for (const Relation& relation : change.relations) {
    if (!counts_against(relation, role, after)) continue;
    const RelationPtr old = snapshot.catalog->find(relation.id);
    const int64_t growth = old != nullptr ? growth_of(*old, relation, snapshot) : 0;
    if (old == nullptr || growth > 0 || !counts_against(*old, role, *snapshot.catalog)) {
      total = total.value_or(0) + growth;
    }
  }
  return total;
}

void check_role(const Role& role, const CatalogChange& change, const Catalog& after, const Snapshot& snapshot) {
  const Catalog& before = *snapshot.catalog;
  const Usage usage = usage_of(role.id, after, snapshot);
  if (const auto most = role.quotas.views;
      most && usage.views > *most && usage.views > usage_of(role.id, before, snapshot).views) {
    throw Error(sqlstate::kConfigurationLimitExceeded,
                fmt::format("role \"{}\" has reached its quota of {} view{}", role.name, *most, *most == 1 ? "" : "s"))
        .with_hint(
            "Drop a view, or have a superuser raise the quota. A view with materialized = false does not count.");
  }
  if (!role.quotas.state_bytes) return;
  if (const std::optional<int64_t> more = added_state(change, role.id, after, snapshot);
      more && usage.state_bytes + *more > *role.quotas.state_bytes) {
    throw beyond_state_quota(role);
  }

  // A stop cannot be undone, so a slip of the finger must not cause one.
  const RolePtr old = before.find_role(role.id);
  if (old == nullptr || view_to_stop(*old, before, snapshot) != nullptr) return;
  if (const RelationPtr view = view_to_stop(role, after, snapshot)) {
    throw Error(sqlstate::kConfigurationLimitExceeded,
                fmt::format(R"(view "{}" would be stopped by the quota of role "{}")", view->name, role.name))
        .with_hint("Drop the view first, or give the role more state_bytes.");
  }
}

}  // namespace

std::vector<RolePtr> limited_payers(const Relation& relation, const Catalog& catalog) {
  if (const auto whole = relation.versions_of ? relation.versions_of : relation.late_rows_of) {
    return limited_payers(*catalog.find(*whole), catalog);
  }
  std::vector<RolePtr> roles;
  const auto add = [&](RoleId id) {
    RolePtr role = catalog.find_role(id);
    if (role && role->quotas.any() && std::ranges::count(roles, role) == 0) roles.push_back(std::move(role));
  };
  add(relation.permissions.owner);
  std::ranges::for_each(relation.payers, add);
  return roles;
}

Usage usage_of(RoleId role, const Catalog& catalog, const Snapshot& snapshot) {
  Usage usage;
  for (const auto& [id, relation] : catalog.relations()) {
    if (!counts_against(*relation, role, catalog)) continue;
    const RelationPtr replaced = relation->build ? catalog.find(relation->build->replaces.value_or(0)) : nullptr;
    if (relation->is_view() && !(replaced && counts_against(*replaced, role, catalog))) ++usage.views;
    usage.state_bytes += bytes_of(*relation, snapshot);
    if (!relation->stopped.empty()) usage.stopped.push_back(relation);
  }
  return usage;
}

std::optional<Error> lack_of_room(const Relation& relation, uint64_t more, const Snapshot& snapshot) {
  const RelationPtr current = snapshot.catalog->find(relation.id);
  for (const RolePtr& role : limited_payers(current != nullptr ? *current : relation, *snapshot.catalog)) {
    if (!role->quotas.state_bytes) continue;
    const int64_t room = *role->quotas.state_bytes - usage_of(role->id, *snapshot.catalog, snapshot).state_bytes;
    if (room < static_cast<int64_t>(more)) return beyond_state_quota(*role);
  }
  return std::nullopt;
}

RelationPtr view_to_stop(const Role& role, const Catalog& catalog, const Snapshot& snapshot) {
  if (!role.quotas.state_bytes) return nullptr;
  const auto is_foreign = [&](const RelationPtr& input) {
    return !input->is_view() && !counts_against(*input, role.id, catalog);
  };
  const auto rank = [&](const Relation& view) { return std::pair(view.build.has_value(), bytes_of(view, snapshot)); };
  RelationPtr largest;
  int64_t total = 0;
  for (const auto& [id, view] : catalog.relations()) {
    if (!view->is_view() || !counts_against(*view, role.id, catalog)) continue;
    if (std::ranges::none_of(upstream_relations(*view->query, catalog), is_foreign)) continue;
    total += bytes_of(*view, snapshot);
    if (largest == nullptr || rank(*view) > rank(*largest)) largest = view;
  }
  return total > *role.quotas.state_bytes ? largest : nullptr;
}

void check_quotas(const CatalogChange& change, const Snapshot& snapshot) {
  const Catalog& before = *snapshot.catalog;
  for (const Relation& relation : change.relations) {
    if (!relation.query || before.find(relation.id) != nullptr) continue;
    for (const RelationPtr& input : upstream_relations(*relation.query, before)) require_running(*input);
    if (relation.build && relation.build->replaces) require_running(*before.find(*relation.build->replaces));
  }
  const auto is_limited = [](const auto& item) { return item.second->quotas.any(); };
  if (change.roles.empty() && std::ranges::none_of(before.roles(), is_limited)) return;
  Catalog after = before;
  after.apply(change);
  for (const auto& [id, role] : after.roles()) {
    if (role->quotas.any()) check_role(*role, change, after, snapshot);
  }
}

}  // namespace freshet
