#pragma once

#include <optional>
#include <span>
#include <stop_token>
#include <string>

#include "connectors/postgres/pgoutput.h"
#include "connectors/postgres/remote_table.h"
#include "connectors/source.h"

namespace freshet::postgres {

/// A table that can feed a target.
struct PublishedTable : RemoteTable {
  /// Stays the same for as long as the publication has carried every change of the target's columns: the number of the
  /// table's entry in the publication, and those of the columns. Empty if it does not carry them now.
  std::string lineage;
};

/// The publication and the replication slot that the tables of one dsn share, seen through an ordinary connection.
class Upstream {
 public:
  /// `name` is that of both, and a plain word.
  Upstream(const Address& address, std::string name, std::stop_token stop);

  /// Throws unless the server is set up for logical replication and has room for our slots.
  void check_server();

  /// Throws unless the table's changes can keep the target equal to it. Takes no lock.
  PublishedTable inspect(const SourceTarget& target);

  /// The same, having made sure that the table can be read and is in the publication.
  PublishedTable publish(const SourceTarget& target);

  /// Takes the relation's table out of the publication, unless one of the others reads it too.
  void withdraw(const Relation& relation, std::span<const RelationPtr> others);

  /// Where the slot is. None if it is gone, or if the server has removed log that it needs.
  std::optional<Lsn> slot_position();
  Lsn end_of_log();

  void drop_slot();
  void drop_publication();

  const std::string& name() const { return name_; }
  Connection& connection() { return connection_; }

 private:
  bool has_publication();
  std::string entry_of(const RemoteTable& table);
  void check_identity(const RemoteTable& table, const SourceTarget& target);
  void refuse_overlap(const RemoteTable& table);

  Connection connection_;
  std::string name_;
};

}  // namespace freshet::postgres
