#pragma once

// Calls built-ins on values given as text. An answer is `=text`, `null` or `!SQLSTATE`.

#include <string>
#include <vector>

#include "functions/registry.h"
#include "functions/text_form.h"

namespace freshet::functions {

inline std::string answer_of(TypeId type, const auto& compute, std::string_view zone = "UTC") {
  Arena arena;
  CallContext context{.arena = &arena};
  Decimal room;
  const Outcome outcome = compute(context, &room);
  if (outcome == Outcome::Failed) return "!" + context.error.value().code;
  if (outcome == Outcome::Null) return "null";
  std::string answer = "=";
  append_text(answer, type, &room, zone);
  return answer;
}

inline std::string call(const ScalarFunction& function, const std::vector<std::string>& texts,
                        std::string_view zone = "UTC") {
  std::vector<Value> values;
  for (size_t i = 0; i < texts.size(); ++i) values.push_back(parse_value(function.parameters.at(i), texts[i], zone));
  if (function.zoned) values.push_back(parse_value(TypeId::Text, zone));
  std::vector<const void*> datums;
  for (const Value& value : values) datums.push_back(value.data());
  return answer_of(
      function.result, [&](CallContext& context, void* room) { return function.call(context, room, datums.data()); },
      zone);
}

inline std::string call(std::string_view name, const std::vector<TypeId>& types,
                        const std::vector<std::string>& texts) {
  const ScalarFunction* function = find_function(name, types);
  return function == nullptr ? "no such function" : call(*function, texts);
}

inline std::string read(Type type, std::string_view text, std::string_view zone = "UTC") {
  return answer_of(
      type.id, [&](CallContext& context, void* room) { return parse_datum(context, type, text, room, zone); }, zone);
}

class Aggregation {
 public:
  explicit Aggregation(const Accumulator& accumulator)
      : accumulator_(accumulator), state_((accumulator.state_size + 7) / 8) {}

  void add(const Value& value, int64_t weight = 1) { accumulator_.add(state_.data(), value.data(), weight); }
  void add(std::string_view text, int64_t weight = 1) {
    add(parse_value(accumulator_.parameter.value(), text), weight);
  }
  void merge(const Aggregation& other) { accumulator_.merge(state_.data(), other.state_.data()); }

  std::string answer() const {
    return answer_of(accumulator_.result, [&](CallContext& context, void* room) {
      return accumulator_.finish(context, room, state_.data());
    });
  }

 private:
  const Accumulator& accumulator_;
  std::vector<uint64_t> state_;
};

}  // namespace freshet::functions
