#pragma once

// Rows as JSON on one line, in the spellings that docs/formats.md lists and the JSON decoder reads back.

#include <string>
#include <string_view>
#include <vector>

#include "common/batch.h"

namespace freshet {

/// `text` is valid UTF-8.
void append_json_string(std::string& out, std::string_view text);

/// How json and jsonb values are written.
enum class JsonDocuments : uint8_t { Nested, InStrings };

/// A null pointer gives `null`.
void append_json_value(std::string& out, Type type, const void* datum, JsonDocuments documents = JsonDocuments::Nested);

/// Safe to use from several threads.
class JsonWriter {
 public:
  explicit JsonWriter(const Schema& fields, JsonDocuments documents = JsonDocuments::Nested);

  /// An object with a member for each field. The batch may have further columns.
  void append_row(std::string& out, const Batch& rows, size_t row) const;

  static void append_value(std::string& out, const Batch& rows, size_t column, size_t row) {
    append_json_value(out, rows.columns[column].type, rows.columns[column].at(row));
  }

 private:
  JsonDocuments documents_;
  std::vector<std::string> prefixes_;  ///< What precedes each value, such as `,"name":`.
};

}  // namespace freshet
