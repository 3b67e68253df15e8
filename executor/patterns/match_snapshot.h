#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/value.h"
#include "storage/ordered_table.h"

namespace freshet {

namespace patterns {
struct Program;
}

/// The earliest undecided match of a key, as far as its preferred attempt has come.
struct PartialMatch {
  std::string key;      ///< The partition's values, such as "(7, apple)".
  std::string matched;  ///< The variables so far, such as "A B{3} -> C ->", where an arrow stands for skipped rows.
  int64_t rows = 0;     ///< The rows that it keeps buffered.
  Value started;        ///< The time of its first row; NULL with no ORDER BY.
  Value deadline;       ///< NULL with no WITHIN.
};

/// The state of a MATCH_RECOGNIZE at one moment. Any thread may read it, while the operator goes on or after it is
/// gone, for as long as the compiler lives.
class MatchSnapshot {
 public:
  MatchSnapshot(std::shared_ptr<const patterns::Program> program, std::vector<OrderedTable> parts)
      : program_(std::move(program)), parts_(std::move(parts)) {}

  size_t entries() const;

  /// The size of the entries as they are stored.
  size_t bytes() const;

  /// Calls `use` for each key that has an undecided match, for as long as it returns true. Rows that wait for the
  /// horizon are in no match yet.
  void partial_matches(const std::function<bool(const PartialMatch&)>& use) const;

 private:
  std::shared_ptr<const patterns::Program> program_;
  std::vector<OrderedTable> parts_;
};

}  // namespace freshet
