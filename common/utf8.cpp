#include "common/utf8.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

namespace freshet {
namespace {

constexpr size_t kBlockBytes = 64;

size_t announced_length(uint8_t lead) {
  return lead < 0xc0 || lead >= 0xf8 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
}

/// Written without an early exit, so that it becomes a few vector instructions.
bool is_plain_ascii_block(const char* block) {
  uint8_t greatest = 0;
  for (size_t i = 0; i < kBlockBytes; ++i) greatest = std::max(greatest, static_cast<uint8_t>(block[i] - 1));
  return greatest < 0x7f;
}

/// The length of the character that `text` starts with, or 0.
size_t valid_length(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return lead == 0 ? 0 : 1;
  const size_t length = announced_length(lead);
  if (length == 1 || length > text.size()) return 0;
  uint32_t code = lead & (0x7fU >> length);
  for (size_t i = 1; i < length; ++i) {
    if (!is_utf8_continuation(text[i])) return 0;
    code = code << 6 | (static_cast<uint8_t>(text[i]) & 0x3fU);
  }
  constexpr uint32_t kLeastOfLength[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= kLeastOfLength[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

}  // namespace

std::optional<size_t> find_invalid_utf8(std::string_view text) {
  for (size_t at = 0; at < text.size();) {
    const size_t block_end = std::min(at + kBlockBytes, text.size());
    if (block_end - at == kBlockBytes && is_plain_ascii_block(text.data() + at)) at = block_end;
    while (at < block_end) {
      const size_t length = valid_length(text.substr(at));
      if (length == 0) return at;
      at += length;
    }
  }
  return std::nullopt;
}

Error invalid_utf8(std::string_view text, size_t offset) {
  std::string message = "invalid byte sequence for encoding \"UTF8\":";
  for (const char byte : text.substr(offset, announced_length(static_cast<uint8_t>(text[offset])))) {
    message += fmt::format(" 0x{:02x}", static_cast<uint8_t>(byte));
  }
  return {sqlstate::kCharacterNotInRepertoire, message};
}

void append_utf8(std::string& out, uint32_t code) {
  constexpr uint32_t kLeads[] = {0x00, 0xc0, 0xe0, 0xf0};
  const int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  out += static_cast<char>(kLeads[trailing] | code >> (6 * trailing));
  for (int i = trailing - 1; i >= 0; --i) out += static_cast<char>(0x80 | (code >> (6 * i) & 0x3f));
}

size_t count_characters(std::string_view text) {
  size_t count = text.size();
  for (uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    if (const uint64_t continuations = word & ~(word << 1) & 0x8080808080808080) count -= std::popcount(continuations);
  }
  return count - static_cast<size_t>(std::ranges::count_if(text, is_utf8_continuation));
}

std::string_view first_characters(std::string_view text, size_t count) {
  for (size_t at = 0; at < text.size(); ++at) {
    if (!is_utf8_continuation(text[at]) && count-- == 0) return text.substr(0, at);
  }
  return text;
}

}  // namespace freshet
