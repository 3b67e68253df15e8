#include "connectors/connector.h"

#include <fmt/core.h>

#include "connectors/datagen/datagen.h"
#include "connectors/file/file.h"
#include "connectors/kafka/kafka.h"
#include "connectors/postgres/postgres.h"
#include "connectors/webhook/webhook.h"

namespace freshet {
namespace {

struct Entry {
  std::string_view name;
  const Connector& (*get)();
};

constexpr Entry kConnectors[] = {
    {"kafka", kafka_connector},     {"datagen", datagen_connector},   {"file", file_connector},
    {"webhook", webhook_connector}, {"postgres", postgres_connector}, {"postgres-cdc", postgres_cdc_connector},
};

Error cannot(const Relation& relation, std::string_view what, std::string hint) {
  return unsupported(fmt::format("{} with connector \"{}\"", what, relation.connector->name), std::move(hint));
}

Error no_source(const Relation& relation) {
  return cannot(relation, fmt::format("feeding a {}", kind_name(relation.kind)), "It serves CREATE SINK.");
}

Error no_sink(const Relation& relation) {
  return cannot(relation, "a sink", "Use 'kafka', 'webhook', 'postgres' or 'file'.");
}

}  // namespace

std::string Connector::create_source(const SourceTarget& target, std::stop_token /*stop*/) const {
  throw no_source(*target.relation);
}

std::unique_ptr<Source> Connector::open_source(std::span<const SourceTarget> targets,
                                               std::span<const SourceTarget> /*resting*/,
                                               std::stop_token /*stop*/) const {
  throw no_source(*targets.front().relation);
}

std::optional<std::string> Connector::alter_source(const Relation& /*before*/, const SourceTarget& target,
                                                   std::stop_token stop) const {
  create_source(target, std::move(stop));
  return std::nullopt;
}

std::string Connector::find_position(const SourceTarget& target, std::string_view /*point*/,
                                     std::stop_token /*stop*/) const {
  throw cannot(*target.relation, "RESET", "Drop the relation and create it again.");
}

void Connector::create_sink(const SinkSpec& spec, std::stop_token /*stop*/) const { throw no_sink(*spec.relation); }

std::unique_ptr<Sink> Connector::open_sink(const SinkSpec& spec, std::stop_token /*stop*/) const {
  throw no_sink(*spec.relation);
}

const Connector& connector_of(const Relation& relation) {
  std::string names;
  for (const Entry& entry : kConnectors) {
    if (entry.name == relation.connector->name) return entry.get();
    names += fmt::format("{}'{}'", names.empty() ? "" : ", ", entry.name);
  }
  throw Error(sqlstate::kInvalidParameterValue, fmt::format("unknown connector \"{}\"", relation.connector->name))
      .with_hint("The connectors are " + names + ".");
}

}  // namespace freshet
