#include "freshet/values.h"

#include <array>
#include <charconv>
#include <cstdio>

namespace freshet::client {
namespace {

namespace chrono = std::chrono;

/// Takes things off the front of a timestamp's text.
class TimeScanner {
 public:
  explicit TimeScanner(const std::string& text) : text_(text), rest_(text) {}

  bool skip(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  /// So many digits, and then `separator` if there is one.
  int number(size_t digits, char separator = 0) {
    int value = 0;
    if (rest_.size() < digits ||
        std::from_chars(rest_.data(), rest_.data() + digits, value).ptr != rest_.data() + digits)
      fail();
    rest_.remove_prefix(digits);
    if (separator != 0 && !skip(separator)) fail();
    return value;
  }

  chrono::microseconds fraction() {
    int micros = 0;
    for (int unit = 100'000; unit > 0 && !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; unit /= 10) {
      micros += unit * number(1);
    }
    return chrono::microseconds(micros);
  }

  /// Hours, and perhaps minutes and seconds.
  chrono::seconds duration() {
    chrono::seconds total = chrono::hours(number(2));
    if (skip(':')) total += chrono::minutes(number(2));
    if (skip(':')) total += chrono::seconds(number(2));
    return total;
  }

  void expect_end() const {
    if (!rest_.empty()) fail();
  }

 private:
  [[noreturn]] void fail() const {
    throw std::invalid_argument("\"" + text_ + "\" is no timestamp of the years 1 to 9999");
  }

  const std::string& text_;
  std::string_view rest_;
};

}  // namespace

std::string format_timestamp(Timestamp time) {
  const auto day = chrono::floor<chrono::days>(time);
  if (day < chrono::sys_days(chrono::year(1) / 1 / 1) || day > chrono::sys_days(chrono::year(9999) / 12 / 31)) {
    throw std::invalid_argument("a timestamp must lie in the years 1 to 9999");
  }
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss clock(time - day);
  std::array<char, 64> text{};
  std::snprintf(text.data(), text.size(), "%04d-%02u-%02u %02d:%02d:%02d.%06d+00", static_cast<int>(date.year()),
                static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                static_cast<int>(clock.hours().count()), static_cast<int>(clock.minutes().count()),
                static_cast<int>(clock.seconds().count()), static_cast<int>(clock.subseconds().count()));
  return text.data();
}

Timestamp parse_timestamp(const std::string& text) {
  TimeScanner scanner(text);
  const int year = scanner.number(4, '-');
  const int month = scanner.number(2, '-');
  const int day = scanner.number(2, ' ');
  Timestamp time = chrono::sys_days(chrono::year(year) / month / day) + scanner.duration();
  if (scanner.skip('.')) time += scanner.fraction();
  if (scanner.skip('+')) {
    time -= scanner.duration();
  } else if (scanner.skip('-')) {
    time += scanner.duration();
  }
  scanner.expect_end();
  return time;
}

std::string quoted_name(std::string_view name) {
  std::string quoted = "\"";
  bool in_quotes = false;
  for (size_t i = 0; i < name.size(); ++i) {
    const char c = name[i];
    if (c == '"' && in_quotes && name.substr(i + 1).starts_with('"')) {
      quoted += name.substr(i++, 2);
    } else if (c == '"') {
      in_quotes = !in_quotes;
    } else if (c == '.' && !in_quotes) {
      quoted += "\".\"";
    } else {
      quoted += !in_quotes && c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
  }
  if (name.empty() || in_quotes || name.find('\0') != std::string_view::npos) {
    throw std::invalid_argument("'" + std::string(name) + "' is no SQL name");
  }
  return quoted + '"';
}

Row row_of(const pqxx::row& fields, size_t first_column) {
  Row row;
  row.reserve(fields.size() - first_column);
  for (auto i = static_cast<pqxx::row::size_type>(first_column); i < fields.size(); ++i) {
    const pqxx::field field = fields[i];
    row.push_back(field.is_null() ? Text() : Text(std::in_place, field.c_str(), field.size()));
  }
  return row;
}

}  // namespace freshet::client
