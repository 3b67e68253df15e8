#pragma once

#include <condition_variable>
#include <map>
#include <span>
#include <thread>

#include "engine/subscriptions/change_reader.h"
#include "storage/log.h"

namespace freshet {

/// Turns published snapshots into the changes of those relations that somebody follows.
///
/// Operators know nothing of it. For each followed relation that an epoch changed, the committing thread queues the new
/// roots of its trees, or a stream's new pieces. A thread of this class compares the trees, waits until the epoch is
/// durable, and appends the result to the relation's ChangeLog. If that thread falls behind, it takes several epochs as
/// one, so that writers never wait for it. Safe on any thread.
class ChangeFeeds {
 public:
  /// By default a reader gets the changes that follow the latest epoch.
  struct Start {
    bool snapshot = false;       ///< And before them all rows, as changes of that epoch.
    std::optional<Epoch> after;  ///< Those that follow this epoch instead.
  };

  ChangeFeeds(Log& log, Clock clock);

  /// Every reader must be gone.
  ~ChangeFeeds();

  /// For each epoch, in order, before anybody can see it. `writes` are its commits'.
  void publish(const SnapshotPtr& snapshot, std::span<const Write> writes);

  /// For a stream, table or view. Waits until the start is durable. Throws 72000 if `after` is too old.
  std::unique_ptr<ChangeReader> follow(const Relation& relation, const Start& start, std::function<void()> wake);

  /// Frees what nobody can resume from any more. To be called now and then.
  void expire();

 private:
  struct Feed;
  using FeedPtr = std::shared_ptr<Feed>;

  FeedPtr feed_of(const Relation& relation);
  bool advance(const FeedPtr& feed, const Snapshot& snapshot, std::span<const Write> writes);
  void schedule(const FeedPtr& feed);
  void work();
  void log_changes(Feed& feed);

  Log& log_;
  const Clock clock_;

  std::mutex mutex_;
  std::condition_variable has_work_;
  SnapshotPtr latest_;
  // A view has one for each number of columns, since a change to a new column is none to its earlier followers.
  std::map<std::pair<RelationId, uint32_t>, FeedPtr> feeds_;
  std::deque<FeedPtr> scheduled_;
  bool stopping_ = false;

  std::thread thread_;
};

}  // namespace freshet
