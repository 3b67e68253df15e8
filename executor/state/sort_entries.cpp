// A radix sort, from the front, of 8 bytes of each key at a time. It skips the bits that a range of keys shares, so
// keys that start with a small integer or a time cost no more than random ones.

#include "executor/state/sort_entries.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <numeric>

#include "executor/rows.h"
#include "storage/bytes.h"

namespace freshet {
namespace {

using Entry = OrderedTable::Entry;

struct Ref {
  uint64_t head;  ///< The bytes of the key that are being looked at.
  const Entry* entry;
};

constexpr size_t kFewRefs = 24;
constexpr size_t kAhead = 8;
constexpr uint64_t kMostRadixBits = 11;

/// Keys that are still alike after so many bytes are compared whole.
constexpr size_t kDeepestHead = 64;

void sort_by_comparing(std::span<Ref> refs) {
  const auto is_less = [](const Ref& a, const Ref& b) {
    return a.head != b.head ? a.head < b.head : a.entry->key < b.entry->key;
  };
  if (refs.size() > kFewRefs) {
    std::ranges::sort(refs, is_less);
    return;
  }
  for (size_t i = 1; i < refs.size(); ++i) {
    const Ref moved = refs[i];
    size_t place = i;
    for (; place > 0 && is_less(moved, refs[place - 1]); --place) refs[place] = refs[place - 1];
    refs[place] = moved;
  }
}

/// The heads are those at `depth`, and the keys agree before it. `spare` has room for as many.
void sort_refs(std::span<Ref> refs, Ref* spare, size_t depth) {
  if (refs.size() <= kFewRefs) return sort_by_comparing(refs);
  uint64_t differing = 0;
  for (const Ref& ref : refs) differing |= ref.head ^ refs.front().head;
  if (differing == 0) {
    depth += sizeof(uint64_t);
    size_t longest = 0;
    for (Ref& ref : refs) {
      ref.head = head_of<uint64_t>(ref.entry->key, depth);
      longest = std::max(longest, ref.entry->key.size());
    }
    return longest <= depth || depth >= kDeepestHead ? sort_by_comparing(refs) : sort_refs(refs, spare, depth);
  }

  const int bits =
      static_cast<int>(std::min<uint64_t>({kMostRadixBits, std::bit_width(refs.size()), std::bit_width(differing)}));
  const int shift = static_cast<int>(std::bit_width(differing)) - bits;
  const auto bucket_of = [&](const Ref& ref) { return (ref.head >> shift) & ((size_t{1} << bits) - 1); };
  std::vector<size_t> places((size_t{1} << bits) + 1);
  for (const Ref& ref : refs) ++places[bucket_of(ref) + 1];
  std::partial_sum(places.begin(), places.end(), places.begin());
  for (const Ref& ref : refs) spare[places[bucket_of(ref)]++] = ref;
  std::copy_n(spare, refs.size(), refs.begin());
  size_t begin = 0;
  for (const size_t end : places) {
    if (end - begin > 1) sort_refs(refs.subspan(begin, end - begin), spare, depth);
    begin = end;
  }
}

}  // namespace

std::vector<Entry> sort_and_sum(std::span<const std::span<const Entry>> lists) {
  size_t count = 0;
  for (const std::span<const Entry> list : lists) count += list.size();
  if (count == 0) return {};
  const auto room = std::make_unique_for_overwrite<Ref[]>(2 * count);
  Ref* next = room.get();
  for (const std::span<const Entry> list : lists) {
    for (const Entry& entry : list) *next++ = {head_of<uint64_t>(entry.key, 0), &entry};
  }
  const std::span<Ref> refs(room.get(), count);
  sort_refs(refs, next, 0);

  std::vector<Entry> sums;
  sums.reserve(count);
  for (const Ref& ref : refs) {
    if (&ref + 2 * kAhead < refs.data() + count) {
      __builtin_prefetch((&ref)[2 * kAhead].entry);
      __builtin_prefetch((&ref)[kAhead].entry->key.data());
    }
    const Entry& entry = *ref.entry;
    // Equal keys have gone through the same buckets, so they have equal heads.
    if (sums.empty() || (&ref - 1)->head != ref.head || sums.back().key != entry.key) {
      if (entry.weight != 0) sums.push_back(entry);
    } else if (__builtin_add_overflow(sums.back().weight, entry.weight, &sums.back().weight)) {
      throw too_many_copies();
    } else if (sums.back().weight == 0) {
      sums.pop_back();
    }
  }
  return sums;
}

}  // namespace freshet
