#pragma once

// The search for matches in one partition, with no backtracking.
//
// Starts are decided in order, in rounds. A round takes its starts over the rows together, and those whose attempts
// have become the same join in a cohort and cost no more than one. The next round has the starts among the rows that
// this one read ahead, less those that AFTER MATCH SKIP ruled out, or else just one. So no row is read by more than two
// rounds, and where matches follow one another nothing is spent on starts inside them.

#include "executor/patterns/search/measures.h"

namespace freshet::patterns {

/// For one thread, and one partition after another.
class Search {
 public:
  Search(const Program& program, Audience& audience);

  /// Decides and shows all that the partition's rows and horizon allow.
  void advance(Partition& partition);

  /// After advance(), if the partition has an undecided start: how far its preferred attempt has come.
  const Path& progress_of_front();

  /// The audience may get rows no sooner than this.
  void flush() { measures_.flush(); }

 private:
  /// The attempts of a start, and the end of the best match that it has should they all fail.
  struct Standing {
    std::span<const Attempt> attempts;
    Position accepted = kNoPosition;
  };

  void scan_row();
  bool step_cohort(Position leader, std::span<const Attempt> attempts);
  void join_or_add(Cohort cohort);
  void give_up(std::string_view what, int64_t limit);

  Standing standing_of_front();
  Verdict judge(const Standing& standing, Position scanned) const;
  Verdict look_ahead();
  bool conclude(Verdict verdict);
  std::optional<Position> resumption(const Path& path);
  void move_front(Position front);
  void fail_key(Error error);

  const Program& program_;
  Audience& audience_;
  Stepper stepper_;
  Tracer tracer_;
  Measures measures_;
  Partition* partition_ = nullptr;

  std::vector<Cohort> next_cohorts_;
  Attempts next_attempts_;
  Finder finder_;
  Attempts tentative_[2];
};

}  // namespace freshet::patterns
