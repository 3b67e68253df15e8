#include "connectors/postgres/remote_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/postgres_type.h"

namespace freshet::postgres {
namespace {

using enum TypeId;

constexpr std::string_view kTable = R"(
  SELECT c.oid, quote_ident(nspname), quote_ident(relname), relkind
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = to_regclass({}))";

constexpr std::string_view kColumns = R"(
  WITH RECURSIVE bases(number, type, modifier, required, defaulted) AS (
    SELECT attnum, atttypid, atttypmod, attnotnull, atthasdef OR attidentity <> ''
    FROM pg_attribute WHERE attrelid = {0} AND attnum > 0 AND NOT attisdropped
    UNION ALL
    SELECT number, typbasetype, typtypmod, required OR typnotnull, defaulted OR typdefault IS NOT NULL
    FROM bases JOIN pg_type t ON t.oid = type WHERE typtype = 'd')
  SELECT attname, number, format_type(atttypid, atttypmod), type, modifier, typcategory = 'A', attgenerated <> '',
         required AND NOT defaulted
  FROM bases JOIN pg_type t ON t.oid = type JOIN pg_attribute ON attrelid = {0} AND attnum = number
  WHERE typtype <> 'd' ORDER BY number)";

Type type_of(uint32_t oid, int32_t modifier, bool array) {
  const PostgresType* known = find_postgres_type(oid);
  if (known != nullptr) return with_modifier(known->id, modifier);
  return array ? array_of(Unknown) : Unknown;
}

bool is_any(TypeId id, std::initializer_list<TypeId> ids) { return std::ranges::count(ids, id) > 0; }
bool is_text(TypeId id) { return is_any(id, {Text, Varchar, Bpchar}); }
bool is_whole(TypeId id) { return is_integer(id) || id == Oid; }
bool is_fraction(TypeId id) { return is_any(id, {Float32, Float64, Numeric}); }

bool converts(TypeId from, TypeId to) {
  if (from == to || is_text(from) || is_text(to)) return true;
  if (is_array(from) && is_array(to)) return converts(element_of(from), element_of(to));
  if (is_whole(to)) return is_whole(from) || from == Numeric;
  if (is_fraction(to)) return is_whole(from) || is_fraction(from);
  if (is_any(to, {Timestamp, TimestampTz})) return is_any(from, {Date, Timestamp, TimestampTz});
  return is_any(from, {Json, Jsonb}) && is_any(to, {Json, Jsonb});
}

/// How many digits after the point a value can have.
int32_t decimals(Type type) {
  const TypeId id = element_of(type.id);
  const bool free = type.precision == Type::kUnconstrained;
  if (is_fraction(id)) return free ? INT32_MAX : type.scale;
  if (is_any(id, {Time, Timestamp, TimestampTz})) return free ? 6 : type.precision;
  return 0;
}

/// Such as 3.00, which no integer type reads.
bool always_has_decimals(Type type) {
  return element_of(type.id) == Numeric && type.precision != Type::kUnconstrained && type.scale > 0;
}

/// Of types that convert. A value that does not fit is an error, so only rounding and spelling can make two into one.
bool keeps_distinct(Type from, Type to) {
  const TypeId source = element_of(from.id);
  const TypeId target = element_of(to.id);
  if (target == Bpchar && is_any(source, {Text, Varchar})) return false;  // It ignores trailing spaces.
  if (is_text(target) || target == Unknown) return true;
  if (is_text(source) || (source == Json && target == Jsonb)) return false;
  if (is_any(target, {Float32, Float64})) return source == target || source == Float32;
  return is_whole(target) || decimals(to) >= decimals(from);
}

}  // namespace

std::optional<RemoteTable> RemoteTable::find(Connection& connection, const std::string& name) {
  const Rows found = connection.query(fmt::format(kTable, quoted_text(name)));
  if (found.empty()) return std::nullopt;
  const Row& row = found.front();
  RemoteTable table{.oid = static_cast<uint32_t>(std::stoul(row.at(0))),
                    .schema = row.at(1),
                    .name = row.at(1) + "." + row.at(2),
                    .partitioned = row.at(3) == "p"};
  if (!table.partitioned && row.at(3) != "r") {
    throw Error(sqlstate::kWrongObjectType, fmt::format("{} in PostgreSQL is not a table", table.name));
  }
  for (const Row& column : connection.query(fmt::format(kColumns, table.oid))) {
    table.columns.push_back({.name = column.at(0),
                             .number = std::stoi(column.at(1)),
                             .type_name = column.at(2),
                             .type = type_of(std::stoul(column.at(3)), std::stoi(column.at(4)), column.at(5) == "t"),
                             .generated = column.at(6) == "t",
                             .needs_value = column.at(7) == "t"});
  }
  return table;
}

const RemoteColumn& RemoteTable::column(const std::string& column_name) const {
  const auto found = std::ranges::find(columns, column_name, &RemoteColumn::name);
  if (found == columns.end()) {
    std::vector<std::string> names;
    for (const RemoteColumn& other : columns) names.push_back(quoted_name(other.name));
    throw Error(sqlstate::kUndefinedColumn,
                fmt::format("table {} in PostgreSQL has no column \"{}\"", name, column_name))
        .with_detail(fmt::format("Its columns are {}.", fmt::join(names, ", ")));
  }
  if (found->generated) {
    throw unsupported(fmt::format("the generated column \"{}\" of table {} in PostgreSQL", column_name, name),
                      "PostgreSQL neither sends nor takes its values. Leave it out.");
  }
  return *found;
}

void require_conversion(Type from, Type to, bool is_key, const RemoteColumn& column, const Field& field) {
  const bool possible = converts(from.id, to.id) && !(always_has_decimals(from) && is_whole(element_of(to.id)));
  if (possible && (!is_key || keeps_distinct(from, to))) return;
  throw Error(sqlstate::kDatatypeMismatch, fmt::format("column \"{}\" is {} here, but {} in PostgreSQL", field.name,
                                                       field.type.name(), column.type_name))
      .with_detail(possible ? "It is part of the key, and two keys could convert to the same." : "")
      .with_hint("Use the same type on both sides, or text.");
}

}  // namespace freshet::postgres
