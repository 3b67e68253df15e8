#include <fmt/core.h>

#include "formats/change_list.h"
#include "formats/debezium/change_decoder.h"
#include "formats/debezium/envelope_writer.h"
#include "formats/message_keys.h"
#include "formats/messages.h"

namespace freshet {
namespace {

constexpr size_t kMaxPathNames = 100;

/// Names with dots between them, after an optional "$.". A backslash makes the next character part of a name.
std::vector<std::string> parse_path(const std::string& option, std::string_view text) {
  if (text.starts_with("$.")) text.remove_prefix(2);
  std::vector<std::string> path(1);
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '[') {
      throw unsupported("a subscript in a path", "Read the array into a column, and take the element in a view.");
    }
    if (text[at] == '.') {
      path.emplace_back();
    } else {
      path.back() += text[text[at] == '\\' && at + 1 < text.size() ? ++at : at];
    }
  }
  if (path.size() > kMaxPathNames || std::ranges::count(path, "") > 0) {
    throw bad_option(option,
                     fmt::format("must be 1 to {} names with dots between them, such as 'user.id'", kMaxPathNames));
  }
  return path;
}

std::vector<std::vector<std::string>> take_paths(const Schema& fields, ConnectorOptions& options) {
  std::vector<std::vector<std::string>> paths;
  bool given = false;
  for (const Field& field : fields) {
    const std::string option = field.name + ".path";
    const std::optional<std::string> text = options.take(option);
    paths.push_back(text ? parse_path(option, *text) : std::vector{field.name});
    given |= text.has_value();
  }
  if (!given) paths.clear();
  return paths;
}

/// A stream has nothing that a tombstone could remove, so those are passed over.
class AppendDecoder final : public MessageDecoder {
 public:
  explicit AppendDecoder(std::unique_ptr<RecordDecoder> values) : values_(std::move(values)) {}

  DecodedMessages decode(std::span<const Message> messages, Arena& arena) override {
    records_.clear();
    positions_.clear();
    for (uint32_t i = 0; i < messages.size(); ++i) {
      if (!messages[i].value) continue;
      records_.push_back(*messages[i].value);
      positions_.push_back(i);
    }
    DecodedRecords decoded = values_->decode(records_, arena);
    for (uint32_t& record : decoded.record_of) record = positions_[record];
    for (Rejection& rejection : decoded.rejected) rejection.index = positions_[rejection.index];
    return {{std::move(decoded.rows)}, std::move(decoded.record_of), std::move(decoded.rejected)};
  }

 private:
  std::unique_ptr<RecordDecoder> values_;
  std::vector<std::string_view> records_;
  std::vector<uint32_t> positions_;
};

/// A message's key is read only where it is needed: in a tombstone, or if the value leaves out the key's columns.
class UpsertDecoder final : public MessageDecoder {
 public:
  UpsertDecoder(MessageSpec spec, std::unique_ptr<RecordDecoder> values, std::unique_ptr<RecordDecoder> keys)
      : spec_(std::move(spec)), values_(std::move(values)), keys_(std::move(keys)) {}

  DecodedMessages decode(std::span<const Message> messages, Arena& arena) override {
    std::vector<std::optional<std::string_view>> records;
    for (const Message& message : messages) records.push_back(message.value);
    const DecodedSubset values(*values_, records, arena);
    for (size_t i = 0; i < messages.size(); ++i) {
      records[i] = !messages[i].value || lacks_key(values, i) ? messages[i].key : std::nullopt;
    }
    const DecodedSubset keys(*keys_, records, arena);

    ChangeList changes(spec_, values.rows().size + messages.size(), arena);
    for (uint32_t i = 0; i < messages.size(); ++i) {
      std::optional<std::string> problem;
      if (const std::string* reason = values.reason(i)) problem = *reason;
      if (!messages[i].value) problem = changes.take_key(changes.add(i, RowAction::Remove), keys, i);
      for (size_t from = values.first_row(i); from < values.first_row(i + 1) && !problem; ++from) {
        const size_t row = changes.add(i, RowAction::Put);
        for (size_t column = 0; column < spec_.fields.size(); ++column) {
          copy_datum(values.rows().columns[column], from, changes.column(column), row);
        }
        problem = changes.take_key(row, keys, i);
      }
      if (problem) changes.reject(i, std::move(*problem));
    }
    return std::move(changes).finish();
  }

 private:
  bool lacks_key(const DecodedSubset& values, size_t message) const {
    return std::ranges::any_of(spec_.key, [&](uint32_t column) {
      const uint8_t* const nulls = values.rows().columns[column].nulls + values.first_row(message);
      return std::count(nulls, nulls + values.row_count(message), 1) > 0;
    });
  }

  MessageSpec spec_;
  std::unique_ptr<RecordDecoder> values_;
  std::unique_ptr<RecordDecoder> keys_;
};

}  // namespace

std::unique_ptr<MessageDecoder> open_message_decoder(const MessageSpec& spec, ConnectorOptions& options) {
  const std::string name = options.take("format").value_or("json");
  RecordSpec value{all_nullable(spec.fields),
                   take_paths(spec.fields, options),
                   spec.name,
                   spec.topic + "-value",
                   spec.registry,
                   spec.defaulted};
  if (const std::optional<EnvelopeFormat> envelope = envelope_format(name)) {
    if (spec.append_only) {
      throw unsupported(fmt::format("the format {} in a stream", name),
                        "It updates and deletes rows. Use CREATE TABLE with a PRIMARY KEY.");
    }
    return open_change_decoder(spec, std::move(value), envelope->records, options);
  }
  const RecordFormat& format = record_format(name);
  if (spec.append_only) return std::make_unique<AppendDecoder>(format.open_decoder(value, options));
  KeyOpener keys(spec, format, options);
  std::unique_ptr<RecordDecoder> values = format.open_decoder(value, options);
  return std::make_unique<UpsertDecoder>(spec, std::move(values), keys.open_decoder(options));
}

}  // namespace freshet
