#include "connectors/postgres/snapshot.h"

#include <fmt/format.h>

#include "formats/field_text.h"

namespace freshet::postgres {

Snapshot::Snapshot(const Address& address, const std::string& slot_name, Slot slot, std::stop_token stop)
    : connection_(address, Connection::Mode::Replication, std::move(stop)) {
  connection_.query("BEGIN READ ONLY ISOLATION LEVEL REPEATABLE READ");
  connection_.send(fmt::format("CREATE_REPLICATION_SLOT {} {} LOGICAL pgoutput USE_SNAPSHOT", slot_name,
                               slot == Slot::Temporary ? "TEMPORARY" : ""));
}

std::optional<Lsn> Snapshot::place(Instant deadline) {
  if (place_) return place_;
  if (const std::optional<Rows> slot = connection_.receive(deadline)) place_ = parse_lsn(slot->at(0).at(1));
  return place_;
}

bool Snapshot::load(Replica& replica, Instant deadline, Arena& arena) {
  replica.rows().enter(std::nullopt);
  if (step_ == Step::Idle) {
    std::vector<std::string> names;
    for (const Field& field : replica.target().fields) names.push_back(quoted_name(field.name));
    connection_.send(
        fmt::format("COPY (SELECT {} FROM {}) TO STDOUT", fmt::join(names, ", "), replica.table().own_rows()));
    replica.rows().clear(arena);
    step_ = Step::Asked;
  }
  if (step_ == Step::Asked) {
    if (!connection_.receive(deadline)) return false;
    step_ = Step::Copying;
  }
  for (size_t bytes = 0; bytes < kPollBytes && from_now() < deadline;) {
    const std::optional<std::string_view> line = connection_.read_copy(deadline);
    if (!line) break;
    read_row(*line, replica, arena);
    bytes += line->size();
  }
  if (connection_.copying()) return false;
  require_same_files(replica.table());
  step_ = Step::Idle;
  return true;
}

void Snapshot::read_row(std::string_view line, Replica& replica, Arena& arena) {
  static const CopyFormat kText;
  row_.clear();
  while (!line.empty()) {
    const std::string_view raw =
        line.substr(0, std::min(line.find('\t'), line.size() - 1));  // A newline ends the last.
    const std::optional<std::string_view> text = field_text(raw, kText, {}, arena);
    row_.push_back(text ? Cell{Cell::Kind::Text, *text} : Cell{});
    line.remove_prefix(raw.size() + 1);
  }
  if (row_.size() != replica.target().fields.size()) {
    throw Error(sqlstate::kProtocolViolation,
                fmt::format("PostgreSQL sent a row of {} with {} values", replica.table().name, row_.size()));
  }
  replica.rows().insert(row_, arena);
}

// A table that ALTER TABLE has rewritten looks empty to an older snapshot. pg_class is read as of the snapshot, and
// pg_relation_filenode() as of now.
void Snapshot::require_same_files(const RemoteTable& table) {
  const Rows rewritten = connection_.query(fmt::format(
      R"(SELECT FROM pg_class WHERE oid IN (SELECT {0}::oid UNION SELECT relid FROM pg_partition_tree({0}))
            AND relfilenode <> pg_relation_filenode(oid))",
      table.oid));
  if (!rewritten.empty()) {
    throw Error(sqlstate::kSerializationFailure,
                fmt::format("table {} in PostgreSQL was rewritten just before it was loaded", table.name));
  }
}

}  // namespace freshet::postgres
