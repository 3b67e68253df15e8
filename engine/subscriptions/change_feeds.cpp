#include "engine/subscriptions/change_feeds.h"

#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <utility>

#include "engine/failed_rows.h"
#include "engine/subscriptions/backlog.h"
#include "executor/state/widening.h"

namespace freshet {
namespace {

std::vector<RelationId> strict_views(const RelationPtr& relation, const Catalog& catalog) {
  std::vector<RelationId> strict;
  for (const RelationPtr& view : views_behind(relation, catalog)) {
    if (view->fail_on_error || !view->stopped.empty()) strict.push_back(view->id);
  }
  return strict;
}

Error dropped(const Relation& relation) {
  return {sqlstate::kUndefinedTable, fmt::format("{} \"{}\" was dropped", kind_name(relation.kind), relation.name)};
}

}  // namespace

struct ChangeFeeds::Feed {
  const std::shared_ptr<ChangeLog> log;
  std::vector<RelationId> strict_views;  // Those on the rows' way that can make them unreadable.
  RowParts logged;                       // The rows as the log leaves them. Only the thread uses them.
  RelationPtr logged_as;                 // Has their columns.

  Backlog backlog;
  std::optional<Error> ending;  // Follows the backlog.
  bool scheduled = false;
  Epoch renamed_at = 0;

  void require_readable(const Snapshot& snapshot) const {
    if (snapshot.catalog->find(log->relation().id) == nullptr) throw dropped(*log->catalog()->find(log->relation().id));
    for (const RelationId id : strict_views) {
      // All followers get the same error, so it says only what anybody may know.
      check_failed_rows(*snapshot.catalog->find(id), snapshot.state(id), *snapshot.catalog,
                        Rights(*snapshot.catalog, kPublicRole));
    }
  }
};

ChangeFeeds::ChangeFeeds(Log& log, Clock clock) : log_(log), clock_(std::move(clock)), thread_([this] { work(); }) {}

ChangeFeeds::~ChangeFeeds() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  has_work_.notify_one();
  thread_.join();
}

void ChangeFeeds::publish(const SnapshotPtr& snapshot, std::span<const Write> writes) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(feeds_, [&](const auto& item) { return !advance(item.second, *snapshot, writes); });
  latest_ = snapshot;
}

/// Returns false if the feed ends here.
bool ChangeFeeds::advance(const FeedPtr& feed, const Snapshot& snapshot, std::span<const Write> writes) {
  const Relation& relation = feed->log->relation();
  try {
    if (snapshot.catalog != latest_->catalog && snapshot.catalog->find(relation.id) != nullptr) {
      if (is_renamed(*feed->log->catalog()->find(relation.id), *snapshot.catalog->find(relation.id))) {
        feed->renamed_at = snapshot.epoch;
      }
      feed->log->set_catalog(snapshot.catalog);
      feed->strict_views = strict_views(snapshot.catalog->find(relation.id), *snapshot.catalog);
    }
    feed->require_readable(snapshot);
    if (snapshot.changed_at(relation.id) <= latest_->epoch) return true;
    feed->backlog.add(relation, latest_->epoch + 1, snapshot, writes);
  } catch (...) {
    feed->ending = current_error();
  }
  schedule(feed);
  return !feed->ending;
}

void ChangeFeeds::schedule(const FeedPtr& feed) {
  if (std::exchange(feed->scheduled, true)) return;
  scheduled_.push_back(feed);
  has_work_.notify_one();
}

std::unique_ptr<ChangeReader> ChangeFeeds::follow(const Relation& relation, const Start& start,
                                                  std::function<void()> wake) {
  std::unique_lock lock(mutex_);
  const SnapshotPtr latest = latest_;
  const Epoch position = start.after.value_or(latest->epoch);
  if (position > latest->epoch) {
    throw Error(sqlstate::kInvalidParameterValue, fmt::format("epoch {} is still to come", position))
        .with_detail(fmt::format("The latest is {}.", latest->epoch))
        .with_hint("An epoch has a meaning only for the data folder that gave it.");
  }
  const FeedPtr feed = feed_of(relation);
  if (position < feed->renamed_at) throw too_old(relation, position, feed->renamed_at);
  feed->backlog.keep_apart(latest->epoch);
  feed->log->expect(position);
  lock.unlock();

  log_.wait_until_durable(position);
  Changes first = start.snapshot && !start.after ? changes_from_nothing(relation, *latest) : Changes{.epoch = position};
  return std::make_unique<ChangeReader>(feed->log, relation, std::move(first), std::move(wake));
}

ChangeFeeds::FeedPtr ChangeFeeds::feed_of(const Relation& relation) {
  const std::pair key(relation.id, relation.is_view() ? relation.visible_columns : 0);
  if (const auto found = feeds_.find(key); found != feeds_.end()) return found->second;
  RelationPtr current = latest_->catalog->find(relation.id);
  if (current == nullptr) throw dropped(relation);
  if (relation.is_view()) current = narrowed(current, relation.visible_columns);
  auto log = std::make_shared<ChangeLog>(current, latest_->catalog, latest_->changed_at(relation.id), clock_);
  auto feed = std::make_shared<Feed>(
      Feed{std::move(log), strict_views(current, *latest_->catalog), rows_of(latest_->state(relation.id)), current});
  feed->require_readable(*latest_);
  return feeds_[key] = std::move(feed);
}

void ChangeFeeds::expire() {
  std::vector<FeedPtr> all;  // Trimmed and freed outside the lock, which writers need.
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [id, feed] : feeds_) all.push_back(feed);
    std::erase_if(feeds_, [](const auto& item) { return item.second->log->is_deserted(); });
  }
  for (const FeedPtr& feed : all) feed->log->trim();
}

void ChangeFeeds::work() {
  pthread_setname_np(pthread_self(), "freshet-feeds");
  while (true) {
    std::unique_lock lock(mutex_);
    has_work_.wait(lock, [&] { return stopping_ || !scheduled_.empty(); });
    if (stopping_) return;
    const FeedPtr feed = std::move(scheduled_.front());
    scheduled_.pop_front();
    lock.unlock();
    try {
      log_changes(*feed);
    } catch (...) {
      feed->log->end(current_error());
      // Nothing may follow the gap.
      const std::scoped_lock relock(mutex_);
      std::erase_if(feeds_, [&](const auto& item) { return item.second == feed; });
      std::erase(scheduled_, feed);
    }
  }
}

void ChangeFeeds::log_changes(Feed& feed) {
  std::unique_lock lock(mutex_);
  std::vector<Backlog::Version> versions = feed.backlog.take();
  const std::optional<Error> ending = feed.ending;
  const Epoch latest = latest_->epoch;
  feed.scheduled = false;
  lock.unlock();

  for (auto& [changes, relation, rows] : versions) {
    if (relation->kind == RelationKind::Table)
      feed.logged.front() = widen(*feed.logged_as, *relation, feed.logged.front());
    if (relation->is_view()) relation = narrowed(relation, feed.logged_as->visible_columns);
    if (relation->built_as != feed.logged_as->built_as) {
      changes.pieces = difference_across(*feed.logged_as, feed.logged, *relation, rows);
    } else if (!rows.empty()) {
      changes.pieces = difference(*relation, feed.logged, rows);
    }
    feed.logged_as = std::move(relation);
    feed.logged = std::move(rows);
    log_.wait_until_durable(changes.epoch);
    feed.log->append(std::move(changes));
  }
  if (!ending) return;
  log_.wait_until_durable(latest);
  feed.log->end(*ending);
}

}  // namespace freshet
