#include <gtest/gtest.h>

#include "formats/copy_testing.h"

namespace freshet::copy_testing {
namespace {

using namespace std::string_literals;

constexpr std::nullopt_t kNull = std::nullopt;

Schema people() { return schema_of({TypeId::Int32, {TypeId::Varchar, 5}}); }

CopyFormat csv_with(CopyFormat::Header header) {
  CopyFormat format = csv();
  format.header = header;
  return format;
}

Rows rows_of(std::string_view data, const Schema& fields, const CopyFormat& format) {
  const Loaded loaded = load(data, fields, format);
  if (loaded.failure) ADD_FAILURE() << loaded.failure->error.message;
  return loaded.rows;
}

std::string error_of(std::string_view data, const CopyFormat& format = csv(), const Schema& fields = people()) {
  const std::optional<CopyFailure> failure = load(data, fields, format).failure;
  if (!failure) return "no error";
  return failure->error.code + " " + failure->error.message + " / line " + std::to_string(failure->line) +
         failure->detail;
}

testing::AssertionResult hints_at(std::string_view words, std::string_view data, const CopyFormat& format = csv()) {
  const std::optional<CopyFailure> failure = load(data, people(), format).failure;
  if (failure && failure->error.hint.find(words) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << (failure ? "the hint is: " + failure->error.hint : "the data loaded");
}

TEST(CopyDecoder, TextEscapes) {
  EXPECT_EQ(rows_of("\\N\t\\\\N\n\\b\\f\\n\\r\\t\\v\t\\101\\x41\\xg\\q\\\t\\\n\n", text_columns(2), {}),
            (Rows{{kNull, "\\N"}, {"\b\f\n\r\t\v", "AAxgq\t\n"}}));
}

TEST(CopyDecoder, CsvQuotesAndNulls) {
  EXPECT_EQ(rows_of(",\"\"\n\"a,\"\"\r\nb\", x\"y,\"z\n", text_columns(2), csv()),
            (Rows{{kNull, ""}, {"a,\"\r\nb", " xy,z"}}));
  CopyFormat format = csv();
  format.force_not_null = {0, 2};
  format.force_null = {1, 2};
  EXPECT_EQ(rows_of(",,\n\"\",\"\",\"\"\n", text_columns(3), format), (Rows{{"", kNull, ""}, {"", kNull, kNull}}));
}

TEST(CopyDecoder, EveryTypeInEveryRowOfManyBlocks) {
  const Schema fields = schema_of({TypeId::Bool,
                                   TypeId::Int16,
                                   TypeId::Int64,
                                   TypeId::Float64,
                                   {TypeId::Numeric, 5, 2},
                                   {TypeId::Varchar, 2},
                                   TypeId::Date,
                                   {TypeId::Timestamp, 1},
                                   TypeId::Interval});
  const Row expected = {"t", "7", "-12", "1.5", "2.35", "éé", "2024-02-29", "2024-02-29 10:00:00.3", "1 day"};
  constexpr size_t kPairs = 4000;
  std::string data;
  for (size_t i = 0; i < kPairs; ++i) {
    data += "t,7,-12,1.5,2.35,éé,2024-02-29,2024-02-29 10:00:00.3,1 day\r\n";
    data += "yes, +7 ,\"-12\",15e-1,2.345,éé  ,\"2024-2-29\",\"2024-02-29T10:00:00.26\",\"1 day\"\r\n";
  }
  EXPECT_TRUE(rows_of(data, fields, csv()) == Rows(2 * kPairs, expected));
  EXPECT_EQ(error_of(data + "t,7,x\r\n" + data, csv(), fields),
            "22P02 invalid input syntax for type bigint: \"x\" / line 8001, column c: \"x\"");
}

TEST(CopyDecoder, FilesAsPeopleSaveThem) {
  for (const char* data :
       {"a,b\n1,x\n2,y\n", "a,b\r\n1,x\r\n2,y\r\n", "a,b\r1,x\r2,y\r", "a,b\n1,x\n2,y", "a,b\r1,x\r2,y",
        "a,b\r\n1,x\n2,\"y\"\r\n", "\xef\xbb\xbf\"a\",b\r\n1,x\r\n2,y", "a,b\n\n1,x\r\n\r\n2,y\n\n\n",
        "a,b\n1,x\n2,y\n\\.\nignored\"\n", "a,b\r\n1,x\r\n2,y\r\n\\."}) {
    EXPECT_EQ(rows_of(data, people(), csv_with(CopyFormat::Header::Match)), (Rows{{"1", "x"}, {"2", "y"}})) << data;
  }
  for (const char* data : {"", "\xef\xbb\xbf", "\\.\n"}) EXPECT_EQ(rows_of(data, text_columns(1), csv()), Rows{});
}

TEST(CopyDecoder, AnEmptyLineIsARowOfOneColumnOrNone) {
  EXPECT_EQ(rows_of("x\r\n\r\n\"\\.\"\r\n", text_columns(1), csv()), (Rows{{"x"}, {kNull}, {"\\."}}));
  EXPECT_EQ(rows_of("x\n\n", text_columns(1), {}), (Rows{{"x"}, {""}}));
  EXPECT_EQ(rows_of("\n\n", {}, {}), Rows(2));
}

TEST(CopyDecoder, ErrorsAreThoseOfPostgreSql) {
  EXPECT_EQ(error_of("1,x\n2\n"), R"(22P04 missing data for column "b" / line 2: "2")");
  EXPECT_EQ(error_of("x,y,z\n"), R"(22P04 extra data after last expected column / line 1: "x,y,z")");
  EXPECT_EQ(error_of("1,x\n2,\"\n\"\n3,toolong\nx,y\n"),
            R"(22001 value too long for type character varying(5) / line 4, column b: "toolong")");
  EXPECT_EQ(error_of("3000000000,toolong\n"),
            R"(22003 value "3000000000" is out of range for type integer / line 1, column a: "3000000000")");
  EXPECT_EQ(error_of("1,\"x"), R"(22P04 unterminated CSV quoted field / line 1: "1,"x")");
  EXPECT_EQ(error_of("1,x\n2,y\r3,z\n"), "22P04 unquoted carriage return found in data / line 2");
  EXPECT_EQ(error_of("1\tx\r2\ty\n", {}), "22P04 literal newline found in data / line 2");
  EXPECT_EQ(error_of("1,x\n2,\xe9ve\n"), R"(22021 invalid byte sequence for encoding "UTF8": 0xe9 0x76 0x65 / line 2)");
  EXPECT_EQ(error_of("1\t\\0\n", {}), "22021 invalid byte sequence for encoding \"UTF8\": 0x00 / line 1: \"1\t\\0\"");
  EXPECT_TRUE(error_of("1\tx\\.y\n", {}).starts_with("22P04 end-of-copy marker corrupt / line 1"));
}

TEST(CopyDecoder, HeaderMatch) {
  const CopyFormat format = csv_with(CopyFormat::Header::Match);
  EXPECT_EQ(error_of("a\n", format), R"(22P04 wrong number of fields in header line: got 1, expected 2 / line 1: "a")");
  EXPECT_EQ(error_of("a,B\n", format),
            R"(22P04 column name mismatch in header line field 2: got "B", expected "b" / line 1: "a,B")");
  EXPECT_EQ(error_of("a,\n", format),
            R"~(22P04 column name mismatch in header line field 2: got null value (""), expected "b" / line 1: "a,")~");
}

TEST(CopyDecoder, NotNullIsCheckedAfterEveryValue) {
  Schema fields = people();
  fields[0].nullable = false;
  EXPECT_EQ(error_of(",x\n", csv(), fields),
            R"(23502 null value in column "a" of relation "t" violates not-null constraint / line 1: ",x")");
  EXPECT_EQ(load(",x\n", fields, csv()).failure->error.detail, "Failing row contains (null, x).");
  EXPECT_TRUE(error_of(",toolong\n", csv(), fields).starts_with("22001"));
}

TEST(CopyDecoder, HintsNameTheCause) {
  EXPECT_TRUE(hints_at("DELIMITER ';'", "1;x\n"));
  EXPECT_TRUE(hints_at("DELIMITER E'\\t'", "1\tx\n"));
  EXPECT_TRUE(hints_at("FORMAT csv", "1,x\n", {}));
  EXPECT_TRUE(hints_at("DELIMITER ';'", "a;b\n", csv_with(CopyFormat::Header::Match)));
  EXPECT_TRUE(hints_at("HEADER", "A,B\n1,x\n"));
  EXPECT_TRUE(hints_at("order: (b, a)", "B,a\n1,2\n", csv_with(CopyFormat::Header::Present)));
  EXPECT_TRUE(hints_at("empty lines", "\na,b\n", csv_with(CopyFormat::Header::Present)));
  EXPECT_TRUE(hints_at("separator", "sep=;\n1;x\n"));
  EXPECT_TRUE(hints_at("empty row", "1,x\n,,,\n"));
  EXPECT_TRUE(hints_at("NULL 'NA'", "NA,x\n"));
  EXPECT_TRUE(hints_at("FORCE_NULL", "\"\",x\n"));
  EXPECT_TRUE(hints_at("thousands", "\"1,000\",x\n"));
  EXPECT_TRUE(hints_at("never closed", "1,5\"\n2,y\n"));
  EXPECT_TRUE(hints_at("byte order mark", "1,x\n\xef\xbb\xbf"s + "2,y\n"));
  EXPECT_TRUE(hints_at("Latin-1", "1,Zo\xeb\n"));
  EXPECT_TRUE(hints_at("UTF-16", "\xff\xfe,\0\r\0\n\0"s, csv_with(CopyFormat::Header::Present)));
  EXPECT_TRUE(hints_at("UTF-16LE", "1\0,\0x\0\n\0"s));
  EXPECT_TRUE(hints_at("UTF-16BE", "\0x\0,\0x\0\n"s));
  EXPECT_TRUE(hints_at("\\\\", "1\tC:\\\r\n", {}));
  EXPECT_TRUE(hints_at("gzip", "\x1f\x8b\x08\0"s));
}

TEST(CopyDecoder, RecordsHaveALimit) {
  const std::string longest(CopySplitter::kMaxRecordBytes, 'x');
  const Schema fields = text_columns(1);
  EXPECT_TRUE(rows_of("a\r\n" + longest + "\r\nb", fields, csv()) == (Rows{{"a"}, {longest}, {"b"}}));
  for (const std::string& data : {"a\n" + longest + "x\nb\n", "a\n\"" + longest + longest.substr(0, 1 << 20)}) {
    EXPECT_TRUE(
        error_of(data, csv(), fields).starts_with("54000 COPY record is longer than the limit of 64 MB / line 2"));
  }
}

TEST(CopyDecoder, LineOfRowCountsWhatIsNoRow) {
  const CopyDecoder decoder("t", people(), csv_with(CopyFormat::Header::Present));
  const CopyBlock block{"a,b\n1,x\n\n2,\"\n\"\n3,z\n", true};
  EXPECT_EQ(decoder.line_of_row(block, 0), 2);
  EXPECT_EQ(decoder.line_of_row(block, 1), 5);
  EXPECT_EQ(decoder.line_of_row(block, 2), 6);
}

/// Fields that are all alike are read in vectors, which one that is nearly like them must not pass.
TEST(CopyDecoder, OneOddFieldAmongAlikeOnesReadsAsItDoesAlone) {
  const Type millis(TypeId::Timestamp, 3);
  const auto minute = [](const std::vector<std::string>& ends) {
    std::vector<std::string> times{"2024-03-01 10:01:05", "2024-03-01T10:00:05", "1969-12-31 23:59:01.5"};
    for (const std::string& end : ends) times.push_back("1969-12-31 23:58" + end);
    return times;
  };
  const std::vector<std::string> numbers{"0", "99999999", "100000000", "-1", "+1", " 1", "1 ", "1a", "1.0", "/", ":"};
  const std::vector<std::string> times =
      minute({"", ":", ":5", ":59", ":60", ":61", ":05.", ":05.1", ":05.1234", ":05.9995", ":05.12345", ":05;1",
              ".05.1", ":0a", ":05.a", ":05 ", ":05Z", ":05+01", ":05.1234567890123456789012345"});
  const std::tuple<Type, std::string, std::vector<std::string>> kinds[] = {
      {TypeId::Int32, "42", numbers},
      {TypeId::Int64, "12345678", numbers},
      {millis, "1969-12-31 23:58:07.25", times},
      {TypeId::Timestamp, "1969-12-31 23:58:07", times}};
  for (const auto& [type, usual, odd_ones] : kinds) {
    for (const std::string& odd : odd_ones) {
      for (const size_t place : {0, 1, 77, 127, 299}) {
        SCOPED_TRACE(odd);
        std::string data;
        for (size_t row = 0; row < 300; ++row) data += (row == place ? odd : usual) + "\n";
        const Loaded loaded = load(data, schema_of({type}), csv());
        try {
          Rows expected(300, {to_text(parse_value(type, usual))});
          expected[place] = {to_text(parse_value(type, odd))};
          EXPECT_TRUE(loaded.rows == expected);
        } catch (const Error&) {
          ASSERT_TRUE(loaded.failure);
          EXPECT_EQ(loaded.failure->line, place + 1);
        }
      }
    }
  }
}

}  // namespace
}  // namespace freshet::copy_testing
