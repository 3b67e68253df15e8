// A header is: flags, `front`, the distances from there to the end of the rows, to `round_end` and to `covered`, the
// number of matches, and the number of rows that follow.

#include "executor/patterns/key_store.h"

#include <algorithm>

#include "common/archive.h"
#include "executor/rows.h"

namespace freshet::patterns {
namespace {

constexpr uint64_t kHasDeadline = 1;
constexpr uint64_t kHasFailures = 2;
constexpr RowLayout::Need kKept = RowLayout::Need::Always;

}  // namespace

Partition& KeyStore::wake(std::string_view key, Shard shard) {
  key_ = key;
  shard_ = shard;
  resident_ = nullptr;
  arena_.reset();
  stored_.entry.clear();
  stored_.timer.clear();
  stored_.first = stored_.tail = 0;
  stored_.has_failures = false;

  const auto cursor = table_.seek(begin_entry(entry_, Tag::Key) += key);
  if (cursor.valid() && cursor.entry().key.starts_with(entry_)) {
    stored_.entry = cursor.entry().key;
    read(visitor_);
  } else {
    visitor_.front = visitor_.covered = visitor_.matches = 0;
    visitor_.round_end = 1;
    visitor_.rows.restart(0);
  }
  visitor_.rewind();
  return resident_ != nullptr ? resident_->partition : visitor_;
}

Position KeyStore::first_needed(const Partition& partition) const {
  return std::max<Position>(0, partition.front - program_.lookbehind);
}

void KeyStore::read(Partition& partition) {
  Reader header(std::string_view(stored_.entry).substr(1 + key_.size()));
  const auto number = [&] { return static_cast<int64_t>(header.varint()); };
  const uint64_t flags = header.varint();
  partition.front = number();
  const Position end = partition.front + number();
  partition.round_end = partition.front + number();
  partition.covered = partition.front + number();
  partition.matches = number();
  stored_.tail = end - number();
  stored_.first = first_needed(partition);
  stored_.has_failures = (flags & kHasFailures) != 0;

  resident_ = end - stored_.first >= kChunkRows ? residents_.find(key_) : nullptr;
  if (resident_ == nullptr) {
    partition.rows.restart(stored_.first);
    if (stored_.first < stored_.tail) read_chunks(partition);
    for (std::string_view rows = header.rest(); partition.rows.end() < end;) {
      partition.rows.push(program_.layout.unpack(rows, kKept, arena_));
    }
  }
  if (partition.front == end) return;
  set_timer(stored_.timer, (flags & kHasDeadline) != 0 ? Tag::Deadline : Tag::Waiting,
            resident_ != nullptr ? resident_->partition : partition);
}

void KeyStore::read_chunks(Partition& partition) {
  begin_entry(entry_, Tag::Rows) += key_;
  for (auto cursor = table_.seek(entry_); partition.rows.end() < stored_.tail; cursor.next()) {
    if (!cursor.valid() || !cursor.entry().key.starts_with(entry_)) Reader::corrupt();
    std::string_view rows = copy_into(arena_, cursor.entry().key.substr(entry_.size()));
    const Position begin = take_number(rows);
    for (Position position = begin; position < begin + kChunkRows; ++position) {
      const Row row = program_.layout.unpack(rows, kKept, arena_);
      if (position >= stored_.first) partition.rows.push(row);
    }
  }
}

void KeyStore::set_timer(std::string& entry, std::optional<Tag> tag, const Partition& partition) const {
  entry.clear();
  if (tag) append_number(begin_entry(entry, *tag), program_.time(partition.rows[partition.front])) += key_;
}

void KeyStore::rest() {
  Partition& partition = resident_ != nullptr ? resident_->partition : visitor_;
  const Position first = partition.ended() ? partition.rows.end() : first_needed(partition);
  if (stored_.first < std::min(first, stored_.tail)) erase_before(Tag::Rows, first - kChunkRows + 1);
  if (stored_.has_failures) erase_before(Tag::Failure, partition.front);

  std::optional<Tag> timer;
  if (partition.front < partition.rows.end()) {
    const bool armed =
        program_.plan.within && program_.deadline(program_.time(partition.rows[partition.front])) > partition.horizon;
    timer = armed ? Tag::Deadline : Tag::Waiting;
  }
  set_timer(entry_, timer, partition);
  replace_timer(entry_);

  entry_.clear();
  const bool remembered =
      first < partition.rows.end() || program_.anchored || (program_.numbered && partition.matches > 0);
  if (remembered && !partition.ended()) write(partition, timer);
  replace(stored_.entry, entry_);

  if (partition.rows.end() - first >= kChunkRows) {
    keep_resident(partition);
  } else if (resident_ != nullptr) {
    residents_.erase(key_);
  }
}

void KeyStore::forget(std::string_view key, Shard shard) {
  wake(key, shard);
  erase_before(Tag::Rows, INT64_MAX);
  erase_before(Tag::Failure, INT64_MAX);
  replace_timer({});
  replace(stored_.entry, {});
  residents_.erase(key_);
}

/// Adds the chunks that have become full, and leaves the key's own entry in `entry_`.
void KeyStore::write(const Partition& partition, std::optional<Tag> timer) {
  const Position end = partition.rows.end();
  const auto append_rows = [&](Position from, Position to) {
    for (; from < to; ++from) program_.layout.pack(entry_, partition.rows[from], kKept);
  };
  Position tail = std::max(stored_.tail, first_needed(partition));
  for (; end - tail >= kChunkRows; tail += kChunkRows) {
    append_number(begin_entry(entry_, Tag::Rows) += key_, tail);
    append_rows(tail, tail + kChunkRows);
    table_.add(entry_, 1, shard_);
  }

  begin_entry(entry_, Tag::Key) += key_;
  put_varint(entry_, (timer == Tag::Deadline ? kHasDeadline : 0) | (stored_.has_failures && timer ? kHasFailures : 0));
  put_varint(entry_, partition.front);
  for (const Position mark : {end, partition.round_end, std::max(partition.covered, partition.front)}) {
    put_varint(entry_, mark - partition.front);
  }
  put_varint(entry_, partition.matches);
  put_varint(entry_, end - tail);
  append_rows(tail, end);
}

void KeyStore::erase_before(Tag tag, Position position) {
  std::string prefix;
  begin_entry(prefix, tag) += key_;
  for (auto cursor = table_.seek(prefix); cursor.valid() && cursor.entry().key.starts_with(prefix);
       cursor = table_.seek(prefix)) {
    std::string_view rest = cursor.entry().key.substr(prefix.size());
    if (take_number(rest) >= position) return;
    table_.add(entry_ = cursor.entry().key, -1, shard_);
  }
}

void KeyStore::replace(const std::string& before, const std::string& after) {
  if (before == after) return;
  if (!before.empty()) table_.add(before, -1, shard_);
  if (!after.empty()) table_.add(after, 1, shard_);
}

void KeyStore::replace_timer(const std::string& timer) {
  waiting_keys_added_ += (timer.empty() ? 0 : 1) - (stored_.timer.empty() ? 0 : 1);
  replace(stored_.timer, timer);
}

void KeyStore::keep_resident(Partition& partition) {
  const Position first = first_needed(partition);
  if (resident_ == nullptr) {
    resident_ = &residents_.add(key_, {});
    resident_->partition = std::exchange(partition, {});
  }
  Queue<Row>& rows = resident_->partition.rows;
  rows.drop_before(first);
  resident_->rows.drop_before(first);
  for (Position position = resident_->rows.end(); position < rows.end(); ++position) {
    resident_->rows.push(program_.layout.copy(rows[position], kKept));
    rows[position] = resident_->rows[position].get();
  }
  constexpr size_t kBytesBesideRow = 2 * sizeof(Row) + sizeof(Start);
  entry_.clear();
  program_.layout.pack(entry_, rows[rows.end() - 1], kKept);  // It stands for the long text of each.
  const size_t row_bytes = program_.layout.size() + entry_.size() + kBytesBesideRow;
  residents_.set_bytes(key_, static_cast<size_t>(rows.end() - first) * row_bytes);
}

bool KeyStore::note_failure(Position position) {
  append_number(begin_entry(entry_, Tag::Failure) += key_, position);
  if (const auto cursor = table_.seek(entry_); cursor.valid() && cursor.entry().key == entry_) return false;
  table_.add(entry_, 1, shard_);
  return stored_.has_failures = true;
}

}  // namespace freshet::patterns
