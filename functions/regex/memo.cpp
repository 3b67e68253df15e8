#include "functions/regex/memo.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "common/ordering.h"

namespace freshet::functions {
namespace {

constexpr size_t kSlots = size_t{1} << 16;
constexpr size_t kMostAnswers = kSlots / 2;
constexpr size_t kMostBytes = size_t{2} << 20;
constexpr size_t kMostKinds = 16;
constexpr size_t kMostMemos = 32;
constexpr uint32_t kSkippedAfterFewHits = 1'000'000;

/// The text follows.
struct Record {
  uint64_t answer;
  uint32_t kind;
  uint32_t size;
};

uint32_t tag_of(uint64_t hash) { return static_cast<uint32_t>(hash >> 32) | 1; }

}  // namespace

TextMemo& TextMemo::of_core() {
  static auto& memos = *new std::array<TextMemo, kMostMemos>;  // Threads may outlast statics.
  return memos[static_cast<unsigned>(sched_getcpu()) % kMostMemos];
}

TextMemo::Question TextMemo::ask(std::string_view pattern, uint32_t variant, std::string_view text) {
  const auto is_asked = [&](const Kind& kind) { return kind.variant == variant && kind.pattern == pattern; };
  auto kind = std::ranges::find_if(kinds_, is_asked);
  if (slots_.empty() || misses_ >= kMostAnswers || records_.size() >= kMostBytes ||
      (kind == kinds_.end() && kinds_.size() == kMostKinds)) {
    clear();
    kind = kinds_.end();
  }
  if (kind == kinds_.end()) kind = kinds_.insert(kind, {std::string(pattern), variant});
  const auto number = static_cast<uint32_t>(kind - kinds_.begin());
  return {number, text, hash_bytes(number, text)};
}

bool TextMemo::find(const Question& question, uint64_t& result) {
  for (uint64_t place = question.hash; slots_[place % kSlots].tag != 0; ++place) {
    const Slot slot = slots_[place % kSlots];
    if (slot.tag != tag_of(question.hash)) continue;
    Record record{};
    std::memcpy(&record, records_.data() + slot.offset, sizeof record);
    if (record.kind != question.kind ||
        std::string_view(records_.data() + slot.offset + sizeof record, record.size) != question.text)
      continue;
    result = record.answer;
    ++hits_;
    return true;
  }
  return false;
}

void TextMemo::remember(const Question& question, uint64_t result) {
  uint64_t place = question.hash;
  while (slots_[place % kSlots].tag != 0) ++place;
  slots_[place % kSlots] = {tag_of(question.hash), static_cast<uint32_t>(records_.size())};
  const Record record{result, question.kind, static_cast<uint32_t>(question.text.size())};
  records_.append(reinterpret_cast<const char*>(&record), sizeof record).append(question.text);
  ++misses_;
}

void TextMemo::clear() {
  // Too many kinds are a reason too, since clearing for each few would cost more than they save.
  if (hits_ < misses_ / 2 || kinds_.size() == kMostKinds) skipped_ = kSkippedAfterFewHits;
  kinds_.clear();
  slots_.assign(kSlots, {});
  records_.clear();
  hits_ = misses_ = 0;
}

}  // namespace freshet::functions
