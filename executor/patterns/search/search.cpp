#include "executor/patterns/search/search.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/ordering.h"

namespace freshet::patterns {

using Skip = plan::Match::Skip;

Search::Search(const Program& program, Audience& audience)
    : program_(program),
      audience_(audience),
      stepper_(program, audience),
      tracer_(program, stepper_),
      measures_(program, audience) {}

void Search::advance(Partition& partition) {
  partition_ = &partition;
  stepper_.conditions().open(partition);
  tracer_.forget();
  // Before this row, every condition can be evaluated.
  const Position known_end = partition.rows.end() - (partition.ended() ? 0 : program_.lookahead);

  // The front is judged before every row, and later starts have no earlier deadline, so none takes a row too late.
  while (partition.front < partition.rows.end()) {
    Verdict verdict;
    if (partition.front < partition.scanned) verdict = judge(standing_of_front(), partition.scanned);
    if (verdict.kind == Verdict::Kind::Open) {
      if (partition.scanned < known_end) {
        scan_row();
        continue;
      }
      if (partition.scanned < partition.rows.end()) verdict = look_ahead();
    }
    if (verdict.kind == Verdict::Kind::Open || !conclude(verdict)) return;
  }
}

const Path& Search::progress_of_front() {
  const Standing standing = standing_of_front();
  const bool over = standing.attempts.empty() && standing.accepted != kNoPosition;
  return tracer_.trace(partition_->front, over ? Verdict{Verdict::Kind::Accepted, standing.accepted}
                                               : Verdict{Verdict::Kind::Open, partition_->scanned});
}

void Search::scan_row() {
  Partition& partition = *partition_;
  const Position position = partition.scanned;
  if (position - partition.front >= program_.plan.max_rows) return give_up("rows", program_.plan.max_rows);

  next_cohorts_.clear();
  next_attempts_.truncate(0);
  finder_.clear();
  bool within_limit = true;
  for (const Cohort& cohort : partition.cohorts) {
    if (cohort.leader < partition.front || !within_limit) continue;
    within_limit = step_cohort(cohort.leader, partition.attempts.all().subspan(cohort.first, cohort.size));
  }
  if (position < partition.round_end && within_limit) {
    const Stepper::Opening& opening = stepper_.opening(position);
    partition.starts.push(
        {.parent = position, .accepted = opening.cut.kind == Cut::Kind::Accepted ? position : kNoPosition});
    within_limit = step_cohort(position, opening.attempts.all());
  }
  if (!within_limit) return give_up("attempts", program_.plan.max_attempts);
  std::swap(partition.cohorts, next_cohorts_);
  std::swap(partition.attempts, next_attempts_);
  ++partition.scanned;
}

/// False if there are too many attempts.
bool Search::step_cohort(Position leader, std::span<const Attempt> attempts) {
  const Position position = partition_->scanned;
  const uint32_t first = next_attempts_.size();
  const Cut cut = stepper_.step(position, attempts, next_attempts_);
  if (stepper_.failure() && !program_.plain_select && audience_.is_new_failure(position)) {
    audience_.fail({*stepper_.failure(), program_.layout.describe(partition_->rows[position])});
  }
  if (cut.kind == Cut::Kind::TooMany) return false;
  Start& start = partition_->starts[leader];
  if (cut.kind != Cut::Kind::None) start.accepted = position + 1;
  start.cohort = Start::kNoCohort;
  if (next_attempts_.size() > first) join_or_add({leader, first, next_attempts_.size() - first});
  return true;
}

/// The cohort's attempts are the last of `next_attempts_`.
void Search::join_or_add(Cohort cohort) {
  const Conditions& conditions = stepper_.conditions();
  const auto attempts_of = [&](const Cohort& one) { return next_attempts_.all().subspan(one.first, one.size); };
  const auto hash_of = [&](uint32_t index) {
    uint64_t hash = 0;
    for (const Attempt& attempt : attempts_of(next_cohorts_[index])) {
      hash = conditions.hash(hash_word(hash, attempt.state), attempt.memory, program_.live[attempt.state]);
    }
    return hash;
  };
  const auto is_same = [&](uint32_t index) {
    return std::ranges::equal(
        attempts_of(next_cohorts_[index]), attempts_of(cohort), [&](const Attempt& a, const Attempt& b) {
          return a.state == b.state && conditions.same(a.memory, b.memory, program_.live[a.state]);
        });
  };
  const auto added = static_cast<uint32_t>(next_cohorts_.size());
  next_cohorts_.push_back(cohort);
  const uint32_t found = finder_.find_or_add(added, hash_of, is_same);
  Cohort& kept = next_cohorts_[found];
  if (found != added) {
    if (cohort.leader > kept.leader) {
      std::swap(cohort.leader, kept.leader);
      for (uint32_t i = 0; i < cohort.size; ++i)
        std::swap(next_attempts_[cohort.first + i], next_attempts_[kept.first + i]);
    }
    Start& follower = partition_->starts[cohort.leader];
    follower.parent = kept.leader;
    follower.joined = partition_->scanned + 1;
    next_attempts_.truncate(cohort.first);
    next_cohorts_.pop_back();
  }
  partition_->starts[kept.leader].cohort = found;
}

void Search::give_up(std::string_view what, int64_t limit) {
  fail_key(Error(sqlstate::kProgramLimitExceeded,
                 fmt::format("undecided matches of one partition need more than {} {}", limit, what))
               .with_hint("Bound the pattern with WITHIN, make its conditions stricter, or raise the limit."));
  move_front(partition_->scanned + 1);
}

Search::Standing Search::standing_of_front() {
  Partition& partition = *partition_;
  if (partition.front == partition.scanned) {
    const Stepper::Opening& opening = stepper_.opening(partition.front);
    return {opening.attempts.all(), opening.cut.kind == Cut::Kind::Accepted ? partition.front : kNoPosition};
  }
  // Walks to the root, halving the path.
  Position accepted = kNoPosition;
  Position joined = kNoPosition;
  for (Position at = partition.front;;) {
    Start& start = partition.starts[at];
    if (const Start& parent = partition.starts[start.parent]; parent.parent != start.parent) {
      start = {parent.parent, parent.joined, parent.accepted > start.joined ? parent.accepted : start.accepted};
    }
    if (start.accepted > joined) accepted = start.accepted;
    if (start.parent == at) {
      if (start.cohort == Start::kNoCohort) return {{}, accepted};
      const Cohort& cohort = partition.cohorts[start.cohort];
      return {partition.attempts.all().subspan(cohort.first, cohort.size), accepted};
    }
    joined = start.joined;
    at = start.parent;
  }
}

Verdict Search::judge(const Standing& standing, Position scanned) const {
  const Partition& partition = *partition_;
  if (!standing.attempts.empty()) {
    const bool has_next = scanned < partition.rows.end();
    const bool expired = program_.plan.within && scanned > partition.front &&
                         (has_next ? program_.time(partition.rows[scanned]) : partition.horizon) >=
                             program_.deadline(program_.time(partition.rows[partition.front]));
    if (!expired && (has_next || !partition.ended())) return {};
    for (const Attempt& attempt : standing.attempts) {
      const Program::State::Kind kind = program_.states[attempt.state].kind;
      if (kind == Program::State::Kind::Watch) return {Verdict::Kind::Watched, scanned};
      // A `$` takes no row, so no deadline ends it.
      if (kind == Program::State::Kind::End && !has_next) {
        return {partition.ended() ? Verdict::Kind::Ended : Verdict::Kind::Open, scanned};
      }
    }
  }
  return {standing.accepted == kNoPosition ? Verdict::Kind::NoMatch : Verdict::Kind::Accepted, standing.accepted};
}

/// The round stops where some condition might read a row that has not come. The front's own conditions may not, so it
/// goes on alone as far as it can, leaving the round as it is.
Verdict Search::look_ahead() {
  Standing standing = standing_of_front();
  bool unknown = false;  // The best that the front has, should its attempts fail, is not known yet.
  for (Position position = partition_->scanned;; ++position) {
    const Verdict verdict = judge(standing, position);
    if (verdict.kind == Verdict::Kind::Watched) return verdict;
    if (verdict.kind != Verdict::Kind::Open) return unknown ? Verdict{} : verdict;
    if (position == partition_->rows.end()) return {};

    Attempts& next = tentative_[position & 1];
    next.truncate(0);
    const Cut cut = stepper_.step(position, standing.attempts, next);
    if (stepper_.failure() || cut.kind == Cut::Kind::TooMany) return {};  // The round reports these.
    standing.attempts = next.all();
    if (cut.kind != Cut::Kind::None) unknown = cut.kind == Cut::Kind::Unknown;
    if (cut.kind == Cut::Kind::Accepted) standing.accepted = position + 1;
  }
}

/// False if the match cannot be shown yet.
bool Search::conclude(Verdict verdict) {
  Partition& partition = *partition_;
  if (verdict.kind != Verdict::Kind::NoMatch) {
    const Path& path = tracer_.trace(partition.front, verdict);
    if (const std::optional<Position> next = resumption(path)) {
      if (!measures_.show(partition, path)) return false;
      ++partition.matches;
      partition.covered = std::max(partition.covered, path.end);
      if (program_.defined_by_number) partition.round_end = partition.scanned = *next;  // Others assumed its number.
      move_front(*next);
      return true;
    }
  }
  if (program_.plan.rows == plan::Match::Rows::AllWithUnmatched && partition.front >= partition.covered) {
    measures_.show_unmatched(partition, partition.front);
  }
  move_front(partition.front + 1);
  return true;
}

/// Where AFTER MATCH SKIP goes. Reports it if that is impossible.
std::optional<Position> Search::resumption(const Path& path) {
  const plan::Match& match = program_.plan;
  if (path.runs.empty() || match.skip == Skip::ToNextRow) return path.begin + 1;
  if (match.skip == Skip::PastLastRow) return path.end;
  Position target = kNoPosition;
  for (const Path::Run& run : path.runs) {
    if (!covers(match.skip_variables, program_.label(run.state))) continue;
    target = match.skip == Skip::ToFirst ? run.begin : run.end - 1;
    if (match.skip == Skip::ToFirst) break;
  }
  if (target > path.begin) return target;
  fail_key(Error(sqlstate::kDataException, fmt::format("AFTER MATCH SKIP TO {} {} is impossible: {}",
                                                       match.skip == Skip::ToFirst ? "FIRST" : "LAST", match.skip_name,
                                                       target == kNoPosition ? "the match has no such row"
                                                                             : "that is the first row of the match")));
  return std::nullopt;
}

void Search::move_front(Position front) {
  Partition& partition = *partition_;
  partition.front = front;
  if (front >= partition.round_end) {
    partition.round_end = std::max(partition.scanned, front + 1);
    partition.rewind();
  } else if (front >= partition.scanned) {
    partition.rewind();
  } else {
    partition.starts.drop_before(front);
  }
}

void Search::fail_key(Error error) {
  std::string key = program_.layout.describe(partition_->rows[partition_->front], program_.plan.partition);
  if (!program_.plan.partition.empty()) error.detail = "The partition is " + key + ".";
  audience_.fail({std::move(error), std::move(key)});
}

}  // namespace freshet::patterns
