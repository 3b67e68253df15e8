#include "common/postgres_type.h"

#include <algorithm>
#include <array>
#include <vector>

namespace freshet {
namespace {

constexpr int32_t kNoModifier = -1;
constexpr int32_t kLengthWord = 4;  // The modifiers of PostgreSQL's variable-length types count it.
constexpr int kPrecisionShift = 16;
constexpr int32_t kScaleMask = 0x7ff;

std::vector<PostgresType> scalar_types() {
  using enum TypeId;
  constexpr uint32_t kDefault = 100;
  constexpr uint32_t kC = 950;
  // clang-format off
  return {
      {Unknown,      705,  "unknown",      "unknown",                     -2, 'X', false, 'c', 'p', 0,        0,  0,    "unknown"},
      {Bool,         16,   "bool",         "boolean",                     1,  'B', true,  'c', 'p', 0,        0,  1000, "bool"},
      {Int16,        21,   "int2",         "smallint",                    2,  'N', false, 's', 'p', 0,        0,  1005, "int2"},
      {Int32,        23,   "int4",         "integer",                     4,  'N', false, 'i', 'p', 0,        0,  1007, "int4"},
      {Int64,        20,   "int8",         "bigint",                      8,  'N', false, 'd', 'p', 0,        0,  1016, "int8"},
      {Float32,      700,  "float4",       "real",                        4,  'N', false, 'i', 'p', 0,        0,  1021, "float4"},
      {Float64,      701,  "float8",       "double precision",            8,  'N', true,  'd', 'p', 0,        0,  1022, "float8"},
      {Numeric,      1700, "numeric",      "numeric",                     -1, 'N', false, 'i', 'm', 0,        0,  1231, "numeric_"},
      {Text,         25,   "text",         "text",                        -1, 'S', true,  'i', 'x', kDefault, 0,  1009, "text"},
      {Varchar,      1043, "varchar",      "character varying",           -1, 'S', false, 'i', 'x', kDefault, 0,  1015, "varchar"},
      {Date,         1082, "date",         "date",                        4,  'D', false, 'i', 'p', 0,        0,  1182, "date_"},
      {Timestamp,    1114, "timestamp",    "timestamp without time zone", 8,  'D', false, 'd', 'p', 0,        0,  1115, "timestamp_"},
      {TimestampTz,  1184, "timestamptz",  "timestamp with time zone",    8,  'D', true,  'd', 'p', 0,        0,  1185, "timestamptz_"},
      {Interval,     1186, "interval",     "interval",                    16, 'T', true,  'd', 'p', 0,        0,  1187, "interval_"},
      {Time,         1083, "time",         "time without time zone",      8,  'D', false, 'd', 'p', 0,        0,  1183, "time_"},
      {Bytea,        17,   "bytea",        "bytea",                       -1, 'U', false, 'i', 'x', 0,        0,  1001, "bytea"},
      {Uuid,         2950, "uuid",         "uuid",                        16, 'U', false, 'c', 'p', 0,        0,  2951, "uuid_"},
      {Jsonb,        3802, "jsonb",        "jsonb",                       -1, 'U', false, 'i', 'x', 0,        0,  3807, "jsonb_"},
      {Json,         114,  "json",         "json",                        -1, 'U', false, 'i', 'x', 0,        0,  199,  "json_"},
      {Bpchar,       1042, "bpchar",       "character",                   -1, 'S', false, 'i', 'x', kDefault, 0,  1014, "bpchar"},
      {Name,         19,   "name",         "name",                        64, 'S', false, 'c', 'p', kC,       18, 1003, "name"},
      {Char,         18,   "char",         "\"char\"",                    1,  'Z', false, 'c', 'p', 0,        0,  1002, "char"},
      {Oid,          26,   "oid",          "oid",                         4,  'N', true,  'i', 'p', 0,        0,  1028, "oid"},
      {RegClass,     2205, "regclass",     "regclass",                    4,  'N', false, 'i', 'p', 0,        0,  2210, "regclass"},
      {RegType,      2206, "regtype",      "regtype",                     4,  'N', false, 'i', 'p', 0,        0,  2211, "regtype"},
      {RegProc,      24,   "regproc",      "regproc",                     4,  'N', false, 'i', 'p', 0,        0,  1008, "regproc"},
      {RegProcedure, 2202, "regprocedure", "regprocedure",                4,  'N', false, 'i', 'p', 0,        0,  2207, "regprocedure"},
      {RegNamespace, 4089, "regnamespace", "regnamespace",                4,  'N', false, 'i', 'p', 0,        0,  4090, "regnamespace"},
      {RegRole,      4096, "regrole",      "regrole",                     4,  'N', false, 'i', 'p', 0,        0,  4097, "regrole"},
      {Int2Vector,   22,   "int2vector",   "int2vector",                  -1, 'A', false, 'i', 'p', 0,        21, 1006, "int2vector"},
      {OidVector,    30,   "oidvector",    "oidvector",                   -1, 'A', false, 'i', 'p', 0,        26, 1013, "oidvector"},
      {Void,         2278, "void",         "void",                        4,  'P', false, 'i', 'p', 0,        0,  0,    "void_"},
  };
  // clang-format on
}

PostgresType array_type(const PostgresType& element) {
  return {.id = array_of(element.id),
          .oid = element.array_oid,
          .name = "_" + element.name,
          .sql_name = element.sql_name + "[]",
          .category = 'A',
          .alignment = element.alignment == 'd' ? 'd' : 'i',
          .storage = 'x',
          .collation = element.collation,
          .element_oid = element.oid,
          .function_prefix = "array_"};
}

struct Table {
  Table() {
    for (const PostgresType& scalar : scalar_types()) {
      types.push_back(scalar);
      if (scalar.array_oid != 0) types.push_back(array_type(scalar));
    }
    by_id.fill(&*std::ranges::find(types, array_of(TypeId::Text), &PostgresType::id));
    for (const PostgresType& type : types) by_id[static_cast<uint8_t>(type.id)] = &type;
  }

  std::vector<PostgresType> types;
  std::array<const PostgresType*, 256> by_id{};
};

const Table& table() {
  static const auto* const kTable = new Table;  // Outlives threads that run during exit.
  return *kTable;
}

const PostgresType* find_by(const auto& key, auto member) {
  const auto found = std::ranges::find(table().types, key, member);
  return found == table().types.end() ? nullptr : &*found;
}

}  // namespace

std::span<const PostgresType> postgres_types() { return table().types; }

const PostgresType& postgres_type(TypeId id) { return *table().by_id[static_cast<uint8_t>(id)]; }

const PostgresType* find_postgres_type(uint32_t oid) { return find_by(oid, &PostgresType::oid); }

const PostgresType* find_postgres_type(std::string_view name) { return find_by(name, &PostgresType::name); }

int32_t type_modifier(Type type) {
  if (type.precision == Type::kUnconstrained) return kNoModifier;
  switch (element_of(type.id)) {
    case TypeId::Numeric:
      return (type.precision << kPrecisionShift | (type.scale & kScaleMask)) + kLengthWord;
    case TypeId::Varchar:
    case TypeId::Bpchar:
      return type.precision + kLengthWord;
    default:
      return type.precision;
  }
}

Type with_modifier(TypeId id, int32_t modifier) {
  switch (element_of(id)) {
    case TypeId::Numeric:
      if (modifier < kLengthWord) return id;
      return {id, (modifier - kLengthWord) >> kPrecisionShift, (modifier - kLengthWord) & kScaleMask};
    case TypeId::Varchar:
    case TypeId::Bpchar:
      return modifier <= kLengthWord ? id : Type(id, modifier - kLengthWord);
    case TypeId::Time:
    case TypeId::Timestamp:
    case TypeId::TimestampTz:
      return modifier < 0 ? id : Type(id, modifier);
    default:
      return id;
  }
}

}  // namespace freshet
