#include "engine/connectors/link_thread.h"

#include <pthread.h>

#include "common/clock.h"
#include "common/logging.h"
#include "connectors/retry_later.h"
#include "engine/connectors/outside_text.h"

namespace freshet {
namespace {

/// Inside a catch block: how long the other system has asked to be left alone.
std::chrono::milliseconds wait_asked_for() {
  try {
    throw;
  } catch (const RetryLater& refusal) {
    return refusal.wait;
  } catch (...) {
    return {};
  }
}

}  // namespace

LinkStatus StatusBoard::get(RelationId id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = statuses_.find(id);
  return found != statuses_.end() ? found->second : LinkStatus();
}

void StatusBoard::update(RelationId id, const std::function<void(LinkStatus&)>& change) {
  const std::scoped_lock lock(mutex_);
  change(statuses_[id]);
}

void StatusBoard::report(const Relation& relation, std::string trouble) {
  trouble = as_valid_text(std::move(trouble));
  bool is_news = false;
  update(relation.id, [&](LinkStatus& status) {
    is_news = status.state != LinkStatus::State::Retrying || status.last_error != trouble;
    status.state = LinkStatus::State::Retrying;
    status.last_error = trouble;
    status.last_error_at = system_time();
  });
  if (!is_news) return;
  logging::warn("a connector failed and will try again",
                {{"kind", kind_name(relation.kind)}, {"name", relation.name}, {"error", trouble}});
}

void StatusBoard::keep_only(const Catalog& catalog) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(statuses_, [&](const auto& item) { return catalog.find(item.first) == nullptr; });
}

LinkThread::LinkThread(StatusBoard& board, std::vector<RelationPtr> relations, Work work)
    : relations_(std::move(relations)) {
  for (const RelationPtr& relation : relations_) {
    board.update(relation->id, [](LinkStatus& status) { status.state = LinkStatus::State::Starting; });
  }
  thread_ = std::jthread([this, &board, work = std::move(work)](const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), relations_.front()->sink ? "freshet-sink" : "freshet-source");
    std::chrono::milliseconds wait = kFirstWait;
    while (true) {
      std::chrono::milliseconds asked_for{};
      try {
        return work(stop, [&] { wait = kFirstWait; });
      } catch (...) {
        if (stop.stop_requested()) return;
        for (const RelationPtr& relation : relations_) board.report(*relation, describe_error(current_error()));
        asked_for = wait_asked_for();
      }
      if (!sleep_unless_stopped(std::max(wait, asked_for), stop)) return;
      wait = std::min(2 * wait, kLongestWait);
    }
  });
}

bool sleep_unless_stopped(std::chrono::microseconds time, std::stop_token stop) {
  if (time.count() > 0) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
  }
  return !stop.stop_requested();
}

}  // namespace freshet
