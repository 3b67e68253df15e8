#include "formats/copy_encoder.h"

#include <gtest/gtest.h>

#include "formats/copy_testing.h"

namespace freshet::copy_testing {
namespace {

std::string record_of(const Row& row, const CopyFormat& format) {
  std::vector<Value> values;
  for (const auto& text : row) values.push_back(text ? Value::text(*text) : Value(TypeId::Text));
  Arena arena;
  std::string out;
  CopyEncoder(format).append_row(out, Batch::of_rows(text_columns(row.size()), {&values, 1}, arena), 0);
  return out;
}

TEST(CopyEncoder, Text) {
  EXPECT_EQ(record_of({std::nullopt, "\\N", "\b\f\n\r\t\v\x01é", "a|\"b"}, {.delimiter = '|'}),
            "\\N|\\\\N|\\b\\f\\n\\r\\t\\v\x01é|a\\|\"b\n");
}

TEST(CopyEncoder, CsvQuotesOnlyWhatItMust) {
  EXPECT_EQ(record_of({std::nullopt, "", " a ", "a,b", "a\"b", "a\nb", "\\."}, csv()),
            ",\"\", a ,\"a,b\",\"a\"\"b\",\"a\nb\",\\.\n");
  EXPECT_EQ(record_of({"\\."}, csv()), "\"\\.\"\n");
}

TEST(CopyEncoder, ForceQuoteSparesNullsAndTheHeader) {
  CopyFormat format = csv();
  format.escape = '\\';
  format.force_quote = {0, 1};
  EXPECT_EQ(record_of({"a\\\"", std::nullopt, "a\\"}, format), "\"a\\\\\\\"\",,a\\\n");
  std::string header;
  CopyEncoder(format).append_header(header, {{"a", TypeId::Text}, {"b,c", TypeId::Text}});
  EXPECT_EQ(header, "a,\"b,c\"\n");
}

}  // namespace
}  // namespace freshet::copy_testing
