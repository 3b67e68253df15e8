#pragma once

// What the tests of messages share. Results are lines of text, so that a test reads as a table.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "formats/messages.h"
#include "functions/text_form.h"

namespace freshet::message_testing {

using Lines = std::vector<std::string>;
using Options = std::vector<Option>;

inline MessageSpec stream(Schema fields) { return {.name = "s", .topic = "events", .fields = std::move(fields)}; }

inline MessageSpec table(Schema fields, std::vector<uint32_t> key = {0}) {
  return {.name = "t", .topic = "rows", .fields = std::move(fields), .key = std::move(key), .append_only = false};
}

template <class Open>
auto opened(Open open, const MessageSpec& spec, const Options& given) {
  ConnectorOptions options(given);
  auto result = open(spec, options);
  options.require_all_taken("test", "");
  return result;
}

/// The SQLSTATE, message and hint with which opening fails.
template <class Open>
std::string refusal(Open open, const MessageSpec& spec, const Options& given) {
  try {
    opened(open, spec, given);
  } catch (const Error& error) {
    return fmt::format("{} {} {}", error.code, error.message, error.hint);
  }
  return "no error";
}

inline std::string describe(const MessageSpec& spec, const IncomingRows& incoming, size_t row) {
  if (incoming.action(row) == RowAction::Clear) return "clear";
  const bool removes = incoming.action(row) == RowAction::Remove;
  Lines values;
  for (uint32_t column = 0; column < spec.fields.size(); ++column) {
    if (removes && std::ranges::count(spec.key, column) == 0) continue;
    const bool unchanged = !incoming.unchanged.empty() && incoming.unchanged.at(row * spec.fields.size() + column);
    values.push_back(unchanged ? "unchanged" : to_text(incoming.rows.value(row, column)));
  }
  return fmt::format("{}{}", removes ? "remove " : "", fmt::join(values, "|"));
}

/// For each message, its changes with "; " between them, or "! " and why it was rejected.
inline Lines decode(const MessageSpec& spec, const std::vector<Message>& messages, const Options& options = {}) {
  Arena arena;
  const DecodedMessages decoded = opened(open_message_decoder, spec, options)->decode(messages, arena);
  EXPECT_EQ(decoded.message_of.size(), decoded.incoming.rows.size);
  EXPECT_TRUE(std::ranges::is_sorted(decoded.message_of));
  EXPECT_TRUE(std::ranges::is_sorted(decoded.rejected, {}, &Rejection::index));
  Lines lines(messages.size());
  for (size_t row = 0; row < decoded.message_of.size(); ++row) {
    std::string& line = lines.at(decoded.message_of[row]);
    line += (line.empty() ? "" : "; ") + describe(spec, decoded.incoming, row);
  }
  for (const Rejection& rejection : decoded.rejected) lines.at(rejection.index) += "! " + rejection.reason;
  return lines;
}

inline Lines decode_values(const MessageSpec& spec, const Lines& values, const Options& options = {}) {
  std::vector<Message> messages;
  for (const std::string& value : values) messages.push_back({.value = value});
  return decode(spec, messages, options);
}

inline std::string decode_value(const MessageSpec& spec, const std::string& value, const Options& options = {}) {
  return decode_values(spec, {value}, options).front();
}

inline ::testing::AssertionResult rejected_with(const std::string& line, std::string_view part) {
  if (line.starts_with("! ") && line.find(part) != std::string::npos) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << '"' << line << "\" is no rejection with \"" << part << '"';
}

struct Change {
  ChangeKind kind;
  Lines values;  ///< In their text forms, with "null" for NULL.
};

struct OwnedMessage {
  std::optional<std::string> key;
  std::optional<std::string> value;

  bool operator==(const OwnedMessage&) const = default;
  friend void PrintTo(const OwnedMessage& message, std::ostream* out) {  // NOLINT(readability-identifier-naming)
    *out << message.key.value_or("(no key)") << " -> " << message.value.value_or("(tombstone)");
  }
};

/// All changes are made 1.7 billion seconds after 1970.
inline std::vector<OwnedMessage> encode(const MessageSpec& spec, const std::vector<Change>& changes,
                                        const Options& options = {}) {
  std::vector<std::vector<Value>> rows;
  std::vector<ChangeKind> kinds;
  for (const auto& [kind, values] : changes) {
    kinds.push_back(kind);
    std::vector<Value>& row = rows.emplace_back();
    for (const std::string& text : values) {
      const Type type = spec.fields.at(row.size()).type;
      row.push_back(text == "null" ? Value(type) : parse_value(type, text));
    }
  }
  Arena arena;
  const std::vector<int64_t> times(rows.size(), 1'700'000'000 * kMicrosPerSecond);
  const OutgoingRows outgoing{.rows = Batch::of_rows(spec.fields, rows, arena), .kinds = kinds, .times = times};
  const std::unique_ptr<MessageEncoder> encoder = opened(open_message_encoder, spec, options);
  std::vector<OwnedMessage> messages;
  for (size_t row = 0; row < rows.size(); ++row) {
    for (const Message& message : encoder->encode(outgoing, row)) {
      messages.push_back({std::optional<std::string>(message.key), std::optional<std::string>(message.value)});
    }
  }
  return messages;
}

inline std::vector<Message> views_of(const std::vector<OwnedMessage>& owned) {
  std::vector<Message> messages;
  for (const OwnedMessage& message : owned) messages.push_back({message.key, message.value});
  return messages;
}

}  // namespace freshet::message_testing
