#include "executor/state/stream_history.h"

#include <algorithm>
#include <utility>

#include "common/archive.h"
#include "storage/chunk.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

constexpr uint64_t kMaxTailBytes = uint64_t{64} << 20;
constexpr uint64_t kMinTailBytes = uint64_t{1} << 20;
constexpr uint64_t kMaxJoinedBytes = uint64_t{128} << 10;

/// Rows expire an extent at a time, so an extent spans no more than this part of the retention.
constexpr int64_t kExpiryPrecision = 64;

/// An entry of the index: the ordered number of its first row, and then this struct.
struct Extent {
  uint64_t first_row = 0;
  int64_t first_written = 0;  // By the clock.
  int64_t last_written = 0;
  int64_t first_arrival = 0;
  int64_t end_arrival = 0;
  Piece piece;

  uint64_t end_row() const { return first_row + piece.rows; }
  void fields(auto& archive) { archive(first_row, first_written, last_written, first_arrival, end_arrival, piece); }

  std::string entry() const {
    std::string bytes;
    append_ordered(bytes, Layout::Int64, &first_row);
    Writer{bytes}(*this);
    return bytes;
  }

  static Extent at(const OrderedTable::Cursor& cursor) {
    std::string_view bytes = cursor.entry().key;
    skip_ordered(bytes, Layout::Int64);
    return from_bytes<Extent>(bytes);
  }
};

StateId ended_keys_id(StateId extents) {
  const auto [relation, number] = extents;
  return {relation, number + 1};
}

}  // namespace

std::vector<Piece> StreamState::pieces() const {
  std::vector<Piece> retained;
  retained.reserve(extents.size());
  for (auto cursor = extents.seek({}); cursor.valid(); cursor.next()) {
    Extent extent = Extent::at(cursor);
    extent.piece.file = files->at(extent.piece.file_id);
    extent.piece.expired_rows = std::max(status.rows_expired, extent.first_row) - extent.first_row;
    extent.piece.first_arrival = extent.first_arrival;
    retained.push_back(std::move(extent.piece));
  }
  return retained;
}

StreamHistory::StreamHistory(RowFiles& folder, Retention retention, StreamStatus status)
    : folder_(folder), retention_(retention), state_{status, {}, std::make_shared<StreamState::Files>()} {}

void StreamHistory::append(const Write& write, int64_t now, int64_t first_arrival) {
  StreamStatus& status = state_.status;
  for (const Piece& piece : write.pieces) {
    if (retention_.keeps_nothing()) {
      status.latest_expired = std::max(status.latest_expired, piece.max_time);
    } else {
      retain(piece, now, first_arrival);
    }
    first_arrival += static_cast<int64_t>(piece.rows);
    status.rows_accepted += piece.rows;
  }
  if (retention_.keeps_nothing()) status.rows_expired = status.rows_accepted;
  status.rows_late += write.late_rows;
  status.watermark = write.watermark;
}

void StreamHistory::retain(const Piece& piece, int64_t now, int64_t first_arrival) {
  const int64_t end_arrival = first_arrival + static_cast<int64_t>(piece.rows);
  Extent extent{state_.status.rows_accepted, now, now, first_arrival, end_arrival, piece};
  const auto cursor = state_.extents.last_with_prefix({});
  const std::optional<Extent> last = cursor.valid() ? std::optional(Extent::at(cursor)) : std::nullopt;
  int64_t gap = last ? first_arrival - last->end_arrival : 0;
  Piece& stored = extent.piece;
  if (!piece.in_file()) {
    if (gap > 0 && gap <= UINT32_MAX) set_gap(stored.bytes, static_cast<uint32_t>(std::exchange(gap, 0)));
    if (tail_ == nullptr || tail_->size() >= kMaxTailBytes) tail_ = folder_.create();
    stored.file = tail_;
    stored.file_id = tail_->id();
    stored.offset = tail_->append(stored.bytes, RowFile::Use::Decided);
    stored.size = stored.bytes.size();
    stored.bytes.clear();
  }
  use_file(stored.file, extent.end_row());
  state_.status.bytes_retained += stored.size;

  // Small writes join the extent before them, and are read back as one batch.
  if (last && gap == 0 && last->piece.file_id == stored.file_id && last->piece.stamp == stored.stamp &&
      last->piece.offset + last->piece.size == stored.offset && last->piece.size + stored.size <= kMaxJoinedBytes &&
      now - last->first_written <= retention_.micros / kExpiryPrecision) {
    state_.extents.add(last->entry(), -1, 0);
    extent.first_row = last->first_row;
    extent.first_written = last->first_written;
    extent.first_arrival = last->first_arrival;
    stored.rows += last->piece.rows;
    stored.min_time = std::min(stored.min_time, last->piece.min_time);
    stored.max_time = std::max(stored.max_time, last->piece.max_time);
    stored.offset = last->piece.offset;
    stored.size += last->piece.size;
  }
  state_.extents.add(extent.entry(), 1, 0);
}

void StreamHistory::use_file(const RowFilePtr& file, uint64_t end_row) {
  if (!file_ends_.insert_or_assign(file->id(), end_row).second) return;
  auto files = std::make_shared<StreamState::Files>(*state_.files);
  files->emplace(file->id(), file);
  state_.files = std::move(files);
}

void StreamHistory::set_retention(Retention retention) {
  retention_ = retention;
  if (!retention_.keeps_nothing()) return;
  expire_before(state_.status.rows_accepted);
  release_idle_file();
}

uint64_t StreamHistory::first_to_keep(int64_t now) const {
  uint64_t first = state_.status.rows_expired;
  uint64_t bytes = state_.status.bytes_retained;
  for (auto cursor = state_.extents.seek({}); cursor.valid(); cursor.next()) {
    const Extent extent = Extent::at(cursor);
    if (now - extent.last_written < retention_.micros && bytes <= static_cast<uint64_t>(retention_.bytes)) break;
    first = extent.end_row();
    bytes -= extent.piece.size;
  }
  return first;
}

void StreamHistory::expire_before(uint64_t row) {
  // A replay may cut extents differently, so the row can lie inside one.
  state_.status.rows_expired = row;
  const OrderedTable before = state_.extents;
  for (auto cursor = before.seek({}); cursor.valid(); cursor.next()) {
    const Extent extent = Extent::at(cursor);
    if (extent.first_row < row) {
      state_.status.latest_expired = std::max(state_.status.latest_expired, extent.piece.max_time);
    }
    if (extent.end_row() > row) break;
    state_.extents.add(cursor.entry().key, -1, 0);
    state_.status.bytes_retained -= extent.piece.size;
    // A file goes only as a whole, so one that has begun to expire takes no more.
    if (tail_ != nullptr && tail_->id() == extent.piece.file_id && tail_->size() >= kMinTailBytes) tail_ = nullptr;
  }

  if (std::erase_if(file_ends_, [&](const auto& file) { return file.second <= row; }) == 0) return;
  auto files = std::make_shared<StreamState::Files>(*state_.files);
  std::erase_if(*files, [&](const auto& file) { return !file_ends_.contains(file.first); });
  state_.files = std::move(files);
}

void StreamHistory::release_idle_file() {
  if (tail_ != nullptr && !file_ends_.contains(tail_->id())) tail_ = nullptr;
}

void StreamHistory::save(StateId id, Checkpoint& checkpoint) {
  checkpoint.ordered.push_back({id, {state_.extents}});
  checkpoint.ordered.push_back({ended_keys_id(id), {state_.ended_keys}});
}

void StreamHistory::load(StateId id, CheckpointStore& store) {
  state_.extents = std::move(store.load_ordered(id, 1).front());
  state_.ended_keys = std::move(store.load_ordered(ended_keys_id(id), 1).front());
  auto files = std::make_shared<StreamState::Files>();
  for (auto cursor = state_.extents.seek({}); cursor.valid(); cursor.next()) {
    const Extent extent = Extent::at(cursor);
    file_ends_[extent.piece.file_id] = extent.end_row();
    files->emplace(extent.piece.file_id, folder_.find(extent.piece.file_id));
  }
  state_.files = std::move(files);
}

}  // namespace freshet
