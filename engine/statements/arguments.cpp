#include "engine/statements/arguments.h"

#include <fmt/core.h>

#include "common/postgres_type.h"
#include "common/utf8.h"
#include "functions/binary_form.h"
#include "functions/text_form.h"

namespace freshet {
namespace {

Value read_argument(TypeId type, std::optional<std::string_view> bytes, Format format, std::string_view time_zone) {
  if (!bytes) return Value(type);
  if (format == Format::Binary) return receive_value(type, *bytes);
  if (const auto invalid = find_invalid_utf8(*bytes)) throw invalid_utf8(*bytes, *invalid);
  return parse_value(type, *bytes, time_zone);
}

}  // namespace

std::vector<TypeId> types_of_oids(std::span<const uint32_t> oids) {
  std::vector<TypeId> types;
  types.reserve(oids.size());
  for (const uint32_t oid : oids) {
    const PostgresType* type = oid != 0 ? find_postgres_type(oid) : &postgres_type(TypeId::Unknown);
    if (type == nullptr) {
      throw unsupported(fmt::format("the type with OID {}, of parameter ${},", oid, types.size() + 1),
                        "pg_type lists the types that there are.");
    }
    types.push_back(type->id);
  }
  return types;
}

std::vector<Value> read_arguments(std::span<const TypeId> types,
                                  std::span<const std::optional<std::string_view>> values, const Formats& formats,
                                  std::string_view time_zone) {
  if (values.size() != types.size()) {
    throw Error(sqlstate::kProtocolViolation,
                fmt::format("bind message supplies {} parameters, but the prepared statement requires {}",
                            values.size(), types.size()));
  }
  if (!formats.fit(values.size())) {
    throw Error(sqlstate::kProtocolViolation, fmt::format("bind message has {} parameter formats but {} parameters",
                                                          formats.codes.size(), values.size()));
  }
  std::vector<Value> arguments;
  arguments.reserve(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    try {
      arguments.push_back(read_argument(types[i], values[i], formats[i], time_zone));
    } catch (Error& error) {
      throw std::move(error).with_context(fmt::format("parameter ${}", i + 1));
    }
  }
  return arguments;
}

}  // namespace freshet
