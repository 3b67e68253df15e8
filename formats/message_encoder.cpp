#include <array>

#include "formats/debezium/envelope_writer.h"
#include "formats/message_keys.h"
#include "formats/messages.h"

namespace freshet {
namespace {

bool has_schemas(std::string_view format) { return format == "avro" || format == "protobuf"; }

/// Has a writer for plain values or one for envelopes, and one for keys if there is a key.
class ChangeEncoder final : public MessageEncoder {
 public:
  ChangeEncoder(const MessageSpec& spec, ConnectorOptions& options) : key_columns_(spec.key) {
    const std::string name = options.take("format").value_or("json");
    const std::optional<EnvelopeFormat> envelope = envelope_format(name);
    const RecordFormat& format = envelope ? envelope->records : record_format(name);
    if (!envelope && !spec.append_only && spec.key.empty()) {
      throw Error(sqlstate::kInvalidParameterValue, "rows of \"" + spec.name + "\" can change, so the sink needs a key")
          .with_hint("Name the columns that identify a row with the option key, or use the format 'debezium-json'.");
    }
    if (spec.registry && !has_schemas(format.name) &&
        !has_schemas(ConnectorOptions(options).take("key_format").value_or(""))) {
      throw unsupported("writing the format " + name + " with a schema registry",
                        "Leave out the option registry, or use the format 'avro' or 'protobuf'.");
    }
    KeyOpener keys(spec, format, options);
    const RecordSpec value{spec.fields, {}, spec.name, spec.topic + "-value", spec.registry};
    if (envelope) {
      envelopes_ = envelope->open_writer(value, options);
    } else {
      values_ = format.open_encoder(value, options);
    }
    if (!spec.key.empty()) {
      keys_ = keys.open_encoder(options);
    } else if (options.take("key_format")) {
      throw bad_option("key_format", "needs the option key");
    }
  }

  std::span<const Message> encode(const OutgoingRows& changes, size_t row) override {
    const ChangeKind kind = changes.kinds[row];
    if (kind == ChangeKind::Before) return {};
    const std::optional<std::string_view> key = encode_key(changes.rows, row);
    size_t count = 0;
    if (envelopes_ || kind != ChangeKind::Delete) messages_[count++] = {key, encode_value(changes, row)};
    // After Debezium's delete too, so that compaction can forget the key.
    if (kind == ChangeKind::Delete && key) messages_[count++] = {key, std::nullopt};
    return std::span(messages_).first(count);
  }

 private:
  std::optional<std::string_view> encode_key(const Batch& rows, size_t row) {
    if (!keys_) return std::nullopt;
    key_rows_.size = rows.size;
    key_rows_.columns.clear();
    for (const uint32_t column : key_columns_) key_rows_.columns.push_back(rows.columns[column]);
    key_.clear();
    keys_->encode(key_, key_rows_, row);
    return key_;
  }

  std::string_view encode_value(const OutgoingRows& changes, size_t row) {
    const ChangeKind kind = changes.kinds[row];
    value_.clear();
    if (values_) {
      values_->encode(value_, changes.rows, row);
    } else if (kind == ChangeKind::Delete) {
      envelopes_->encode(value_, changes.rows, row, std::nullopt, 'd', changes.times[row]);
    } else if (kind == ChangeKind::After) {
      envelopes_->encode(value_, changes.rows, row - 1, row, 'u', changes.times[row]);
    } else {
      envelopes_->encode(value_, changes.rows, std::nullopt, row, 'c', changes.times[row]);
    }
    return value_;
  }

  std::vector<uint32_t> key_columns_;
  std::unique_ptr<RecordEncoder> keys_;
  std::unique_ptr<RecordEncoder> values_;
  std::unique_ptr<EnvelopeWriter> envelopes_;
  Batch key_rows_;
  std::string key_;
  std::string value_;
  std::array<Message, 2> messages_;
};

}  // namespace

std::unique_ptr<MessageEncoder> open_message_encoder(const MessageSpec& spec, ConnectorOptions& options) {
  return std::make_unique<ChangeEncoder>(spec, options);
}

}  // namespace freshet
