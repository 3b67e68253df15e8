#include "engine/commit/coordinator.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "common/archive.h"
#include "engine/commit/decision.h"

namespace freshet {
namespace {

constexpr uint64_t kRowsPerReplayedEpoch = 100'000;

/// Calls `visit` with each piece of a record that lies in a file. `R` is Record or const Record.
template <class R, class Visit>
void for_each_staged_piece(R& record, const Visit& visit) {
  const auto visit_writes = [&](auto* holder) {
    if (holder == nullptr) return;
    for (auto& write : holder->writes) {
      for (auto& piece : write.pieces) {
        if (piece.in_file()) visit(piece);
      }
    }
  };
  visit_writes(std::get_if<CommitRecord>(&record));
  visit_writes(std::get_if<CatalogRecord>(&record));
}

std::vector<RowFilePtr> staged_files(const Record& record) {
  std::vector<RowFilePtr> files;
  for_each_staged_piece(record, [&](const Piece& piece) {
    if (std::ranges::find(files, piece.file) == files.end()) files.push_back(piece.file);
  });
  return files;
}

}  // namespace

/// The right to change the state. Turns come in the order in which they were asked for.
class Coordinator::Turn {
 public:
  explicit Turn(Coordinator& owner) : owner_(owner) {
    std::unique_lock lock(owner.mutex_);
    const uint64_t ticket = owner.turns_requested_++;
    owner.turn_free_.wait(lock, [&] { return owner.turns_finished_ == ticket; });
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    const std::scoped_lock lock(owner_.mutex_);
    ++owner_.turns_finished_;
    owner_.turn_free_.notify_all();
  }

 private:
  Coordinator& owner_;
};

Coordinator::Coordinator(const DataFolder& folder, CheckpointStore& store, RowFiles& files, codegen::Compiler& compiler,
                         ThreadPool& pool, Clock clock)
    : files_(files), clock_(std::move(clock)), state_(compiler, pool, files), captured_(state_.load(store)) {
  for (const RowFilePtr& file : retained_files()) recovery_files_[file->id()] = file;
  state_.set_epoch(captured_);
  log_.emplace(folder.log(), captured_, [this](std::string_view bytes) { replay(bytes); });
  feeds_.emplace(*log_, [this] { return now(); });
  if (log_->end() > captured_) disown_earlier_epochs();
  publish();
  files.remove_unclaimed();
  raise_clock(state_.clock());
  silences_.emplace(now());
  tick();
}

void Coordinator::replay(std::string_view bytes) {
  auto record = from_bytes<Record>(bytes);
  for_each_staged_piece(record, [&](Piece& piece) { piece.file = files_.find(piece.file_id); });
  if (!std::holds_alternative<CommitRecord>(record) || state_.pending_rows() >= kRowsPerReplayedEpoch) {
    state_.run_epoch();
  }
  state_.apply(record, [&] { note_logged(state_.snapshot().epoch + 1, bytes.size(), record); });
}

/// A replay gives tables and streams the very rows that they had. A view's may differ in what SQL leaves open, such as
/// the last bits of a sum, so no subscriber may build on what it saw of one before the crash.
void Coordinator::disown_earlier_epochs() {
  apply(CommitRecord{.time = state_.clock()});
  for (const auto& [id, relation] : state_.catalog().relations()) {
    if (relation->is_view()) state_.mark_changed(id);
  }
}

SnapshotPtr Coordinator::snapshot() const {
  const std::scoped_lock lock(published_mutex_);
  return published_;
}

Coordinator::Receipt Coordinator::commit(std::vector<Write> writes, bool until_synced) {
  std::future<Receipt> outcome;
  bool leads = false;
  {
    const std::scoped_lock lock(mutex_);
    leads = waiting_.empty();
    outcome = waiting_.emplace_back(Waiter{std::move(writes), until_synced}).outcome.get_future();
  }
  if (leads) {
    const Turn turn(*this);
    std::unique_lock lock(mutex_);
    std::vector<Waiter> waiters = std::exchange(waiting_, {});
    lock.unlock();
    run_epoch(waiters);
  }
  return outcome.get();
}

void Coordinator::run_epoch(std::span<Waiter> waiters) {
  std::vector<std::pair<Waiter*, Receipt>> accepted;
  std::vector<RelationId> heard;
  std::vector<Write> writes;
  const int64_t time = now();
  for (Waiter& waiter : waiters) {
    try {
      require_writable();
      Receipt receipt;
      Record record = decide_commit(state_, files_, time, std::move(waiter.writes), receipt.notices);
      receipt.position = apply(record);
      for (Write& write : std::get<CommitRecord>(record).writes) {
        const std::optional<EventTime>& rules = state_.catalog().find(write.relation)->event_time;
        if (rules && rules->idle_timeout) heard.push_back(write.relation);
        writes.push_back(std::move(write));
      }
      accepted.emplace_back(&waiter, std::move(receipt));
    } catch (...) {
      waiter.outcome.set_exception(std::current_exception());
    }
  }
  if (accepted.empty()) return;
  try {
    publish(writes);
    for (const RelationId id : heard) silences_->note_write(id, now());
  } catch (...) {
    for (auto& [waiter, receipt] : accepted) waiter->outcome.set_exception(std::make_exception_ptr(in_doubt()));
    return;
  }
  for (auto& [waiter, receipt] : accepted) {
    const auto outcome = std::make_shared<std::promise<Receipt>>(std::move(waiter->outcome));
    const LogPosition awaited = waiter->until_synced ? receipt.position : 0;
    log_->when_settled(awaited, [outcome, receipt = std::move(receipt)] { outcome->set_value(receipt); });
  }
}

std::optional<Coordinator::Receipt> Coordinator::change_catalog(const Record& record, uint64_t catalog_version) {
  const Turn turn(*this);
  require_writable();
  if (state_.catalog().version() != catalog_version) return std::nullopt;
  // A new view starts at the present, however long the clock has had no reason to tick.
  const auto is_new_view = [&](const Relation& relation) {
    return relation.is_view() && state_.catalog().find(relation.id) == nullptr;
  };
  if (const auto* ddl = std::get_if<CatalogRecord>(&record);
      ddl != nullptr && std::ranges::any_of(ddl->change.relations, is_new_view)) {
    apply(CommitRecord{.time = now()});
  }
  const LogPosition position = apply(record);
  publish();
  return Receipt{position};
}

int64_t Coordinator::now() { return raise_clock(clock_()); }

int64_t Coordinator::raise_clock(int64_t time) {
  int64_t latest = latest_time_;
  while (latest < time && !latest_time_.compare_exchange_weak(latest, time)) continue;
  return std::max(latest, time);
}

void Coordinator::tick() {
  feeds_->expire();
  const Turn turn(*this);
  require_writable();
  const CommitRecord record = next_tick();
  if (record.writes.empty() && !(state_.clock_matters() && record.time > state_.clock())) return;
  apply(record);
  publish();
}

Coordinator::Receipt Coordinator::set_clock(int64_t time) {
  const Turn turn(*this);
  require_writable();
  raise_clock(time);
  apply(next_tick());
  publish();
  log_expiries();
  publish();
  feeds_->expire();
  return {log_->end()};
}

CommitRecord Coordinator::next_tick() {
  const int64_t time = now();
  std::set<RelationId> backlog;
  const std::scoped_lock lock(mutex_);
  for (const Waiter& waiter : waiting_) {
    for (const Write& write : waiter.writes) backlog.insert(write.relation);
  }
  return {time, silences_->take_advances(state_, time, backlog)};
}

void Coordinator::expire_rows() {
  const Turn turn(*this);
  require_writable();
  const LogPosition before = log_->end();
  log_expiries();
  if (log_->end() != before) publish();
}

void Coordinator::log_expiries() {
  for (const auto& [id, stream] : state_.streams()) {
    const uint64_t first = stream.first_to_keep(now());
    if (first > stream.state().status.rows_expired) apply(ExpireRecord{id, first});
  }
}

std::optional<Coordinator::Capture> Coordinator::capture() {
  const Turn turn(*this);
  require_writable();
  if (log_->end() == captured_) return std::nullopt;
  captured_ = log_->end();
  uncaptured_bytes_ = 0;
  Capture capture{state_.save(captured_), captured_, retained_files()};
  auto obsolete = std::exchange(recovery_files_, {});
  for (const RowFilePtr& file : capture.needed) {
    recovery_files_[file->id()] = file;
    obsolete.erase(file->id());
  }
  for (auto& [id, file] : obsolete) capture.obsolete.push_back(std::move(file));
  return capture;
}

LogPosition Coordinator::apply(const Record& record) {
  LogPosition position = 0;
  try {
    state_.apply(record, [&] {
      std::string bytes = to_bytes(record);
      const size_t size = bytes.size();
      position = log_->append(std::move(bytes), staged_files(record));
      note_logged(position, size, record);
    });
  } catch (...) {
    if (position == 0) throw;
    stop_writes(current_error());
    throw in_doubt();
  }
  return position;
}

void Coordinator::note_logged(LogPosition position, size_t record_bytes, const Record& record) {
  state_.set_epoch(position);
  for (const RowFilePtr& file : staged_files(record)) {
    file->set_disposable(false);
    recovery_files_[file->id()] = file;
    record_bytes += file->size();
  }
  uncaptured_bytes_ += record_bytes;
}

void Coordinator::publish(std::span<const Write> writes) {
  require_writable();
  try {
    state_.run_epoch();
    SnapshotPtr snapshot = std::make_shared<const Snapshot>(state_.snapshot());
    feeds_->publish(snapshot, writes);
    const std::scoped_lock lock(published_mutex_);
    published_.swap(snapshot);
  } catch (...) {
    stop_writes(current_error());
    throw;
  }
}

void Coordinator::stop_writes(const Error& cause) {
  const std::scoped_lock lock(mutex_);
  if (failure_) return;
  failure_ = cause;
  spdlog::error("writes are refused until a restart: {}", cause.message);
}

void Coordinator::require_writable() const {
  const std::scoped_lock lock(mutex_);
  if (!failure_) return;
  Error refusal = *failure_;
  refusal.message = "the server takes no writes since an earlier failure: " + refusal.message;
  throw std::move(refusal).with_hint("Remove the cause and restart the server.");
}

Error Coordinator::in_doubt() const {
  const std::scoped_lock lock(mutex_);
  return Error(*failure_).with_detail("The change was logged, so it may show after a restart.");
}

std::vector<RowFilePtr> Coordinator::retained_files() const {
  std::vector<RowFilePtr> files;
  for (const auto& [id, stream] : state_.streams()) {
    for (const auto& [file_id, file] : *stream.state().files) files.push_back(file);
  }
  return files;
}

}  // namespace freshet
