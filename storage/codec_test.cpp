#include <numeric>

#include "storage/chunk.h"
#include "storage/row_codec.h"
#include "storage/row_file.h"
#include "storage/testing.h"

namespace freshet {
namespace {

using Rows = std::vector<std::vector<Value>>;

const Schema kSchema = {{"a", TypeId::Bool},    {"b", TypeId::Int16},   {"c", TypeId::Int32},
                        {"d", TypeId::Int64},   {"e", TypeId::Float32}, {"f", TypeId::Float64},
                        {"g", TypeId::Numeric}, {"h", TypeId::Text},    {"i", TypeId::Interval}};
const std::vector<bool> kAll(kSchema.size(), true);

/// Of any magnitude up to `bits`, and often at the edge of one.
int64_t random_integer(Random& random, int bits) {
  const int shift = 63 - static_cast<int>(random() % bits);
  const int64_t edges[] = {INT64_MIN, INT64_MAX, static_cast<int64_t>(random())};
  return edges[random() % 3] >> shift;
}

template <class T>
T random_datum(Random& random, int bits) {
  if constexpr (std::is_same_v<T, bool>) {
    return random() % 2 == 0;
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(random_integer(random, bits));
  } else if constexpr (std::is_floating_point_v<T>) {
    using Limits = std::numeric_limits<T>;
    const T special[] = {0, -T{0}, Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN(), -Limits::denorm_min()};
    return random() % 3 == 0 ? special[random() % 6] : static_cast<T>(random_integer(random, bits)) / 7;
  } else if constexpr (std::is_same_v<T, Decimal>) {
    const int zeros = static_cast<int>(random() % 20);
    const int scale = static_cast<int>(random() % 2 == 0 ? zeros + random() % 2 : random() % 39);
    return {random_integer(random, bits) * power_of_ten(zeros), scale};
  } else {
    const auto small = [&] { return static_cast<int32_t>(random_integer(random, std::min(bits, 32))); };
    return {random() % 2 == 0 ? random_integer(random, bits) : kMicrosPerDay, small(), small()};
  }
}

Value random_value(Random& random, Type type, int bits, size_t null_percent) {
  if (random() % 100 < null_percent) return Value(type);
  return with_layout(type.layout(), [&]<class T>() {
    if constexpr (std::is_base_of_v<String, T>) {
      const size_t size = random() % (random() % 20 == 0 ? 600 : bits);
      return Value::text(random() % 2 == 0 ? random_bytes(random, size) : std::string(size, 'a'));
    } else {
      return Value::of(type, random_datum<T>(random, bits));
    }
  });
}

Rows random_rows(Random& random, size_t count) {
  Rows rows(count);
  for (const Field& field : kSchema) {
    const int bits = 1 << random() % 7;
    const size_t null_percent = std::array{0, 0, 30, 100}[random() % 4];
    for (auto& row : rows) row.push_back(random_value(random, field.type, bits, null_percent));
  }
  return rows;
}

void expect_rows(const Batch& batch, const Rows& rows, const std::vector<bool>& wanted) {
  ASSERT_EQ(batch.size, rows.size());
  for (size_t column = 0; column < kSchema.size(); ++column) {
    ASSERT_EQ(batch.columns[column].values != nullptr, wanted[column]);
    for (size_t row = 0; wanted[column] && row < rows.size(); ++row) {
      const Value value = batch.value(row, column);
      ASSERT_TRUE(value == rows[row][column]) << "row " << row << ", column " << column;
      if (value.type() == TypeId::Text) ASSERT_TRUE(equal(value.as<String>(), rows[row][column].as<String>()));
    }
  }
}

int sign(int value) { return (value > 0) - (value < 0); }

int sql_order(const Value& a, const Value& b, Direction direction) {
  if (a.is_null() || b.is_null()) return (a.is_null() - b.is_null()) * (direction.nulls_first ? -1 : 1);
  const int order = with_layout(a.type().layout(), [&]<class T>() { return sign(compare(a.as<T>(), b.as<T>())); });
  return direction.descending ? -order : order;
}

TEST(RowCodec, BytesCompareAsValuesDo) {
  Random random(1);
  for (const Field& field : kSchema) {
    for (int i = 0; i < 6000; ++i) {
      const int bits = 1 << random() % 7;
      const Value values[] = {random_value(random, field.type, bits, 5), random_value(random, field.type, bits, 5)};
      const Direction direction{random() % 2 == 0, random() % 2 == 0};
      std::string ordered[2];
      std::string packed[2];
      for (const int side : {0, 1}) {
        append_ordered(ordered[side], field.type.layout(), values[side].data(), direction);
        append_packed(packed[side], field.type.layout(), values[side].data());
      }
      ASSERT_EQ(sign(ordered[0].compare(ordered[1])), sql_order(values[0], values[1], direction)) << field.name << i;
      ASSERT_EQ(ordered[0].starts_with(ordered[1]), ordered[0] == ordered[1]);
      ASSERT_EQ(packed[0].starts_with(packed[1]), values[0] == values[1]);
    }
  }
}

TEST(RowCodec, RowsAreReadBackAndSkipped) {
  Random random(2);
  std::vector<uint32_t> columns(kSchema.size());
  std::iota(columns.begin(), columns.end(), 0);
  for (int round = 0; round < 100; ++round) {
    Arena arena;
    const Rows rows = random_rows(random, 20);
    const Batch batch = Batch::of_rows(kSchema, rows, arena);
    std::string bytes;
    std::string by_value;
    for (size_t row = 0; row < batch.size; ++row) {
      append_ordered(bytes, batch, row, columns);
      append_packed(bytes, batch, row);
      for (const Value& value : rows[row]) append_ordered(by_value, value.type().layout(), value.data());
      for (const Value& value : rows[row]) append_packed(by_value, value.type().layout(), value.data());
    }
    ASSERT_EQ(bytes, by_value);

    Batch copy = Batch::allocate(kSchema, batch.size, arena);
    std::vector<bool> wanted = kAll;
    wanted[round % wanted.size()] = false;
    copy.columns[round % wanted.size()] = {.type = kSchema[round % wanted.size()].type};
    std::string_view rest = bytes;
    for (size_t row = 0; row < batch.size; ++row) {
      for (const Field& field : kSchema) skip_ordered(rest, field.type.layout());
      read_packed(rest, copy, row);
    }
    EXPECT_TRUE(rest.empty());
    expect_rows(copy, rows, wanted);
  }
}

TEST(RowCodec, ACutValueIsDamage) {
  Random random(3);
  for (const Field& field : kSchema) {
    std::string bytes;
    append_packed(bytes, field.type.layout(), random_value(random, field.type, 64, 0).data());
    std::string_view cut(bytes.data(), bytes.size() - 1);
    Decimal datum;
    EXPECT_EQ(code_of([&] { read_packed(cut, field.type.layout(), &datum); }), "XX001");
  }
}

TEST(Chunks, AreReadBackFromMemoryAndFiles) {
  Random random(4);
  const TemporaryFolder folder;
  RowFiles files(folder.path());
  const RowFilePtr file = files.create();
  for (int round = 0; round < 100; ++round) {
    Arena arena;
    std::vector<bool> wanted;
    while (wanted.size() < kSchema.size()) wanted.push_back(random() % 4 != 0);
    std::string bytes;
    Rows all;
    std::vector<int64_t> weights;
    for (size_t chunks = 1 + round % 3; chunks > 0; --chunks) {
      const Rows rows = random_rows(random, std::array{0, 1, 2, 37, 700}[random() % 5]);
      Batch batch = Batch::of_rows(kSchema, rows, arena);
      if (random() % 3 == 0) batch.weights = arena.allocate<int64_t>(rows.size());
      for (size_t row = 0; row < rows.size(); ++row) {
        if (batch.weights != nullptr) batch.weights[row] = random_integer(random, 20);
        weights.push_back(batch.weight(row));
      }
      const size_t start = bytes.size();
      append_chunk(bytes, batch);
      all.insert(all.end(), rows.begin(), rows.end());

      std::string_view rest = std::string_view(bytes).substr(start);
      const Batch copy = read_chunk(rest, kSchema, wanted, arena);
      EXPECT_TRUE(rest.empty());
      EXPECT_EQ(copy.weights != nullptr, batch.weights != nullptr);
      expect_rows(copy, rows, wanted);
    }
    const Batch joined = read_chunks(*file, file->append(bytes), bytes.size(), kSchema, wanted, arena);
    expect_rows(joined, all, wanted);
    for (size_t row = 0; row < all.size(); ++row) ASSERT_EQ(joined.weight(row), weights[row]);
  }
}

TEST(Chunks, NarrowCloseIntegersWhateverNullsHold) {
  Arena arena;
  const Batch batch = Batch::allocate({{"time", TypeId::Timestamp}}, 1000, arena);
  std::iota(batch.columns[0].as<int64_t>(), batch.columns[0].as<int64_t>() + 1000, int64_t{1} << 50);
  std::string bytes;
  append_chunk(bytes, batch);
  EXPECT_LT(bytes.size(), 2100U);

  batch.columns[0].nulls[0] = 1;
  batch.columns[0].as<int64_t>()[0] = -1;
  bytes.clear();
  append_chunk(bytes, batch);
  EXPECT_LT(bytes.size(), 3100U);
}

TEST(Chunks, StoreASharedPrefixOnce) {
  const Schema schema{{"url", TypeId::Text}};
  const std::string prefix = "https://shop.example/";
  std::vector<std::vector<Value>> rows{{Value(TypeId::Text)}, {Value::text(prefix)}};
  for (int i = 0; i < 1000; ++i) rows.push_back({Value::text(prefix + std::to_string(i))});
  Arena arena;
  std::string bytes;
  append_chunk(bytes, Batch::of_rows(schema, rows, arena));
  EXPECT_LT(bytes.size(), 6 * rows.size());

  std::string_view rest = bytes;
  const Batch read = read_chunk(rest, schema, {true}, arena);
  for (size_t row = 0; row < rows.size(); ++row) EXPECT_EQ(read.value(row, 0), rows[row][0]);
}

TEST(Chunks, AnyChangedOrMissingByteIsDamage) {
  Random random(5);
  Arena arena;
  std::string bytes;
  append_chunk(bytes, Batch::of_rows(kSchema, random_rows(random, 5), arena));
  const auto code_for = [&](std::string_view rest) { return code_of([&] { read_chunk(rest, kSchema, kAll, arena); }); };
  for (size_t at = 0; at < bytes.size(); ++at) {
    std::string changed = bytes;
    changed[at] ^= 0x40;
    ASSERT_EQ(code_for(changed), "XX001") << at;
    ASSERT_EQ(code_for(bytes.substr(0, at)), "XX001") << at;
  }
}

}  // namespace
}  // namespace freshet
