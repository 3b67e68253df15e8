#include "engine/commit/coordinator.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "engine/commit/decision.h"
#include "engine/commit/disk_rules.h"

namespace freshet {
namespace {

constexpr uint64_t kRowsPerReplayedEpoch = 100'000;

const StreamState& outbox_in(const Snapshot& snapshot, const Relation& sink) {
  if (snapshot.catalog->find(sink.id) == nullptr) throw dropped_meanwhile();
  return snapshot.state(sink.sink->outbox).stream;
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
                         ThreadPool& pool, Clock clock, Rereader reread)
    : folder_(folder),
      files_(files),
      clock_(std::move(clock)),
      state_(compiler, pool, files),
      captured_(state_.load(store)) {
  for (const RowFilePtr& file : retained_files()) recovery_files_[file->id()] = file;
  state_.set_epoch(captured_);
  log_.emplace(
      folder.log(), captured_, [&](std::string_view bytes) { replay(bytes, reread); }, Log::kSegmentBytes,
      folder.space());
  reread = nullptr;  // Closes its sources.
  feeds_.emplace(*log_, [this] { return now(); });
  if (log_->end() > captured_) disown_earlier_epochs();
  raise_clock(state_.clock());
  publish();
  files.remove_unclaimed();
  silences_.emplace(now());
  tick();
}

void Coordinator::replay(std::string_view bytes, const Rereader& reread) {
  Record record = read_record(bytes, files_);
  if (!std::holds_alternative<CommitRecord>(record) || state_.pending_rows() >= kRowsPerReplayedEpoch) {
    state_.run_epoch();
  }
  if (auto* commit = std::get_if<CommitRecord>(&record)) {
    for (const SourceAdvance& advance : commit->advances) {
      if (!advance.recipe) continue;
      std::ranges::find(commit->writes, advance.relation, &Write::relation)->pieces =
          reread(state_, commit->time, advance);
    }
  } else if (const auto* outboxes = std::get_if<OutboxRecord>(&record)) {
    state_.outboxes().settle(*outboxes);
  }
  state_.apply(record, [&] { note_logged(state_.snapshot().epoch + 1, footprint_of(record, bytes.size())); });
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

Coordinator::Receipt Coordinator::commit(CommitRecord proposal, bool until_synced) {
  if (!proposal.writes.empty() || !proposal.advances.empty()) require_room_for_data(folder_.space());
  const CommitMeter::Wait wait(meter_, proposal);
  std::future<Receipt> outcome;
  bool leads = false;
  {
    const std::scoped_lock lock(mutex_);
    leads = waiting_.empty();
    outcome = waiting_.emplace_back(Waiter{std::move(proposal), until_synced, wait.arrival}).outcome.get_future();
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
  std::vector<std::pair<Waiter*, std::exception_ptr>> refused;
  std::vector<RelationId> heard;
  std::vector<Write> writes;
  std::vector<CommitMeter::Instant> arrivals;
  const int64_t time = now();
  for (Waiter& waiter : waiters) {
    try {
      require_writable();
      Receipt receipt;
      waiter.proposal.time = time;
      Record record = decide_commit(state_, files_, std::move(waiter.proposal), receipt.notices);
      receipt.position = apply(record);
      for (Write& write : std::get<CommitRecord>(record).writes) {
        const std::optional<EventTime>& rules = state_.catalog().find(write.relation)->event_time;
        const bool is_heard = !write.from_source || !write.pieces.empty() || write.late_rows > 0;
        if (rules && is_heard) heard.push_back(write.relation);
        writes.push_back(std::move(write));
        arrivals.push_back(waiter.arrival);
      }
      accepted.emplace_back(&waiter, std::move(receipt));
    } catch (...) {
      refused.emplace_back(&waiter, std::current_exception());
    }
  }
  try {
    if (!accepted.empty()) publish(writes);
    meter_.note_epoch(accepted.size(), writes, arrivals, state_.catalog());
    for (const RelationId id : heard) silences_->note_write(id, now());
  } catch (...) {
    for (auto& [waiter, receipt] : accepted) waiter->outcome.set_exception(std::make_exception_ptr(in_doubt()));
    accepted.clear();
  }
  // Only now, so that one that has lost a conflict can see what won.
  for (auto& [waiter, refusal] : refused) waiter->outcome.set_exception(refusal);
  for (auto& [waiter, receipt] : accepted) {
    const auto outcome = std::make_shared<std::promise<Receipt>>(std::move(waiter->outcome));
    const LogPosition awaited = waiter->until_synced ? receipt.position : 0;
    log_->when_settled(awaited, [outcome, receipt = std::move(receipt)] { outcome->set_value(receipt); });
  }
}

std::optional<Coordinator::Receipt> Coordinator::change_catalog(const Record& record, uint64_t catalog_version) {
  if (adds_data(record, *snapshot()->catalog)) require_room_for_data(folder_.space());
  if (log_->is_stalled()) folder_.space().require_room();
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

void Coordinator::with_turn(const std::function<void(LiveState&)>& work) {
  const Turn turn(*this);
  require_writable();
  work(state_);
}

void Coordinator::vouch_for_silence(RelationId stream, std::chrono::microseconds duration) {
  const std::scoped_lock lock(mutex_);
  vouched_until_[stream] = std::chrono::steady_clock::now() + duration;
}

std::optional<StreamState> Coordinator::wait_for_outbox(const Relation& sink, uint64_t position, std::stop_token stop) {
  std::unique_lock lock(published_mutex_);
  outboxes_filled_.wait(lock, stop, [&] { return outbox_in(*published_, sink).status.rows_accepted > position; });
  if (stop.stop_requested()) return std::nullopt;
  const SnapshotPtr snapshot = published_;
  lock.unlock();
  log_->wait_until_durable(snapshot->epoch);
  return outbox_in(*snapshot, sink);
}

StreamStatus Coordinator::outbox_status(const Relation& sink) const { return outbox_in(*snapshot(), sink).status; }

void Coordinator::acknowledge(const Relation& sink, uint64_t position) {
  const Turn turn(*this);
  require_writable();
  if (position <= outbox_in(state_.snapshot(), sink).status.rows_expired) return;
  apply(ExpireRecord{sink.id, position});
  publish();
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
  if (log_->is_stalled()) return;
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
  if (!folder_.space().has_room()) {  // Writers that are refused are not silent.
    for (const auto& [id, stream] : state_.streams()) silences_->note_write(id, time);
  }
  std::set<RelationId> backlog;
  const std::scoped_lock lock(mutex_);
  for (const Waiter& waiter : waiting_) {
    for (const Write& write : waiter.proposal.writes) backlog.insert(write.relation);
  }
  std::erase_if(vouched_until_, [](const auto& item) { return item.second <= std::chrono::steady_clock::now(); });
  std::set<RelationId> caught_up;
  for (const auto& [id, until] : vouched_until_) caught_up.insert(id);
  return {time, silences_->take_advances(state_, time, backlog, caught_up)};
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

std::optional<Coordinator::Capture> Coordinator::capture(bool even_if_unchanged) {
  const Turn turn(*this);
  require_writable();
  if (log_->end() == captured_ && !even_if_unchanged) return std::nullopt;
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
      LoggedRecord logged = logged_form(record);
      position = log_->append(std::move(logged.bytes), logged.footprint.files);
      note_logged(position, logged.footprint);
    });
  } catch (...) {
    if (position == 0) throw;
    stop_writes(current_error());
    throw in_doubt();
  }
  return position;
}

void Coordinator::note_logged(LogPosition position, const Footprint& footprint) {
  state_.set_epoch(position);
  for (const RowFilePtr& file : footprint.files) {
    file->set_disposable(false);
    recovery_files_[file->id()] = file;
  }
  uncaptured_bytes_ += footprint.replay_bytes;
}

void Coordinator::publish(std::span<const Write> writes) {
  require_writable();
  try {
    state_.run_epoch();
    OutboxRecord owed = state_.outboxes().collect(now());
    const bool fills_outboxes = !owed.writes.empty();
    if (fills_outboxes) apply(std::move(owed));
    SnapshotPtr snapshot = std::make_shared<const Snapshot>(state_.snapshot());
    feeds_->publish(snapshot, writes);
    const std::scoped_lock lock(published_mutex_);
    published_.swap(snapshot);
    if (fills_outboxes) outboxes_filled_.notify_all();
  } catch (...) {
    stop_writes(current_error());
    throw;
  }
}

void Coordinator::stop_writes(const Error& cause) {
  const std::scoped_lock lock(mutex_);
  if (failure_) return;
  failure_ = cause;
  if (cause.code == sqlstate::kDiskFull) failure_->code = sqlstate::kIoError;  // 53100 promises that it will pass.
  spdlog::error("writes are refused until a restart: {}", cause.message);
}

std::optional<Error> Coordinator::failure() const {
  const std::scoped_lock lock(mutex_);
  return failure_;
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
  for (const auto* histories : {&state_.streams(), &state_.outboxes().histories()}) {
    for (const auto& [id, history] : *histories) {
      for (const auto& [file_id, file] : *history.state().files) files.push_back(file);
    }
  }
  return files;
}

}  // namespace freshet
