#include "engine/commit/checkpointer.h"

#include <spdlog/spdlog.h>

namespace freshet {
namespace {

constexpr auto kTick = std::chrono::milliseconds(250);

}  // namespace

Checkpointer::Checkpointer(Coordinator& coordinator, CheckpointStore& store, const DatabaseOptions& options)
    : coordinator_(coordinator), store_(store), options_(options), thread_([this] { watch(); }) {}

Checkpointer::~Checkpointer() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  woken_.notify_all();
  thread_.join();
  try {
    checkpoint();
  } catch (const std::exception& error) {
    spdlog::error("no last checkpoint, so the next start replays the log: {}", error.what());
  }
}

void Checkpointer::checkpoint() {
  const std::scoped_lock lock(one_at_a_time_);
  try {
    coordinator_.expire_rows();
    std::optional<Coordinator::Capture> capture = coordinator_.capture();
    if (!capture) return;
    for (const RowFilePtr& file : capture->needed) {
      file->set_disposable(false);
      file->sync();
    }
    // The log must not end before the checkpoint does, or its next records would follow a gap.
    coordinator_.log().wait_until_durable(capture->position);
    store_.save(std::move(capture->checkpoint));
    coordinator_.log().trim(capture->position);
    for (const RowFilePtr& file : capture->obsolete) file->set_disposable(true);
  } catch (...) {
    coordinator_.stop_writes(current_error());
    throw;
  }
}

void Checkpointer::watch() {
  const auto tick = std::min<std::chrono::microseconds>(kTick, std::chrono::microseconds(options_.checkpoint_micros));
  int64_t clean_at = options_.clock();
  std::unique_lock lock(mutex_);
  while (!woken_.wait_for(lock, tick, [this] { return stopping_; })) {
    lock.unlock();
    try {
      coordinator_.tick();
      coordinator_.expire_rows();
      const uint64_t bytes = coordinator_.uncaptured_bytes();
      const int64_t now = options_.clock();
      const bool due = bytes >= options_.checkpoint_bytes || now - clean_at >= options_.checkpoint_micros;
      if (due || bytes == 0) clean_at = now;
      if (due) checkpoint();
    } catch (...) {
      coordinator_.stop_writes(current_error());
      return;
    }
    lock.lock();
  }
}

}  // namespace freshet
