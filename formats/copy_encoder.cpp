#include "formats/copy_encoder.h"

#include <algorithm>
#include <utility>

#include "common/big_endian.h"
#include "formats/binary_copy.h"
#include "functions/binary_form.h"
#include "functions/text_form.h"

namespace freshet {
namespace {

constexpr std::string_view kControls = "\b\t\n\v\f\r";
constexpr std::string_view kControlLetters = "btnvfr";

}  // namespace

CopyEncoder::CopyEncoder(CopyFormat format, std::string time_zone)
    : format_(std::move(format)), time_zone_(std::move(time_zone)) {
  const bool csv = format_.kind == CopyFormat::Kind::Csv;
  for (const char byte : csv ? "\n\r" : kControls) special_[byte] = true;
  special_[static_cast<uint8_t>(format_.delimiter)] = true;
  special_[static_cast<uint8_t>(csv ? format_.quote : '\\')] = true;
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
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    if (i > 0) out += format_.delimiter;
    const void* datum = batch.columns[i].at(row);
    if (datum == nullptr) {
      out += format_.null;
      continue;
    }
    value_.clear();
    append_text(value_, batch.columns[i].type, datum, time_zone_);
    if (format_.kind == CopyFormat::Kind::Csv) {
      append_csv(out, value_, i < force_quote_.size() && force_quote_[i], batch.columns.size() == 1);
    } else {
      append_escaped(out, value_);
    }
  }
  out += '\n';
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
