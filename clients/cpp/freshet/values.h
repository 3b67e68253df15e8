#pragma once

// Between C++ values and SQL's text forms. The types are std::string, Timestamp, whatever has a pqxx::string_traits
// (bool, integers, floats and your own), and std::optional of these for what may be NULL.

#include <chrono>
#include <optional>
#include <pqxx/pqxx>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace freshet::client {

/// A value in its text form, or NULL.
using Text = std::optional<std::string>;
using Row = std::vector<Text>;

/// For both kinds of timestamp, in the years 1 to 9999. One without a time zone counts as UTC.
using Timestamp = std::chrono::sys_time<std::chrono::microseconds>;

std::string format_timestamp(Timestamp time);
Timestamp parse_timestamp(const std::string& text);

/// A name as in SQL, such as `shop.orders` or `"Big Orders"`, made safe to put into a statement.
std::string quoted_name(std::string_view name);

Row row_of(const pqxx::row& fields, size_t first_column = 0);

template <class T>
inline constexpr bool kIsOptional = false;
template <class T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

template <class T>
Text to_text(const T& value) {
  if constexpr (std::is_same_v<T, std::nullopt_t>) {
    return std::nullopt;
  } else if constexpr (kIsOptional<T>) {
    return value ? to_text(*value) : std::nullopt;
  } else if constexpr (std::is_convertible_v<T, Timestamp>) {
    return format_timestamp(value);
  } else if constexpr (std::is_convertible_v<const T&, std::string_view>) {
    const std::string_view text = value;
    if (text.find('\0') != std::string_view::npos) throw std::invalid_argument("SQL text cannot hold a zero byte");
    return std::string(text);
  } else {
    return pqxx::to_string(value);
  }
}

template <class T>
T from_text(const Text& text) {
  if constexpr (kIsOptional<T>) {
    return text ? T(from_text<typename T::value_type>(text)) : std::nullopt;
  } else if (!text) {
    throw std::invalid_argument("it is NULL, and the type is no std::optional");
  } else if constexpr (std::is_same_v<T, Timestamp>) {
    return parse_timestamp(*text);
  } else {
    T value{};
    pqxx::from_string(*text, value);
    return value;
  }
}

/// Throws std::invalid_argument, which names the column, if the row does not fit the types.
template <class... Columns>
std::tuple<Columns...> as(const Row& row) {
  if (row.size() != sizeof...(Columns)) {
    throw std::invalid_argument("the row has " + std::to_string(row.size()) + " columns, not " +
                                std::to_string(sizeof...(Columns)));
  }
  size_t column = 0;
  try {
    return std::tuple<Columns...>{from_text<Columns>(row[column++])...};
  } catch (const std::exception& error) {
    throw std::invalid_argument("cannot read column " + std::to_string(column) + ": " + error.what());
  }
}

}  // namespace freshet::client
