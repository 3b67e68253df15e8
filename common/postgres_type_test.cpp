#include "common/postgres_type.h"

#include <gtest/gtest.h>

namespace freshet {
namespace {

TEST(PostgresType, EveryTypeIsFoundByItsNumberAndName) {
  for (uint8_t number = 0; number <= static_cast<uint8_t>(kLastScalarType); ++number) {
    const PostgresType& type = postgres_type(static_cast<TypeId>(number));
    EXPECT_EQ(type.id, static_cast<TypeId>(number));
    if (type.array_oid != 0) EXPECT_EQ(postgres_type(array_of(type.id)).element_oid, type.oid);
  }
  for (const PostgresType& type : postgres_types()) {
    EXPECT_EQ(find_postgres_type(type.oid), &type);
    EXPECT_EQ(find_postgres_type(type.name), &type);
  }
  EXPECT_EQ(find_postgres_type(0U), nullptr);
}

TEST(PostgresType, ModifiersAndNamesAreThoseOfPostgres) {
  const std::tuple<Type, int32_t, std::string_view> cases[] = {
      {TypeId::Numeric, -1, "numeric"},
      {{TypeId::Numeric, 10, 4}, 655368, "numeric(10,4)"},
      {{array_of(TypeId::Varchar), 3}, 7, "character varying(3)[]"},
      {{TypeId::Bpchar, 1}, 5, "character(1)"},
      {{TypeId::TimestampTz, 0}, 0, "timestamp(0) with time zone"},
      {{TypeId::Time, 3}, 3, "time(3) without time zone"}};
  for (const auto& [type, modifier, name] : cases) {
    EXPECT_EQ(type_modifier(type), modifier);
    EXPECT_EQ(with_modifier(type.id, modifier), type);
    EXPECT_EQ(type.name(), name);
  }
}

}  // namespace
}  // namespace freshet
