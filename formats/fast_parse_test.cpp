#include "formats/fast_parse.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "functions/text_form.h"

namespace freshet {
namespace {

/// Whether the fast path took `text`. If it did, it must agree with the general parser.
template <class Fast>
bool takes(Fast& fast, Type type, const std::string& text) {
  const std::string padded = text + std::string(kFastParseReach, '1');
  typename Fast::Datum datum{};
  if (!fast(padded.data(), text.size(), &datum)) return false;
  try {
    EXPECT_TRUE(Value::of(type, datum) == parse_value(type, text)) << text;
  } catch (const Error& error) {
    ADD_FAILURE() << error.message;
  }
  return true;
}

/// The fast path must take each of `spellings`, and be right about whatever it takes that is close to them.
template <class Fast>
void check_around(Fast fast, Type type, const std::vector<std::string>& spellings) {
  constexpr std::string_view kBytes = "0123456789-+:./ TZe\x01\x7f";
  std::mt19937 random(1);
  for (const std::string& spelling : spellings) {
    EXPECT_TRUE(takes(fast, type, spelling)) << spelling;
    for (int round = 0; round < 3000; ++round) {
      std::string text = spelling;
      for (size_t left = 1 + random() % 2; left > 0; --left) {
        const size_t at = random() % (text.size() + 1);
        const size_t removed = random() % 4 != 0 ? 1 : 0;
        const size_t added = random() % 4 != 0 ? 1 : 0;
        text.replace(at, removed, added, kBytes[random() % kBytes.size()]);
      }
      takes(fast, type, text);
    }
  }
}

TEST(FastParse, Integers) {
  check_around(FastInteger<int16_t>(), TypeId::Int16, {"0", "-1", "32767", "-32768"});
  check_around(FastInteger<int32_t>(), TypeId::Int32, {"12345678", "2147483647", "-2147483648"});
  check_around(FastInteger<int64_t>(), TypeId::Int64, {"007", "1234567890123456", "-922337203685477580"});
}

TEST(FastParse, Timestamps) {
  for (const Type type : {Type(TypeId::Timestamp), Type(TypeId::Timestamp, 3), Type(TypeId::TimestampTz)}) {
    check_around(
        FastTimestamp(type), type,
        {"1970-01-01 00:00:00", "2024-02-29T23:59:59.5", "0001-01-01 00:00:00.001", "9999-12-31 20:50:50.999"});
  }
  const Type zoned(TypeId::TimestampTz);
  check_around(FastTimestamp(zoned), zoned,
               {"2024-03-10T01:02:03Z", "2024-03-10 01:02:03.123456+05:30", "1969-12-31 23:59:59.9-11"});
}

TEST(FastParse, Dates) {
  check_around(FastDate(), TypeId::Date, {"0001-01-01", "2024-02-29", "9999-12-31"});
  FastDate fast;
  for (const auto& [year, length] : {std::pair(1900, 365), {2000, 366}, {2023, 365}, {2024, 366}}) {
    int days = 0;
    for (int i = 0; i < 14 * 33; ++i) {
      days += takes(fast, TypeId::Date, fmt::format("{}-{:02}-{:02}", year, i / 33, i % 33)) ? 1 : 0;
    }
    EXPECT_EQ(days, length);
  }
}

TEST(FastParse, TextIsLaidOutAsTheConstructorDoesIt) {
  const std::string text = "abcdefghijklmnopqrstuvwxyz0123456789";
  for (size_t size = 0; size <= 20; ++size) {
    String datum;
    EXPECT_EQ(FastText({TypeId::Varchar, 16})(text.data(), size, &datum), size <= 16);
    const String expected({text.data(), size});
    EXPECT_EQ(datum.word(0), expected.word(0));
    EXPECT_EQ(datum.word(1), expected.word(1));
  }
}

}  // namespace
}  // namespace freshet
