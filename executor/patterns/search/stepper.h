#pragma once

#include <optional>
#include <span>
#include <vector>

#include "executor/patterns/finder.h"
#include "executor/patterns/search/audience.h"
#include "executor/patterns/search/conditions.h"

namespace freshet::patterns {

/// A run of rows that one state took, linked to the run before. Index 0 stands for no rows.
struct TrailNode {
  Position begin = 0;
  uint32_t state = 0;
  uint32_t parent = 0;
};
using Trails = std::vector<TrailNode>;

/// What comes after the last of a list of attempts. Whatever is less preferred than this has been dropped.
struct Cut {
  enum class Kind : uint8_t {
    None,
    Accepted,  ///< A match ends here.
    Failed,    ///< In a plain SELECT, a condition failed. That is the result, unless a preferred attempt matches.
    Unknown,   ///< A condition reads a row that has not come.
    TooMany,   ///< The limit on attempts is passed.
  };

  Kind kind = Kind::None;
  uint32_t trail = 0;
};

/// Moves the attempts of one start over one row, keeping their order of preference. For one thread.
class Stepper {
 public:
  struct Opening {
    Attempts attempts;
    Cut cut;
  };

  Stepper(const Program& program, Audience& audience);

  Conditions& conditions() { return conditions_; }

  /// The attempts of a start, before its first row.
  const Opening& opening(Position start) const { return start == 0 ? at_start_ : elsewhere_; }

  /// Appends to `to` what becomes of `from`, which is no part of it. Of attempts that nothing can tell apart any
  /// longer, only the preferred one stays. With `trails`, records there how each came to be.
  Cut step(Position position, std::span<const Attempt> from, Attempts& to, Trails* trails = nullptr);

  /// With `trails`: that of the most preferred attempt that took the row in the last step, or 0.
  uint32_t first_trail() const { return first_trail_; }

  /// A condition that failed in the last step. In a view it has counted as false.
  const std::optional<Error>& failure() const { return failure_; }

 private:
  Truth take(Position position, const Attempt& attempt);
  Truth noted(Truth truth);
  void begin_list();
  bool spread(uint32_t entry, uint32_t trail, bool at_start, Attempts& to);
  void add(uint32_t state, uint32_t trail, Attempts& to);

  const Program& program_;
  Audience& audience_;
  size_t unchecked_ = 0;
  Conditions conditions_;
  Memory memory_;  // Of the attempt that has just taken the row.

  // A state is visited once for each memory, and once for the whole list if no register is live in it.
  std::vector<uint64_t> visited_;
  uint64_t list_stamp_ = 0;
  uint64_t stamp_ = 0;
  std::vector<uint32_t> stack_;
  Finder finder_;

  Opening at_start_;
  Opening elsewhere_;
  uint32_t first_trail_ = 0;
  std::optional<Error> failure_;
};

}  // namespace freshet::patterns
