#pragma once

// The input of the targets for Avro and Protobuf: a byte that picks the type of the columns, a schema, a zero byte, and
// a record's body. The columns are named as the fields in the seeds are.

#include "common/postgres_type.h"
#include "common/utf8.h"
#include "formats/messages.h"
#include "functions/text_form.h"
#include "fuzz/target.h"

namespace freshet::fuzz {

struct OneSchema final : SchemaRegistry {
  std::optional<RegisteredSchema> find(uint32_t /*id*/) override { return schema; }
  uint32_t add(std::string_view /*subject*/, const RegisteredSchema& /*schema*/) override { return 0; }

  RegisteredSchema schema;
};

/// The row as text, or why there is none.
inline std::string outcome_of(RecordDecoder& decoder, std::string_view record) {
  Arena arena;
  DecodedRecords decoded;
  try {
    decoded = decoder.decode({&record, 1}, arena);
  } catch (const Error&) {
    require(false, "a bad schema or record throws nothing");
  }
  require(decoded.rows.size + decoded.rejected.size() == 1, "a record gives a row or a reason");
  if (decoded.rows.size == 0) return decoded.rejected[0].reason;
  std::string text;
  for (size_t i = 0; i < decoded.rows.columns.size(); ++i) text += to_text(decoded.rows.value(0, i));
  return text;
}

inline void run_format(std::string_view format, std::string registry_type, std::string_view input) {
  const size_t end = input.find('\0', 1);
  if (end == std::string_view::npos) return;
  const TypeId type = postgres_types()[static_cast<uint8_t>(input[0]) % postgres_types().size()].id;
  const auto registry = std::make_shared<OneSchema>();
  registry->schema = {std::move(registry_type), std::string(input.substr(1, end - 1))};
  const std::string record = std::string(5, '\0') += input.substr(end + 1);

  const std::vector<std::vector<std::string>> paths{{"a"}, {"b"}, {"e"}, {"h"}, {"after", "id"}, {"first", "next"}};
  for (const std::vector<std::string>& path : paths) {
    const std::vector<Option> unit{{"timestamp_unit", "milliseconds"}};
    ConnectorOptions options(unit);
    const RecordSpec spec{.fields = {{"column", type}}, .paths = {path}, .registry = registry};
    const std::unique_ptr<RecordDecoder> decoder = record_format(format).open_decoder(spec, options);
    const std::string outcome = outcome_of(*decoder, record);
    require(!find_invalid_utf8(outcome), "values and reasons are UTF-8");
    require(outcome_of(*decoder, record) == outcome, "the same record gives the same result");
  }
}

}  // namespace freshet::fuzz
