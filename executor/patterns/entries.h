#pragma once

// All of an operator's state is in one ordered table, whose entries lie in the shards of their keys. They are data
// format. Keys, times and positions are ordered values, and rows are packed.
//   H time row             a row that waits for the horizon; identical ones add to the weight
//   K key header rows      a key: its marks as varints, and its latest rows
//   R key position rows    a chunk of its earlier rows
//   F key position         a row on which a condition has failed
//   D time key             a key whose earliest undecided start, at this time, has a deadline to come
//   W time key             a key whose earliest undecided start waits only for rows

#include <string>
#include <string_view>

#include "storage/ordered_table.h"
#include "storage/row_codec.h"

namespace freshet::patterns {

enum class Tag : char { Held = 'H', Key = 'K', Rows = 'R', Failure = 'F', Deadline = 'D', Waiting = 'W' };

inline std::string& begin_entry(std::string& entry, Tag tag) { return entry.assign(1, static_cast<char>(tag)); }

inline std::string& append_number(std::string& entry, int64_t number) {
  append_ordered(entry, Layout::Int64, &number);
  return entry;
}

/// An integer's ordered form is also its packed one.
inline int64_t take_number(std::string_view& bytes) {
  int64_t number = 0;
  read_packed(bytes, Layout::Int64, &number);
  return number;
}

/// An entry that starts with a time.
struct Timed {
  int64_t time = 0;
  std::string_view rest;
  OrderedTable::Entry entry;
};

/// Calls `visit` with the entries of a timed kind, in order, for as long as it returns true.
void visit_timed(const OrderedTable& table, Tag tag, const auto& visit) {
  const auto prefix = static_cast<char>(tag);
  for (auto cursor = table.seek({&prefix, 1}); cursor.valid() && cursor.entry().key.front() == prefix; cursor.next()) {
    Timed timed{.rest = cursor.entry().key.substr(1), .entry = cursor.entry()};
    timed.time = take_number(timed.rest);
    if (!visit(timed)) return;
  }
}

}  // namespace freshet::patterns
