// Replays the bytes that testdata/record_binary.py took from PostgreSQL.

#include "functions/binary_form.h"

#include <gtest/gtest.h>

#include <fstream>
#include <random>
#include <set>
#include <sstream>

#include "common/big_endian.h"
#include "common/postgres_type.h"
#include "functions/testing.h"

namespace freshet::functions {
namespace {

struct Case {
  std::string line;
  Type type;
  std::string bytes;
  std::string answer;
};

std::string from_hex(const std::string& hex) {
  return std::string(parse_value(TypeId::Bytea, "\\x" + hex).as<String>().view());
}

std::vector<Case> recorded(std::string_view direction) {
  std::vector<Case> cases;
  std::ifstream file(FRESHET_RECORDED_BYTES);
  for (std::string line; std::getline(file, line);) {
    std::istringstream in(line);
    std::string fields[5];
    for (std::string& field : fields) std::getline(in, field, '\t');
    if (fields[0] != direction) continue;
    const Type type = with_modifier(find_postgres_type(fields[1])->id, std::stoi(fields[2]));
    cases.push_back({line, type, from_hex(fields[3]), fields[4]});
  }
  return cases;
}

std::string receive(Type type, std::string_view bytes) {
  return answer_of(type.id,
                   [&](CallContext& context, void* room) { return receive_datum(context, type, bytes, room); });
}

std::string send(const Value& value) {
  std::string field;
  append_binary_field(field, value.type(), value.data());
  EXPECT_EQ(read_big_endian<uint32_t>(field.data()), field.size() - sizeof(uint32_t));
  return field.substr(sizeof(uint32_t));
}

TEST(BinaryForm, SendsWhatPostgresSends) {
  std::set<TypeId> seen;
  for (const Case& test : recorded("send")) {
    if (read(test.type, test.answer.substr(1))[0] == '!') continue;  // Beyond our numerics.
    EXPECT_EQ(send(parse_value(test.type, test.answer.substr(1))), test.bytes) << test.line;
    seen.insert(test.type.id);
  }
  for (const PostgresType& type : postgres_types()) {
    EXPECT_TRUE(seen.contains(type.id) || type.id == TypeId::Unknown || type.id == TypeId::Void) << type.name;
  }
}

TEST(BinaryForm, ReceivesWhatPostgresReceives) {
  const std::vector<Case> cases = recorded("receive");
  ASSERT_FALSE(cases.empty());
  for (const Case& test : cases) {
    std::string expected = test.answer == "!XX000" ? "!22P03" : test.answer;
    // A value that we cannot hold is refused as its text is.
    if (expected[0] == '=' && read(test.type, expected.substr(1))[0] == '!')
      expected = read(test.type, expected.substr(1));
    const std::string received = receive(test.type, test.bytes);
    // Such a value is refused before any damage after it is seen.
    const bool beyond_ours = test.type.id == TypeId::Numeric && (received == "!0A000" || received == "!22003");
    EXPECT_EQ(received, beyond_ours && expected[0] == '!' ? received : expected) << test.line;
  }
}

TEST(BinaryForm, NullAndVoidHaveNoBytes) {
  std::string out;
  append_binary_field(out, TypeId::Text, nullptr);
  EXPECT_EQ(out, "\xff\xff\xff\xff");
  EXPECT_EQ(send(parse_value(TypeId::Void, "")), "");
  EXPECT_EQ(receive(TypeId::Void, ""), "=");
}

TEST(BinaryForm, RefusesArraysThatItCannotHold) {
  const Type type = array_of(TypeId::Bool);
  EXPECT_EQ(receive(type, from_hex("00000002 00000000 00000010 00000001 00000001 00000001 00000001 00000001 01")),
            "!0A000");
  EXPECT_EQ(receive(type, from_hex("00000001 00000000 00000010 00000001 00000000 00000001 01")), "!0A000");
  EXPECT_EQ(receive(type, from_hex("00000001 00000000 00000010 7fffffff 00000001 00000001 01")), "!08P01");
}

TEST(BinaryForm, NumericsRoundAsTheirTextDoes) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 5000; ++i) {
    const auto digits = static_cast<Int128>((UInt128{random()} << 64 | random()) >> 1) % power_of_ten(1 + i % 38);
    const Value value =
        Value::of(TypeId::Numeric, Decimal(i % 3 == 0 ? -digits : digits, static_cast<int>(random() % 39)));
    ASSERT_EQ(receive_value(TypeId::Numeric, send(value)), value) << to_text(value);
    const Type type(TypeId::Numeric, 1 + static_cast<int>(random() % 38), static_cast<int>(random() % 39));
    ASSERT_EQ(receive(type, send(value)), read(type, to_text(value))) << to_text(value) << " as " << type.name();
  }
}

TEST(BinaryForm, WhateverIsReceivedIsSentAndReceivedAgain) {
  std::mt19937 random(1);
  for (const Case& test : recorded("send")) {
    for (int i = 0; i < 40 && !test.bytes.empty(); ++i) {
      std::string bytes = test.bytes;
      for (int edits = 0; edits <= i % 3; ++edits) bytes[random() % bytes.size()] = static_cast<char>(random());
      const std::string answer = receive(test.type, bytes);
      if (answer[0] == '=') ASSERT_EQ(receive(test.type, send(receive_value(test.type, bytes))), answer) << test.line;
    }
  }
}

}  // namespace
}  // namespace freshet::functions
