#include "connectors/postgres/pgoutput.h"

#include <fmt/format.h>

#include <charconv>

#include "common/big_endian.h"
#include "common/error.h"

namespace freshet::postgres {

std::string lsn_text(Lsn lsn) { return fmt::format("{:X}/{:X}", lsn >> 32, static_cast<uint32_t>(lsn)); }

Lsn parse_lsn(std::string_view text) {
  const auto half = [&](std::string_view digits) {
    uint32_t value = 0;
    const auto [end, problem] = std::from_chars(digits.data(), digits.data() + digits.size(), value, 16);
    if (problem != std::errc() || end != digits.data() + digits.size()) {
      throw Error(sqlstate::kProtocolViolation, fmt::format("\"{}\" is not a place in PostgreSQL's log", text));
    }
    return Lsn{value};
  };
  const size_t slash = text.find('/');
  return half(text.substr(0, slash)) << 32 | half(slash == std::string_view::npos ? "" : text.substr(slash + 1));
}

namespace pgoutput {
namespace {

constexpr int64_t kYear2000 = 946'684'800'000'000;  // From which PostgreSQL counts.

Error malformed(std::string_view problem) {
  return {sqlstate::kProtocolViolation, fmt::format("a replication message from PostgreSQL {}", problem)};
}

Error unexpected(std::string_view what, char tag) {
  return malformed(fmt::format("has the unexpected {} 0x{:02x}", what, static_cast<uint8_t>(tag)));
}

class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_(bytes) {}

  std::string_view bytes(size_t count) {
    if (count > rest_.size()) throw malformed("ends too soon");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <std::integral T>
  T take() {
    return read_big_endian<T>(bytes(sizeof(T)).data());
  }

  std::string_view name() {
    const std::string_view text = bytes(rest_.find('\0'));
    bytes(1);
    return text;
  }

  template <class... Fields>
  void skip() {
    bytes((sizeof(Fields) + ...));
  }

  size_t left() const { return rest_.size(); }

 private:
  std::string_view rest_;
};

Tuple take_tuple(Cursor& in) {
  const size_t count = in.take<uint16_t>();
  if (count > in.left()) throw malformed("ends too soon");
  Tuple tuple(count);
  for (Cell& cell : tuple) {
    const char kind = in.take<char>();
    if (kind == 't') {
      cell = {Cell::Kind::Text, in.bytes(in.take<uint32_t>())};
    } else if (kind == 'u') {
      cell.kind = Cell::Kind::Unchanged;
    } else if (kind != 'n') {
      throw unexpected("kind of value", kind);
    }
  }
  return tuple;
}

/// K marks an old key, O a whole old row, and N a new row.
Change take_change(Cursor& in, char verb) {
  Change change{.table = in.take<uint32_t>(), .inserts = verb == 'I'};
  char mark = in.take<char>();
  if (!change.inserts && (mark == 'K' || mark == 'O')) {
    change.before = take_tuple(in);
    if (verb == 'D') return change;
    mark = in.take<char>();
  }
  if (verb == 'D' || mark != 'N') throw unexpected("kind of row", mark);
  change.after = take_tuple(in);
  return change;
}

Layout take_layout(Cursor& in) {
  Layout layout{.table = in.take<uint32_t>()};
  in.name();        // The schema.
  in.name();        // The table.
  in.skip<char>();  // The kind of replica identity.
  for (size_t count = in.take<uint16_t>(); count > 0; --count) {
    const bool identifies = (in.take<uint8_t>() & 1) != 0;
    layout.columns.push_back({std::string(in.name()), identifies});
    in.skip<uint32_t, int32_t>();  // The type and its modifier.
  }
  return layout;
}

Truncate take_truncate(Cursor& in) {
  Truncate truncate;
  uint32_t count = in.take<uint32_t>();
  in.skip<char>();  // CASCADE and RESTART IDENTITY.
  for (; count > 0; --count) truncate.tables.push_back(in.take<uint32_t>());
  return truncate;
}

Begin take_begin(Cursor& in) {
  Begin begin{.commit = in.take<Lsn>()};
  if (__builtin_add_overflow(in.take<int64_t>(), kYear2000, &begin.time)) throw malformed("has an impossible time");
  in.skip<uint32_t>();  // The transaction's number.
  return begin;
}

Commit take_commit(Cursor& in) {
  in.skip<char, Lsn>();  // Flags, and the start of the commit record.
  const Commit commit{in.take<Lsn>()};
  in.skip<int64_t>();  // The time.
  return commit;
}

Message take_data(Cursor& in) {
  in.skip<Lsn, Lsn, int64_t>();  // Where the data starts, where the log ends, and the server's clock.
  switch (const char verb = in.take<char>()) {
    case 'B':
      return take_begin(in);
    case 'C':
      return take_commit(in);
    case 'R':
      return take_layout(in);
    case 'I':
    case 'U':
    case 'D':
      return take_change(in, verb);
    case 'T':
      return take_truncate(in);
    case 'O':
    case 'Y':
      in.bytes(in.left());
      return Aside{};
    default:
      throw unexpected("pgoutput type", verb);
  }
}

Keepalive take_keepalive(Cursor& in) {
  const Lsn sent = in.take<Lsn>();
  in.skip<int64_t>();  // The server's clock.
  return {sent, in.take<char>() != 0};
}

}  // namespace

Message parse(std::string_view bytes) {
  Cursor in(bytes);
  const char type = in.take<char>();
  if (type != 'w' && type != 'k') throw unexpected("type", type);
  Message message = type == 'w' ? take_data(in) : take_keepalive(in);
  if (in.left() > 0) throw malformed("has bytes left over");
  return message;
}

std::string status_update(Lsn received, Lsn durable, int64_t now, bool wants_reply) {
  std::string out = "r";
  for (const Lsn written_flushed_applied : {received, durable, durable})
    append_big_endian(out, written_flushed_applied);
  append_big_endian(out, now - kYear2000);
  out += static_cast<char>(wants_reply);
  return out;
}

}  // namespace pgoutput
}  // namespace freshet::postgres
