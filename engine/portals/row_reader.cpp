#include "engine/portals/row_reader.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace freshet {

std::optional<Batch> RowReader::take(uint64_t most) {
  require_intact();
  if (stream_ == nullptr) return std::nullopt;
  if (taken_ == batch_.size) {
    std::optional<Batch> next;
    try {
      next = stream_->next_few(most);
    } catch (...) {
      fail();
      throw;
    }
    if (!next) {
      stream_.reset();
      return std::nullopt;
    }
    batch_ = std::move(*next);
    taken_ = 0;
  } else {
    stream_->confirm();
  }
  const size_t count = std::min<uint64_t>(most, batch_.size - taken_);
  return count == 0 ? Batch() : batch_.slice(std::exchange(taken_, taken_ + count), count);
}

RowReader::Count RowReader::read(Interrupts& interrupts, std::optional<uint64_t> limit, const RowConsumer& consume) {
  require_intact();
  try {
    Count count{.ended = true};
    const auto counted = [&](const Batch& batch) {
      count.rows += batch.size;
      consume(batch);
    };
    if (limit || stream_ == nullptr || taken_ < batch_.size || !stream_->drain(counted)) {
      return read_batches(interrupts, limit, consume);
    }
    stream_.reset();
    return count;
  } catch (...) {
    fail();
    throw;
  }
}

RowReader::Count RowReader::read_batches(Interrupts& interrupts, std::optional<uint64_t> limit,
                                         const RowConsumer& consume) {
  const uint64_t wanted = limit.value_or(std::numeric_limits<uint64_t>::max());
  uint64_t rows = 0;
  while (rows < wanted) {
    const std::optional<Batch> batch = take(wanted - rows);
    if (!batch) return {rows, true};
    if (batch->size > 0) {
      interrupts.check();
      consume(*batch);
      rows += batch->size;
    } else if (limit && rows > 0) {
      break;
    } else {
      interrupts.wait();
    }
  }
  return {rows, false};
}

void RowReader::fail() {
  failed_ = true;
  if (stream_ != nullptr) stream_->abandon();
  stream_.reset();
}

void RowReader::require_intact() const {
  if (!failed_) return;
  throw Error(sqlstate::kObjectNotInPrerequisiteState, "the cursor cannot go on after an error")
      .with_hint("Close it, and open another.");
}

}  // namespace freshet
