#include "storage/log.h"

#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <utility>

#include "storage/log_end.h"
#include "storage/log_segment.h"

// A segment is named for the position of its first record. Every start begins a new one, so a torn tail is never
// written over: the name of the next segment says where the records before it must end.

namespace freshet {
namespace {

constexpr std::string_view kSuffix = ".log";

/// After a sync that served so many, more commits are on their way. A sync costs as much processor time as several of
/// them, so the next one waits for them a little.
constexpr size_t kCrowd = 4;
constexpr std::chrono::microseconds kGatheringTime{200};

/// For a writer whose change already shows. 53100 would say that it was refused.
Error in_doubt(const Error& cause, bool is_final) {
  return Error(sqlstate::kIoError, cause.message)
      .with_detail(is_final ? "A change that shows now may be gone after a restart."
                            : "A change that shows now is written when there is room, unless the server stops first.");
}

}  // namespace

Log::Log(const std::filesystem::path& folder, LogPosition checkpointed,
         const std::function<void(std::string_view record)>& replay, uint64_t segment_bytes, DiskSpace& space)
    : folder_(folder), segment_bytes_(segment_bytes), space_(space), end_(checkpointed) {
  create_folder(folder_);
  sync_folder(folder_);
  const std::vector<LogPosition> firsts = list_numbered(folder_, kSuffix);
  const LogPosition known_end = LogEnd::read(folder_);
  if (firsts.empty() && std::max(checkpointed, known_end) > 0) throw damaged(folder_, "it has no segments");
  for (size_t i = 0; i < firsts.size(); ++i) {
    const bool is_last = i + 1 == firsts.size();
    if (!is_last && firsts[i + 1] <= checkpointed + 1) continue;
    if (firsts[i] > end_ + 1) {
      throw damaged(folder_, fmt::format("records {} to {} are missing", end_ + 1, firsts[i] - 1))
          .with_detail("Either a segment is gone, or the folder of checkpoints has lost the one that covered them.");
    }
    const std::filesystem::path path = folder_ / numbered_name(firsts[i], kSuffix);
    if (firsts[i] <= end_ && end_ > checkpointed) throw damaged(path, "it overlaps the segment before it");
    const LogPosition last = !is_last ? firsts[i + 1] - 1 : known_end > checkpointed ? known_end : 0;
    const LogPosition next = read_segment(path, firsts[i], last, [&](LogPosition position, std::string_view record) {
      if (position > checkpointed) replay(record);
    });
    end_ = std::max(end_, next - 1);
  }
  durable_ = end_;
  segments_.assign(firsts.begin(), std::ranges::upper_bound(firsts, end_));
  space_.insist([&] { known_end_ = std::make_unique<LogEnd>(folder_, end_); });
  start_segment(end_ + 1);
  writer_ = std::thread([this] { write_until_stopped(); });
}

void Log::create(const std::filesystem::path& folder, LogPosition checkpointed) {
  create_folder(folder);
  const SegmentWriter empty(folder / numbered_name(checkpointed + 1, kSuffix), checkpointed + 1);
}

Log::~Log() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  has_work_.notify_one();
  writer_.join();
}

LogPosition Log::append(std::string record, std::vector<RowFilePtr> files) {
  if (record.size() > kMaxRecordBytes) {
    throw Error(sqlstate::kProgramLimitExceeded,
                fmt::format("a log record of {} bytes exceeds the limit of {}", record.size(), kMaxRecordBytes));
  }
  std::unique_lock lock(mutex_);
  has_room_.wait(lock, [&] { return trouble_ || waiting_.bytes < kMaxWaitingBytes; });
  if (has_failed_) {
    throw Error(sqlstate::kIoError, "the log takes no writes since an earlier failure: " + trouble_.value().message)
        .with_hint("Remove the cause and restart the server.");
  }
  waiting_.files.insert(waiting_.files.end(), files.begin(), files.end());
  waiting_.bytes += sizeof(std::string) + record.size();
  waiting_.records.push_back(std::move(record));
  const LogPosition position = ++end_;
  lock.unlock();
  has_work_.notify_one();
  return position;
}

LogPosition Log::end() const {
  const std::scoped_lock lock(mutex_);
  return end_;
}

void Log::wait_until_durable(LogPosition position) {
  std::unique_lock lock(mutex_);
  has_synced_.wait(lock, [&] { return trouble_ || durable_ >= position; });
  if (durable_ < position) throw in_doubt(trouble_.value(), has_failed_);
}

void Log::wait_through_stalls(LogPosition position) {
  std::unique_lock lock(mutex_);
  has_synced_.wait(lock, [&] { return has_failed_ || durable_ >= position; });
  if (durable_ < position) throw Error(trouble_.value());
}

std::optional<Error> Log::failure() const {
  const std::scoped_lock lock(mutex_);
  return has_failed_ ? trouble_ : std::nullopt;
}

bool Log::is_stalled() const {
  const std::scoped_lock lock(mutex_);
  return trouble_ && !has_failed_;
}

void Log::when_settled(LogPosition position, std::function<void()> wake) {
  std::unique_lock lock(mutex_);
  if (!trouble_ && durable_ < position) {
    sleepers_.emplace_back(position, std::move(wake));
    return;
  }
  lock.unlock();
  wake();
}

void Log::wake_sleepers() {
  std::vector<std::function<void()>> due;
  {
    const std::scoped_lock lock(mutex_);
    for (; !sleepers_.empty() && (trouble_ || sleepers_.front().first <= durable_); sleepers_.pop_front()) {
      due.push_back(std::move(sleepers_.front().second));
    }
  }
  has_synced_.notify_all();
  for (const auto& wake : due) wake();
}

void Log::trim(LogPosition checkpointed) {
  std::vector<LogPosition> covered;
  {
    const std::scoped_lock lock(mutex_);
    for (; segments_.size() > 1 && segments_[1] <= checkpointed + 1; segments_.pop_front()) {
      covered.push_back(segments_.front());
    }
  }
  // Not synced: recovery skips any of them that a crash brings back.
  for (const LogPosition first : covered) remove_file(folder_ / numbered_name(first, kSuffix));
}

void Log::write_until_stopped() {
  pthread_setname_np(pthread_self(), "freshet-log");
  try {
    for (size_t answered = 0;;) {
      if (answered >= kCrowd) std::this_thread::sleep_for(kGatheringTime);
      std::unique_lock lock(mutex_);
      has_work_.wait(lock, [&] { return stopping_ || !waiting_.records.empty(); });
      if (waiting_.records.empty()) return;
      Group group = std::exchange(waiting_, {});
      const LogPosition last = end_;
      answered = group.records.size();
      lock.unlock();
      has_room_.notify_all();
      write(std::move(group), last);
    }
  } catch (...) {
    set_trouble(current_error(), /*is_final=*/true);
  }
}

void Log::set_trouble(std::optional<Error> trouble, bool is_final) {
  {
    const std::scoped_lock lock(mutex_);
    trouble_ = std::move(trouble);
    has_failed_ = is_final;
  }
  has_room_.notify_all();
  wake_sleepers();
}

/// The stall ends before the disk counts as having room, so that no new commit meets it.
void Log::insist(const std::function<void()>& write) {
  bool has_stalled = false;
  space_.insist(
      [&] {
        write();
        if (has_stalled) set_trouble(std::nullopt, /*is_final=*/false);
      },
      [&](const Error& cause) {
        has_stalled = true;
        set_trouble(cause, /*is_final=*/false);
      });
}

void Log::write(Group group, LogPosition last) {
  insist([&] {
    for (const RowFilePtr& file : group.files) file->sync();
    segment_->write_group(group.records);
  });
  insist([&] { known_end_->raise_to(last); });
  {
    const std::scoped_lock lock(mutex_);
    durable_ = last;
  }
  wake_sleepers();
  if (segment_->size() >= segment_bytes_) start_segment(last + 1);
}

void Log::start_segment(LogPosition first) {
  insist([&] { segment_ = std::make_unique<SegmentWriter>(folder_ / numbered_name(first, kSuffix), first); });
  const std::scoped_lock lock(mutex_);
  segments_.push_back(first);
}

}  // namespace freshet
