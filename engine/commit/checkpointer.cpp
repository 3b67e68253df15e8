#include "engine/commit/checkpointer.h"

#include <pthread.h>

#include "common/logging.h"

namespace freshet {
namespace {

constexpr auto kTick = std::chrono::milliseconds(250);
constexpr auto kPollTime = std::chrono::milliseconds(20);

/// So much of the rows that found no room may be written at the ballast's cost.
constexpr uint64_t kMaxHeldBytesForBallast = uint64_t{1} << 20;

}  // namespace

Checkpointer::Checkpointer(Coordinator& coordinator, CheckpointStore& store, RowFiles& files,
                           const DatabaseOptions& options)
    : coordinator_(coordinator), store_(store), files_(files), options_(options) {
  files_.space().start_serving(options.stop_is_wanted);
  writer_ = std::jthread([this](const std::stop_token& stop) { serve_requests(stop); });
  watcher_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
}

Checkpointer::~Checkpointer() {
  files_.space().stop_waiting();
  watcher_ = {};
  writer_ = {};
  try {
    if (!has_room_for_held_rows()) files_.space().require_room();
    write();
  } catch (const std::exception& error) {
    logging::error("no last checkpoint, so the next start replays the log", {{"error", error.what()}});
  }
}

void Checkpointer::checkpoint(const Interrupt& interrupt) {
  std::unique_lock lock(mutex_);
  const uint64_t ticket = ++requested_;
  changed_.notify_all();
  while (!changed_.wait_for(lock, kPollTime, [&] { return served_ >= ticket || failure_; })) {
    lock.unlock();
    if (files_.space().is_starved() || !has_room_for_held_rows()) files_.space().require_room();
    if (interrupt) interrupt();
    lock.lock();
  }
  if (served_ < ticket) std::rethrow_exception(failure_);
}

void Checkpointer::with_checkpoint(const Interrupt& interrupt, const std::function<void(const Written&)>& use) {
  wants_written_ = true;
  checkpoint(interrupt);
  std::unique_lock lock(store_mutex_, std::defer_lock);
  while (!lock.try_lock()) {
    interrupt();
    std::this_thread::sleep_for(kPollTime);
  }
  if (!written_) throw Error(sqlstate::kIoError, "a checkpoint has failed meanwhile");
  use(*written_);
}

Checkpointer::Statistics Checkpointer::statistics() const {
  const std::scoped_lock lock(mutex_);
  return statistics_;
}

void Checkpointer::watch(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "freshet-ticks");
  const auto tick = std::min<std::chrono::microseconds>(kTick, std::chrono::microseconds(options_.checkpoint_micros));
  int64_t clean_at = options_.clock();
  uint64_t catalog_version = coordinator_.snapshot()->catalog->version();
  std::unique_lock lock(mutex_);
  while (!changed_.wait_for(lock, stop, tick, [&] { return stop.stop_requested(); })) {
    lock.unlock();
    bool due = false;
    bool urgent = false;
    try {
      if (std::optional<Error> failure = coordinator_.log().failure()) throw std::move(*failure);
      // Files go only after a checkpoint, so on a full disk one follows whatever may have made some needless.
      bool may_free = note_shortage();
      coordinator_.tick();
      may_free |= expire_rows();
      const uint64_t version = coordinator_.snapshot()->catalog->version();
      may_free |= std::exchange(catalog_version, version) != version;

      const uint64_t bytes = coordinator_.uncaptured_bytes();
      const int64_t now = options_.clock();
      due = bytes >= options_.checkpoint_bytes || now - clean_at >= options_.checkpoint_micros;
      urgent = is_short_of_space_ && may_free;
      if (due || bytes == 0) clean_at = now;
      files_.space().refill_ballast();
    } catch (...) {
      coordinator_.stop_writes(current_error());
      return;
    }
    lock.lock();
    if (!urgent && (!due || served_ < requested_)) continue;
    ++requested_;
    changed_.notify_all();
  }
}

/// Returns whether anything was logged.
bool Checkpointer::expire_rows() {
  const LogPosition before = coordinator_.log().end();
  coordinator_.expire_rows();
  return coordinator_.log().end() != before;
}

/// Returns whether the disk has just become full, or has room again.
bool Checkpointer::note_shortage() {
  const bool is_short = !files_.space().has_room();
  if (std::exchange(is_short_of_space_, is_short) == is_short) return false;
  if (is_short) {
    logging::error("the disk is full, and new data is refused", {{"free_bytes", files_.space().free_bytes()}});
  } else {
    logging::info("the disk has room again, and new data is accepted");
  }
  return true;
}

void Checkpointer::serve_requests(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "freshet-ckpt");
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return served_ < requested_; }) && !stop.stop_requested()) {
    if (!has_room_for_held_rows()) {
      changed_.wait_for(lock, stop, kTick, [] { return false; });
      continue;
    }
    const uint64_t covered = requested_;
    lock.unlock();
    try {
      write();
      lock.lock();
      served_ = covered;
      changed_.notify_all();
    } catch (...) {
      coordinator_.stop_writes(current_error());
      lock.lock();
      failure_ = std::current_exception();
      changed_.notify_all();
      return;
    }
  }
}

/// A checkpoint that has begun must end before the next. So none begins that would only wait for room for such rows:
/// a DROP may yet do away with them.
bool Checkpointer::has_room_for_held_rows() const {
  const uint64_t held = files_.held_bytes();
  return held <= kMaxHeldBytesForBallast || held < files_.space().free_bytes();
}

void Checkpointer::write() {
  const std::scoped_lock lock(store_mutex_);
  const int64_t start = system_time();
  coordinator_.expire_rows();
  std::optional<Coordinator::Capture> capture = coordinator_.capture(wants_written_ && !written_);
  if (!capture) return;
  written_.reset();
  for (const RowFilePtr& file : capture->needed) {
    file->set_disposable(false);
    files_.space().insist([&] { file->sync(); });
  }
  // The log must not end before the checkpoint does, or its next records would follow a gap.
  coordinator_.log().wait_through_stalls(capture->position);
  store_.save(std::move(capture->checkpoint), [&] {
    coordinator_.log().trim(capture->position);
    for (const RowFilePtr& file : std::exchange(capture->obsolete, {})) file->set_disposable(true);
  });
  written_ = {capture->position, std::move(capture->needed)};

  const int64_t end = system_time();
  logging::debug("checkpoint written",
                 {{"epoch", capture->position}, {"seconds", static_cast<double>(end - start) / 1e6}});
  const std::scoped_lock counting(mutex_);
  statistics_ = {statistics_.count + 1, end, end - start};
}

}  // namespace freshet
