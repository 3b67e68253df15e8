#include "clients/cpp/watch/table.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <compare>

namespace freshet::watch {
namespace {

/// NaN is the greatest, as in SQL.
double number_of(const std::string& text) {
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return std::isnan(value) ? HUGE_VAL : value;
}

std::weak_ordering compare(const client::Text& a, const client::Text& b, bool numeric) {
  if (!a || !b) return b.has_value() <=> a.has_value();
  if (numeric) {
    const double x = number_of(*a);
    const double y = number_of(*b);
    if (x != y) return x < y ? std::weak_ordering::less : std::weak_ordering::greater;
  }
  return *a <=> *b;
}

}  // namespace

bool is_number(const Column& column) {
  constexpr std::array<pqxx::oid, 7> kTypes = {20, 21, 23, 26, 700, 701, 1700};  // The integers, floats and numeric.
  return std::ranges::count(kTypes, column.type) > 0;
}

bool Table::Less::operator()(const Row& a, const Row& b) const {
  for (const Key& key : keys) {
    const std::weak_ordering order = compare(a[key.column], b[key.column], key.numeric);
    if (std::is_neq(order)) return std::is_lt(order) != reverse;
  }
  return false;
}

Table::Less Table::comparison(const std::vector<Column>& columns, const Order& order) {
  Less less{.reverse = order.reverse};
  for (size_t i = 0; i < columns.size(); ++i) less.keys.push_back({i, is_number(columns[i])});
  if (!order.first_column) return less;
  const auto found = std::ranges::find(columns, *order.first_column, &Column::name);
  if (found == columns.end())
    throw std::invalid_argument("there is no column \"" + *order.first_column + "\" to sort by");
  const auto key = less.keys.begin() + (found - columns.begin());
  std::rotate(less.keys.begin(), key, key + 1);
  return less;
}

Table::Table(std::vector<Column> columns, const Order& order)
    : columns_(std::move(columns)), newest_first_(order.newest_first), counts_(comparison(columns_, order)) {}

void Table::apply(const std::vector<Change>& changes) {
  for (const auto& [diff, row] : changes) {
    if (newest_first_) {
      events_.push_front(row);
      if (events_.size() > kMaxEvents) events_.pop_back();
      size_ = events_.size();
    } else {
      const auto place = counts_.try_emplace(row).first;
      if ((place->second += diff) == 0) counts_.erase(place);
      size_ += static_cast<uint64_t>(diff);
    }
  }
}

std::vector<const Row*> Table::rows(uint64_t first, size_t count) const {
  std::vector<const Row*> found;
  for (uint64_t i = first; i < events_.size() && found.size() < count; ++i) found.push_back(&events_[i]);
  for (auto place = counts_.begin(); place != counts_.end() && found.size() < count; ++place) {
    const auto copies = static_cast<uint64_t>(place->second);
    const uint64_t skipped = std::min(first, copies);
    first -= skipped;
    found.insert(found.end(), std::min<uint64_t>(copies - skipped, count - found.size()), &place->first);
  }
  return found;
}

std::vector<Change> Table::changes_since(const Table& earlier) const {
  std::map<Row, int64_t> net(counts_.begin(), counts_.end());
  for (const auto& [row, copies] : earlier.counts_) net[row] -= copies;
  std::vector<Change> changes;
  for (const bool going : {true, false}) {
    for (const auto& [row, diff] : net) {
      if (going ? diff < 0 : diff > 0) changes.push_back({diff, row});
    }
  }
  return changes;
}

}  // namespace freshet::watch
