#include "connectors/postgres/postgres.h"

#include <fmt/format.h>

#include <algorithm>

#include "connectors/postgres/cdc_source.h"
#include "connectors/postgres/link.h"
#include "connectors/postgres/replica.h"
#include "connectors/postgres/table_sink.h"

namespace freshet {
namespace postgres {
namespace {

class CdcConnector final : public Connector {
 public:
  // The slot is made by the source, since that waits for whatever transactions are running.
  std::string create_source(const SourceTarget& target, std::stop_token stop) const override {
    if (target.relation->kind != RelationKind::Table) {
      throw unsupported("feeding a stream with connector \"postgres-cdc\"",
                        "Rows are updated and deleted too. Use CREATE TABLE, with the table's primary key.");
    }
    if (!std::ranges::all_of(target.metadata, &std::string::empty)) {
      throw unsupported("a METADATA column with connector \"postgres-cdc\"",
                        "Declare only columns that the table has.");
    }
    const Link link(*target.relation);
    Upstream upstream({link.dsn}, link.name, stop);
    upstream.check_server();
    const Connection may_replicate({link.dsn}, Connection::Mode::Replication, stop);
    upstream.publish(target);
    return Position().text();
  }

  // Only a snapshot has what a new column holds in the rows that are there.
  std::optional<std::string> alter_source(const Relation& before, const SourceTarget& target,
                                          std::stop_token stop) const override {
    create_source(target, std::move(stop));
    if (before.visible_columns == target.relation->visible_columns) return std::nullopt;
    return std::string(Position::kReset);
  }

  std::string_view why_fixed(const Relation& /*relation*/, std::string_view option) const override {
    return option == "table" ? "Create another table." : "";
  }

  std::string sharing_key(const Relation& relation) const override { return Link(relation).dsn; }

  std::unique_ptr<Source> open_source(std::span<const SourceTarget> targets, std::span<const SourceTarget> resting,
                                      std::stop_token stop) const override {
    return open_cdc_source(targets, resting, std::move(stop));
  }

  std::string find_position(const SourceTarget& target, std::string_view point, std::stop_token stop) const override {
    if (point != Position::kReset) {
      throw unsupported(fmt::format("RESET TO '{}' with connector \"postgres-cdc\"", point),
                        "PostgreSQL keeps no old changes. RESET TO 'snapshot' loads the table again.");
    }
    create_source(target, std::move(stop));
    return std::string(Position::kReset);
  }

  void create_sink(const SinkSpec& /*spec*/, std::stop_token /*stop*/) const override {
    throw unsupported("a sink with connector \"postgres-cdc\"", "Use connector 'postgres'.");
  }

  void release(const Relation& relation, std::span<const RelationPtr> others) const override {
    if (relation.kind != RelationKind::Table) return;
    const Link link(relation);
    try {
      Upstream upstream(others.empty() ? link.running() : Address{link.dsn}, link.name, {});
      if (!others.empty()) return upstream.withdraw(relation, others);
      upstream.connection().end_predecessors();
      upstream.drop_slot();
      upstream.drop_publication();
    } catch (Error& error) {
      error.hint = others.empty()
                       ? fmt::format(
                             "Run SELECT pg_drop_replication_slot('{0}') and DROP PUBLICATION {0} in "
                             "PostgreSQL, which keeps its log for as long as the slot exists.",
                             link.name)
                       : fmt::format("Run ALTER PUBLICATION {} DROP TABLE {} in PostgreSQL.", link.name, link.table);
      throw;
    }
  }
};

class SinkConnector final : public Connector {
 public:
  std::string create_source(const SourceTarget& /*target*/, std::stop_token /*stop*/) const override {
    throw unsupported("reading with connector \"postgres\"", "Use connector 'postgres-cdc'.");
  }

  void create_sink(const SinkSpec& spec, std::stop_token stop) const override {
    if (!spec.routing.empty()) {
      throw unsupported("partition_by with connector \"postgres\"", "Make the table in PostgreSQL a partitioned one.");
    }
    check_table_sink(spec, std::move(stop));
  }

  std::string_view why_fixed(const Relation& /*relation*/, std::string_view option) const override {
    return option == "table" ? "That table would lack what has been sent. Create another sink." : "";
  }

  std::unique_ptr<Sink> open_sink(const SinkSpec& spec, std::stop_token stop) const override {
    return open_table_sink(spec, std::move(stop));
  }

  void release(const Relation& relation, std::span<const RelationPtr> /*others*/) const override {
    if (!relation.sink) return;
    const Link link(relation);
    try {
      forget_table_sink(relation);
    } catch (Error& error) {
      error.hint = fmt::format("Delete the row of sink '{}' from freshet_progress in PostgreSQL.", link.name);
      throw;
    }
  }
};

}  // namespace
}  // namespace postgres

const Connector& postgres_cdc_connector() {
  static const postgres::CdcConnector kConnector;
  return kConnector;
}

const Connector& postgres_connector() {
  static const postgres::SinkConnector kConnector;
  return kConnector;
}

}  // namespace freshet
