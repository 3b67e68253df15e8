// Replays the answers that testdata/record.py took from PostgreSQL. FRESHET_TEST_FUNCTION_CASES names another
// recording.

#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>

#include "functions/testing.h"

namespace freshet::functions {
namespace {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts(1);
  for (const char c : text) c == separator ? void(parts.emplace_back()) : parts.back().push_back(c);
  return parts;
}

struct Case {
  Case(const std::vector<std::string>& fields, std::string zone)
      : zone(std::move(zone)),
        kind(fields.at(0)),
        name(fields.at(1)),
        result(fields.at(3) == "_text" ? array_of(TypeId::Text) : find_type(fields[3]).value()),
        expected(fields.at(4)),
        arguments(fields.begin() + 5, fields.end()) {
    for (const std::string& type : split(fields[2], ',')) {
      if (!type.empty()) parameters.push_back(find_type(type).value());
    }
  }

  std::string zone;
  std::string kind;
  std::string name;  ///< For a cast its context, and for input the type's modifier.
  std::vector<TypeId> parameters;
  TypeId result;
  std::string expected;
  std::vector<std::string> arguments;
};

std::string answer_input(const Case& test) {
  Type type = test.result;
  const std::vector<std::string> modifier = split(test.name, ',');
  if (!test.name.empty()) type.precision = std::stoi(modifier[0]);
  if (modifier.size() == 2) type.scale = std::stoi(modifier[1]);
  return read(type, test.arguments[0], test.zone);
}

std::string answer_cast(const Case& test) {
  const Cast* cast = find_cast(test.parameters[0], test.result);
  if (cast == nullptr || cast->function->result != test.result) return "no such cast";
  if ("iae"[static_cast<int>(cast->context)] != test.name[0]) return "another context";
  return call(*cast->function, test.arguments, test.zone);
}

/// Twins must both give the answer.
std::string answer_aggregate(const Case& test) {
  std::string answer = "no such aggregate";
  for (const Accumulator* accumulator : find_accumulators(test.name)) {
    if (accumulator->parameter != test.parameters[0] || accumulator->result != test.result) continue;
    Aggregation aggregation(*accumulator);
    for (const std::string& value : test.arguments) aggregation.add(value);
    answer = aggregation.answer();
    if (answer != test.expected) break;
  }
  return answer;
}

std::string answer(const Case& test) {
  if (test.kind == "input") return answer_input(test);
  if (test.kind == "cast") return answer_cast(test);
  if (test.kind == "aggregate") return answer_aggregate(test);
  const ScalarFunction* function = find_function(test.name, test.parameters);
  return function == nullptr || function->result != test.result ? "no such function"
                                                                : call(*function, test.arguments, test.zone);
}

TEST(PostgresCases, GetTheSameAnswers) {
  const char* other = std::getenv("FRESHET_TEST_FUNCTION_CASES");
  std::ifstream file(other != nullptr ? other : FRESHET_RECORDED_CASES);
  size_t count = 0;
  std::string zone;
  for (std::string line; std::getline(file, line); ++count) {
    const std::vector<std::string> fields = split(line, '\t');
    if (fields[0] == "zone") {
      zone = fields.at(1);
      continue;
    }
    const Case test(fields, zone);
    const std::string actual = answer(test);
    EXPECT_TRUE(actual == test.expected) << line << "\tgave " << actual << " in " << zone;
  }
  EXPECT_GT(count, 0U);
}

}  // namespace
}  // namespace freshet::functions
