#pragma once

// The values of settings. For bad text, each throws an Error that says what to give. Letter case never matters.

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "common/error.h"

namespace freshet::settings {

Error bad_value(std::string advice);

int64_t parse_integer(std::string_view text, int64_t least, int64_t most);

/// From 0.001 seconds to a day, in microseconds.
int64_t parse_seconds(std::string_view text);

/// A whole number of bytes, or of a unit such as KB or GiB. All units are powers of 1024.
uint64_t parse_size(std::string_view text, uint64_t least);

/// In the greatest unit that leaves nothing over.
std::string format_size(uint64_t bytes);

bool parse_switch(std::string_view text);

/// The word's index.
size_t parse_choice(std::string_view text, std::initializer_list<std::string_view> words);

}  // namespace freshet::settings
