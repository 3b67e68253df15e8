// bench_digest [--signed]
// Reads rows of CSV with no comma or newline inside a field, and prints their count and the sum of their hashes, which
// no order changes. With --signed each line starts with + or -, and a row with - is taken away.

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <ranges>
#include <string>
#include <string_view>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace {

constexpr std::string_view kDate = "2024-01-01";

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_time(std::string_view field) {
  return field.size() >= kDate.size() && is_digit(field[0]) && field[4] == '-' && field[7] == '-';
}

bool is_fraction(std::string_view field) {
  return field.find_first_not_of("-.0123456789") == std::string_view::npos && field.find('.') != std::string_view::npos;
}

/// Engines differ in quotes, in the separators of a time, and in the zeros that end a time or a fraction.
void append_canonical(std::string_view field, std::string& row) {
  if (field.size() >= 2 && field.front() == '"') field = field.substr(1, field.size() - 2);
  if (is_time(field)) {
    std::ranges::copy_if(field.substr(0, field.find_last_of("123456789") + 1), std::back_inserter(row), is_digit);
  } else if (is_fraction(field)) {
    field = field.substr(0, field.find_last_not_of('0') + 1);
    row += field.substr(0, field.size() - (field.ends_with('.') ? 1 : 0));
  } else {
    row += field;
  }
  row += ',';
}

}  // namespace

int main(int count, char** arguments) {
  const bool has_signs = count == 2 && std::string_view(arguments[1]) == "--signed";
  if (count > 1 && !has_signs) {
    std::cerr << "usage: bench_digest [--signed]\n";
    return 2;
  }
  std::ios::sync_with_stdio(false);
  int64_t rows = 0;
  uint64_t total = 0;
  for (std::string line, row; std::getline(std::cin, line); row.clear()) {
    const int64_t weight = has_signs && line.starts_with('-') ? -1 : 1;
    for (const auto field : std::views::split(std::string_view(line).substr(has_signs ? 1 : 0), ',')) {
      append_canonical({field.begin(), field.end()}, row);
    }
    rows += weight;
    total += weight * XXH3_64bits(row.data(), row.size());
  }
  std::cout << rows << ' ' << total << '\n';
  return 0;
}
