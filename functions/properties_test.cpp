// What PostgreSQL cannot vouch for: our own functions, limits and registry, and the algebra of accumulators.

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <random>
#include <set>

#include "functions/calendar.h"
#include "functions/testing.h"

namespace freshet::functions {
namespace {

using enum TypeId;

const Accumulator& invertible(std::string_view name, TypeId parameter) {
  return **std::ranges::find_if(find_accumulators(name), [&](const Accumulator* accumulator) {
    return accumulator->parameter == parameter && accumulator->invertible;
  });
}

TEST(Registry, HotFunctionsHaveExportedSymbols) {
  const auto exported = [](auto* function) {
    Dl_info info{};
    void* address = reinterpret_cast<void*>(function);
    return dladdr(address, &info) != 0 && info.dli_saddr == address;
  };
  for (const char* name : {"=", "<", "+", "-", "*", "/", "%", "not", "$window_start", "$window_end", "$window_time"}) {
    ASSERT_FALSE(find_functions(name).empty()) << name;
    for (const ScalarFunction* function : find_functions(name)) {
      const auto is_cold = [](TypeId id) { return id == TypeId::Time || Type(id).layout() == Layout::Composite; };
      EXPECT_TRUE(exported(function->call) || std::ranges::any_of(function->parameters, is_cold)) << name;
    }
  }
  EXPECT_TRUE(exported(find_cast(Int32, Int64)->function->call));
  for (const char* name : {"count", "sum", "avg", "bool_and"}) {
    for (const Accumulator* entry : find_accumulators(name))
      EXPECT_TRUE(exported(entry->add) && exported(entry->merge));
  }
}

TEST(Registry, DerivesPropertiesFromSignatures) {
  EXPECT_FALSE(find_function("<", std::array{Int32, Int64})->can_fail);
  EXPECT_TRUE(find_function("+", std::array{Int32, Int64})->can_fail);
  EXPECT_TRUE(find_function("extract", std::array{Text, TypeId::Date})->returns_null);
  EXPECT_FALSE(find_function("now", {})->immutable);
  EXPECT_EQ(find_function("-", std::array{TypeId::TimestampTz, TypeId::Interval})->monotone_in, 0U);
  EXPECT_EQ(find_cast(Bool, TypeId::Date), nullptr);
  EXPECT_FALSE(find_accumulators("count")[0]->returns_null);
  std::set<std::pair<std::vector<TypeId>, TypeId>> casts;
  for (const ScalarFunction* cast : find_functions("$cast")) {
    EXPECT_TRUE(casts.emplace(cast->parameters, cast->result).second);
    EXPECT_EQ(find_cast(cast->parameters[0], cast->result)->function, cast);
  }
}

TEST(Calendar, AgreesWithTheStandardLibrary) {
  for (int day = -2'500'000; day < 3'000'000; day += 97) {
    const std::chrono::year_month_day expected{std::chrono::sys_days(std::chrono::days(day))};
    const CivilDate date = to_civil(day);
    ASSERT_TRUE(date.year == int{expected.year()} && std::chrono::month(date.month) == expected.month() &&
                std::chrono::day(date.day) == expected.day() && to_days(date) == day)
        << day;
  }
}

TEST(Windows, HoldTheirTimeAndLieOnTheGrid) {
  std::mt19937_64 random(1);
  const auto point = [](std::string_view name, int64_t time, int64_t size, int64_t offset) {
    CallContext context;
    const void* arguments[] = {&time, &size, &offset};
    int64_t result = 0;
    EXPECT_EQ(find_function(name, std::array{TypeId::Timestamp, Int64, Int64})->call(context, &result, arguments),
              Outcome::Value);
    return result;
  };
  for (int i = 0; i < 2000; ++i) {
    const auto time = static_cast<int64_t>(random() % 2001) - 1000;
    const auto size = static_cast<int64_t>(random() % 50) + 1;
    const auto offset = static_cast<int64_t>(random() % 201) - 100;
    int64_t start = time;
    while ((start - offset) % size != 0) --start;
    ASSERT_EQ(point("$window_start", time, size, offset), start);
    ASSERT_EQ(point("$window_end", time, size, offset), start + size);
    ASSERT_EQ(point("$window_time", time, size, offset), start + size - 1000);
  }
  EXPECT_EQ(point("$window_end", kTimeInfinity, 10, 3), kTimeInfinity);
  EXPECT_EQ(point("$window_start", kTimeMinusInfinity, 10, 3), kTimeMinusInfinity);
  EXPECT_EQ(call("$window_end", {TypeId::Timestamp, Int64, Int64}, {"2024-01-01", "9223372036854775807", "0"}),
            "!22008");
  EXPECT_EQ(call("$window_end", {TypeId::Timestamp, Int64, Int64}, {"2024-01-01", "0", "0"}), "!22023");
}

TEST(Modifiers, RoundAndCutAsInPostgres) {
  EXPECT_EQ(call("$fit", {Numeric, Int32, Int32}, {"-1.005", "5", "2"}), "=-1.01");
  EXPECT_EQ(call("$fit", {Numeric, Int32, Int32}, {"999.995", "5", "2"}), "!22003");
  EXPECT_EQ(call("$fit", {Numeric, Int32, Int32}, {"1000.00", "5", "2"}), "!22003");
  EXPECT_EQ(call("$fit", {Numeric, Int32, Int32}, {"9949", "2", "-2"}), "=9900");
  EXPECT_EQ(call("$fit", {Text, Int32}, {"abcd", "3"}), "!22001");
  EXPECT_EQ(call("$truncate", {Text, Int32}, {"éé€x", "3"}), "=éé€");
}

TEST(Limits, AreErrors) {
  EXPECT_EQ(call("repeat", {Text, Int32}, {"ab", "2147483647"}), "!54000");
  EXPECT_EQ(call("lpad", {Text, Int32}, {"ab", "2147483647"}), "!54000");
  EXPECT_EQ(read(Numeric, "1e99999999999999999999"), "!22003");
  EXPECT_EQ(read(TypeId::Timestamp, "294246-12-31 23:59:59.999999"), "=294246-12-31 23:59:59.999999");
  EXPECT_EQ(read(TypeId::Timestamp, "294247-01-01"), "!22008");
  EXPECT_EQ(read(TypeId::Timestamp, "now"), "!0A000");
}

TEST(Zones, AreOnlyThoseOfTheDatabase) {
  const auto in_zone = [](const std::string& name) {
    return call("timezone", {Text, TypeId::Timestamp}, {name, "2024-01-01"});
  };
  EXPECT_EQ(in_zone("asia/TOKYO"), "=2023-12-31 15:00:00+00");
  for (const char* name :
       {"/usr/share/zoneinfo/Asia/Tokyo", "Asia/../Asia/Tokyo", "./UTC", "localtime", "right/UTC", "Asia"}) {
    EXPECT_EQ(in_zone(name), "!22023") << name;
  }
  EXPECT_EQ(in_zone("CET-1CEST,M3.5.0,M10.5.0/3"), "!0A000");
}

TEST(Regex, TakesLinearTimeOrRefuses) {
  EXPECT_EQ(call("~", {Text, Text}, {std::string(1 << 16, 'a'), "^(a*)*b$"}), "=f");
  for (const char* pattern : {R"((a)\1)", "a(?=b)", "(?<!a)b", R"(\ma)", "(?b)a"}) {
    EXPECT_EQ(call("~", {Text, Text}, {"a", pattern}), "!0A000") << pattern;
  }
  for (const std::string& pattern :
       {std::string(20'000, '('), std::string(40'000, 'a'), std::string("((a{255}){255}){255}")}) {
    EXPECT_EQ(call("~", {Text, Text}, {"a", pattern}), "!2201B");
  }
}

TEST(Like, TakesLinearTimeOrRefuses) {
  const std::string text(1 << 20, 'a');
  std::string percents;
  for (int i = 0; i < 10'000; ++i) percents += "%a";
  EXPECT_EQ(call("~~", {Text, Text}, {text, percents + "b"}), "=f");
  EXPECT_EQ(call("~~", {Text, Text}, {text, "%" + std::string(100'000, 'a') + "b%"}), "=f");
  EXPECT_EQ(call("~~", {Text, Text}, {text, "%" + std::string(100'000, 'a') + "_b%"}), "!54000");
  EXPECT_EQ(call("~~", {Text, Text}, {"ab", "a\\"}), "!22025");
}

TEST(TextForm, WhateverIsReadPrintsAndReadsBack) {
  const std::string_view pieces[] = {"2024-02-29", "1",   "12",  "0",  "99999999999999999999",
                                     "2147483647", "-",   "+",   ":",  ".",
                                     " ",          " ",   "/",   "T",  "P",
                                     "e",          "jan", "BC",  "pm", "day",
                                     "year",       "D",   "ago", "é"};
  std::mt19937 random(1);
  for (int i = 0; i < 20'000; ++i) {
    std::string text;
    for (size_t count = random() % 7; count > 0; --count) text += pieces[random() % std::size(pieces)];
    for (const TypeId type : {Int32, Float32, Numeric, TypeId::Date, TypeId::TimestampTz, TypeId::Interval}) {
      const std::string answer = read(type, text);
      if (answer[0] == '=') ASSERT_EQ(read(type, answer.substr(1)), answer) << text;
    }
  }
}

TEST(Accumulators, ForgetDeletedRowsInAnyOrderAndGrouping) {
  const std::pair<TypeId, std::vector<std::string>> families[] = {
      {Int32, {"1", "-2147483648", "2147483647"}},
      {Int64, {"3", "-9223372036854775808", "9223372036854775807"}},
      {Numeric, {"1", "-2.50", "1e37", "-9e37", "1e-38", "0.125"}},
      {Float32, {"0.1", "-3e38", "1e-45", "NaN", "inf", "7"}},
      {Float64, {"0.1", "1.7e308", "-1e300", "5e-324", "NaN", "inf", "-inf", "-7"}},
      {TypeId::Interval, {"1 mon", "-2147483648 days", "9223372036854775807 us"}}};
  std::mt19937_64 random(1);
  for (const auto& [type, values] : families) {
    for (int round = 0; round < 200; ++round) {
      const Accumulator& accumulator = invertible(round % 2 == 0 ? "sum" : "avg", type);
      Aggregation kept(accumulator), left(accumulator), right(accumulator);
      for (int i = 0; i < 6; ++i) {
        const std::string& value = values[random() % values.size()];
        const bool deleted = random() % 3 != 0;
        const auto weight = static_cast<int64_t>(deleted ? random() >> 1 : random() % 3);
        (random() % 2 == 0 ? left : right).add(value, weight);
        if (deleted) (random() % 2 == 0 ? left : right).add(value, -weight);
        for (int64_t copy = 0; !deleted && copy < weight; ++copy) kept.add(value);
      }
      left.merge(right);
      ASSERT_EQ(left.answer(), kept.answer()) << Type(type).name();
    }
  }
}

TEST(Accumulators, ExactFloatSumRoundsOnceAsTheProcessorDoes) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 20'000; ++i) {
    const auto a = std::bit_cast<double>(random());
    const double b = std::ldexp(static_cast<double>(static_cast<int64_t>(random())),
                                std::clamp(std::ilogb(a), -1074, 1023) - static_cast<int>(random() % 160));
    if (!std::isfinite(a + b) || a + b == 0) continue;
    Aggregation sum(invertible("sum", Float64));
    sum.add(Value::of(Float64, a));
    sum.add(Value::of(Float64, b));
    ASSERT_EQ(sum.answer(), "=" + to_text(Value::of(Float64, a + b))) << a << " + " << b;
  }
}

}  // namespace
}  // namespace freshet::functions
