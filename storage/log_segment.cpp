#include "storage/log_segment.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <optional>
#include <random>
#include <utility>

#include "storage/bytes.h"

// A segment is a SegmentHeader, then records, then perhaps zeros or the remains of a torn write.
// A record is a RecordHeader and its bytes. Nothing is aligned.
//
// Records are written in groups, and a group is synced before the next starts. A crash can spoil any part of the last
// group, but nothing before it. So a bad record is a torn write unless a record of a later group follows.

namespace freshet {
namespace {

struct SegmentHeader {
  uint64_t salt;   ///< Random, so that no bytes of a user's can pass for a RecordHeader.
  uint64_t check;  ///< Of the salt, seeded with the segment's first position.
};

struct RecordHeader {
  LogPosition position;
  uint32_t index_in_group;
  uint32_t size;
  uint64_t body_check;
  uint64_t check;  ///< Of the members above, seeded with the salt.

  uint64_t expected_check(uint64_t salt) const {
    return checksum(bytes_of(*this).substr(0, offsetof(RecordHeader, check)), salt);
  }
};

constexpr size_t kBufferBytes = size_t{256} << 10;

/// A sync that need not change the file's size or allocate blocks is much faster, so small groups write zeros ahead.
constexpr size_t kPaddingBytes = size_t{128} << 10;
constexpr size_t kMaxPaddedGroupBytes = kPaddingBytes / 8;

uint64_t random_salt() {
  std::random_device device;
  return uint64_t{device()} << 32 | device();
}

std::optional<RecordHeader> header_at(std::string_view bytes, uint64_t salt) {
  if (bytes.size() < sizeof(RecordHeader)) return std::nullopt;
  const auto header = load_bytes<RecordHeader>(bytes.data());
  if (header.position == 0 || header.check != header.expected_check(salt)) return std::nullopt;
  return header;
}

bool has_group_after(LogPosition position, std::string_view bytes, uint64_t salt) {
  for (; !bytes.empty(); bytes.remove_prefix(1)) {
    const auto header = header_at(bytes, salt);
    if (header && header->position - header->index_in_group > position) return true;
  }
  return false;
}

}  // namespace

SegmentWriter::SegmentWriter(const std::filesystem::path& path, LogPosition first)
    : salt_(random_salt()), next_(first) {
  // Under another name until it is whole, so that a bad header is always damage.
  const std::filesystem::path draft = path.parent_path() / "segment.new";
  file_ = File(draft, O_WRONLY | O_CREAT | O_TRUNC);
  file_.write(0, bytes_of(SegmentHeader{salt_, checksum(bytes_of(salt_), first)}));
  size_ = sizeof(SegmentHeader);
  file_.sync();
  rename_file(draft, path);
  sync_folder(path.parent_path());
  file_ = File(path, O_WRONLY);
}

void SegmentWriter::write_group(std::span<const std::string> records) {
  uint64_t end = size_;
  const auto write = [&](std::string_view bytes) {
    file_.write(end, bytes);
    end += bytes.size();
  };
  buffer_.clear();
  for (uint32_t index = 0; const std::string& record : records) {
    RecordHeader header{next_ + index, index, static_cast<uint32_t>(record.size()), checksum(record)};
    ++index;
    header.check = header.expected_check(salt_);
    buffer_ += bytes_of(header);
    if (buffer_.size() + record.size() <= kBufferBytes) {
      buffer_ += record;
    } else {
      write(buffer_);
      buffer_.clear();
      write(record);
    }
  }
  write(buffer_);
  next_ += records.size();
  const uint64_t start = std::exchange(size_, end);
  if (size_ > padded_size_ && size_ - start <= kMaxPaddedGroupBytes) pad();
  file_.sync();
}

void SegmentWriter::pad() {
  padded_size_ = size_ + kPaddingBytes;
  try {
    file_.write(size_, std::string(kPaddingBytes, '\0'));
  } catch (const Error& error) {
    if (error.code != sqlstate::kDiskFull) throw;
  }
}

LogPosition read_segment(const std::filesystem::path& path, LogPosition first, LogPosition known_end,
                         const std::function<void(LogPosition, std::string_view record)>& use) {
  const File file(path, O_RDWR);
  file.sync();
  const std::string contents = file.read_all();
  if (contents.size() < sizeof(SegmentHeader)) throw damaged(path, "its header is cut short");
  const auto [salt, check] = load_bytes<SegmentHeader>(contents.data());
  if (check != checksum(bytes_of(salt), first)) throw damaged(path, "its header has a wrong checksum");

  std::string_view rest = std::string_view(contents).substr(sizeof(SegmentHeader));
  LogPosition next = first;
  while (const auto header = header_at(rest, salt)) {
    const std::string_view body = rest.substr(sizeof(RecordHeader), header->size);
    if (header->position != next || body.size() != header->size || checksum(body) != header->body_check) break;
    use(next++, body);
    rest.remove_prefix(sizeof(RecordHeader) + body.size());
  }
  if (next <= known_end || has_group_after(next, rest, salt)) {
    const bool is_blank = rest.find_first_not_of('\0') == std::string_view::npos;
    throw damaged(path, fmt::format("record {} at byte {} {}", next, contents.size() - rest.size(),
                                    is_blank ? "is missing, or so is the segment that starts with it"
                                             : "is cut short or has a wrong checksum"));
  }
  return next;
}

}  // namespace freshet
