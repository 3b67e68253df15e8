#include "planner/statements/ddl/replace/replacement.h"

#include <algorithm>

#include "common/archive.h"
#include "common/utf8.h"
#include "plan/evaluate.h"
#include "plan/timing.h"
#include "planner/statements/ddl/quotas.h"
#include "planner/statements/ddl/replace/swap.h"
#include "planner/statements/relations.h"

namespace freshet::planner {
namespace {

std::string passing_name(const Catalog& catalog, std::string_view schema_name, std::string_view name, RelationId id) {
  constexpr size_t kMostCharacters = 12;  // So that even the widest leave room for the rest.
  const std::string_view stem = name.size() <= 4 * kMostCharacters ? name : first_characters(name, kMostCharacters);
  std::string passing = fmt::format("{}_new{}", stem, id);
  while (is_name_taken(catalog, schema_name, passing)) passing += '_';
  return passing;
}

/// A view of constants alone is append-only too, but has no events to go on with.
bool gathers_events(const Relation& view) {
  return view.query->properties.append_only && !plan::scanned_relations(*view.query).empty();
}

/// Of the columns that have a frontier in both, the one that tells when a row's events began, such as window_start.
std::optional<uint32_t> earliest_common_time(const Relation& old, const Relation& next) {
  std::optional<std::pair<int64_t, uint32_t>> earliest;
  for (const plan::Frontier& frontier : old.query->properties.frontiers) {
    if (frontier.column >= old.visible_columns || !plan::find_frontier(*next.query, frontier.column)) continue;
    const Value bound = plan::evaluate(frontier.bound, {.watermark = [](RelationId /*id*/) { return int64_t{0}; }});
    const std::pair candidate(bound.is_null() ? kTimeInfinity : bound.as<int64_t>(), frontier.column);
    earliest = std::min(earliest.value_or(candidate), candidate);
  }
  return earliest ? std::optional(earliest->second) : std::nullopt;
}

/// A key holds across the rows of both queries only if it has a time that they close alike.
bool holds_across(const std::vector<uint32_t>& key, const Node& old, const Node& next) {
  const auto parts_rows = [&](uint32_t column) {
    const plan::Frontier* before = plan::find_frontier(old, column);
    const plan::Frontier* after = plan::find_frontier(next, column);
    return before != nullptr && after != nullptr && before->bound == after->bound;
  };
  const auto closes_windows = [](const Node& query) {
    return plan::waits_for_watermark(query) && !plan::contains<plan::Match>(query);
  };
  return closes_windows(old) && closes_windows(next) && std::ranges::count(old.properties.keys, key) > 0 &&
         std::ranges::any_of(key, parts_rows);
}

/// Makes what `next` says of its rows true of those that it keeps from `old` as well.
void continue_rows(const Relation& old, Relation& next) {
  next.build->continues = true;
  for (uint32_t i = 0; i < next.columns.size(); ++i) {
    if (i != next.arrival) next.columns[i].nullable |= i >= old.visible_columns || old.columns[i].nullable;
  }
  std::erase_if(next.query->properties.keys,
                [&](const std::vector<uint32_t>& key) { return !holds_across(key, *old.query, *next.query); });
  const bool may_differ_in_timing = plan::waits_for_watermark(*old.query) || plan::waits_for_watermark(*next.query) ||
                                    plan::contains<plan::Match>(*next.query);
  if (const std::optional<uint32_t> time = earliest_common_time(old, next); time && may_differ_in_timing) {
    next.seam = Seam{old.visible_columns, *time};
  }
}

}  // namespace

RelationPtr view_to_replace(const Context& context, const ast::CreateView& syntax) {
  RelationPtr old = context.catalog.find(creation_schema(context, syntax.name), syntax.name.name);
  if (old == nullptr || syntax.if_not_exists) return nullptr;
  const size_t position = syntax.name.position;
  const RelationKind kind = syntax.materialized ? RelationKind::MaterializedView : RelationKind::View;
  if (kind_name(old->kind) != kind_name(kind)) {
    throw error_at(position, sqlstate::kWrongObjectType, "\"{}\" is not a {}", old->name, kind_name(kind))
        .with_hint(fmt::format("It is a {}.", kind_name(old->kind)));
  }
  with_position(position, [&] { context.rights.require_owner(*old); });
  for (const auto& [id, other] : context.catalog.relations()) {
    if (!other->build || other->build->replaces.value_or(id) != old->id) continue;
    throw error_at(position, sqlstate::kObjectInUse, "{} is still being {}", describe(*old),
                   id == old->id ? "built" : "replaced")
        .with_hint(fmt::format("Wait for that, or stop it by dropping {}.", describe(*other)));
  }
  if (old->build) throw error_at(position, sqlstate::kObjectInUse, "{} is still being built", describe(*old));
  return old;
}

Relation new_replacement(const Context& context, const Relation& old, RelationKind kind) {
  const RelationId id = context.catalog.next_id();
  Relation next{.id = id,
                .kind = kind,
                .schema_name = old.schema_name,
                .name = passing_name(context.catalog, old.schema_name, old.name, id),
                .definition = std::string(context.text),
                .permissions = {.owner = old.permissions.owner},
                .payers = old.payers};
  charge_to_session(context, next);
  return next;
}

CatalogChange plan_replacement(Context& context, const Relation& old, Relation next) {
  if (old.query.has_value() != next.query.has_value()) {
    throw unsupported("changing whether a view is maintained", "Drop the view and create it again.");
  }
  if (!next.query) return plan_swap(context, old, next).change;

  require_old_columns(old, next);
  if (gathers_events(old) && gathers_events(next)) {
    continue_rows(old, next);
  } else if (gathers_events(old)) {
    context.notices.push_back({.message = fmt::format("{} does not keep the rows that it has shown", describe(old)),
                               .hint = "Only an append-only query can go on where another has left off."});
  }
  RelationId last_id = next.id;
  for (Index index : old.indexes) {
    index.id = ++last_id;
    index.name = passing_name(context.catalog, old.schema_name, index.name, index.id);
    next.indexes.push_back(std::move(index));
  }
  plan_swap(context, old, next);  // So that what would be refused then is refused before the work.
  return {.relations = {std::move(next)}};
}

}  // namespace freshet::planner
