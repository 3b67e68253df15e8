#include "connectors/file/partition_path.h"

#include <climits>

#include "auth/crypto.h"
#include "common/ascii.h"
#include "functions/text_form.h"

namespace freshet {
namespace {

// Hive's word, which other readers of such folders know too.
constexpr std::string_view kNullPartition = "__HIVE_DEFAULT_PARTITION__";

void append_hex(std::string& out, char byte) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  out += kDigits[static_cast<uint8_t>(byte) >> 4];
  out += kDigits[byte & 15];
}

void append_percent_encoded(std::string& out, std::string_view text, bool may_start_with_mark) {
  for (size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    const bool is_mark = byte == '-' || byte == '_' || byte == '.';
    if (is_letter_or_digit(byte) || (is_mark && (at > 0 || may_start_with_mark))) {
      out += byte;
    } else {
      out += '%';
      append_hex(out, byte);
    }
  }
}

// The name that begins at `start` keeps its beginning, and ends in a hash of the whole. No other name holds a tilde.
void shorten_name(std::string& out, size_t start) {
  constexpr size_t kHashBytes = 16;
  const std::string hash = auth::sha256(std::string_view(out).substr(start)).substr(0, kHashBytes);
  const size_t end = start + NAME_MAX - 2 * kHashBytes - 1;
  out.resize(std::min(end, out.find('%', end - 2)));
  out += '~';
  for (const char byte : hash) append_hex(out, byte);
}

}  // namespace

void append_partition_path(std::string& out, const Schema& fields, const Batch& values, size_t row) {
  std::string text;
  for (size_t i = 0; i < fields.size(); ++i) {
    const size_t start = out.size();
    // Readers skip a folder that starts with a dot or an underscore, and commands take a dash for a flag.
    append_percent_encoded(out, fields[i].name, /*may_start_with_mark=*/false);
    out += '=';
    if (const void* datum = values.columns[i].at(row)) {
      text.clear();
      append_text(text, fields[i].type, datum);
      append_percent_encoded(out, text, /*may_start_with_mark=*/text != kNullPartition);
    } else {
      out += kNullPartition;
    }
    if (out.size() - start > NAME_MAX) shorten_name(out, start);
    out += '/';
  }
}

}  // namespace freshet
