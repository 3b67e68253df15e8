#pragma once

// Documents as JSON text. Everything here may throw.

#include <optional>
#include <string>
#include <string_view>

#include "functions/json/node.h"

namespace freshet::functions::json {

Jsonb parse(CallContext& context, std::string_view text);

/// Checks the syntax alone, as the type json does: it takes numbers of any size, and escapes that name no character.
void validate(std::string_view text);

void print_string(std::string& out, std::string_view text);

enum class Style : uint8_t { Plain, Pretty };
void print(std::string& out, const Node& node, Style style = Style::Plain);

/// What `->>` gives: a string without its quotes, NULL for null, and otherwise JSON text.
std::optional<String> as_text(CallContext& context, const Node& node);

}  // namespace freshet::functions::json
