#include "formats/binary_copy.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "common/big_endian.h"
#include "formats/diagnosis.h"
#include "functions/binary_form.h"

namespace freshet {
namespace {

constexpr int32_t kNullLength = -1;

/// A reader must know each of these flags that is set, and we know none.
constexpr uint32_t kCriticalFlags = 0xffff0000;

Error bad_format(std::string message) { return {sqlstate::kBadCopyFileFormat, std::move(message)}; }

Error bad_signature() {
  return bad_format("COPY file signature not recognized").with_hint("For text or CSV, name that FORMAT.");
}

/// What some bytes start with.
struct Extent {
  enum class Kind : uint8_t { Record, Trailer, Partial, AfterTrailer, WrongCount, BadLength, TooLong };

  Kind kind;
  size_t size = 0;               ///< Of a record.
  std::optional<size_t> column;  ///< Where the fault is.
};

Extent measure(std::string_view bytes, size_t columns) {
  using enum Extent::Kind;
  size_t size = sizeof(int16_t);
  if (bytes.size() < size) return {Partial};
  const auto count = read_big_endian<int16_t>(bytes.data());
  if (count == kBinaryCopyTrailer) return {bytes.size() == size ? Trailer : AfterTrailer};
  if (std::cmp_not_equal(count, columns)) return {WrongCount};
  for (size_t column = 0; column < columns; ++column) {
    if (bytes.size() < size + sizeof(int32_t)) return {Partial, 0, column};
    const auto length = read_big_endian<int32_t>(bytes.data() + size);
    if (length < kNullLength) return {BadLength, 0, column};
    size += sizeof length + static_cast<size_t>(std::max(length, 0));
    if (size > CopySplitter::kMaxRecordBytes) return {TooLong, 0, column};
    if (size > bytes.size()) return {Partial, 0, column};
  }
  return {Record, size};
}

Error fault_in(std::string_view bytes, Extent::Kind kind, size_t columns) {
  switch (kind) {
    case Extent::Kind::AfterTrailer:
      return bad_format("received copy data after EOF marker");
    case Extent::Kind::WrongCount:
      return bad_format(
          fmt::format("row field count is {}, expected {}", read_big_endian<int16_t>(bytes.data()), columns));
    case Extent::Kind::BadLength:
      return bad_format("invalid field size");
    case Extent::Kind::TooLong:
      return {sqlstate::kProgramLimitExceeded,
              fmt::format("COPY record is longer than the limit of {} MB", CopySplitter::kMaxRecordBytes >> 20)};
    default:
      return bad_format("unexpected EOF in COPY data");
  }
}

std::string in_column(const Field& field) { return ", column " + field.name; }

}  // namespace

bool BinaryCopySplitter::drop_header() {
  constexpr size_t kFixedBytes = kBinaryCopySignature.size() + 2 * sizeof(uint32_t);
  if (!extension_left_) {
    if (!kBinaryCopySignature.starts_with(std::string_view(pending_).substr(0, kBinaryCopySignature.size()))) {
      throw bad_signature();
    }
    if (pending_.size() < kFixedBytes) return false;
    const char* const words = pending_.data() + kBinaryCopySignature.size();
    if ((read_big_endian<uint32_t>(words) & kCriticalFlags) != 0) {
      throw bad_format("unrecognized critical flags in COPY file header");
    }
    const auto extension = read_big_endian<int32_t>(words + sizeof(uint32_t));
    if (extension < 0) throw bad_format("invalid COPY file header (wrong length)");
    extension_left_ = static_cast<size_t>(extension);
    pending_.erase(0, kFixedBytes);
  }
  const size_t dropped = std::min(*extension_left_, pending_.size());
  pending_.erase(0, dropped);
  *extension_left_ -= dropped;
  return extension_left_ == 0;
}

std::optional<CopyBlock> BinaryCopySplitter::feed(std::string_view bytes) {
  if (ended_) return std::nullopt;
  pending_.append(bytes);
  if (extension_left_ != 0 && !drop_header()) return std::nullopt;

  Extent next{Extent::Kind::Record};
  for (; next.kind == Extent::Kind::Record; whole_bytes_ += next.size) {
    next = measure(std::string_view(pending_).substr(whole_bytes_), columns_);
  }
  if (next.kind != Extent::Kind::Partial && next.kind != Extent::Kind::Trailer) return finish();
  if (whole_bytes_ < CopySplitter::kBlockBytes) return std::nullopt;

  std::string rest = pending_.substr(whole_bytes_);
  pending_.resize(std::exchange(whole_bytes_, 0));
  return CopyBlock{std::exchange(pending_, std::move(rest))};
}

std::optional<CopyBlock> BinaryCopySplitter::finish() {
  if (std::exchange(ended_, true)) return std::nullopt;
  if (!extension_left_ && pending_.size() < kBinaryCopySignature.size()) throw bad_signature();
  if (extension_left_ != 0) throw bad_format("invalid COPY file header (the data ends within it)");
  return CopyBlock{std::move(pending_)};
}

DecodedBlock BinaryCopyDecoder::decode(const CopyBlock& block, Arena& arena) const {
  size_t records = 0;
  std::string_view rest = block.bytes;
  Extent last = measure(rest, fields_.size());
  for (; last.kind == Extent::Kind::Record; last = measure(rest, fields_.size())) {
    rest.remove_prefix(last.size);
    ++records;
  }

  DecodedBlock decoded{Batch::allocate(fields_, records, arena), records};
  Batch& rows = decoded.rows;
  const auto fail = [&](size_t row, Error error, std::string detail) {
    rows.size = row;
    decoded.failure = CopyFailure{std::move(error), row + 1, std::move(detail)};
    return std::move(decoded);
  };
  std::vector<size_t> widths;
  for (const Field& field : fields_) widths.push_back(field.type.width());

  CallContext context{.arena = &arena};
  const char* next = block.bytes.data();
  for (size_t row = 0; row < records; ++row) {
    next += sizeof(int16_t);
    bool misplaced_null = false;
    for (size_t i = 0; i < fields_.size(); ++i) {
      const Column& column = rows.columns[i];
      const auto length = read_big_endian<int32_t>(next);
      next += sizeof length;
      if (length == kNullLength) {
        column.nulls[row] = 1;
        misplaced_null = misplaced_null || !fields_[i].nullable;
        continue;
      }
      const std::string_view bytes(next, static_cast<size_t>(length));
      next += length;
      receive_datum(context, column.type, bytes, column.as<char>() + row * widths[i]);
      if (context.error) return fail(row, std::move(*context.error), in_column(fields_[i]));
    }
    if (misplaced_null) {
      std::vector<Value> values;
      for (size_t i = 0; i < fields_.size(); ++i) values.push_back(rows.value(row, i));
      return fail(row, not_null_violation(relation_, fields_, values), "");
    }
  }
  if (rest.empty() || last.kind == Extent::Kind::Trailer) return decoded;
  return fail(records, fault_in(rest, last.kind, fields_.size()), last.column ? in_column(fields_[*last.column]) : "");
}

}  // namespace freshet
