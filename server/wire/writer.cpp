#include "server/wire/writer.h"

#include <utility>

#include "common/big_endian.h"
#include "common/postgres_type.h"
#include "common/utf8.h"
#include "functions/binary_form.h"
#include "functions/text_form.h"

namespace freshet::wire {
namespace {

constexpr size_t kFlushBytes = size_t{64} << 10;
constexpr size_t kMaxMessageBytes = size_t{1} << 30;
constexpr int kNone = -1;

void put_int16(std::string& out, int64_t value) { append_big_endian(out, static_cast<uint16_t>(value)); }
void put_int32(std::string& out, int64_t value) { append_big_endian(out, static_cast<uint32_t>(value)); }

void patch_int32(std::string& out, size_t offset, size_t value) {
  write_big_endian(out.data() + offset, static_cast<uint32_t>(value));
}

// Messages may quote bad input. A zero byte would end the field early, and drivers fail on invalid UTF-8.
void put_string(std::string& out, std::string_view text) {
  while (const auto invalid = find_invalid_utf8(text)) {
    out.append(text, 0, *invalid).push_back('?');
    text.remove_prefix(*invalid + 1);
  }
  out.append(text).push_back('\0');
}

void put_text_field(std::string& out, Type type, const void* datum, std::string_view time_zone) {
  put_int32(out, kNone);
  if (datum == nullptr) return;
  const size_t start = out.size();
  append_text(out, type, datum, time_zone);
  patch_int32(out, start - sizeof(uint32_t), out.size() - start);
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
    write(out_);
  } catch (...) {
    socket_.stop_writing();
    throw;
  }
  out_.clear();
  if (out_.capacity() > 4 * kFlushBytes) out_.shrink_to_fit();
}

void Writer::write(std::string_view bytes) {
  while (!bytes.empty()) {
    bytes.remove_prefix(socket_.write_until_input(bytes));
    if (bytes.empty() || reader_.read_ahead()) continue;
    blocked_ = true;
    if (impatient_) throw Error(sqlstate::kConnectionFailure, "the client does not read what it is sent");
    socket_.write(std::exchange(bytes, {}));
    blocked_ = false;
  }
}

// A flush that is not yet `blocked_` finds the input at its end, and then sees `impatient_`. So a client that does read
// still gets its last message.
void Writer::lose_patience() {
  impatient_ = true;
  if (blocked_) socket_.stop_writing();
}

void Writer::answer_encryption(char answer) {
  out_.push_back(answer);
  flush();
}

void Writer::negotiate_version(std::span<const std::string> unknown_extensions) {
  message('v', [&] {
    put_int32(out_, kProtocolVersion);
    put_int32(out_, std::ssize(unknown_extensions));
    for (const std::string& name : unknown_extensions) put_string(out_, name);
  });
}

void Writer::authentication(uint32_t code, std::string_view payload) {
  message('R', [&] {
    put_int32(out_, code);
    out_ += payload;
  });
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

void Writer::send(Signal signal) {
  message(static_cast<char>(signal), [] {});
}

void Writer::parameter_description(std::span<const TypeId> types) {
  message('t', [&] {
    put_int16(out_, std::ssize(types));
    for (const TypeId type : types) put_int32(out_, postgres_type(type).oid);
  });
}

void Writer::row_description(const ResultColumns& columns, const Formats& formats) {
  message('T', [&] {
    put_int16(out_, std::ssize(columns));
    for (size_t i = 0; i < columns.size(); ++i) {
      const ResultColumn& column = columns[i];
      const PostgresType& type = postgres_type(column.type.id);
      put_string(out_, column.name);
      put_int32(out_, column.relation);
      put_int16(out_, column.number);
      put_int32(out_, type.oid);
      put_int16(out_, type.length);
      put_int32(out_, type_modifier(column.type));
      put_int16(out_, static_cast<int>(formats[i]));
    }
  });
}

void Writer::data_row(const Batch& batch, size_t row, const Formats& formats, std::string_view time_zone) {
  message('D', [&] {
    put_int16(out_, std::ssize(batch.columns));
    for (size_t i = 0; i < batch.columns.size(); ++i) {
      const Column& column = batch.columns[i];
      if (formats[i] == Format::Binary) {
        append_binary_field(out_, column.type, column.at(row));
      } else {
        put_text_field(out_, column.type, column.at(row), time_zone);
      }
      if (out_.size() > kMaxMessageBytes) throw Error(sqlstate::kProgramLimitExceeded, "result row exceeds 1 GB");
    }
  });
}

void Writer::command_complete(std::string_view tag) {
  message('C', [&] { put_string(out_, tag); });
}

void Writer::copy_response(char type, size_t columns, Format format) {
  message(type, [&] {
    out_.push_back(static_cast<char>(format));
    put_int16(out_, static_cast<int64_t>(columns));
    for (size_t i = 0; i < columns; ++i) put_int16(out_, static_cast<int>(format));
  });
}

void Writer::copy_data(std::string_view bytes) {
  if (bytes.size() > kMaxMessageBytes) throw Error(sqlstate::kProgramLimitExceeded, "COPY row exceeds 1 GB");
  message('d', [&] { out_ += bytes; });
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
    if (!error.subject.schema.empty()) field('s', error.subject.schema);
    if (!error.subject.table.empty()) field('t', error.subject.table);
    if (!error.subject.column.empty()) field('c', error.subject.column);
    if (!error.subject.constraint.empty()) field('n', error.subject.constraint);
    if (!error.routine.empty()) field('R', error.routine);
    out_.push_back('\0');
  });
}

}  // namespace freshet::wire
