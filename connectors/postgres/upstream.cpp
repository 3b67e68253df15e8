#include "connectors/postgres/upstream.h"

#include <fmt/format.h>

#include <algorithm>

#include "connectors/postgres/link.h"

namespace freshet::postgres {
namespace {

constexpr std::string_view kEverything =
    "publish = 'insert, update, delete, truncate', publish_via_partition_root = true";

// For a table and each of its partitions, given the names of our key: whether it is logged, whether its replica
// identity has all of them, whether they hold all of a unique index, and whether it has a primary key. A deferred index
// does not count, since a key may then have two rows for a while. pg_partition_tree() would wait for locks.
constexpr std::string_view kIdentities = R"(
  WITH RECURSIVE tree(member) AS (
    SELECT {0}::oid
    UNION ALL
    SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = member JOIN pg_class c ON c.oid = inhrelid
    WHERE relispartition),
  uniques AS (
    SELECT indrelid, indisprimary, indisreplident,
           ARRAY(SELECT attname::text FROM pg_attribute
                 WHERE attrelid = indrelid AND attnum = ANY (indkey[0:indnkeyatts - 1])) AS names
    FROM tree JOIN pg_index ON indrelid = member
    WHERE indisunique AND indimmediate AND indisvalid AND indpred IS NULL AND indexprs IS NULL)
  SELECT member::regclass, relpersistence = 'p' AND relkind IN ('r', 'p'),
         relreplident = 'f' OR EXISTS (
           SELECT FROM uniques WHERE indrelid = member AND names @> {1}
              AND CASE relreplident WHEN 'd' THEN indisprimary WHEN 'i' THEN indisreplident END),
         EXISTS (SELECT FROM uniques WHERE indrelid = member AND names <@ {1}),
         EXISTS (SELECT FROM uniques WHERE indrelid = member AND indisprimary)
  FROM tree JOIN pg_class c ON c.oid = member ORDER BY member <> {0})";

constexpr std::string_view kEntry = R"(
  SELECT r.oid FROM pg_publication p JOIN pg_publication_rel r ON prpubid = p.oid
  WHERE pubname = '{}' AND prrelid = {} AND pubinsert AND pubupdate AND pubdelete AND pubtruncate AND pubviaroot)";

constexpr std::string_view kRelatives = R"(
  SELECT prrelid::regclass FROM pg_publication p JOIN pg_publication_rel ON prpubid = p.oid
  WHERE pubname = '{0}' AND prrelid <> {1}
    AND (prrelid IN (SELECT pg_partition_ancestors({1})) OR {1} IN (SELECT pg_partition_ancestors(prrelid))))";

Error unfit(std::string message, std::string hint) {
  return Error(sqlstate::kObjectNotInPrerequisiteState, std::move(message)).with_hint(std::move(hint));
}

}  // namespace

Upstream::Upstream(const Address& address, std::string name, std::stop_token stop)
    : connection_(address, Connection::Mode::Sql, std::move(stop)), name_(std::move(name)) {}

void Upstream::check_server() {
  const Row facts = connection_
                        .query(fmt::format(R"(SELECT current_setting('wal_level'),
                                                     current_setting('max_replication_slots')::int - count(*)
                                              FROM pg_replication_slots WHERE NOT starts_with(slot_name, '{}'))",
                                           name_))
                        .at(0);
  if (facts.at(0) != "logical") {
    throw unfit(fmt::format("PostgreSQL has wal_level = {}, and changes can be read only with logical", facts.at(0)),
                "Run ALTER SYSTEM SET wal_level = logical there, and restart it.");
  }
  // A table that joins others is loaded through a second slot.
  if (std::stoi(facts.at(1)) < (has_publication() ? 2 : 1)) {
    throw Error(sqlstate::kConfigurationLimitExceeded, "PostgreSQL has no free replication slot")
        .with_hint("Drop one that is not used, or raise max_replication_slots.");
  }
}

PublishedTable Upstream::inspect(const SourceTarget& target) {
  const std::string name = Link(*target.relation).table;
  std::optional<RemoteTable> table = RemoteTable::find(connection_, name);
  if (!table) throw Error(sqlstate::kUndefinedTable, fmt::format("table {} does not exist in PostgreSQL", name));

  std::vector<int> numbers;
  for (uint32_t i = 0; i < target.fields.size(); ++i) {
    const Field& field = target.fields[i];
    const RemoteColumn& column = table->column(field.name);
    require_conversion(column.type, field.type, std::ranges::count(target.key, i) > 0, column, field);
    numbers.push_back(column.number);
  }
  check_identity(*table, target);
  const std::string entry = entry_of(*table);
  return {std::move(*table), entry.empty() ? "" : fmt::format("{}:{}", entry, fmt::join(numbers, ","))};
}

// PostgreSQL refuses UPDATE and DELETE on a published table that has no replica identity, so this guards its owner too.
void Upstream::check_identity(const RemoteTable& table, const SourceTarget& target) {
  std::vector<std::string> texts;
  std::vector<std::string> names;
  for (const uint32_t field : target.key) {
    texts.push_back(quoted_text(target.fields[field].name));
    names.push_back(quoted_name(target.fields[field].name));
  }
  const std::string key = fmt::format("({})", fmt::join(names, ", "));
  const Rows members =
      connection_.query(fmt::format(kIdentities, table.oid, fmt::format("ARRAY[{}]::text[]", fmt::join(texts, ", "))));

  for (const Row& member : members) {
    const std::string& name = member.at(0);
    if (member.at(1) != "t") {
      throw unsupported(fmt::format("reading changes of the unlogged or foreign table {}", name),
                        "PostgreSQL's log has none. Use an ordinary table.");
    }
    if (member.at(2) != "t") {
      throw unfit(
          fmt::format("the replica identity of table {} in PostgreSQL does not cover the key {}", name, key),
          fmt::format("Declare its primary key here, or run ALTER TABLE {} REPLICA IDENTITY FULL there.", name));
    }
  }
  if (members.at(0).at(3) != "t") {
    throw unfit(
        fmt::format("the key {} is not unique in table {} in PostgreSQL", key, table.name),
        fmt::format("Declare its primary key here, or run CREATE UNIQUE INDEX ON {} {} there.", table.name, key));
  }
  if (table.partitioned && members.at(0).at(4) != "t") {
    throw unfit(fmt::format("the partitioned table {} in PostgreSQL has no primary key", table.name),
                "Add one, or its later partitions would have no replica identity.");
  }
}

void Upstream::refuse_overlap(const RemoteTable& table) {
  const Rows relatives = connection_.query(fmt::format(kRelatives, name_, table.oid));
  if (relatives.empty()) return;
  throw unsupported(fmt::format("reading both {} and {}, of which one is a partition of the other,", table.name,
                                relatives.front().at(0)),
                    "Read the partitioned table, and make a view of the part.");
}

PublishedTable Upstream::publish(const SourceTarget& target) {
  const PublishedTable table = inspect(target);
  std::vector<std::string> names;
  for (const Field& field : target.fields) names.push_back(quoted_name(field.name));
  connection_.query(fmt::format("SELECT {} FROM {} LIMIT 0", fmt::join(names, ", "), table.own_rows()));
  if (!table.lineage.empty()) return table;

  refuse_overlap(table);
  connection_.query(has_publication() ? fmt::format("ALTER PUBLICATION {} ADD TABLE ONLY {}", name_, table.name)
                                      : fmt::format("CREATE PUBLICATION {} FOR TABLE ONLY {} WITH ({})", name_,
                                                    table.name, kEverything));
  return inspect(target);
}

void Upstream::withdraw(const Relation& relation, std::span<const RelationPtr> others) {
  const std::optional<RemoteTable> table = RemoteTable::find(connection_, Link(relation).table);
  if (!table || entry_of(*table).empty()) return;
  for (const RelationPtr& other : others) {
    const std::optional<RemoteTable> theirs = RemoteTable::find(connection_, Link(*other).table);
    if (theirs && theirs->oid == table->oid) return;
  }
  connection_.query(fmt::format("ALTER PUBLICATION {} DROP TABLE ONLY {}", name_, table->name));
}

std::optional<Lsn> Upstream::slot_position() {
  const Rows slots = connection_.query(fmt::format(
      R"(SELECT confirmed_flush_lsn FROM pg_replication_slots
         WHERE slot_name = '{}' AND wal_status <> 'lost' AND confirmed_flush_lsn IS NOT NULL)",
      name_));
  return slots.empty() ? std::nullopt : std::optional(parse_lsn(slots.front().at(0)));
}

Lsn Upstream::end_of_log() { return parse_lsn(connection_.query("SELECT pg_current_wal_flush_lsn()").at(0).at(0)); }

void Upstream::drop_slot() {
  connection_.query(fmt::format(
      "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = '{}'", name_));
}

void Upstream::drop_publication() { connection_.query("DROP PUBLICATION IF EXISTS " + name_); }

bool Upstream::has_publication() {
  return !connection_.query(fmt::format("SELECT FROM pg_publication WHERE pubname = '{}'", name_)).empty();
}

std::string Upstream::entry_of(const RemoteTable& table) {
  const Rows entries = connection_.query(fmt::format(kEntry, name_, table.oid));
  return entries.empty() ? "" : entries.front().at(0);
}

}  // namespace freshet::postgres
