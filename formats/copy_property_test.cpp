// The splitter and decoder against a decoder that reads the whole of the data a byte at a time.

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "common/utf8.h"
#include "formats/copy_encoder.h"
#include "formats/copy_testing.h"

namespace freshet::copy_testing {
namespace {

using namespace std::string_view_literals;

/// Reads text columns. It gives the rows before the first bad record, and the lines that it spans.
class NaiveDecoder {
 public:
  NaiveDecoder(std::string_view data, size_t columns, CopyFormat format) : rest_(data), format_(std::move(format)) {
    take("\xef\xbb\xbf");
    for (bool header = format_.header != CopyFormat::Header::None; !rest_.empty(); header = false) {
      const std::string_view start = rest_;
      Row row;
      const bool sound = read_record(row);
      if (record_ == "\\." && sound) break;
      const bool blank = record_.empty() && columns > 1;
      const bool fits = header ? !blank : blank || (row.size() == columns && !bad_escape_);
      if (!sound || !fits || find_invalid_utf8(record_)) {
        const auto line_at = [&](const char* byte) -> uint64_t {
          return 1 + std::count(data.data(), byte, line_end_ != 0 ? line_end_ : '\n');
        };
        bad_lines = {line_at(start.data()), line_at(sound ? record_.data() + record_.size() : rest_.data())};
        break;
      }
      if (!header && !blank) rows.push_back(row);
    }
  }

  Rows rows;
  std::optional<std::pair<uint64_t, uint64_t>> bad_lines;

 private:
  bool take(std::string_view prefix) {
    const bool found = rest_.starts_with(prefix);
    if (found) rest_.remove_prefix(prefix.size());
    return found;
  }

  char next() {
    const char byte = rest_.front();
    rest_.remove_prefix(1);
    return byte;
  }

  bool read_record(Row& row) {
    const char* const start = rest_.data();
    bad_escape_ = false;
    do {
      if (!read_field(row)) return false;
    } while (take({&format_.delimiter, 1}));
    record_ = {start, rest_.data()};
    if (rest_.empty()) return true;
    if (line_end_ == 0) line_end_ = rest_.starts_with("\r\n") ? '\n' : rest_.front();
    if (line_end_ == '\r') return take("\r");
    return take("\n") || take("\r\n") || (take("\r") && rest_.empty());
  }

  bool read_field(Row& row) {
    const bool csv = format_.kind == CopyFormat::Kind::Csv;
    const char* const start = rest_.data();
    std::string value;
    while (!rest_.empty() && rest_[0] != format_.delimiter && rest_[0] != '\n' && rest_[0] != '\r') {
      const char byte = next();
      if (byte != (csv ? format_.quote : '\\')) {
        value += byte;
      } else if (!(csv ? read_quoted(value) : read_escape(value))) {
        return false;
      }
    }
    const bool bare_null = std::string_view(start, rest_.data()) == format_.null;
    const auto listed = [&](const auto& columns) { return std::ranges::count(columns, row.size()) > 0; };
    const bool null = bare_null ? !listed(format_.force_not_null) : value == format_.null && listed(format_.force_null);
    bad_escape_ |= find_invalid_utf8(value).has_value() && !csv;
    row.push_back(null ? std::nullopt : std::optional(value));
    return true;
  }

  bool read_quoted(std::string& value) {
    while (!rest_.empty()) {
      const char byte = next();
      if (byte == format_.escape && (rest_.starts_with(format_.quote) || rest_.starts_with(format_.escape))) {
        value += next();
      } else if (byte == format_.quote) {
        return true;
      } else {
        value += byte;
      }
    }
    return false;
  }

  bool read_escape(std::string& value) {
    if (rest_.empty() || (line_end_ != '\r' && (rest_ == "\r" || rest_.starts_with("\r\n")))) {
      bad_escape_ = true;
      return !rest_.empty();
    }
    const auto digits = [&](std::string_view allowed, size_t most) {
      std::string found;
      while (found.size() < most && !rest_.empty() && allowed.find(rest_[0]) != allowed.npos) found += next();
      return found;
    };
    if (const std::string octal = digits("01234567", 3); !octal.empty()) {
      value += static_cast<char>(std::stoi(octal, nullptr, 8));
    } else if (take("x")) {
      const std::string hex = digits("0123456789abcdefABCDEF", 2);
      value += hex.empty() ? 'x' : static_cast<char>(std::stoi(hex, nullptr, 16));
    } else {
      const char letter = next();
      const size_t control = "bfnrtv"sv.find(letter);
      bad_escape_ |= letter == '.';
      value += control != std::string_view::npos ? "\b\f\n\r\t\v"[control] : letter;
    }
    return true;
  }

  std::string_view rest_;
  CopyFormat format_;
  std::string_view record_;
  char line_end_ = 0;
  bool bad_escape_ = false;
};

class CopyProperty : public testing::Test {
 protected:
  size_t below(size_t limit) { return random_() % limit; }
  std::string pick(std::initializer_list<std::string_view> choices) {
    return std::string(choices.begin()[below(choices.size())]);
  }

  std::string fragment() {
    return pick({"a",    "n",
                 "x",    "7",
                 "41",   "NULL",
                 "N",    ".",
                 " ",    ",",
                 ";",    "\t",
                 "\n",   "\r",
                 "\r\n", "\"",
                 "'",    "\\",
                 "\\.",  "é",
                 "😀",   "a run of bytes that is longer than a short string"});
  }

  CopyFormat some_format(size_t columns) {
    CopyFormat format = below(3) == 0 ? CopyFormat{} : csv();
    if (below(3) == 0) format.delimiter = ';';
    if (below(3) == 0) format.null = "NULL";
    if (below(4) == 0) format.header = CopyFormat::Header::Present;
    if (format.kind == CopyFormat::Kind::Text) return format;
    if (below(4) == 0) format.quote = '\'';
    format.escape = below(3) == 0 ? '\\' : format.quote;
    if (below(4) == 0) format.force_quote = {static_cast<uint32_t>(below(columns))};
    return format;
  }

  Rows some_rows(size_t count, size_t columns) {
    Rows rows(count, Row(columns));
    for (Row& row : rows) {
      for (std::optional<std::string>& value : row) {
        if (below(8) == 0) continue;
        value = "";
        for (size_t left = below(5); left > 0; --left) *value += fragment();
      }
    }
    return rows;
  }

  static std::string encode(const Rows& rows, size_t columns, const CopyFormat& format, std::string_view line_end) {
    const Schema fields = text_columns(columns);
    CopyEncoder encoder(format);
    std::string data;
    const auto end_line = [&] { data.replace(data.size() - 1, 1, line_end); };
    if (format.header != CopyFormat::Header::None) {
      encoder.append_header(data, fields);
      end_line();
    }
    for (const Row& row : rows) {
      std::vector<Value> values;
      for (const auto& text : row) values.push_back(text ? Value::text(*text) : Value(TypeId::Text));
      Arena arena;
      encoder.append_row(data, Batch::of_rows(fields, {&values, 1}, arena), 0);
      end_line();
    }
    return data;
  }

  /// Damages some of the last `reach` bytes, and compares the two decoders. Says whether the data loaded.
  bool check_damaged(Rows rows, size_t columns, size_t reach) {
    CopyFormat format = some_format(columns);
    const std::string line_end = pick({"\n", "\n", "\r\n", "\r"});
    std::string data = pick({"", "", "\xef\xbb\xbf"}) + encode(rows, columns, format, line_end);
    for (size_t left = below(4); left > 0; --left) {
      const std::string added =
          below(2) == 0 ? fragment() : pick({"", line_end, line_end + "\\." + line_end, "\xe9", "\0"sv});
      data.replace(data.size() - below(std::min(reach, data.size()) + 1), below(2), added);
    }
    if (below(4) == 0 && !data.empty()) data.pop_back();
    if (format.kind == CopyFormat::Kind::Csv) {
      if (below(4) == 0) format.force_null = {0};
      if (below(4) == 0) format.force_not_null = {0};
    }

    SCOPED_TRACE(testing::PrintToString(data.substr(data.size() - std::min(reach, data.size()))));
    const NaiveDecoder expected(data, columns, format);
    size_t head = data.size() - std::min(reach, data.size());
    const Loaded loaded = load(data, text_columns(columns), format, [&] { return std::exchange(head, below(9)); });
    EXPECT_TRUE(loaded.rows == expected.rows);
    EXPECT_EQ(loaded.failure.has_value(), expected.bad_lines.has_value());
    if (loaded.failure && expected.bad_lines) {
      EXPECT_NE(loaded.failure->error.code, sqlstate::kInternalError);
      EXPECT_GE(loaded.failure->line, expected.bad_lines->first);
      EXPECT_LE(loaded.failure->line, expected.bad_lines->second);
    }
    blocks_ += loaded.blocks;
    return !loaded.failure;
  }

  size_t blocks_ = 0;

 private:
  std::mt19937_64 random_{static_cast<uint64_t>(1 + GTEST_FLAG_GET(random_seed))};
};

TEST_F(CopyProperty, WhatIsWrittenReadsBack) {
  for (int round = 0; round < 1000 && !HasFailure(); ++round) {
    const size_t columns = 1 + below(4);
    CopyFormat format = some_format(columns);
    // In the text format nothing can tell a value from a NULL that is spelled the same.
    if (format.kind == CopyFormat::Kind::Text) format.null = "\\N";
    const Rows rows = some_rows(round == 0 ? 40'000 : below(20), columns);
    const Loaded loaded =
        load(encode(rows, columns, format, pick({"\n", "\r\n", "\r"})), text_columns(columns), format);
    EXPECT_FALSE(loaded.failure);
    EXPECT_EQ(loaded.rows, rows);
  }
}

TEST_F(CopyProperty, DamagedDataReadsAsItDoesNaively) {
  constexpr int kRounds = 6000;
  int loaded = 0;
  for (int round = 0; round < kRounds && !HasFailure(); ++round) {
    const size_t columns = 1 + below(3);
    loaded += check_damaged(some_rows(below(8), columns), columns, 4000) ? 1 : 0;
  }
  EXPECT_GT(loaded, kRounds / 4);
  EXPECT_LT(loaded, kRounds * 3 / 4);
}

TEST_F(CopyProperty, BlocksMayEndAnywhere) {
  constexpr size_t kRounds = 150;
  for (size_t round = 0; round < kRounds && !HasFailure(); ++round) {
    const size_t columns = 1 + below(2);
    Rows rows = some_rows(12, columns);
    rows[below(2)][0] = std::string(CopySplitter::kBlockBytes - below(100), 'f');
    check_damaged(rows, columns, 400);
  }
  EXPECT_GT(blocks_, kRounds * 3 / 2);
}

}  // namespace
}  // namespace freshet::copy_testing
