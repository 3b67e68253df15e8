#pragma once

#include <deque>
#include <map>

#include "freshet/subscription.h"

namespace freshet::watch {

using client::Change;
using client::Column;
using client::Row;

bool is_number(const Column& column);

/// The rows that a subscription's changes add up to.
class Table {
 public:
  /// So many of a stream's rows are kept.
  static constexpr size_t kMaxEvents = 1000;

  struct Order {
    std::optional<std::string> first_column;  ///< Then the others, from left to right.
    bool reverse = false;
    bool newest_first = false;  ///< For a stream, in place of the above.
  };

  /// Throws if the order names no column.
  Table(std::vector<Column> columns, const Order& order);

  const std::vector<Column>& columns() const { return columns_; }
  uint64_t size() const { return size_; }

  void apply(const std::vector<Change>& changes);

  /// Up to `count` rows from the `first` on, each as many times as it is there.
  std::vector<const Row*> rows(uint64_t first, size_t count) const;

  /// What turns `earlier` into this one.
  std::vector<Change> changes_since(const Table& earlier) const;

 private:
  /// Numbers by value and the rest bytewise, with NULL last.
  struct Less {
    struct Key {
      size_t column = 0;
      bool numeric = false;
    };

    std::vector<Key> keys;
    bool reverse = false;

    bool operator()(const Row& a, const Row& b) const;
  };

  static Less comparison(const std::vector<Column>& columns, const Order& order);

  std::vector<Column> columns_;
  bool newest_first_;
  std::map<Row, int64_t, Less> counts_;
  std::deque<Row> events_;
  uint64_t size_ = 0;
};

}  // namespace freshet::watch
