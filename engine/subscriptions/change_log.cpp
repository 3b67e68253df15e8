#include "engine/subscriptions/change_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace freshet {
namespace {

/// Rows in files count too, since they keep those from being deleted.
size_t charge_for(const Changes& changes) {
  size_t bytes = sizeof changes;
  for (const Piece& piece : changes.pieces) bytes += sizeof piece + piece.all_bytes();
  return std::min(bytes, ChangeLog::kMaxBytes / 2);
}

}  // namespace

Error too_old(const Relation& relation, Epoch epoch, Epoch usable) {
  return Error(sqlstate::kSnapshotTooOld, fmt::format("epoch {} is too old to resume \"{}\"", epoch, relation.name))
      .with_detail(fmt::format("Its changes are known from epoch {} on.", usable))
      .with_hint("Subscribe without \"after\", and start again from the snapshot.");
}

Error too_far_behind(const Relation& relation) {
  return Error(sqlstate::kProgramLimitExceeded,
               fmt::format("the subscription to \"{}\" has fallen more than {} MB behind", relation.name,
                           ChangeLog::kMaxBytes >> 20))
      .with_hint("Read faster, or subscribe to a view that changes less.");
}

ChangeLog::ChangeLog(RelationPtr relation, std::shared_ptr<const Catalog> catalog, Epoch oldest, Clock clock)
    : relation_(std::move(relation)), clock_(std::move(clock)), catalog_(std::move(catalog)), oldest_(oldest) {}

void ChangeLog::append(Changes changes) {
  Entry entry{.charge = charge_for(changes), .time = clock_()};
  entry.changes = std::make_shared<const Changes>(std::move(changes));
  std::vector<ChangesPtr> garbage;  // Freed outside the lock.
  const std::scoped_lock lock(mutex_);
  bytes_ += entry.charge;
  entries_.push_back(std::move(entry));
  while (bytes_ > kMaxBytes) garbage.push_back(evict());
  wake_followers();
  std::erase_if(followers_, [&](Follower* follower) {
    follower->left_behind = follower->position < oldest_;
    if (follower->left_behind) garbage.push_back(std::move(follower->start));
    return follower->left_behind;
  });
}

void ChangeLog::end(Error error) {
  const std::scoped_lock lock(mutex_);
  if (!ending_) ending_ = std::move(error);
  wake_followers();
}

std::shared_ptr<const Catalog> ChangeLog::catalog() const {
  const std::scoped_lock lock(mutex_);
  return catalog_;
}

void ChangeLog::set_catalog(std::shared_ptr<const Catalog> catalog) {
  const std::scoped_lock lock(mutex_);
  catalog_.swap(catalog);
  wake_followers();
}

void ChangeLog::trim() {
  const int64_t cutoff = clock_() - kResumeMicros;
  std::vector<ChangesPtr> garbage;
  const std::scoped_lock lock(mutex_);
  Epoch read_by_all = UINT64_MAX;
  for (const Follower* follower : followers_) read_by_all = std::min(read_by_all, follower->position);
  while (!entries_.empty() && entries_.front().time <= cutoff && entries_.front().changes->epoch <= read_by_all) {
    garbage.push_back(evict());
  }
}

bool ChangeLog::is_deserted() const {
  const std::scoped_lock lock(mutex_);
  return followers_.empty() && (furthest_position_ < oldest_ || clock_() - last_interest_ >= kResumeMicros);
}

void ChangeLog::expect(Epoch position) {
  const std::scoped_lock lock(mutex_);
  note_interest(position);
}

void ChangeLog::attach(Follower& follower) {
  const std::scoped_lock lock(mutex_);
  next_after(follower.position);
  followers_.push_back(&follower);
}

void ChangeLog::detach(Follower& follower) {
  const std::scoped_lock lock(mutex_);
  if (std::erase(followers_, &follower) > 0) note_interest(follower.position);
}

ChangesPtr ChangeLog::peek(Follower& follower) {
  const std::scoped_lock lock(mutex_);
  if (follower.left_behind) throw too_far_behind(*catalog_->find(relation_->id));
  if (follower.start != nullptr) return follower.start;
  if (ChangesPtr changes = next_after(follower.position)) return changes;
  if (ending_) throw Error(*ending_);
  follower.waiting = true;
  return nullptr;
}

void ChangeLog::advance(Follower& follower, Epoch epoch) {
  ChangesPtr garbage;
  const std::scoped_lock lock(mutex_);
  follower.position = epoch;
  garbage.swap(follower.start);
}

ChangesPtr ChangeLog::next_after(Epoch position) const {
  if (position < oldest_) throw too_old(*catalog_->find(relation_->id), position, oldest_);
  const auto next =
      std::ranges::upper_bound(entries_, position, {}, [](const Entry& entry) { return entry.changes->epoch; });
  if (next == entries_.end()) return nullptr;
  if (position >= next->changes->first) throw too_old(*catalog_->find(relation_->id), position, next->changes->epoch);
  return next->changes;
}

ChangesPtr ChangeLog::evict() {
  Entry entry = std::move(entries_.front());
  entries_.pop_front();
  bytes_ -= entry.charge;
  oldest_ = entry.changes->epoch;
  return std::move(entry.changes);
}

void ChangeLog::note_interest(Epoch position) {
  furthest_position_ = std::max(furthest_position_, position);
  last_interest_ = clock_();
}

void ChangeLog::wake_followers() {
  for (Follower* follower : followers_) {
    if (std::exchange(follower->waiting, false)) follower->wake();
  }
}

}  // namespace freshet
