#include <utility>

#include "formats/byte_masks.h"
#include "formats/copy_decoder.h"

namespace freshet {
namespace {

/// The byte that ends the first line. A CR at the very end may be half of a CRLF, unless the data is `complete`.
std::optional<char> find_line_end(std::string_view text, const CopyFormat& format, bool complete) {
  Quoting quoting(format);
  for (size_t offset = 0; offset < text.size(); offset += ByteGroup::kSize) {
    const ByteGroup group(text, offset);
    const uint64_t ends = (group.equal('\n') | group.equal('\r')) & ~quoting.next(group).literal;
    if (ends == 0) continue;
    const std::string_view rest = text.substr(offset + std::countr_zero(ends));
    if (rest == "\r" && !complete) break;
    return rest.starts_with("\r\n") ? '\n' : rest.front();
  }
  return std::nullopt;
}

bool starts_with_end_marker(std::string_view text, char line_end) {
  if (text.size() < 3 || !text.starts_with("\\.")) return false;
  return text[2] == line_end || text.substr(2).starts_with("\r\n");
}

struct Records {
  size_t bytes = 0;
  bool end_marker_follows = false;
};

/// The whole records that `text` starts with.
Records find_records(std::string_view text, const CopyFormat& format, char line_end) {
  const bool is_plain = run_vectorized([text, opener = Quoting::opener(format)]() __attribute__((always_inline)) {
    for (size_t offset = 0; offset < text.size(); offset += ByteGroup::kSize) {
      if (const ByteGroup group(text, offset); (group.equal(opener) | group.equal('\\')) != 0) return false;
    }
    return true;
  });
  if (is_plain) {
    const auto* last = static_cast<const char*>(memrchr(text.data(), line_end, text.size()));
    return {last != nullptr ? static_cast<size_t>(last - text.data()) + 1 : 0};
  }
  return run_vectorized([&]() __attribute__((always_inline)) -> Records {
    Quoting quoting(format);
    size_t bytes = 0;
    for (size_t offset = 0; offset < text.size(); offset += ByteGroup::kSize) {
      const ByteGroup group(text, offset);
      const uint64_t ends = group.equal(line_end) & ~quoting.next(group).literal;
      const uint64_t starts = ends << 1 | (bytes == offset ? 1 : 0);
      for (uint64_t rest = starts & group.equal('\\'); rest != 0; rest &= rest - 1) {
        const size_t start = offset + std::countr_zero(rest);
        if (starts_with_end_marker(text.substr(start), line_end)) return {start, true};
      }
      if (ends != 0) bytes = offset + std::bit_width(ends);
    }
    return {bytes};
  });
}

}  // namespace

CopySplitter::CopySplitter(const CopyFormat& format) : format_(format) {}

std::optional<CopyBlock> CopySplitter::feed(std::string_view bytes) {
  if (ended_) return std::nullopt;
  pending_.append(bytes);
  return pending_.size() >= cut_at_ ? cut(false) : std::nullopt;
}

std::optional<CopyBlock> CopySplitter::finish() { return ended_ ? std::nullopt : cut(true); }

std::optional<CopyBlock> CopySplitter::cut(bool at_end) {
  const size_t start = first_ && pending_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  const std::string_view text = std::string_view(pending_).substr(start);
  if (!line_end_) line_end_ = find_line_end(text, format_, at_end);
  const Records records = line_end_ ? find_records(text, format_, *line_end_) : Records{};
  const std::string_view rest = text.substr(records.bytes);
  const bool at_marker = records.end_marker_follows || (at_end && (rest == "\\." || rest == "\\.\r"));
  // The 1 is the CR of a CRLF that has been cut in two.
  const bool oversized = rest.size() > kMaxRecordBytes + 1;
  ended_ = at_end || at_marker || oversized;
  met_end_marker_ = at_marker;

  std::string next;
  if (ended_ && !at_marker && !rest.empty()) {
    pending_ += line_end_.value_or('\n');
  } else if (records.bytes == 0) {
    // Doubling keeps the search for the end of a long record linear.
    cut_at_ = std::min(2 * pending_.size(), start + kMaxRecordBytes + 2);
    return std::nullopt;
  } else {
    if (!ended_) {
      next.reserve(kBlockBytes + kBestFedBytes);
      next = rest;
    }
    pending_.resize(start + records.bytes);
  }
  cut_at_ = kBlockBytes;
  return CopyBlock{std::exchange(pending_, std::move(next)), std::exchange(first_, false)};
}

}  // namespace freshet
