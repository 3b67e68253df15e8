#include "server/wire/writer.h"

#include <arpa/inet.h>

#include <cstring>

#include "common/utf8.h"
#include "functions/text_form.h"

namespace freshet::wire {
namespace {

constexpr size_t kFlushBytes = size_t{64} << 10;
constexpr size_t kMaxMessageBytes = size_t{1} << 30;
constexpr int kNone = -1;

void put_int16(std::string& out, int value) {
  const uint16_t bytes = htons(static_cast<uint16_t>(value));
  out.append(reinterpret_cast<const char*>(&bytes), sizeof bytes);
}

void put_int32(std::string& out, int64_t value) {
  const uint32_t bytes = htonl(static_cast<uint32_t>(value));
  out.append(reinterpret_cast<const char*>(&bytes), sizeof bytes);
}

void patch_int32(std::string& out, size_t offset, size_t value) {
  const uint32_t bytes = htonl(static_cast<uint32_t>(value));
  std::memcpy(out.data() + offset, &bytes, sizeof bytes);
}

// Messages may quote bad input. A zero byte would end the field early, and drivers fail on invalid UTF-8.
void put_string(std::string& out, std::string_view text) {
  while (const auto invalid = find_invalid_utf8(text)) {
    out.append(text, 0, *invalid).push_back('?');
    text.remove_prefix(*invalid + 1);
  }
  out.append(text).push_back('\0');
}

struct PostgresType {
  int oid;
  int array_oid;
  int size;
  int modifier = kNone;
};

PostgresType element_type(Type type) {
  constexpr int kHeader = 4;  // The modifiers of PostgreSQL's variable-length types count its length word.
  const bool modified = type.precision != Type::kUnconstrained;
  switch (element_of(type.id)) {
    case TypeId::Bool:
      return {16, 1000, 1};
    case TypeId::Int16:
      return {21, 1005, 2};
    case TypeId::Int32:
      return {23, 1007, 4};
    case TypeId::Int64:
      return {20, 1016, 8};
    case TypeId::Float32:
      return {700, 1021, 4};
    case TypeId::Float64:
      return {701, 1022, 8};
    case TypeId::Numeric:
      return {1700, 1231, kNone, modified ? (type.precision << 16 | (type.scale & 0x7ff)) + kHeader : kNone};
    case TypeId::Varchar:
      return {1043, 1015, kNone, modified ? type.precision + kHeader : kNone};
    case TypeId::Date:
      return {1082, 1182, 4};
    case TypeId::Timestamp:
      return {1114, 1115, 8, modified ? type.precision : kNone};
    case TypeId::TimestampTz:
      return {1184, 1185, 8, modified ? type.precision : kNone};
    case TypeId::Interval:
      return {1186, 1187, 16};
    case TypeId::Time:
      return {1083, 1183, 8, modified ? type.precision : kNone};
    case TypeId::Bytea:
      return {17, 1001, kNone};
    case TypeId::Uuid:
      return {2950, 2951, 16};
    case TypeId::Jsonb:
      return {3802, 3807, kNone};
    case TypeId::Unknown:
    case TypeId::Text:
      break;
  }
  return {25, 1009, kNone};
}

PostgresType postgres_type(Type type) {
  const PostgresType element = element_type(type);
  return is_array(type.id) ? PostgresType{.oid = element.array_oid, .size = kNone, .modifier = element.modifier}
                           : element;
}

}  // namespace

template <class Body>
void Writer::message(char type, const Body& body) {
  const size_t start = out_.size();
  try {
    out_.push_back(type);
    put_int32(out_, 0);
    body();
  } catch (...) {
    out_.resize(start);
    throw;
  }
  patch_int32(out_, start + 1, out_.size() - start - 1);
  if (out_.size() >= kFlushBytes) flush();
}

void Writer::flush() {
  try {
    socket_.write(out_);
  } catch (...) {
    socket_.stop_writing();
    throw;
  }
  out_.clear();
  if (out_.capacity() > 4 * kFlushBytes) out_.shrink_to_fit();
}

void Writer::decline_encryption() {
  out_.push_back('N');
  flush();
}

void Writer::negotiate_version(std::span<const std::string> unknown_extensions) {
  message('v', [&] {
    put_int32(out_, kProtocolVersion);
    put_int32(out_, std::ssize(unknown_extensions));
    for (const std::string& name : unknown_extensions) put_string(out_, name);
  });
}

void Writer::authentication_ok() {
  message('R', [&] { put_int32(out_, 0); });
}

void Writer::backend_key(CancelKey key) {
  message('K', [&] {
    put_int32(out_, key.id);
    put_int32(out_, key.secret);
  });
}

void Writer::parameter_status(std::string_view name, std::string_view value) {
  message('S', [&] {
    put_string(out_, name);
    put_string(out_, value);
  });
}

void Writer::ready_for_query(char transaction_status) {
  message('Z', [&] { out_.push_back(transaction_status); });
  flush();
}

void Writer::row_description(const Schema& columns) {
  message('T', [&] {
    put_int16(out_, static_cast<int>(columns.size()));
    for (const Field& column : columns) {
      const PostgresType type = postgres_type(column.type);
      put_string(out_, column.name);
      put_int32(out_, 0);  // The table and the column that it comes from: not told.
      put_int16(out_, 0);
      put_int32(out_, type.oid);
      put_int16(out_, type.size);
      put_int32(out_, type.modifier);
      put_int16(out_, 0);  // Text format.
    }
  });
}

void Writer::data_row(const Batch& batch, size_t row, std::string_view time_zone) {
  message('D', [&] {
    put_int16(out_, static_cast<int>(batch.columns.size()));
    for (const Column& column : batch.columns) {
      put_int32(out_, kNone);
      const void* datum = column.at(row);
      if (datum == nullptr) continue;
      const size_t start = out_.size();
      append_text(out_, column.type, datum, time_zone);
      patch_int32(out_, start - sizeof(uint32_t), out_.size() - start);
      if (out_.size() > kMaxMessageBytes) throw Error(sqlstate::kProgramLimitExceeded, "result row exceeds 1 GB");
    }
  });
}

void Writer::command_complete(std::string_view tag) {
  message('C', [&] { put_string(out_, tag); });
}

void Writer::empty_query() {
  message('I', [] {});
}

void Writer::copy_response(char type, size_t columns) {
  message(type, [&] {
    out_.push_back(0);  // Text format, overall and for each column.
    put_int16(out_, static_cast<int>(columns));
    out_.append(columns * sizeof(uint16_t), '\0');
  });
}

void Writer::copy_data(std::string_view bytes) {
  if (bytes.size() > kMaxMessageBytes) throw Error(sqlstate::kProgramLimitExceeded, "COPY row exceeds 1 GB");
  message('d', [&] { out_ += bytes; });
}

void Writer::copy_done() {
  message('c', [] {});
}

void Writer::notice(const Notice& notice) {
  report('N', notice.severity == Notice::Severity::Warning ? "WARNING" : "NOTICE",
         Error(notice.code, notice.message).with_hint(notice.hint), {});
}

void Writer::report(char type, std::string_view severity, const Error& error, std::string_view sql) {
  const auto field = [&](char tag, std::string_view text) {
    out_.push_back(tag);
    put_string(out_, text);
  };
  message(type, [&] {
    field('S', severity);
    field('V', severity);
    field('C', error.code);
    field('M', error.message);
    if (!error.detail.empty()) field('D', error.detail);
    if (!error.hint.empty()) field('H', error.hint);
    if (error.position && !sql.empty() && *error.position <= sql.size()) {
      field('P', std::to_string(count_characters(sql.substr(0, *error.position)) + 1));
    }
    if (!error.context.empty()) field('W', error.context);
    out_.push_back('\0');
  });
}

}  // namespace freshet::wire
