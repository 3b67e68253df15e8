#pragma once

// The functions that kernels call besides SQL's own. Optimised kernels inline them.

#include <cstdint>

#include "codegen/hash_table.h"

namespace freshet::codegen::runtime {

/// Those of common/ordering.h, on pointers to datums. Truth is an integer, which needs no convention in generated code.
template <class T>
struct Datums {
  static uint64_t hash(uint64_t hash, const void* datum) noexcept;
  static int32_t equal(const void* a, const void* b) noexcept;
  static int32_t less(const void* a, const void* b) noexcept;
};

uint64_t hash_null(uint64_t hash) noexcept;

/// Overwrites a String that owns its long text with a copy of another String.
void assign_text(void* owner, const void* text) noexcept;

Entry* fill_bucket(HashTable* table, HashTable::Bucket* bucket, uint64_t hash) noexcept;

/// Forgets a failure that TRY has caught.
void clear_error(CallContext* context) noexcept;

}  // namespace freshet::codegen::runtime
