#include "engine/connectors/link_ddl.h"

#include <fmt/core.h>

#include <future>
#include <random>

#include "connectors/connector.h"
#include "engine/connectors/delivery.h"
#include "engine/connectors/intake.h"
#include "engine/connectors/outside_text.h"

namespace freshet {
namespace {

constexpr std::chrono::milliseconds kGlance{20};

/// Calls a connector on another thread, so that the statement can be cancelled meanwhile.
auto call_outside(const Invocation& invocation, const auto& call) {
  std::stop_source stop;
  auto outcome = std::async(std::launch::async, call, stop.get_token());
  try {
    while (outcome.wait_for(kGlance) != std::future_status::ready) invocation.session.interrupts.check();
  } catch (...) {
    stop.request_stop();
    throw;
  }
  try {
    return outcome.get();
  } catch (Error& error) {
    for (std::string* part : {&error.message, &error.detail}) *part = as_valid_text(std::move(*part));
    throw;
  }
}

std::string identity_for(const Relation& relation, const Catalog& catalog) {
  const Connector& connector = connector_of(relation);
  if (const std::string key = relation.sink ? "" : connector.sharing_key(relation); !key.empty()) {
    for (const auto& [id, other] : catalog.relations()) {
      if (other->is_fed() && &connector_of(*other) == &connector && connector.sharing_key(*other) == key) {
        return other->connector->identity;
      }
    }
  }
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

std::set<std::string> changed_options(const Relation& before, const Relation& after) {
  std::map<std::string, std::string> old;
  for (const Option& option : before.connector->options) old[option.name] = option.value;
  std::set<std::string> changed;
  for (const Option& option : after.connector->options) {
    const auto same = old.extract(option.name);
    if (!same || same.mapped() != option.value) changed.insert(option.name);
  }
  for (const auto& [name, value] : old) changed.insert(name);
  return changed;
}

RelationPtr first_unloaded(const std::set<RelationId>& ids, const Snapshot& snapshot) {
  for (const RelationId id : ids) {
    RelationPtr relation = snapshot.catalog->find(id);
    if (relation != nullptr && relation->versions_of) relation = snapshot.catalog->find(*relation->versions_of);
    if (relation != nullptr && relation->is_fed() && !source_progress(*relation, snapshot).loaded) return relation;
  }
  return nullptr;
}

}  // namespace

void create_link(const Invocation& invocation, Relation& relation) {
  relation.connector->identity = identity_for(relation, invocation.catalog());
  const Connector& connector = connector_of(relation);
  const auto draft = std::make_shared<const Relation>(relation);
  if (relation.sink) {
    const SinkSpec spec = sink_spec(draft, invocation.catalog());
    call_outside(invocation, [&](const std::stop_token& stop) { connector.create_sink(spec, stop); });
  } else {
    relation.connector->start = call_outside(invocation, [&](const std::stop_token& stop) {
      return connector.create_source(source_target(draft, ""), stop);
    });
  }
}

void reset_link(const Invocation& invocation, Relation& relation, std::string_view point) {
  const RelationPtr old = invocation.catalog().find(relation.id);
  const SnapshotPtr latest = invocation.engine().coordinator.snapshot();
  const SourceTarget target = source_target(old, source_progress(*old, *latest).position);
  relation.connector->start = call_outside(
      invocation, [&](const std::stop_token& stop) { return connector_of(*old).find_position(target, point, stop); });
}

bool is_reread(const RelationPtr& relation) {
  return relation->is_fed() && relation->kind == RelationKind::Stream && relation->retention.keeps_nothing();
}

void alter_link(const Invocation& invocation, Relation& relation) {
  const RelationPtr old = invocation.catalog().find(relation.id);
  const Connector& connector = connector_of(relation);
  const std::set<std::string> changed = changed_options(*old, relation);
  for (const std::string& option : changed) {
    if (const std::string_view remedy = connector.why_fixed(relation, option); !remedy.empty()) {
      throw unsupported(fmt::format("changing option \"{}\"", option), std::string(remedy));
    }
  }
  const bool reads_alike = changed.empty() && old->visible_columns == relation.visible_columns;
  const auto draft = std::make_shared<const Relation>(relation);
  // So that recovery never has to read records again by a definition that is gone.
  if (is_reread(old) && !(reads_alike && is_reread(draft))) invocation.engine().checkpointer.checkpoint();
  if (reads_alike) return;

  if (relation.sink) {
    const SinkSpec spec = sink_spec(draft, invocation.catalog());
    return call_outside(invocation, [&](const std::stop_token& stop) { connector.alter_sink(spec, stop); });
  }
  const SnapshotPtr latest = invocation.engine().coordinator.snapshot();
  const SourceTarget target = source_target(draft, source_progress(*old, *latest).position);
  const std::optional<std::string> start =
      call_outside(invocation, [&](const std::stop_token& stop) { return connector.alter_source(*old, target, stop); });
  if (start) {
    relation.connector->start = *start;
    ++relation.connector->generation;
  }
}

void release_links(const Invocation& invocation, std::vector<RelationPtr> gone) {
  while (!gone.empty()) {
    const RelationPtr relation = std::move(gone.back());
    gone.pop_back();
    std::vector<RelationPtr> others = gone;
    const SnapshotPtr latest = invocation.engine().coordinator.snapshot();
    for (const auto& [id, other] : latest->catalog->relations()) others.push_back(other);
    std::erase_if(others, [&](const RelationPtr& other) {
      return !other->connector || other->connector->identity != relation->connector->identity;
    });
    try {
      connector_of(*relation).release(*relation, others);
    } catch (...) {
      const Error error = current_error();
      invocation.session.notices.push_back(
          {Notice::Severity::Warning, sqlstate::kWarning,
           fmt::format("could not clean up after \"{}\": {}", relation->name, as_valid_text(error.message)),
           error.hint});
    }
  }
}

void wait_for_lookups(const Invocation& invocation, const CatalogChange& change) {
  Catalog changed = invocation.catalog();
  changed.apply(change);
  const std::set<RelationId> looked_up = EpochRules(changed).looked_up;
  for (RelationId announced = 0;;) {
    const RelationPtr loading = first_unloaded(looked_up, *invocation.engine().coordinator.snapshot());
    if (loading == nullptr) return;
    if (std::exchange(announced, loading->id) != loading->id) {
      invocation.session.notices.push_back(
          {.message = fmt::format("waiting for {} \"{}\" to load", kind_name(loading->kind), loading->name),
           .hint = "A lookup join must not miss its rows. freshet.sources tells how far it has come."});
      invocation.session.send_notices();
    }
    invocation.client.keep_in_touch();
    invocation.session.interrupts.check();
    std::this_thread::sleep_for(kGlance);
  }
}

}  // namespace freshet
