#include "formats/typed/reading.h"

#include <fmt/format.h>

#include "functions/json/json_text.h"
#include "functions/throwing.h"

namespace freshet::typed {

Reading::Reading(const Batch& rows, size_t row, size_t record_size, Arena& arena)
    : rows_(rows), row_(row), context_{.arena = &arena}, budget_(kBaseBudget + kBudgetPerByte * record_size) {
  for (const Column& column : rows.columns) column.nulls[row] = kLacking;
}

Element Reading::convert_json(std::string_view text, const Destination& to) {
  if (to.type.id == TypeId::Jsonb) return Element(functions::json::parse(context_, text));
  return convert(Scalar::of(TypeId::Json, functions::keep_text(context_, text)), to);
}

Scalar Reading::copy_of(TypeId type, std::string_view text) {
  spend(text.size());
  return string_scalar(type, functions::keep_text(context_, text).view());
}

void Reading::start_element(std::string& json) {
  if (json.size() > String::kMaxSize) throw functions::range_error(TypeId::Text);
  if (json.back() != '[' && json.back() != '{') json += ',';
}

void Reading::start_member(std::string& json, std::string_view name) {
  spend(name.size());
  start_element(json);
  functions::json::print_string(json, name);
  json += ':';
}

Error nested_too_deeply() {
  return {sqlstate::kStatementTooComplex, fmt::format("the record is nested over {} levels deep", Reading::kMaxDepth)};
}

void Reading::fail_too_large() {
  throw Error(sqlstate::kProgramLimitExceeded,
              fmt::format("the record stands for over {} times as much data as it has bytes", kBudgetPerByte));
}

}  // namespace freshet::typed
