#include "planner/statements/ddl/replace/dependents.h"

#include <algorithm>

#include "catalog/flow_order.h"
#include "common/archive.h"
#include "plan/timing.h"
#include "planner/optimizer/optimizer.h"
#include "planner/statements/ddl/connector_link.h"
#include "planner/statements/ddl/create_view.h"
#include "planner/statements/ddl/dependencies.h"
#include "planner/statements/relations.h"

namespace freshet::planner {
namespace {

using Key = std::vector<uint32_t>;

bool is_implied(const Key& key, const std::vector<Key>& keys) {
  return std::ranges::any_of(keys, [&](const Key& known) {
    return std::ranges::all_of(known, [&](uint32_t column) { return std::ranges::count(key, column) > 0; });
  });
}

/// The old view with only what is true of the new one too, and a sentence for each thing that it lost.
struct Weakened {
  Weakened(const Relation& old, const Relation& next) : view(old) {
    plan::Properties& known = view.query->properties;
    const auto is_visible = [&](uint32_t column) { return column < old.visible_columns; };
    for (uint32_t i = 0; i < old.visible_columns; ++i) {
      if (old.columns[i].nullable || !next.columns[i].nullable) continue;
      view.columns[i].nullable = true;
      lose(fmt::format("Column \"{}\" can now be NULL.", old.columns[i].name));
    }
    if (old.arrival && !next.arrival) {
      view.arrival.reset();
      lose("Its rows no longer have an order of arrival.");
    }
    std::erase_if(known.keys, [&](const Key& key) {
      if (!std::ranges::all_of(key, is_visible)) return true;
      if (is_implied(key, next.query->properties.keys)) return false;
      std::string names;
      for (const uint32_t column : key) mention(names, old.columns[column].name);
      lose(key.empty() ? "It can now have more than one row." : fmt::format("({}) is no longer a key.", names));
      return true;
    });
    view.key.clear();
    std::erase_if(known.frontiers, [&](plan::Frontier& frontier) {
      if (!is_visible(frontier.column)) return true;
      const plan::Frontier* after = plan::find_frontier(*next.query, frontier.column);
      if (after == nullptr || after->bound != frontier.bound) {
        lose(fmt::format("Column \"{}\" {}.", old.columns[frontier.column].name,
                         after == nullptr ? "no longer has a watermark" : "follows another watermark"));
      }
      if (after != nullptr) frontier.bound = after->bound;
      return after == nullptr;
    });
  }

  void lose(const std::string& sentence) { losses += (losses.empty() ? "" : " ") + sentence; }

  Relation view;
  std::string losses;
};

/// Equal for plans that run alike and keep the same state.
std::string operators_of(Node plan) {
  bottom_up(plan, [](Node& node) {
    for (Field& field : node.schema) field.name.clear();
    node.properties.keys.clear();
    node.properties.frontiers.clear();
    if (auto* scan = std::get_if<plan::Scan>(&node.op)) {
      for (uint32_t& column : scan->columns) column = scan->place_of(column, UINT32_MAX);
      scan->visible_columns = scan->hidden_columns = 0;
    }
  });
  return to_bytes(plan);
}

std::optional<Node> plan_again(const Relation& dependent, const Catalog& catalog) {
  const SessionFacts session{.user = catalog.find_role(kFirstRole)->name};
  Context context{.catalog = catalog, .text = dependent.definition, .session = session};
  try {
    const Expansion expansion(context, dependent);
    const ast::Statement::Node& syntax = expansion.statement().node;
    if (dependent.sink) return optimize_view(bind_sink(context, std::get<ast::CreateSink>(syntax)), catalog, {}).rows;
    Relation view = dependent;
    define_maintained(context, std::get<ast::CreateView>(syntax), view);
    return std::move(view.query);
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// The dependent as it is over the inputs of `catalog`, if its running operators and stored rows can go on there.
std::optional<Relation> refit(const Relation& dependent, const Catalog& catalog) {
  std::optional<Node> plan = plan_again(dependent, catalog);
  if (!plan || operators_of(*plan) != operators_of(*dependent.query)) return std::nullopt;
  const plan::Properties& before = dependent.query->properties;
  plan::Properties& after = plan->properties;
  if (!before.append_only) {
    if (!dependent.key.empty() && !is_implied(dependent.key, after.keys)) return std::nullopt;
    if (dependent.row_retention && to_bytes(before.frontiers) != to_bytes(after.frontiers)) return std::nullopt;
  }
  std::erase_if(after.keys, [&](const Key& key) { return !is_implied(key, before.keys); });
  std::erase_if(after.frontiers, [&](const plan::Frontier& frontier) {
    return !plan::find_frontier(*dependent.query, frontier.column);
  });
  Relation fitted = dependent;
  fitted.query = std::move(plan);
  return fitted;
}

/// Adds each of the dependents, refitted to `view`, or returns the first that does not fit.
RelationPtr refit_all(Catalog catalog, Relation view, std::span<const RelationPtr> dependents,
                      std::vector<Relation>& fitted) {
  catalog.add(std::move(view));
  for (const RelationPtr& dependent : dependents) {
    std::optional<Relation> relation = refit(*dependent, catalog);
    if (!relation) return dependent;
    catalog.add(fitted.emplace_back(std::move(*relation)));
  }
  return nullptr;
}

}  // namespace

Swap fit_dependents(const Context& context, const Relation& old, const Relation& next,
                    const std::set<RelationId>& dependents) {
  std::vector<RelationPtr> planned = in_flow_order(context.catalog);
  std::erase_if(planned, [&](const RelationPtr& other) { return !other->query || !dependents.contains(other->id); });
  if (planned.empty()) return {};
  const auto refusal = [&](const Relation& dependent, std::string cause) {
    const std::string name = describe(context, dependent.id);
    return Error(sqlstate::kDependentObjectsStillExist,
                 fmt::format("cannot replace {} because {} relies on what would change", describe(old), name))
        .with_detail(std::move(cause))
        .with_hint(fmt::format("Drop {} and create it again afterwards, or give the new query another name.", name));
  };
  if (old.query->properties.append_only && !next.build->continues) {
    throw refusal(*planned.front(), "The view is append-only, and the new query would take rows back.");
  }

  Swap swap;
  const Weakened weakened(old, next);
  if (!weakened.losses.empty()) {
    if (const RelationPtr misfit = refit_all(context.catalog, weakened.view, planned, swap.change.relations)) {
      throw refusal(*misfit, weakened.losses);
    }
  }
  if (Relation timeless = weakened.view; !timeless.query->properties.frontiers.empty()) {
    timeless.query->properties.frontiers.clear();
    std::vector<Relation> unused;
    if (const RelationPtr misfit = refit_all(context.catalog, std::move(timeless), planned, unused)) {
      swap.if_reaching_back =
          refusal(*misfit, "The new query changes rows behind the view's watermark, which its readers take as final.");
    }
  }
  return swap;
}

}  // namespace freshet::planner
