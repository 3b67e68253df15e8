#pragma once

#include "connectors/kafka/metadata.h"
#include "connectors/source.h"

namespace freshet::kafka {

/// Makes a target's rows of records: the format gives some fields, and metadata the others.
class ChunkDecoder {
 public:
  /// Takes the format's options. Throws if one is wrong, or a field does not suit.
  ChunkDecoder(const SourceTarget& target, const std::string& topic, std::shared_ptr<SchemaRegistry> registry,
               ConnectorOptions& options);

  bool wants_headers() const;

  /// The chunk refers to the records and to this decoder.
  SourceChunk decode(const Records& records, Arena& arena);

 private:
  struct MetadataField {
    uint32_t index;
    Metadata metadata;
  };

  std::optional<std::string> problem_of(const Records& records, size_t index) const;
  DecodedMessages decode_sound(const Records& records, Arena& arena);
  void add_metadata(IncomingRows& incoming, const Records& records, std::span<const uint32_t> record_of,
                    Arena& arena) const;

  std::string topic_;
  Schema fields_;
  std::vector<MetadataField> metadata_;
  std::vector<uint32_t> payload_;  ///< The other fields.
  std::unique_ptr<MessageDecoder> decoder_;
};

}  // namespace freshet::kafka
