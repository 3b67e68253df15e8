#include "functions/bytes/byte_text.h"

#include "common/base64.h"
#include "common/utf8.h"
#include "functions/builtins.h"
#include "functions/scanner.h"
#include "functions/throwing.h"

namespace freshet::functions {
namespace {

constexpr size_t kBase64BytesInLine = 57;

Error invalid(std::string message) { return {sqlstate::kInvalidParameterValue, std::move(message)}; }
std::string first_quoted(std::string_view text) { return '"' + std::string(first_characters(text, 1)) + '"'; }
bool is_blank(char c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; }

/// Negative for any other character.
int hex_value(char c) {
  return is_digit(c) ? c - '0' : to_lower(c) >= 'a' && to_lower(c) <= 'f' ? to_lower(c) - 'a' + 10 : -1;
}

std::string decode_hex(std::string_view text) {
  const auto digit = [&](size_t i) {
    if (i == text.size()) throw invalid("invalid hexadecimal data: odd number of digits");
    if (hex_value(text[i]) < 0) throw invalid("invalid hexadecimal digit: " + first_quoted(text.substr(i)));
    return hex_value(text[i]);
  };
  std::string bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    if (is_blank(text[i])) continue;
    const int high = digit(i);
    bytes += static_cast<char>(high << 4 | digit(++i));
  }
  return bytes;
}

void append_escaped(std::string& out, std::string_view bytes) {
  for (const char c : bytes) {
    const auto byte = static_cast<uint8_t>(c);
    if (byte == 0 || byte >= 0x80) {
      out += {'\\', kHexDigits[byte >> 6], kHexDigits[byte >> 3 & 7], kHexDigits[byte & 7]};
    } else {
      out.append(c == '\\' ? 2 : 1, c);
    }
  }
}

std::string decode_escaped(std::string_view text) {
  const auto is_octal = [](char c) { return c >= '0' && c <= '7'; };
  std::string bytes;
  for (Scanner in(text); !in.done();) {
    if (in.peek() != '\\' || in.peek(1) == '\\') {
      bytes += in.take(in.peek() == '\\' ? 2 : 1)[0];
    } else if (is_octal(in.peek(1)) && in.peek(1) <= '3' && is_octal(in.peek(2)) && is_octal(in.peek(3))) {
      const std::string_view escape = in.take(4);
      bytes += static_cast<char>((escape[1] - '0') << 6 | (escape[2] - '0') << 3 | (escape[3] - '0'));
    } else {
      throw Error(sqlstate::kInvalidTextRepresentation, "invalid input syntax for type bytea")
          .with_detail("A backslash must be followed by another, or by three octal digits.");
    }
  }
  return bytes;
}

void append_base64_lines(std::string& out, std::string_view bytes) {
  for (size_t at = 0; at < bytes.size(); at += kBase64BytesInLine) {
    const std::string_view line = bytes.substr(at, kBase64BytesInLine);
    append_base64(out, line);
    if (line.size() == kBase64BytesInLine) out += '\n';
  }
}

std::string decode_base64(std::string_view text) {
  std::string bytes;
  uint32_t bits = 0;
  size_t count = 0;
  size_t group_bytes = 3;
  for (size_t at = 0; at < text.size(); ++at) {
    if (is_blank(text[at])) continue;
    const size_t digit = text[at] == '=' ? 0 : kBase64Digits.find(text[at]);
    if (digit == std::string_view::npos) {
      throw invalid("invalid symbol " + first_quoted(text.substr(at)) + " found while decoding base64 sequence");
    }
    if (text[at] == '=' && group_bytes == 3) {
      if (count < 2) throw invalid(R"(unexpected "=" while decoding base64 sequence)");
      group_bytes = count - 1;
    }
    bits = bits << 6 | static_cast<uint32_t>(digit);
    if (++count < 4) continue;
    for (size_t i = 0; i < group_bytes; ++i) bytes += static_cast<char>(bits >> (16 - 8 * i));
    count = 0;
  }
  if (count != 0)
    throw invalid("invalid base64 end sequence").with_hint("The text is cut short, or lacks its padding.");
  return bytes;
}

struct Format {
  std::string_view name;
  void (*append)(std::string& out, std::string_view bytes);
  std::string (*decode)(std::string_view text);
};

const Format& find_format(std::string_view name) {
  static constexpr Format kFormats[] = {{"hex", append_hex, decode_hex},
                                        {"base64", append_base64_lines, decode_base64},
                                        {"escape", append_escaped, decode_escaped}};
  for (const Format& format : kFormats) {
    if (is_word(name, format.name)) return format;
  }
  throw invalid("unrecognized encoding: \"" + std::string(name) + '"').with_hint("Use hex, base64 or escape.");
}

String encode(CallContext& context, const Bytea& bytes, std::string_view format) {
  std::string text;
  find_format(format).append(text, bytes.view());
  return keep_text(context, text);
}

Bytea decode(CallContext& context, std::string_view text, std::string_view format) {
  return {keep_text(context, find_format(format).decode(text))};
}

}  // namespace

void append_hex(std::string& out, std::string_view bytes) {
  for (const char byte : bytes) out += {kHexDigits[byte >> 4 & 15], kHexDigits[byte & 15]};
}

Bytea parse_bytea(CallContext& context, std::string_view text) {
  return {keep_text(context, text.starts_with("\\x") ? decode_hex(text.substr(2)) : decode_escaped(text))};
}

void print_bytea(std::string& out, std::string_view bytes) { append_hex(out += "\\x", bytes); }

Uuid parse_uuid(CallContext& context, std::string_view text) {
  const bool braced = text.starts_with('{') && text.ends_with('}');
  Scanner in(braced ? text.substr(1, text.size() - 2) : text);
  char bytes[Uuid::kSize];
  size_t size = 0;
  while (size < sizeof bytes && hex_value(in.peek()) >= 0 && hex_value(in.peek(1)) >= 0) {
    const std::string_view pair = in.take(2);
    bytes[size++] = static_cast<char>(hex_value(pair[0]) << 4 | hex_value(pair[1]));
    if (size % 2 == 0 && size < sizeof bytes && in.peek() == '-') in.take(1);
  }
  if (size < sizeof bytes || !in.done()) or_throw(context, invalid_input(context, TypeId::Uuid, text));
  return {keep_text(context, {bytes, size})};
}

void print_uuid(std::string& out, std::string_view bytes) {
  for (const size_t group : {4, 2, 2, 2, 6}) {
    append_hex(out, bytes.substr(0, group));
    bytes.remove_prefix(group);
    if (!bytes.empty()) out += '-';
  }
}

void register_byte_text(Registry& registry) {
  registry.add_throwing<encode>("encode");
  registry.add_throwing<decode>("decode");
}

}  // namespace freshet::functions
