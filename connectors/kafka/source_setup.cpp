#include "connectors/kafka/source_setup.h"

#include <fmt/core.h>

#include <algorithm>

#include "connectors/connector.h"
#include "connectors/http/registry_client.h"

namespace freshet::kafka {
namespace {

std::optional<size_t> event_time_field(const SourceTarget& target) {
  const Relation& relation = *target.relation;
  if (relation.kind != RelationKind::Stream || !relation.event_time) return std::nullopt;
  const auto field = std::ranges::find(target.fields, relation.columns[relation.event_time->column].name, &Field::name);
  return field == target.fields.end() ? std::nullopt : std::optional<size_t>(field - target.fields.begin());
}

}  // namespace

SourceSetup set_up_source(const SourceTarget& target, bool probe, const std::stop_token& stop) {
  const Relation& relation = *target.relation;
  ConnectorOptions options = options_of(relation);
  const Settings settings = take_settings(options);
  SourceSetup setup{
      .settings = settings,
      .group = options.take("group").value_or(fmt::format("freshet-{}.{}", relation.schema_name, relation.name)),
      .start = options.take("start").value_or("earliest"),
      .keeps_no_rows = relation.kind == RelationKind::Stream && relation.retention.keeps_nothing(),
      .event_time = event_time_field(target),
      .decoder = ChunkDecoder(target, settings.topic, open_registry(options, probe, stop), options)};
  if (setup.group.empty()) throw bad_option("group", "is empty");
  options.require_all_taken(
      "kafka", R"(The options are brokers, topic, start, group, "kafka.PROPERTY", format and those of the format.)");
  return setup;
}

}  // namespace freshet::kafka
