#include "functions/arrays/array.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "common/ordering.h"
#include "functions/text_form.h"

namespace freshet::functions {
namespace {

using Values = std::vector<Value>;

const std::map<TypeId, std::vector<std::string>> kSamples = {
    {TypeId::Bool, {"f", "t"}},
    {TypeId::Int16, {"-32768", "-1", "0", "255", "256", "32767"}},
    {TypeId::Int64, {"-9223372036854775808", "-256", "0", "1", "9223372036854775807"}},
    {TypeId::Float32, {"-inf", "-2", "-1e-40", "-0", "0", "1.5", "inf", "NaN"}},
    {TypeId::Float64, {"-inf", "-2", "-1", "-0", "0", "5e-324", "inf", "NaN"}},
    {TypeId::Numeric,
     {"-" + std::string(38, '9'), "-10", "-9.5", "-1e-38", "0", "0.000", "1e-38", "1", "1.00", "1.01",
      std::string(38, '9')}},
    {TypeId::Interval, {"-1 mon", "-30 days", "0", "1 day", "24:00", "1 mon -1 day 00:00:01", "178000000 years"}},
    {TypeId::Text, {"", "\x01", "a", "a\x01", "NULL", "a \"b\"\\", "é", "more than twelve bytes"}},
    {TypeId::Bytea, {"", "\\x00", "\\x0000", "\\x0001", "\\x00ff", "\\x01", "\\xff"}},
    {TypeId::Uuid, {std::string(32, '0'), std::string(32, '8'), std::string(32, 'f')}},
    {TypeId::Jsonb, {"[]", "null", "1", "1.0", "[1]", "[[]]", R"({"a": 1.50})"}},
};

int order(const Values& a, const Values& b) {
  for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    const int result =
        a[i].is_null() || b[i].is_null()
            ? compare(a[i].is_null(), b[i].is_null())
            : with_layout(a[i].type().layout(), [&]<class T>() { return compare(a[i].as<T>(), b[i].as<T>()); });
    if (result != 0) return compare(result, 0);
  }
  return compare(a.size(), b.size());
}

Value array_with(TypeId type, const Values& values) {
  Arena arena;
  CallContext context{.arena = &arena};
  ArrayBuilder builder(type);
  for (const Value& value : values) builder.add(value.data());
  return Value::of(array_of(type), builder.finish(context));
}

TEST(Arrays, KeepTheirElementsAndSortAsTheyDo) {
  std::mt19937 random(1);
  for (const auto& [type, samples] : kSamples) {
    std::vector<std::pair<Values, Value>> arrays(60);
    for (auto& [values, array] : arrays) {
      for (size_t left = random() % 4; left > 0; --left) {
        values.push_back(random() % 6 == 0 ? Value(type) : parse_value(type, samples[random() % samples.size()]));
      }
      array = array_with(type, values);
      ASSERT_TRUE(parse_value(array.type(), to_text(array)) == array) << to_text(array);
      const ArrayView view(array.as<Array>());
      ASSERT_EQ(view.size(), values.size());
      for (size_t i = 0; i < view.size(); ++i)
        EXPECT_EQ(to_text(Value::copy_of(type, view[i].data())), to_text(values[i]));
    }
    for (const auto& [a, stored_a] : arrays) {
      for (const auto& [b, stored_b] : arrays) {
        ASSERT_EQ(compare(compare(stored_a.as<Composite>(), stored_b.as<Composite>()), 0), order(a, b))
            << to_text(stored_a) << " and " << to_text(stored_b);
      }
    }
  }
}

}  // namespace
}  // namespace freshet::functions
