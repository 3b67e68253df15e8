#include "server/settings/file.h"

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <fstream>

#include "common/ascii.h"
#include "common/utf8.h"
#include "server/settings/values.h"

namespace freshet::settings {
namespace {

constexpr size_t kMaxFileBytes = size_t{1} << 20;
constexpr std::string_view kSpaces[] = {" ", "\t", "\u00a0", "\u200b", "\ufeff"};

std::string read_bytes(const std::filesystem::path& path) {
  std::string bytes(kMaxFileBytes + 1, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(bytes.data(), std::ssize(bytes));
  if (!file.is_open() || file.bad()) {
    throw bad_value(
        fmt::format("could not read settings file \"{}\": {}", path.native(), std::generic_category().message(errno)));
  }
  bytes.resize(static_cast<size_t>(file.gcount()));
  if (bytes.size() > kMaxFileBytes) throw bad_value(fmt::format("{}: the file is larger than 1MB", path.native()));
  return bytes;
}

/// Without a byte order mark, the bytes stay as they are.
std::string in_utf8(std::string bytes) {
  UErrorCode status = U_ZERO_ERROR;
  const auto size = static_cast<int32_t>(bytes.size());
  const char* encoding = ucnv_detectUnicodeSignature(bytes.data(), size, nullptr, &status);
  if (encoding == nullptr || encoding == std::string_view("UTF-8")) return bytes;
  std::string text;
  return icu::UnicodeString(bytes.data(), size, encoding).toUTF8String(text);
}

std::string_view trimmed(std::string_view text) {
  for (size_t before = 0; std::exchange(before, text.size()) != text.size();) {
    for (const std::string_view space : kSpaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

bool says_nothing(std::string_view text) { return trimmed(text).empty() || trimmed(text).starts_with('#'); }

std::string_view value_in(std::string_view text, const std::string& source) {
  if (says_nothing(text)) return {};
  text = trimmed(text);
  if (text.starts_with("“") || text.starts_with("‘")) throw bad_value(source + ": use straight quotes");
  if (text.front() != '"' && text.front() != '\'') {
    return trimmed(text.substr(0, std::min(text.find(" #"), text.find("\t#"))));
  }
  const size_t end = text.find(text.front(), 1);
  if (end == std::string_view::npos) throw bad_value(source + ": the closing quote is missing");
  if (!says_nothing(text.substr(end + 1))) throw bad_value(source + ": only a comment may follow the closing quote");
  return text.substr(1, end - 1);
}

Given parse_line(std::string_view line, std::string source) {
  const size_t equals = line.find('=');
  std::string name = normal_name(trimmed(line.substr(0, equals)));
  const bool is_word = !name.empty() && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == name.npos;
  const bool has_form = equals != std::string_view::npos && is_word;
  const std::string_view value = has_form ? value_in(line.substr(equals + 1), source) : line;
  if (find_invalid_utf8(value)) throw bad_value(source + ": this is not UTF-8 text; save the file as UTF-8");
  if (!has_form) throw bad_value(source + ": expected name = value, or a comment that starts with #");
  return {std::move(name), std::string(value), std::move(source)};
}

}  // namespace

std::string normal_name(std::string_view name) {
  std::string normal = lower_case(name);
  std::ranges::replace(normal, '_', '-');
  return normal;
}

std::vector<Given> read_file(const std::filesystem::path& path) {
  const std::string text = in_utf8(read_bytes(path));
  std::vector<Given> settings;
  std::string_view rest = text;
  for (size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(line.size());
    if (!rest.empty()) rest.remove_prefix(rest.starts_with("\r\n") ? 2 : 1);
    if (!says_nothing(line)) settings.push_back(parse_line(line, fmt::format("{}:{}", path.native(), number)));
  }
  return settings;
}

}  // namespace freshet::settings
