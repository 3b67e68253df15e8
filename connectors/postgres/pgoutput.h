#pragma once

// What passes over a logical replication connection: PostgreSQL's streaming protocol, and within it version 1 of
// pgoutput's, with values as text. Transactions come whole and in the order of their commits.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace freshet::postgres {

/// A place in the write-ahead log. To be at one is to have every transaction whose commit record starts before it.
using Lsn = uint64_t;

std::string lsn_text(Lsn lsn);

/// Throws unless it has the form 16/B374D848.
Lsn parse_lsn(std::string_view text);

struct Cell {
  enum class Kind : uint8_t { Null, Text, Unchanged };

  Kind kind = Kind::Null;  ///< Unchanged is a value in TOAST storage that an update did not touch.
  std::string_view text;

  bool operator==(const Cell&) const = default;
};

using Tuple = std::vector<Cell>;

namespace pgoutput {

/// Origins and types, which tell us nothing.
struct Aside {};

struct Keepalive {
  Lsn sent = 0;
  bool wants_reply = false;
};

struct Begin {
  Lsn commit = 0;    ///< Where the commit record starts.
  int64_t time = 0;  ///< Of the commit, in microseconds since 1970.
};

struct Commit {
  Lsn end = 0;
};

/// Precedes a table's first change, and the first after its definition may have changed.
struct Layout {
  struct Column {
    std::string name;
    bool identifies = false;  ///< It is part of the replica identity.
  };

  uint32_t table = 0;
  std::vector<Column> columns;
};

/// An insert, update or delete.
struct Change {
  uint32_t table = 0;
  bool inserts = false;

  /// Columns outside the replica identity are NULL. An update may lack it if the identity is the same.
  std::optional<Tuple> before;
  std::optional<Tuple> after;
};

struct Truncate {
  std::vector<uint32_t> tables;
};

using Message = std::variant<Aside, Keepalive, Begin, Commit, Layout, Change, Truncate>;

/// Reads the body of a CopyData message, into which the cells then point. Throws 08P01 if it is malformed.
Message parse(std::string_view bytes);

/// The server may forget what precedes `durable`. With 0 it forgets nothing.
std::string status_update(Lsn received, Lsn durable, int64_t now, bool wants_reply);

}  // namespace pgoutput
}  // namespace freshet::postgres
