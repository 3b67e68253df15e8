// The input is a byte that picks a way of reading, one that picks a column's type, and data. For messages, a zero byte
// parts the data into a key and values.

#include "common/postgres_type.h"
#include "common/utf8.h"
#include "formats/csv/named_decoder.h"
#include "formats/json/json_copy.h"
#include "formats/messages.h"
#include "functions/text_form.h"
#include "fuzz/target.h"

namespace freshet::fuzz {
namespace {

std::string text_of(const Batch& rows, size_t row) {
  std::string text;
  for (size_t column = 0; column < rows.columns.size(); ++column) text += to_text(rows.value(row, column)) + '|';
  require(!find_invalid_utf8(text), "a row prints as UTF-8");
  return text;
}

/// For each message, its rows or why it has none.
std::vector<std::string> outcomes(MessageDecoder& decoder, std::span<const Message> messages) {
  Arena arena;
  DecodedMessages decoded;
  try {
    decoded = decoder.decode(messages, arena);
  } catch (const Error&) {
    require(false, "a bad message is rejected, not thrown");
  }
  std::vector<std::string> texts(messages.size());
  require(decoded.message_of.size() == decoded.incoming.rows.size, "each row has a message");
  for (size_t row = 0; row < decoded.message_of.size(); ++row) {
    texts.at(decoded.message_of[row]) += text_of(decoded.incoming.rows, row);
  }
  for (const auto& [index, reason] : decoded.rejected) {
    require(texts.at(index).empty(), "a rejected message has no row and one reason");
    require(!reason.empty() && !find_invalid_utf8(reason), "a reason is UTF-8");
    texts[index] = reason;
  }
  return texts;
}

void read_messages(const Schema& fields, std::span<const Option> given, std::string_view data) {
  std::vector<Message> messages;
  const std::string_view key = data.substr(0, data.find('\0'));
  for (size_t at = key.size() + 1; at <= data.size(); at += messages.back().value->size() + 1) {
    messages.push_back({key, data.substr(at, data.find('\0', at) - at)});
  }
  messages.insert(messages.begin(), {key, std::nullopt});
  ConnectorOptions options(given);
  const auto decoder = open_message_decoder({.fields = fields, .key = {0}, .append_only = false}, options);
  const std::vector<std::string> together = outcomes(*decoder, messages);
  for (size_t i = 0; i < messages.size(); ++i) {
    require(outcomes(*decoder, {&messages[i], 1})[0] == together[i], "a message reads the same alone");
  }
}

void check(const DecodedBlock& decoded) {
  if (decoded.failure) return require(!find_invalid_utf8(decoded.failure->reason()), "an error is UTF-8");
  require(decoded.origins.size() == decoded.rows.size, "each row has a line");
  for (size_t row = 0; row < decoded.rows.size; ++row) text_of(decoded.rows, row);
  for (const CopyFailure& failure : decoded.skipped) {
    require(failure.error.code != sqlstate::kInternalError, "a skipped record has a cause");
    require(!find_invalid_utf8(failure.reason() + failure.detail), "a reason is UTF-8");
  }
}

void copy_json(const Schema& fields, std::string_view data) {
  JsonCopySplitter splitter;
  const JsonCopyDecoder decoder(fields, {.skips_bad_rows = true, .defaulted = {1}});
  Arena arena;
  for (const auto& block : {splitter.feed(data), splitter.finish()}) {
    if (block) check(decoder.decode(*block, arena));
  }
}

void copy_csv(const Schema& fields, std::string_view data) {
  const CopyFormat format{.kind = CopyFormat::Kind::Csv,
                          .header = CopyFormat::Header::Names,
                          .delimiter = ',',
                          .null = "",
                          .skips_bad_rows = true,
                          .defaulted = {1}};
  CopySplitter splitter(format);
  NamedCopyDecoder decoder("t", fields, format);
  Arena arena;
  for (const auto& block : {splitter.feed(data), splitter.finish()}) {
    if (block && block->first) decoder.read_header(block->bytes);
    if (block) check(decoder.decode(*block, arena));
  }
}

}  // namespace

void run(std::string_view input) {
  static const std::vector<std::vector<Option>> kOptions = {
      {{"format", "json"}},
      {{"format", "json"}, {"v.path", "a.v"}, {"timestamp_unit", "ms"}},
      {{"format", "debezium-json"}, {"decimal_encoding", "base64"}},
      {{"format", "csv"}, {"escape", "\\"}},
      {{"format", "csv"}, {"header", "true"}},
  };
  if (input.size() < 2) return;
  const size_t way = static_cast<uint8_t>(input[0]) % (kOptions.size() + 2);
  const TypeId type = postgres_types()[static_cast<uint8_t>(input[1]) % postgres_types().size()].id;
  const Schema fields = {{"id", TypeId::Int32}, {"v", type}};
  const std::string_view data = input.substr(2);
  if (way < kOptions.size()) return read_messages(fields, kOptions[way], data);
  way == kOptions.size() ? copy_json(fields, data) : copy_csv(fields, data);
}

}  // namespace freshet::fuzz
