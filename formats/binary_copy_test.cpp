#include "formats/binary_copy.h"

#include <gtest/gtest.h>

#include "formats/copy_encoder.h"
#include "functions/text_form.h"

namespace freshet {
namespace {

std::string from_hex(const std::string& hex) {
  return std::string(parse_value(TypeId::Bytea, "\\x" + hex).as<String>().view());
}

Schema fields() { return {{"id", TypeId::Int32, false}, {"note", {TypeId::Varchar, 3}}}; }

// What PostgreSQL 15 sends for the rows (1, 'ab') and (2, NULL).
constexpr const char* kHeader = "5047434f50590aff0d0a00 00000000 00000000";
constexpr const char* kRows = "0002 00000004 00000001 00000002 6162 0002 00000004 00000002 ffffffff";

std::string after_rows(const std::string& hex) { return from_hex(std::string(kHeader) + kRows + hex); }

/// The rows as text, or the error and its place.
std::string load(std::string_view data, size_t piece, size_t* blocks = nullptr) {
  BinaryCopySplitter splitter(fields().size());
  const BinaryCopyDecoder decoder("t", fields());
  std::string text;
  uint64_t lines = 0;
  const auto decode = [&](const std::optional<CopyBlock>& block) {
    if (!block) return;
    Arena arena;
    DecodedBlock decoded = decoder.decode(*block, arena);
    if (auto& failure = decoded.failure) {
      throw std::move(failure->error).with_context(" at " + std::to_string(lines + failure->line) + failure->detail);
    }
    for (size_t row = 0; row < decoded.rows.size; ++row) {
      text += to_text(decoded.rows.value(row, 0)) + " " + to_text(decoded.rows.value(row, 1)) + ";";
    }
    lines += decoded.lines;
    if (blocks != nullptr) ++*blocks;
  };
  try {
    for (size_t at = 0; at < data.size(); at += piece) decode(splitter.feed(data.substr(at, piece)));
    decode(splitter.finish());
  } catch (const Error& error) {
    return error.code + error.context;
  }
  return text;
}

void expect_in_any_pieces(const std::string& data, std::string_view expected) {
  for (size_t piece = 1; piece <= data.size() + 1; ++piece) ASSERT_EQ(load(data, piece), expected) << piece;
}

TEST(BinaryCopyFormat, WritesWhatPostgresWrites) {
  Arena arena;
  const std::vector<std::vector<Value>> rows{{Value::of(TypeId::Int32, 1), Value::text("ab", fields()[1].type)},
                                             {Value::of(TypeId::Int32, 2), Value(fields()[1].type)}};
  const Batch batch = Batch::of_rows(fields(), rows, arena);
  for (const size_t count : {0, 2}) {
    CopyEncoder encoder({.kind = CopyFormat::Kind::Binary});
    std::string out;
    for (size_t row = 0; row < count; ++row) encoder.append_row(out, batch, row);
    encoder.append_trailer(out);
    EXPECT_EQ(out, from_hex(std::string(kHeader) + (count > 0 ? kRows : "") + "ffff"));
  }
}

TEST(BinaryCopyFormat, ReadsWithOrWithoutTrailerAndExtension) {
  expect_in_any_pieces(after_rows("ffff"), "1 ab;2 null;");
  expect_in_any_pieces(after_rows(""), "1 ab;2 null;");
  expect_in_any_pieces(from_hex(std::string("5047434f50590aff0d0a00 00000001 00000003 ffffff") + kRows),
                       "1 ab;2 null;");
  expect_in_any_pieces(from_hex(kHeader), "");
}

TEST(BinaryCopyFormat, RefusesBadHeaders) {
  expect_in_any_pieces("", "22P04");
  expect_in_any_pieces("1\tab\n2\tcd\n3\tef\n4\tgh\n", "22P04");
  for (const char* rest : {"0000", "00010000 00000000", "00000000 ffffffff", "00000000 00000002 00"}) {
    expect_in_any_pieces(from_hex(std::string("5047434f50590aff0d0a00") + rest), "22P04");
  }
}

TEST(BinaryCopyFormat, NamesTheRowAndColumnOfTheFirstFault) {
  const std::pair<const char*, const char*> cases[] = {
      {"ffff 00", "22P04 at 3"},
      {"00", "22P04 at 3"},
      {"0003 ffffffff", "22P04 at 3"},
      {"0002 fffffffe", "22P04 at 3, column id"},
      {"0002 7fffffff", "54000 at 3, column id"},
      {"0002 00000004 00000003 00000002 61", "22P04 at 3, column note"},
      {"0002 00000002 0003 ffffffff 0001", "08P01 at 3, column id"},
      {"0002 00000008 0000000000000003 ffffffff", "22P03 at 3, column id"},
      {"0002 00000004 00000003 00000001 ff", "22021 at 3, column note"},
      {"0002 00000004 00000003 00000004 61626364", "22001 at 3, column note"},
      {"0002 ffffffff ffffffff", "23502 at 3"}};
  for (const auto& [hex, expected] : cases) expect_in_any_pieces(after_rows(hex), expected);
}

TEST(BinaryCopyFormat, CountsRowsAcrossBlocks) {
  constexpr size_t kCopies = 30'000;
  const std::string rows = from_hex(kRows);
  std::string data = from_hex(kHeader);
  std::string expected;
  for (size_t i = 0; i < kCopies; ++i) {
    data += rows;
    expected += "1 ab;2 null;";
  }
  size_t blocks = 0;
  EXPECT_TRUE(load(data, 8191, &blocks) == expected);
  EXPECT_GT(blocks, 2U);
  EXPECT_EQ(load(data + from_hex("0001"), 8191), "22P04 at " + std::to_string(2 * kCopies + 1));
}

}  // namespace
}  // namespace freshet
