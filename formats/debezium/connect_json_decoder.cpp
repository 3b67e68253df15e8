#include <map>

#include "common/ascii.h"
#include "formats/debezium/debezium_json.h"
#include "formats/decoding.h"
#include "formats/json/json_format.h"
#include "functions/json/json_text.h"
#include "functions/text_form.h"

namespace freshet {
namespace {

namespace json = functions::json;
using Decimals = JsonSpelling::Decimals;

/// A topic has a schema for each version of its table.
constexpr size_t kKeptSchemas = 16;

constexpr std::pair<std::string_view, TimeUnit> kTimeSchemas[] = {
    {"io.debezium.time.Date", TimeUnit::Days},
    {"io.debezium.time.Time", TimeUnit::Milliseconds},
    {"io.debezium.time.MicroTime", TimeUnit::Microseconds},
    {"io.debezium.time.NanoTime", TimeUnit::Nanoseconds},
    {"io.debezium.time.Timestamp", TimeUnit::Milliseconds},
    {"io.debezium.time.MicroTimestamp", TimeUnit::Microseconds},
    {"io.debezium.time.NanoTimestamp", TimeUnit::Nanoseconds},
    {"io.debezium.time.MicroDuration", TimeUnit::Microseconds},
    {"io.debezium.time.NanoDuration", TimeUnit::Nanoseconds},
    {"org.apache.kafka.connect.data.Date", TimeUnit::Days},
    {"org.apache.kafka.connect.data.Time", TimeUnit::Milliseconds},
    {"org.apache.kafka.connect.data.Timestamp", TimeUnit::Milliseconds},
};

std::string_view string_at(const std::optional<json::Node>& object, std::string_view name) {
  const std::optional<json::Node> member = object ? object->member(name) : std::nullopt;
  return member && member->kind() == json::Kind::String ? member->string() : "";
}

std::optional<json::Node> field_schema(const json::Node& structure, std::string_view name) {
  const std::optional<json::Node> fields = structure.member("fields");
  std::optional<json::Node> found;
  for (size_t i = 0; fields && i < fields->size(); ++i) {
    const std::string_view candidate = string_at((*fields)[i], "field");
    if (candidate == name) return (*fields)[i];
    if (equal_ignoring_case(candidate, name)) found = (*fields)[i];
  }
  return found;
}

void apply_schema(JsonSpelling& spelling, std::optional<json::Node> schema, std::span<const std::string> path) {
  for (const std::string& name : path) schema = schema ? field_schema(*schema, name) : std::nullopt;
  if (!schema) return;
  if (const std::optional<json::Node> items = schema->member("items")) schema = items;
  if (string_at(schema, "type") == "bytes") spelling.bytes = ByteSpelling::Base64;
  const std::string_view name = string_at(schema, "name");
  for (const auto& [time_name, unit] : kTimeSchemas) {
    if (name == time_name) spelling.unit = unit;
  }
  spelling.decimals = name == "org.apache.kafka.connect.data.Decimal" ? Decimals::Base64 : Decimals::Digits;
  if (spelling.decimals == Decimals::Base64) {
    spelling.scale = parse_value(TypeId::Int32, string_at(schema->member("parameters"), "scale")).as<int32_t>();
  }
}

JsonLayout wrapper_layout() {
  return {.fields = {{"schema", TypeId::Text}, {"payload", TypeId::Text}}, .spellings = {{}, {}}, .needs_match = false};
}

class ConnectJsonDecoder final : public RecordDecoder {
 public:
  explicit ConnectJsonDecoder(JsonLayout layout) : layout_(std::move(layout)), wrappers_(wrapper_layout()) {}

  DecodedRecords decode(std::span<const std::string_view> records, Arena& arena) override {
    std::vector<std::string_view> payloads(records.begin(), records.end());
    const std::vector<std::string_view> schemas = unwrap(payloads, arena);
    DecodedRecords decoded;
    std::vector<Batch> parts;
    for (uint32_t first = 0, end = 0; first < records.size(); first = end) {
      while (end < records.size() && schemas[end] == schemas[first]) ++end;
      try {
        DecodedRecords run =
            as_decoded_records(reader_for(schemas[first]).read({&payloads[first], end - first}, arena));
        parts.push_back(std::move(run.rows));
        for (const uint32_t record : run.record_of) decoded.record_of.push_back(first + record);
        for (auto& [index, reason] : run.rejected) decoded.rejected.push_back({first + index, std::move(reason)});
      } catch (const Error& error) {
        for (uint32_t i = first; i < end; ++i) decoded.rejected.push_back({i, reason_of(error, "in the schema")});
      }
    }
    decoded.rows = concatenate(layout_.fields, parts, arena);
    return decoded;
  }

 private:
  /// Replaces each wrapped record by its payload, and returns the schemas' texts. A broken record stays as it is.
  std::vector<std::string_view> unwrap(std::span<std::string_view> records, Arena& arena) {
    const JsonRows wrappers = wrappers_.read(records, arena);
    const auto object_at = [&](size_t column, size_t row) {
      const auto* text = static_cast<const String*>(wrappers.rows.columns[column].at(row));
      return text != nullptr && text->view().starts_with('{') ? text->view() : std::string_view();
    };
    std::vector<std::string_view> schemas(records.size());
    for (size_t row = 0; row < wrappers.rows.size; ++row) {
      const uint32_t record = wrappers.record_of[row];
      if (object_at(1, row).empty() || std::ranges::equal_range(wrappers.record_of, record).size() > 1) continue;
      schemas[record] = object_at(0, row);
      records[record] = object_at(1, row);
    }
    return schemas;
  }

  JsonReader& reader_for(std::string_view schema) {
    if (const auto known = readers_.find(schema); known != readers_.end()) return known->second;
    JsonLayout layout = layout_;
    if (!schema.empty()) {
      Arena arena;
      CallContext context{.arena = &arena};
      const functions::Jsonb document = json::parse(context, schema);
      for (size_t i = 0; i < layout.fields.size(); ++i) {
        apply_schema(layout.spellings[i], json::Node(document),
                     layout.paths.empty() ? std::span(&layout.fields[i].name, 1) : std::span(layout.paths[i]));
      }
    }
    if (readers_.size() == kKeptSchemas) readers_.clear();
    return readers_.try_emplace(std::string(schema), std::move(layout)).first->second;
  }

  JsonLayout layout_;
  JsonReader wrappers_;
  std::map<std::string, JsonReader, std::less<>> readers_;
};

}  // namespace

std::unique_ptr<RecordDecoder> open_connect_json_decoder(const RecordSpec& spec, ConnectorOptions& options) {
  const ConnectorOptions given = options;
  JsonLayout layout = take_json_layout(spec, options);
  layout.needs_match = false;
  const std::optional<std::string> encoding = options.take_choice("decimal_encoding", {"base64", "string"});
  const ByteSpelling bytes = take_byte_spelling(options);
  for (size_t i = 0; i < spec.fields.size(); ++i) {
    const Field& field = spec.fields[i];
    JsonSpelling& spelling = layout.spellings[i];
    spelling.bytes = bytes;
    // Debezium counts dates in days whatever its settings are.
    if (element_of(field.type.id) == TypeId::Date && !ConnectorOptions(given).take(field.name + ".timestamp_unit")) {
      spelling.unit = TimeUnit::Days;
    }
    if (element_of(field.type.id) != TypeId::Numeric) continue;
    spelling.decimals = !encoding ? Decimals::Undeclared : encoding == "base64" ? Decimals::Base64 : Decimals::Digits;
    if (field.type.precision != Type::kUnconstrained) spelling.scale = field.type.scale;
  }
  return std::make_unique<ConnectJsonDecoder>(std::move(layout));
}

}  // namespace freshet
