#pragma once

#include <optional>
#include <vector>

#include "plan/expr.h"

namespace freshet::codegen {

/// One value that a group keeps beside its key.
struct Fold {
  enum class Kind : uint8_t {
    Accumulate,
    Least,
    Greatest,
    Stored,  ///< Set by the operator. Kernels only give it out.
  };

  Kind kind = Kind::Accumulate;
  std::optional<uint32_t> argument;  ///< A column of the grouped rows.
  plan::Builtin<Accumulator> accumulator;
  Type type;              ///< Of the result.
  bool distinct = false;  ///< Of an accumulator: the operator adds the values, and kernels only give out the result.

  void fields(auto& archive) { archive(kind, argument, accumulator, type, distinct); }
};

/// Groups rows by their first columns, which are `keys`.
struct Grouping {
  Schema keys;
  std::vector<Fold> folds;

  void fields(auto& archive) { archive(keys, folds); }
};

/// The head of a hash table's entry. The rest is laid out by an EntryLayout, and starts as zeros.
struct Entry {
  uint64_t hash;
  int64_t weight;  ///< The number of rows in the group.
  bool live;       ///< False while the table keeps the memory for reuse.
  uint8_t marks;   ///< For the table's user. They outlast the entry: the next one in its place finds them.
};

/// Where a key column or a fold lies in an entry.
struct Cell {
  Type type;
  uint32_t offset = 0;
  uint32_t presence = 0;    ///< Of a datum: the offset of a byte that is 0 for NULL.
  uint32_t state_size = 0;  ///< Of an accumulator's state; 0 for a datum.

  char* bytes(Entry* entry) const { return reinterpret_cast<char*>(entry) + offset; }

  /// The datum, or a null pointer for NULL.
  const void* get(const Entry* entry) const {
    const char* base = reinterpret_cast<const char*>(entry);
    return base[presence] != 0 ? base + offset : nullptr;
  }

  /// The inverse of get(). The entry owns a copy of long text.
  void set(Entry* entry, const void* datum) const;
};

struct EntryLayout {
  explicit EntryLayout(const Grouping& grouping);

  std::vector<Cell> keys;
  std::vector<Cell> folds;
  size_t size = 0;  ///< A multiple of 8.
};

}  // namespace freshet::codegen
