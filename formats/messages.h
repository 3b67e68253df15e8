#pragma once

// Messages that have a key and a value, as Kafka's do. The options `format`, `key_format` and those of each format are
// taken here.

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "formats/changes.h"
#include "formats/records.h"

namespace freshet {

struct Message {
  std::optional<std::string_view> key;
  std::optional<std::string_view> value;  ///< None in a tombstone.
};

struct MessageSpec {
  std::string name;  ///< Of the relation that is read or written.
  std::string topic;
  Schema fields;
  std::vector<uint32_t> key;  ///< Among the fields. A stream that is fed has none.
  bool append_only = true;    ///< A stream is fed, or a sink gets nothing but Insert.
  std::shared_ptr<SchemaRegistry> registry;
  std::vector<uint32_t> defaulted;  ///< As in RecordSpec.
};

struct DecodedMessages {
  IncomingRows incoming;
  std::vector<uint32_t> message_of;  ///< For each row. Ascending.
  std::vector<Rejection> rejected;   ///< Ascending.
};

/// One thread at a time uses it.
class MessageDecoder {
 public:
  virtual ~MessageDecoder() = default;

  /// Fails as RecordDecoder::decode() does.
  virtual DecodedMessages decode(std::span<const Message> messages, Arena& arena) = 0;
};

/// One thread at a time uses it.
class MessageEncoder {
 public:
  virtual ~MessageEncoder() = default;

  /// The messages that a change becomes, valid until the next call. A Before gives none: its After speaks for both.
  virtual std::span<const Message> encode(const OutgoingRows& changes, size_t row) = 0;
};

/// These throw if an option is wrong, or the format does not suit the relation.
std::unique_ptr<MessageDecoder> open_message_decoder(const MessageSpec& spec, ConnectorOptions& options);
std::unique_ptr<MessageEncoder> open_message_encoder(const MessageSpec& spec, ConnectorOptions& options);

/// "json", "csv" and so on. Throws, naming those that there are.
const RecordFormat& record_format(std::string_view name);

}  // namespace freshet
