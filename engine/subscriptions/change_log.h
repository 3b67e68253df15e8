#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "common/clock.h"
#include "engine/subscriptions/changes.h"

namespace freshet {

using ChangesPtr = std::shared_ptr<const Changes>;

/// The recent, durable changes of one relation, which all its followers share. It owns all that they have yet to read,
/// so that it can take the memory back from one that has stopped reading. Safe on any thread.
class ChangeLog {
 public:
  /// A follower may be this far behind. An epoch counts for half at most, so that no single one is too large.
  static constexpr size_t kMaxBytes = size_t{64} << 20;

  /// So long, changes that all have read stay for a follower that comes back.
  static constexpr int64_t kResumeMicros = 300 * kMicrosPerSecond;

  /// A place in the log. Only the log touches it while it is attached.
  struct Follower {
    Epoch position = 0;  ///< It has all changes up to here, once it has read `start`.
    ChangesPtr start;
    std::function<void()> wake;  ///< Called on any thread, under the log's lock.
    bool waiting = false;
    bool left_behind = false;
  };

  /// The relation has not changed since the epoch `oldest`.
  ChangeLog(RelationPtr relation, std::shared_ptr<const Catalog> catalog, Epoch oldest, Clock clock);

  const Relation& relation() const { return *relation_; }

  void append(Changes changes);

  /// Followers get the error once they have read all before it.
  void end(Error error);

  /// The latest catalog that has the relation. A new one wakes the followers.
  std::shared_ptr<const Catalog> catalog() const;
  void set_catalog(std::shared_ptr<const Catalog> catalog);

  /// Drops the changes that have been read and kept long enough.
  void trim();

  /// True if nobody follows it, and nobody that did could resume.
  bool is_deserted() const;

  /// Keeps it from being deserted while a follower gets ready.
  void expect(Epoch position);

  /// Throws 72000 if the changes after the follower's position are not known.
  void attach(Follower& follower);
  void detach(Follower& follower);

  /// What the follower is to read, the same until advance(). If there is nothing, it is woken when that changes.
  ChangesPtr peek(Follower& follower);
  void advance(Follower& follower, Epoch epoch);

 private:
  struct Entry {
    ChangesPtr changes;
    size_t charge = 0;
    int64_t time = 0;
  };

  ChangesPtr next_after(Epoch position) const;
  ChangesPtr evict();
  void note_interest(Epoch position);
  void wake_followers();

  const RelationPtr relation_;
  const Clock clock_;

  mutable std::mutex mutex_;
  std::shared_ptr<const Catalog> catalog_;
  std::deque<Entry> entries_;
  Epoch oldest_;  // The entries are all changes after it.
  size_t bytes_ = 0;
  std::optional<Error> ending_;
  std::vector<Follower*> followers_;
  Epoch furthest_position_ = 0;  // Of those that have left or are expected.
  int64_t last_interest_ = 0;
};

/// The 72000 of a resume after `epoch`, where `usable` is the earliest that would work.
Error too_old(const Relation& relation, Epoch epoch, Epoch usable);

/// The 54000 of a follower that is more than ChangeLog::kMaxBytes behind.
Error too_far_behind(const Relation& relation);

}  // namespace freshet
