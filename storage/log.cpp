#include "storage/log.h"

#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <utility>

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

}  // namespace

Log::Log(const std::filesystem::path& folder, LogPosition checkpointed,
         const std::function<void(std::string_view record)>& replay, uint64_t segment_bytes)
    : folder_(folder), segment_bytes_(segment_bytes), end_(checkpointed) {
  create_folder(folder_);
  sync_folder(folder_);
  const std::vector<LogPosition> firsts = list_numbered(folder_, kSuffix);
  for (size_t i = 0; i < firsts.size(); ++i) {
    if (i + 1 < firsts.size() && firsts[i + 1] <= checkpointed + 1) continue;
    if (firsts[i] > end_ + 1) {
      throw damaged(folder_, fmt::format("records {} to {} are missing or unreadable", end_ + 1, firsts[i] - 1));
    }
    const std::filesystem::path path = folder_ / numbered_name(firsts[i], kSuffix);
    if (firsts[i] <= end_ && end_ > checkpointed) throw damaged(path, "it overlaps the segment before it");
    const LogPosition next = read_segment(path, firsts[i], [&](LogPosition position, std::string_view record) {
      if (position > checkpointed) replay(record);
    });
    end_ = std::max(end_, next - 1);
  }
  durable_ = end_;
  segments_.assign(firsts.begin(), std::ranges::upper_bound(firsts, end_));
  start_segment(end_ + 1);
  writer_ = std::thread([this] { write_until_stopped(); });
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
  has_room_.wait(lock, [&] { return failure_ || waiting_.bytes < kMaxWaitingBytes; });
  if (failure_) std::rethrow_exception(failure_);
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
  has_synced_.wait(lock, [&] { return failure_ || durable_ >= position; });
  if (durable_ < position) std::rethrow_exception(failure_);
}

void Log::when_settled(LogPosition position, std::function<void()> wake) {
  std::unique_lock lock(mutex_);
  if (!failure_ && durable_ < position) {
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
    for (; !sleepers_.empty() && (failure_ || sleepers_.front().first <= durable_); sleepers_.pop_front()) {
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
    std::unique_lock lock(mutex_);
    failure_ = std::current_exception();
    lock.unlock();
    has_room_.notify_all();
    wake_sleepers();
  }
}

void Log::write(Group group, LogPosition last) {
  for (const RowFilePtr& file : group.files) file->sync();
  segment_->write_group(group.records);
  {
    const std::scoped_lock lock(mutex_);
    durable_ = last;
  }
  wake_sleepers();
  if (segment_->size() >= segment_bytes_) start_segment(last + 1);
}

void Log::start_segment(LogPosition first) {
  segment_ = std::make_unique<SegmentWriter>(folder_ / numbered_name(first, kSuffix), first);
  const std::scoped_lock lock(mutex_);
  segments_.push_back(first);
}

}  // namespace freshet
