#pragma once

// What the tests of Avro and Protobuf share.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <sstream>

#include "common/big_endian.h"
#include "common/postgres_type.h"
#include "common/utf8.h"
#include "formats/messages.h"
#include "functions/text_form.h"

namespace freshet::typed::testing {

using Lines = std::vector<std::string>;

struct FakeRegistry final : SchemaRegistry {
  std::optional<RegisteredSchema> find(uint32_t id) override {
    ++lookups;
    if (down) throw Error(sqlstate::kConnectionFailure, "no answer");
    return id >= 1 && id <= schemas.size() ? std::optional(schemas[id - 1]) : std::nullopt;
  }

  uint32_t add(std::string_view /*subject*/, const RegisteredSchema& schema) override {
    schemas.push_back(schema);
    return schemas.size();
  }

  std::vector<RegisteredSchema> schemas;
  int lookups = 0;
  bool down = false;
};

inline Lines split(const std::string& text, char separator) {
  Lines parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

/// Columns are written as "id int8 !; after.price numeric(10,2); tags _text", where ! is for NOT NULL.
inline RecordSpec spec_of(const std::string& columns, std::shared_ptr<SchemaRegistry> registry = nullptr) {
  RecordSpec spec{.name = "my view", .subject = "t-value", .registry = std::move(registry)};
  for (const std::string& column : split(columns, ';')) {
    std::string path;
    std::string type_text;
    std::istringstream(column) >> path >> type_text;
    const Lines parts = split(type_text, '(');
    Type type = find_postgres_type(parts[0])->id;
    if (parts.size() > 1) std::sscanf(parts[1].c_str(), "%d,%d", &type.precision, &type.scale);
    spec.paths.push_back(split(path, '.'));
    spec.fields.push_back({spec.paths.back().back(), type, !column.ends_with('!')});
  }
  return spec;
}

/// Spaces do not count.
inline std::string from_hex(std::string hex) {
  std::erase(hex, ' ');
  return std::string(parse_value(TypeId::Bytea, "\\x" + hex).as<String>().view());
}

inline std::string framed(uint32_t id, std::string_view body) {
  std::string record(1, '\0');
  append_big_endian(record, id);
  return record += body;
}

inline std::unique_ptr<RecordDecoder> decoder_for(std::string_view format, const RecordSpec& spec,
                                                  const std::vector<Option>& list = {}) {
  ConnectorOptions options(list);
  std::unique_ptr<RecordDecoder> decoder = record_format(format).open_decoder(spec, options);
  EXPECT_EQ(options.left_over(), std::nullopt);
  return decoder;
}

inline std::unique_ptr<RecordEncoder> encoder_for(std::string_view format, const RecordSpec& spec) {
  ConnectorOptions options({});
  return record_format(format).open_encoder(spec, options);
}

/// For each record, its values parted by |, or why it was rejected.
inline Lines decode(RecordDecoder& decoder, const Lines& records) {
  Arena arena;
  const DecodedRecords decoded = decoder.decode(std::vector<std::string_view>(records.begin(), records.end()), arena);
  EXPECT_EQ(decoded.rows.size + decoded.rejected.size(), records.size());
  Lines lines(records.size());
  for (size_t row = 0; row < decoded.rows.size; ++row) {
    Lines values;
    for (size_t i = 0; i < decoded.rows.columns.size(); ++i) {
      const Value value = decoded.rows.value(row, i);
      values.push_back(value.is_null() ? "NULL" : to_text(value));
    }
    lines.at(decoded.record_of.at(row)) = fmt::to_string(fmt::join(values, "|"));
  }
  for (const Rejection& rejection : decoded.rejected) lines.at(rejection.index) = rejection.reason;
  for (const std::string& line : lines) EXPECT_FALSE(find_invalid_utf8(line)) << line;
  return lines;
}

/// Encodes one row, given as text.
inline std::string encode(RecordEncoder& encoder, const Schema& fields, const Lines& texts) {
  std::vector<Value> row;
  for (size_t i = 0; i < fields.size(); ++i) {
    row.push_back(texts.at(i) == "NULL" ? Value(fields[i].type) : parse_value(fields[i].type, texts[i]));
  }
  Arena arena;
  std::string record;
  encoder.encode(record, Batch::of_rows(fields, {&row, 1}, arena), 0);
  return record;
}

/// The message of the Error that `action` throws.
inline std::string failure_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.message;
  }
  return "no error";
}

}  // namespace freshet::typed::testing
