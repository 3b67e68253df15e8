// A key is a page's number in 8 bytes, big-endian. A node that long keys make very large goes on under that number and
// a count from 1, in 4 bytes. A value is a byte that is 1 if the node goes on, and then bytes of the node.

#include "storage/pages/page_store.h"

#include <rocksdb/write_batch.h>

#include <algorithm>
#include <vector>

#include "common/error.h"
#include "storage/bytes.h"
#include "storage/disk_space.h"
#include "storage/pages/garbage.h"
#include "storage/pages/page_cache.h"
#include "storage/rocks.h"

namespace freshet {
namespace {

constexpr size_t kMaxValueBytes = size_t{16} << 20;
constexpr uint64_t kLeastFreeBytes = uint64_t{256} << 20;
constexpr uint64_t kBytesBetweenWeighings = uint64_t{8} << 20;

/// Checkpoints collect garbage too, but one long epoch may write any amount between two of them.
constexpr uint64_t kBytesBetweenCollections = uint64_t{512} << 20;

std::string key_of(uint64_t number, uint32_t piece) {
  std::string key(bytes_of(swap_bytes(number)));
  return piece == 0 ? key : key.append(bytes_of(swap_bytes(piece)));
}

void check_found(const rocksdb::Status& status, PageAddress address) {
  if (!status.IsNotFound()) return check(status);
  throw Error(sqlstate::kDataCorrupted, "the checkpoint store has lost page " + std::to_string(address.number()));
}

uint64_t number_after_last(Rocks& rocks) {
  uint64_t end = 1;
  for (const PageFile& file : rocks.page_files()) end = std::max(end, file.last + 1);
  return end;
}

}  // namespace

PageStore::PageStore(Rocks& rocks, uint64_t checkpointed_below)
    : rocks_(rocks),
      next_number_(std::max(checkpointed_below, number_after_last(rocks))),
      checkpointed_below_(checkpointed_below) {
  memory_.set(rocks_.memory_bytes());
  PageCache::attach(*this);
  collector_ = std::jthread([this](const std::stop_token& stop) { collect_evicted_pages(stop); });
}

PageStore::~PageStore() {
  collector_ = {};
  PageCache::detach();
}

void PageStore::write(std::span<Page* const> pages) {
  if (pages.empty()) return;
  std::string bytes;
  bytes.reserve(pages.size() * sizeof(TreeNode));
  std::vector<size_t> ends;
  for (const Page* page : pages) {
    page->node_->encode(bytes);
    ends.push_back(bytes.size());
  }

  // Numbers are given and written under one lock, so that each file has a range of them to itself.
  const std::scoped_lock lock(writing_);
  const uint64_t first = std::exchange(next_number_, next_number_ + pages.size());
  const auto node_at = [&](size_t i) {
    return std::string_view(bytes).substr(0, ends[i]).substr(i > 0 ? ends[i - 1] : 0);
  };
  rocksdb::WriteBatch batch(bytes.size() + 32 * pages.size());
  for (size_t i = 0; i < pages.size(); ++i) {
    std::string_view rest = node_at(i);
    for (uint32_t piece = 0; !rest.empty(); ++piece) {
      const std::string_view part = take(rest, std::min(rest.size(), kMaxValueBytes));
      const char goes_on = rest.empty() ? 0 : 1;
      const std::string key = key_of(first + i, piece);
      const rocksdb::Slice key_slice(key);
      const rocksdb::Slice value[] = {{&goes_on, 1}, part};
      check(batch.Put(rocks_.pages(), {&key_slice, 1}, {value, 2}));
    }
  }
  rocksdb::WriteOptions options;
  options.disableWAL = true;
  options.memtable_insert_hint_per_batch = true;
  rocks_.write(options, batch);
  for (size_t i = 0; i < pages.size(); ++i) {
    pages[i]->address_.store(PageAddress::of(first + i, node_at(i).size()).bits, std::memory_order_release);
  }

  count_page_traffic(0, 0, pages.size());
  if ((bytes_since_weighing_ += bytes.size()) >= kBytesBetweenWeighings) {
    bytes_since_weighing_ = 0;
    memory_.set(rocks_.memory_bytes());
  }
  if ((bytes_since_collection_ += bytes.size()) >= kBytesBetweenCollections) much_written_.notify_one();
}

void PageStore::require_room() const {
  const DiskSpace& space = rocks_.space();
  if (space.is_starved() || space.free_bytes() < kLeastFreeBytes) space.require_room();
}

void PageStore::read(std::span<const PageAddress> addresses, const std::function<void(std::string_view)>& use) const {
  const size_t count = addresses.size();
  std::vector<uint64_t> numbers(count);
  std::vector<rocksdb::Slice> keys(count);
  for (size_t i = 0; i < count; ++i) keys[i] = bytes_of(numbers[i] = swap_bytes(addresses[i].number()));
  std::vector<rocksdb::PinnableSlice> values(count);
  std::vector<rocksdb::Status> outcomes(count);
  rocksdb::DB& database = rocks_.database();
  if (count == 1) {
    outcomes[0] = database.Get({}, rocks_.pages(), keys[0], values.data());
  } else {
    database.MultiGet({}, rocks_.pages(), count, keys.data(), values.data(), outcomes.data());
  }
  for (size_t i = 0; i < count; ++i) {
    check_found(outcomes[i], addresses[i]);
    std::string_view value = values[i].ToStringView();
    if (take(value, 1).front() == 0) {
      use(value);
      continue;
    }
    std::string whole(value);
    std::string more(1, 1);
    for (uint32_t piece = 1; more.at(0) != 0; ++piece) {
      check_found(database.Get({}, rocks_.pages(), key_of(addresses[i].number(), piece), &more), addresses[i]);
      whole.append(more, 1);
    }
    use(whole);
  }
}

uint64_t PageStore::next_number() {
  const std::scoped_lock lock(writing_);
  return next_number_;
}

uint64_t PageStore::sync() {
  const uint64_t end = next_number();
  rocks_.flush_pages();
  return end;
}

void PageStore::note_checkpoint(uint64_t checkpointed_below, const std::function<void()>& let_go) {
  const std::scoped_lock lock(collecting_);
  checkpointed_below_ = checkpointed_below;
  const Garbage garbage(rocks_, 0, next_number());
  let_go();
  garbage.remove();
  const std::scoped_lock writing(writing_);
  bytes_since_collection_ = 0;
  memory_.set(rocks_.memory_bytes());
}

void PageStore::collect_evicted_pages(const std::stop_token& stop) {
  while (true) {
    {
      std::unique_lock lock(writing_);
      much_written_.wait(lock, stop, [this] { return bytes_since_collection_ >= kBytesBetweenCollections; });
      if (stop.stop_requested()) return;
      bytes_since_collection_ = 0;
    }
    const std::scoped_lock lock(collecting_);
    Garbage(rocks_, checkpointed_below_, next_number()).remove(stop);
  }
}

}  // namespace freshet
