#include "formats/copy_encoder.h"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <utility>

#include "common/big_endian.h"
#include "formats/binary_copy.h"
#include "functions/binary_form.h"
#include "functions/number_text.h"
#include "functions/text_form.h"

namespace freshet {
namespace {

constexpr std::string_view kControls = "\b\t\n\v\f\r";
constexpr std::string_view kControlLetters = "btnvfr";

/// The room for a field, its delimiter and a line end.
constexpr ptrdiff_t kFieldBytes = 256;
constexpr ptrdiff_t kLineBytes = 4 * kFieldBytes;
static_assert(kFieldBytes > functions::kMaxPrintedSize + 2);

/// True for any text that needs quotes or escapes, and for some other.
bool may_be_special(std::string_view text, const CopyFormat& format) {
  const auto is_special = [&](auto bytes) {
    return bytes < ' ' || bytes == static_cast<uint8_t>(format.delimiter) ||
           bytes == static_cast<uint8_t>(format.quote) || bytes == '\\';
  };
  using Bytes = uint8_t __attribute__((vector_size(16)));
  if (text.size() < sizeof(Bytes)) return std::ranges::any_of(text, [&](uint8_t byte) { return is_special(byte); });
  decltype(is_special(Bytes())) found{};
  for (size_t at = 0; at < text.size(); at += sizeof(Bytes)) {
    Bytes bytes;
    std::memcpy(&bytes, text.data() + std::min(at, text.size() - sizeof bytes), sizeof bytes);
    found |= is_special(bytes);
  }
  return __builtin_reduce_or(found) != 0;
}

bool occurs_in_plain_values(char byte) {
  return std::isalnum(static_cast<uint8_t>(byte)) != 0 || std::strchr(" +-.:", byte) != nullptr;
}

}  // namespace

CopyEncoder::CopyEncoder(CopyFormat format, std::string time_zone)
    : format_(std::move(format)), time_zone_(std::move(time_zone)) {
  const bool csv = format_.kind == CopyFormat::Kind::Csv;
  for (const char byte : csv ? "\n\r" : kControls) special_[byte] = true;
  special_[static_cast<uint8_t>(format_.delimiter)] = true;
  special_[static_cast<uint8_t>(csv ? format_.quote : '\\')] = true;
  may_quote_plain_ = occurs_in_plain_values(format_.delimiter) || occurs_in_plain_values(format_.quote);
  for (const size_t column : format_.force_quote) {
    force_quote_.resize(std::max(force_quote_.size(), column + 1));
    force_quote_[column] = true;
  }
}

void CopyEncoder::begin(std::string& out, const Schema& fields) {
  if (format_.kind == CopyFormat::Kind::Json) json_.emplace(fields);
  if (format_.header != CopyFormat::Header::None) append_header(out, fields);
}

void CopyEncoder::append_header(std::string& out, const Schema& fields) {
  for (size_t i = 0; i < fields.size(); ++i) {
    if (i > 0) out += format_.delimiter;
    if (format_.kind == CopyFormat::Kind::Csv) {
      append_csv(out, fields[i].name, false, fields.size() == 1);
    } else {
      append_escaped(out, fields[i].name);
    }
  }
  out += '\n';
}

void CopyEncoder::append_row(std::string& out, const Batch& batch, size_t row) {
  if (format_.kind == CopyFormat::Kind::Binary) {
    begin_binary_record(out, static_cast<int16_t>(batch.columns.size()));
    for (const Column& column : batch.columns) append_binary_field(out, column.type, column.at(row));
    return;
  }
  if (json_) {
    json_->append_row(out, batch, row);
    out += '\n';
    return;
  }
  // Appending each field to a string would cost more than making it.
  char line[kLineBytes];
  char* end = line;
  const auto flush = [&] { out.append(line, std::exchange(end, line)); };
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    if (line + kLineBytes - end < kFieldBytes) flush();
    if (i > 0) *end++ = format_.delimiter;
    const Column& column = batch.columns[i];
    const void* datum = column.at(row);
    const bool is_forced = i < force_quote_.size() && force_quote_[i];
    if (char* bare = datum != nullptr && !is_forced ? try_bare(end, column.type, datum) : nullptr) {
      end = bare;
      continue;
    }
    flush();
    if (datum == nullptr) {
      out += format_.null;
      continue;
    }
    value_.clear();
    append_text(value_, column.type, datum, time_zone_);
    if (format_.kind == CopyFormat::Kind::Csv) {
      append_csv(out, value_, is_forced, batch.columns.size() == 1);
    } else {
      append_escaped(out, value_);
    }
  }
  *end++ = '\n';
  flush();
}

char* CopyEncoder::try_bare(char* to, Type type, const void* datum) const {
  const bool is_plain = !holds_bytes(type.layout());
  if (!is_plain && !is_string(type.id)) return nullptr;
  const std::string_view text = is_plain ? std::string_view(to, print_plain(to, type.id, datum, time_zone_))
                                         : static_cast<const String*>(datum)->view();
  if (std::ssize(text) > kFieldBytes - 2 || text == format_.null) return nullptr;
  if ((!is_plain || may_quote_plain_) && may_be_special(text, format_)) return nullptr;
  return is_plain ? to + text.size() : std::ranges::copy(text, to).out;
}

void CopyEncoder::append_trailer(std::string& out) {
  if (format_.kind == CopyFormat::Kind::Binary) begin_binary_record(out, kBinaryCopyTrailer);
}

// Drivers expect the header in one message with the first record.
void CopyEncoder::begin_binary_record(std::string& out, int16_t fields) {
  if (!std::exchange(begun_, true)) out.append(kBinaryCopySignature).append(2 * sizeof(uint32_t), '\0');
  append_big_endian(out, fields);
}

void CopyEncoder::append_escaped(std::string& out, std::string_view text) const {
  size_t written = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (!special_[static_cast<uint8_t>(text[at])]) continue;
    const size_t control = kControls.find(text[at]);
    out += text.substr(written, at - written);
    out += '\\';
    out += control != std::string_view::npos ? kControlLetters[control] : text[at];
    written = at + 1;
  }
  out += text.substr(written);
}

void CopyEncoder::append_csv(std::string& out, std::string_view text, bool force_quote, bool alone) const {
  const auto is_special = [&](char byte) { return special_[static_cast<uint8_t>(byte)]; };
  if (!force_quote && text != format_.null && !(alone && text == "\\.") && std::ranges::none_of(text, is_special)) {
    out += text;
    return;
  }
  out += format_.quote;
  for (const char byte : text) {
    if (byte == format_.quote || byte == format_.escape) out += format_.escape;
    out += byte;
  }
  out += format_.quote;
}

}  // namespace freshet
