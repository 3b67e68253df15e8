#include "executor/operators/join/changes.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "executor/rows.h"
#include "storage/bytes.h"
#include "storage/row_codec.h"

namespace freshet::join {
namespace {

/// Makes changes of rows, in buffers that it reuses.
class Encoder {
 public:
  explicit Encoder(const Side& side) : side_(side) {}

  Change encode(const Batch& batch, size_t row, Arena& arena) {
    entry_.clear();
    append_ordered(entry_, batch, row, side_.keys);
    entry_ += '\0';
    const auto key_size = static_cast<uint32_t>(entry_.size());
    find_edges(batch, row);
    if (side_.versions) {
      for (const uint32_t column : {*side_.order, side_.versions->arrival}) {
        append_reversed(entry_, batch.columns[column].as<int64_t>()[row]);
      }
    } else if (side_.order) {
      append_ordered(entry_, batch, row, {&*side_.order, 1});
    }
    append_packed(entry_, batch, row);

    char* bytes = arena.allocate(entry_.size() + lower_.size() + upper_.size());
    std::memcpy(bytes, entry_.data(), entry_.size());
    std::memcpy(bytes + entry_.size(), lower_.data(), lower_.size());
    std::memcpy(bytes + entry_.size() + lower_.size(), upper_.data(), upper_.size());
    return {.head = head_of<uint64_t>(entry_, 0),
            .weight = batch.weight(row),
            .bytes = bytes,
            .size = static_cast<uint32_t>(entry_.size()),
            .key_size = key_size,
            .lower_size = static_cast<uint32_t>(lower_.size()),
            .upper_size = static_cast<uint32_t>(upper_.size())};
  }

 private:
  /// The entry is only its key so far.
  void find_edges(const Batch& batch, size_t row) {
    lower_ = upper_ = entry_;
    upper_.back() = '\1';
    for (const Side::Bound& bound : side_.bounds) {
      edge_ = entry_;
      append_ordered(edge_, batch, row, {&bound.column, 1});
      make_edge(edge_, bound);
      if (bound.upper ? edge_ < upper_ : edge_ > lower_) edge_.swap(bound.upper ? upper_ : lower_);
    }
  }

  const Side& side_;
  std::string entry_;
  std::string lower_;
  std::string upper_;
  std::string edge_;
};

void consolidate(std::vector<Change>& changes) {
  std::ranges::sort(changes, [](const Change& a, const Change& b) {
    return a.head != b.head ? a.head < b.head : a.entry() < b.entry();
  });
  size_t kept = 0;
  for (const Change& change : changes) {
    Change* last = kept > 0 ? &changes[kept - 1] : nullptr;
    if (last == nullptr || last->head != change.head || last->entry() != change.entry()) {
      changes[kept++] = change;
    } else if (__builtin_add_overflow(last->weight, change.weight, &last->weight)) {
      throw too_many_copies();
    } else if (last->weight == 0) {
      --kept;
    }
  }
  changes.resize(kept);
}

/// Returns false for a NULL.
bool read_column(const Side& side, std::string_view row, uint32_t column, void* datum) {
  for (uint32_t i = 0; i < column; ++i) {
    const Layout layout = side.schema[i].type.layout();
    with_layout(layout, [&]<class T>() {
      T skipped;
      read_packed(row, layout, &skipped);
    });
  }
  return read_packed(row, side.schema[column].type.layout(), datum);
}

}  // namespace

size_t key_size_of(const Side& side, std::string_view entry) {
  std::string_view rest = entry;
  for (const uint32_t column : side.keys) skip_ordered(rest, side.schema[column].type.layout());
  return entry.size() - rest.size() + 1;
}

std::string_view row_of(const Side& side, std::string_view entry) {
  return row_of(side, entry, key_size_of(side, entry));
}

std::string_view row_of(const Side& side, std::string_view entry, size_t key_size) {
  entry.remove_prefix(key_size);
  if (side.order) skip_ordered(entry, side.schema[*side.order].type.layout());
  if (side.versions) skip_ordered(entry, Layout::Int64);
  return entry;
}

std::optional<int64_t> time_in(const Side& side, std::string_view row, uint32_t column) {
  int64_t time = 0;
  return read_column(side, row, column, &time) ? std::optional(time) : std::nullopt;
}

bool is_true_in(const Side& side, std::string_view row, uint32_t column) {
  bool value = false;
  return read_column(side, row, column, &value) && value;
}

void append_reversed(std::string& out, int64_t value) {
  value = ~value;
  append_ordered(out, Layout::Int64, &value);
}

void make_edge(std::string& key_and_value, const Side::Bound& bound) {
  if (bound.upper != bound.inclusive) return;
  while (key_and_value.back() == '\xff') key_and_value.pop_back();
  key_and_value.back() = static_cast<char>(key_and_value.back() + 1);
}

Exchange::Exchange(const Side& side, size_t workers) : side_(side), senders_(workers) {
  for (Sender& sender : senders_) sender.outboxes.resize(workers);
}

std::span<const uint32_t> Exchange::send(const Worker& worker, const Batch& batch, Arena& arena) {
  Sender& sender = senders_[worker.index()];
  const auto hashes = hash_rows(batch, side_.keys, arena);
  auto* left_out = arena.allocate<uint32_t>(batch.size);
  size_t count = 0;
  Encoder encoder(side_);
  for (uint32_t row = 0; row < batch.size; ++row) {
    if (!side_.can_match(batch, row)) {
      left_out[count++] = row;
      continue;
    }
    Change change = encoder.encode(batch, row, sender.bytes);
    change.shard = shard_of(hashes[row]);
    sender.outboxes[owner_of(change.shard, senders_.size())].push_back(change);
  }
  sender.sent += batch.size - count;
  return {left_out, count};
}

size_t Exchange::size() const {
  size_t changes = 0;
  for (const Sender& sender : senders_) changes += sender.sent;
  return changes;
}

std::vector<Change> Exchange::receive(const Worker& worker) {
  std::vector<Change> changes;
  for (Sender& sender : senders_) {
    std::vector<Change> inbox = std::exchange(sender.outboxes[worker.index()], {});
    if (inbox.size() > changes.size()) inbox.swap(changes);
    changes.insert(changes.end(), inbox.begin(), inbox.end());
  }
  consolidate(changes);
  return changes;
}

void Exchange::clear() {
  for (Sender& sender : senders_) {
    sender.bytes.reset();
    sender.sent = 0;
  }
}

}  // namespace freshet::join
