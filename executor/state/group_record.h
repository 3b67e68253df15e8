#pragma once

// An entry of a hash table as bytes, which are data format. The key is the packed key columns. The value is the hash,
// the weight and the shown mark as varints, and then each fold: an accumulator's state as it lies in memory, or a
// packed datum.

#include <string>
#include <string_view>

#include "codegen/grouping.h"

namespace freshet {

/// The bits of codegen::Entry::marks.
namespace mark {
inline constexpr uint8_t kListed = 1;    ///< The entry's place is on the list of changes, whoever holds it now.
inline constexpr uint8_t kSaved = 2;     ///< A checkpoint has the key.
inline constexpr uint8_t kTimed = 4;     ///< A timer is set.
inline constexpr uint8_t kShown = 8;     ///< The operator has given out a row for the entry. Records keep this.
inline constexpr uint8_t kTouched = 16;  ///< The operator owes a row for the entry.
inline constexpr int kHeatShift = 5;     ///< The rest is its Heat, which is 0 in an entry that a kernel has just made.
}  // namespace mark

void append_group_key(std::string& out, const codegen::EntryLayout& layout, const codegen::Entry* entry);
void append_group_value(std::string& out, const codegen::EntryLayout& layout, codegen::Entry* entry);

uint64_t hash_in_group_value(std::string_view value);

/// These take their bytes off the front.
void read_group_key(std::string_view& key, const codegen::EntryLayout& layout, codegen::Entry* entry);
void read_group_value(std::string_view& value, const codegen::EntryLayout& layout, codegen::Entry* entry);

}  // namespace freshet
