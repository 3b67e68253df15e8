#pragma once

#include <span>
#include <string>
#include <vector>

#include "executor/patterns/program.h"

namespace freshet::patterns {

/// Items by position, added at the end and dropped from the front.
template <class T>
class Queue {
 public:
  T& operator[](Position position) { return items_[position - base_]; }
  const T& operator[](Position position) const { return items_[position - base_]; }
  Position end() const { return base_ + std::ssize(items_); }

  void push(T item) { items_.push_back(std::move(item)); }

  void restart(Position position) {
    items_.clear();
    base_ = position;
  }

  void drop_before(Position position) {
    if (position >= end()) return restart(position);
    if (2 * (position - base_) < std::ssize(items_)) return;
    items_.erase(items_.begin(), items_.begin() + (position - base_));
    base_ = position;
  }

 private:
  std::vector<T> items_;
  Position base_ = 0;
};

/// The registers of an attempt. Only those that are live in its state mean anything.
struct Memory {
  struct Aggregate {
    std::string state;
    std::string seen;  ///< With DISTINCT: the identities of the rows added, in order, each after its length.

    bool operator==(const Aggregate&) const = default;
  };

  /// An assignment from one of the same shape, which costs a fraction of the general one.
  void set(const Memory& other) {
#pragma clang loop vectorize(disable) unroll(disable)
    for (size_t i = 0; i < words.size(); ++i) words[i] = other.words[i];
    if (!folds.empty()) folds = other.folds;
  }

  std::vector<int64_t> words;
  std::vector<Aggregate> folds;
};

/// One way in which a match may go on, waiting in a state that takes a row or in a `$`.
struct Attempt {
  uint32_t state = 0;
  uint32_t trail = 0;  ///< While a match is traced: how it came here.
  Memory memory;
};

/// A list that keeps the room of the attempts it has dropped.
class Attempts {
 public:
  uint32_t size() const { return size_; }
  Attempt& operator[](size_t index) { return items_[index]; }
  std::span<const Attempt> all() const { return {items_.data(), size_}; }

  /// The memory of the result holds anything, but has the shape of `blank`.
  Attempt& add(const Memory& blank) {
    if (size_ == items_.size()) items_.push_back({.memory = blank});
    return items_[size_++];
  }
  void truncate(uint32_t size) { size_ = size; }

 private:
  std::vector<Attempt> items_;
  uint32_t size_ = 0;
};

/// The starts whose attempts are the same, in the same order of preference. They are evaluated once.
struct Cohort {
  Position leader = 0;  ///< The latest of them, which is the last to be decided. The memories name its rows.
  uint32_t first = 0;   ///< In the partition's attempts.
  uint32_t size = 0;
};

/// A row at which a match may start. Starts form a forest whose roots are leaders.
struct Start {
  static constexpr uint32_t kNoCohort = UINT32_MAX;

  Position parent = 0;  ///< Itself, or a later start whose fate it has shared since `joined`.
  Position joined = 0;
  Position accepted = kNoPosition;  ///< Where its best match ended, as of `joined` if it has a parent.
  uint32_t cohort = kNoCohort;      ///< Of a root that still has attempts.
};

/// The rows of one key, and the search for matches among them.
struct Partition {
  // These are stored.
  Queue<Row> rows;         ///< From as far before `front` as PREV reaches.
  Position front = 0;      ///< The earliest start that is undecided.
  Position round_end = 1;  ///< The starts from `front` up to here are searched together.
  Position covered = 0;    ///< The end of the rows that are in matches shown.
  int64_t matches = 0;

  // These follow from the above, by searching again from `front`.
  Position scanned = 0;  ///< The row that the attempts take next.
  Queue<Start> starts;
  std::vector<Cohort> cohorts;
  Attempts attempts;

  int64_t horizon = kTimeMinusInfinity;  ///< No row is still to come before this time.

  /// No row is still to come at all.
  bool ended() const { return horizon == kTimeInfinity; }

  /// The datum in a row's column; a null pointer for NULL and outside the partition.
  const void* at(const RowLayout& layout, Position position, uint32_t column) const {
    return position >= 0 && position < rows.end() ? layout.at(rows[position], column) : nullptr;
  }
  bool is_unknown(Position position) const { return position >= rows.end() && !ended(); }

  void rewind() {
    scanned = front;
    starts.restart(front);
    cohorts.clear();
    attempts.truncate(0);
  }
};

}  // namespace freshet::patterns
