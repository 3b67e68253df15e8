#pragma once

#include <string>
#include <string_view>

#include "common/batch.h"
#include "formats/typed/destination.h"

namespace freshet::typed {

Error nested_too_deeply();

/// The reading of one record into one row.
///
/// A few bytes can stand for any amount of data: an array of a trillion nulls, a record that contains itself, a long
/// name for each one-byte item. So readers pay for what they visit and write, from a budget that grows with the record.
class Reading {
 public:
  static constexpr int kMaxDepth = 100;
  static constexpr size_t kBaseBudget = size_t{64} << 10;
  static constexpr size_t kBudgetPerByte = 512;
  static constexpr size_t kCostOfValue = 8;

  /// In a column's `nulls`, where nothing was set. The decoder makes that an ordinary NULL in the end.
  static constexpr uint8_t kLacking = 2;

  /// One level of nesting, while it lives.
  class Level {
   public:
    explicit Level(Reading& reading) : depth_(reading.depth_) {
      if (++depth_ > kMaxDepth) throw nested_too_deeply();
    }
    Level(const Level&) = delete;
    ~Level() { --depth_; }

   private:
    int& depth_;
  };

  /// Makes the row all lacking.
  Reading(const Batch& rows, size_t row, size_t record_size, Arena& arena);

  CallContext& context() { return context_; }
  int depth() const { return depth_; }

  /// `datum` has the column's type.
  void set(uint32_t column, const Element& datum) const {
    const Column& target = rows_.columns[column];
    target.nulls[row_] = datum.data() == nullptr ? 1 : 0;
    if (datum.data() != nullptr) std::memcpy(target.as<char>() + row_ * datum.width(), datum.data(), datum.width());
  }

  Element convert(const Scalar& scalar, const Destination& to) { return to.convert(context_, scalar); }

  /// For JSON that was made of a nested value.
  Element convert_json(std::string_view text, const Destination& to);

  /// Text from the schema, which the row may outlive.
  Scalar copy_of(TypeId type, std::string_view text);

  /// Pays for one value, and for `bytes` that do not come from the record.
  void spend(size_t bytes = 0) {
    if (kCostOfValue + bytes > budget_) fail_too_large();
    budget_ -= kCostOfValue + bytes;
  }

  /// Appends a comma unless `json` has just opened an array or an object.
  static void start_element(std::string& json);
  void start_member(std::string& json, std::string_view name);

 private:
  [[noreturn]] static void fail_too_large();

  const Batch& rows_;
  size_t row_;
  CallContext context_;
  size_t budget_;
  int depth_ = 0;
};

/// Runs `body`, and puts `name` in front of the path that any Error from it has as its context.
decltype(auto) in_field(const std::string& name, const auto& body) {
  try {
    return body();
  } catch (Error& error) {
    error.context = error.context.empty() ? name : name + "." + error.context;
    throw;
  }
}

}  // namespace freshet::typed
