#include "connectors/kafka/metadata.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/utf8.h"

namespace freshet::kafka {
namespace {

constexpr int64_t kMillisOfYear10000 = 253'402'300'800'000;

struct Kind {
  std::string_view name;
  Metadata metadata;
  TypeId type;
  TypeId other_type = type;
};

constexpr Kind kKinds[] = {
    {"partition", Metadata::Partition, TypeId::Int32, TypeId::Int64},
    {"offset", Metadata::Offset, TypeId::Int64},
    {"timestamp", Metadata::Timestamp, TypeId::TimestampTz, TypeId::Timestamp},
    {"key", Metadata::Key, TypeId::Bytea, TypeId::Text},
    {"headers", Metadata::Headers, TypeId::Jsonb},
    {"topic", Metadata::Topic, TypeId::Text},
};

bool suits(const Kind& kind, Type type) {
  const TypeId id = type.id == TypeId::Varchar ? TypeId::Text : type.id;
  const bool keeps_all =
      type.precision == Type::kUnconstrained || (kind.metadata == Metadata::Timestamp && type.precision >= 3);
  return keeps_all && (id == kind.type || id == kind.other_type);
}

template <class T>
void fill(const Column& column, std::span<const uint32_t> record_of, const auto& value_of) {
  for (size_t row = 0; row < record_of.size(); ++row) {
    const std::optional<T> value = value_of(record_of[row]);
    column.as<T>()[row] = value.value_or(T());
    column.nulls[row] = value ? 0 : 1;
  }
}

}  // namespace

Metadata metadata_for(const Field& field, std::string_view name) {
  const Kind* kind = std::ranges::find(kKinds, name, &Kind::name);
  if (kind == std::end(kKinds)) {
    throw Error(sqlstate::kInvalidParameterValue, fmt::format("Kafka's records have no metadata \"{}\"", name))
        .with_hint("They have 'partition', 'offset', 'timestamp', 'key', 'headers' and 'topic'.");
  }
  if (suits(*kind, field.type)) return kind->metadata;
  const std::string other = kind->other_type == kind->type ? "" : " or " + Type(kind->other_type).name();
  throw Error(sqlstate::kDatatypeMismatch, fmt::format(R"(column "{}" of type {} cannot hold the metadata "{}")",
                                                       field.name, field.type.name(), name))
      .with_hint(fmt::format("Declare it as {}{}.", Type(kind->type).name(), other));
}

std::optional<std::string> metadata_problem(Metadata metadata, Type type, const Records& records, size_t index) {
  if (metadata == Metadata::Timestamp && records.stamps[index].timestamp >= kMillisOfYear10000) {
    return fmt::format("the record's timestamp, {} ms, is after the year 9999", records.stamps[index].timestamp);
  }
  if (metadata == Metadata::Headers && !records.headers[index]) return "the record's headers are malformed or too long";
  if (const std::optional<std::string_view>& key = records.messages[index].key; metadata == Metadata::Key && key) {
    if (key->size() > String::kMaxSize) return fmt::format("the key is longer than {} bytes", String::kMaxSize);
    const std::optional<size_t> invalid = type.id == TypeId::Bytea ? std::nullopt : find_invalid_utf8(*key);
    if (invalid) return "the key is not text: " + invalid_utf8(*key, *invalid).message;
  }
  return std::nullopt;
}

void fill_metadata(Metadata metadata, const Column& column, const Records& records, std::span<const uint32_t> record_of,
                   std::string_view topic) {
  switch (metadata) {
    case Metadata::Partition: {
      const auto partition = [&](size_t) { return records.partition; };
      return column.type.id == TypeId::Int32 ? fill<int32_t>(column, record_of, partition)
                                             : fill<int64_t>(column, record_of, partition);
    }
    case Metadata::Offset:
      return fill<int64_t>(column, record_of, [&](size_t i) { return records.stamps[i].offset; });
    case Metadata::Timestamp:
      return fill<int64_t>(column, record_of, [&](size_t i) {
        const int64_t millis = records.stamps[i].timestamp;
        return millis < 0 ? std::nullopt : std::optional(millis * 1000);
      });
    case Metadata::Key:
      return fill<String>(column, record_of, [&](size_t i) {
        const std::optional<std::string_view>& key = records.messages[i].key;
        return key ? std::optional(String(*key)) : std::nullopt;
      });
    case Metadata::Headers:
      return fill<Composite>(column, record_of, [&](size_t i) { return records.headers[i]; });
    case Metadata::Topic:
      return fill<String>(column, record_of, [&](size_t) { return String(topic); });
  }
}

}  // namespace freshet::kafka
