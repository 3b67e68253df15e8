#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <thread>

#include "catalog/catalog.h"

namespace freshet {

/// What only the thread of a source or sink knows of it.
struct LinkStatus {
  enum class State : uint8_t { Starting, Running, Retrying, Finished };

  State state = State::Starting;
  std::string place;
  std::optional<int64_t> lag;
  std::string last_error;  ///< Stays after it has passed.
  int64_t last_error_at = 0;
};

/// The status of each source and sink. Safe on any thread.
class StatusBoard {
 public:
  LinkStatus get(RelationId id) const;
  void update(RelationId id, const std::function<void(LinkStatus&)>& change);

  /// Shows the trouble, and logs it unless it is the same as before.
  void report(const Relation& relation, std::string trouble);

  void keep_only(const Catalog& catalog);

 private:
  mutable std::mutex mutex_;
  std::map<RelationId, LinkStatus> statuses_;
};

/// Runs the work of a source or sink until it returns or the thread is destroyed. After an exception it starts the work
/// again, with waits that double until the work next gets somewhere.
class LinkThread {
 public:
  static constexpr std::chrono::milliseconds kFirstWait{100};
  static constexpr std::chrono::milliseconds kLongestWait{30'000};

  /// `note_progress` is for the work to call.
  using Work = std::function<void(std::stop_token stop, const std::function<void()>& note_progress)>;

  LinkThread(StatusBoard& board, std::vector<RelationPtr> relations, Work work);

  const std::vector<RelationPtr>& relations() const { return relations_; }
  void request_stop() { thread_.request_stop(); }

 private:
  const std::vector<RelationPtr> relations_;
  std::jthread thread_;
};

/// Returns false, and sooner, if a stop is requested.
bool sleep_unless_stopped(std::chrono::microseconds time, std::stop_token stop);

}  // namespace freshet
