#pragma once

// Guesses at why a file does not load, from the ways in which people save files. An empty string is no guess.

#include <span>
#include <string>
#include <string_view>

#include "common/copy_format.h"
#include "common/type.h"

namespace freshet {

/// `record` is not UTF-8 at `offset`. `opening` is how the data starts, or else the record.
std::string encoding_hint(std::string_view opening, std::string_view record, size_t offset);

/// `record` was cut into `found` fields and did not load.
std::string record_hint(std::string_view record, size_t found, bool first_line, const Schema& fields,
                        const CopyFormat& format);

/// For a header in which no column was found.
std::string header_hint(std::string_view line, const CopyFormat& format);

/// For a header that has just the names of `fields`, but in another order.
std::string order_hint(std::span<const std::string_view> names, const Schema& fields);

/// `text` is no value of `type`.
std::string value_hint(std::string_view text, Type type, const CopyFormat& format);

}  // namespace freshet
