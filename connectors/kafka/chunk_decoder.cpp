#include "connectors/kafka/chunk_decoder.h"

#include <fmt/core.h>

#include <algorithm>

namespace freshet::kafka {
namespace {

DeadLetter letter_of(const Records& records, size_t index, std::string reason = {}) {
  const Message& message = records.messages[index];
  return {.position = fmt::format("partition {}, offset {}", records.partition, records.stamps[index].offset),
          .key = std::optional<std::string>(message.key),
          .value = std::optional<std::string>(message.value),
          .reason = std::move(reason)};
}

bool has_default(const Relation& relation, const Field& field) {
  const auto column = std::ranges::find(relation.columns, field.name, &Field::name) - relation.columns.begin();
  return relation.rules.at(column).default_value.has_value();
}

}  // namespace

ChunkDecoder::ChunkDecoder(const SourceTarget& target, const std::string& topic,
                           std::shared_ptr<SchemaRegistry> registry, ConnectorOptions& options)
    : topic_(topic), fields_(target.fields) {
  MessageSpec spec{.name = target.relation->name,
                   .topic = topic,
                   .append_only = target.relation->kind == RelationKind::Stream,
                   .registry = std::move(registry)};
  for (uint32_t i = 0; i < fields_.size(); ++i) {
    if (target.metadata[i].empty()) {
      if (spec.append_only && has_default(*target.relation, fields_[i])) spec.defaulted.push_back(spec.fields.size());
      payload_.push_back(i);
      spec.fields.push_back(fields_[i]);
    } else {
      metadata_.push_back({i, metadata_for(fields_[i], target.metadata[i])});
    }
  }
  for (const uint32_t field : target.key) {
    const auto place = std::ranges::find(payload_, field);
    if (place == payload_.end()) {
      throw unsupported(fmt::format("METADATA column \"{}\" in a primary key", fields_[field].name),
                        "The primary key is read from the record's key. The option key_format says how.");
    }
    spec.key.push_back(static_cast<uint32_t>(place - payload_.begin()));
  }
  decoder_ = open_message_decoder(spec, options);
}

bool ChunkDecoder::wants_headers() const {
  return std::ranges::count(metadata_, Metadata::Headers, &MetadataField::metadata) > 0;
}

SourceChunk ChunkDecoder::decode(const Records& records, Arena& arena) {
  DecodedMessages decoded =
      metadata_.empty() ? decoder_->decode(records.messages, arena) : decode_sound(records, arena);
  SourceChunk chunk{.partition = records.partition, .incoming = std::move(decoded.incoming)};
  if (!metadata_.empty()) add_metadata(chunk.incoming, records, decoded.message_of, arena);
  for (Rejection& rejection : decoded.rejected) {
    chunk.dead_letters.push_back(letter_of(records, rejection.index, std::move(rejection.reason)));
  }
  chunk.origin = [&records, record_of = std::move(decoded.message_of)](size_t row) {
    return letter_of(records, record_of[row]);
  };
  return chunk;
}

std::optional<std::string> ChunkDecoder::problem_of(const Records& records, size_t index) const {
  for (const auto [field, metadata] : metadata_) {
    if (const auto problem = metadata_problem(metadata, fields_[field].type, records, index)) {
      return fmt::format("column \"{}\": {}", fields_[field].name, *problem);
    }
  }
  return std::nullopt;
}

/// Decodes the records whose metadata fits the columns, and rejects the others.
DecodedMessages ChunkDecoder::decode_sound(const Records& records, Arena& arena) {
  std::vector<Message> sound;
  std::vector<uint32_t> record_of;
  std::vector<Rejection> rejected;
  sound.reserve(records.size());
  record_of.reserve(records.size());
  for (uint32_t i = 0; i < records.size(); ++i) {
    if (std::optional<std::string> problem = problem_of(records, i)) {
      rejected.push_back({i, std::move(*problem)});
    } else {
      sound.push_back(records.messages[i]);
      record_of.push_back(i);
    }
  }
  DecodedMessages decoded = decoder_->decode(sound, arena);
  for (uint32_t& index : decoded.message_of) index = record_of[index];
  for (Rejection& rejection : decoded.rejected) rejected.push_back({record_of[rejection.index], rejection.reason});
  std::ranges::sort(rejected, {}, &Rejection::index);
  decoded.rejected = std::move(rejected);
  return decoded;
}

void ChunkDecoder::add_metadata(IncomingRows& incoming, const Records& records, std::span<const uint32_t> record_of,
                                Arena& arena) const {
  const size_t rows = incoming.rows.size;
  for (const auto [field, metadata] : metadata_) {
    const Column column = Batch::allocate({fields_[field]}, rows, arena).columns.front();
    fill_metadata(metadata, column, records, record_of, topic_);
    incoming.rows.columns.insert(incoming.rows.columns.begin() + field, column);
  }
  if (incoming.unchanged.empty()) return;
  std::vector<bool> unchanged(rows * fields_.size());
  for (size_t row = 0; row < rows; ++row) {
    for (size_t i = 0; i < payload_.size(); ++i) {
      unchanged[row * fields_.size() + payload_[i]] = incoming.unchanged[row * payload_.size() + i];
    }
  }
  incoming.unchanged = std::move(unchanged);
}

}  // namespace freshet::kafka
