#include "server/wire/startup.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/utf8.h"
#include "server/wire/messages.h"

namespace freshet::wire {
namespace {

constexpr uint32_t kCancelRequest = 1234 << 16 | 5678;
constexpr uint32_t kSslRequest = 1234 << 16 | 5679;
constexpr uint32_t kGssRequest = 1234 << 16 | 5680;

std::string_view take_text(std::string_view& body) {
  const std::string_view text = take_string(body);
  if (const auto invalid = find_invalid_utf8(text)) throw invalid_utf8(text, *invalid);
  return text;
}

// Spaces part the words, and a backslash makes the next character ordinary.
std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words(1);
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == ' ' || text[i] == '\t' || text[i] == '\n') {
      words.emplace_back();
      continue;
    }
    if (text[i] == '\\' && i + 1 < text.size()) ++i;
    words.back() += text[i];
  }
  std::erase(words, "");
  return words;
}

// The parameter "options" (PGOPTIONS) holds "-c name=value", "-cname=value" and "--name=value".
std::vector<std::pair<std::string, std::string>> parse_options(std::string_view options) {
  std::vector<std::pair<std::string, std::string>> settings;
  const std::vector<std::string> words = split_words(options);
  for (size_t i = 0; i < words.size(); ++i) {
    std::string word = words[i];
    if (word == "-c" && i + 1 < words.size()) word += words[++i];
    const size_t equals = word.find('=');
    if (!(word.starts_with("-c") || word.starts_with("--")) || equals == std::string::npos) {
      throw Error(sqlstate::kSyntaxError, fmt::format("invalid connection option \"{}\"", word))
          .with_hint("Write -c name=value.");
    }
    std::string name = word.substr(2, equals - 2);
    std::ranges::replace(name, '-', '_');
    settings.emplace_back(std::move(name), word.substr(equals + 1));
  }
  return settings;
}

Login parse_login(uint32_t version, std::string_view body) {
  if (version >> 16 != kProtocolVersion >> 16) {
    throw unsupported(fmt::format("frontend protocol {}.{}", version >> 16, version & 0xffff),
                      "The server speaks version 3.0 of the PostgreSQL protocol.");
  }
  Login login{.newer_version = version != kProtocolVersion};
  for (auto name = take_text(body); !name.empty(); name = take_text(body)) {
    const std::string_view value = take_text(body);
    if (name == "user") {
      if (!value.empty()) login.user = value;
    } else if (name == "database") {
      if (!value.empty()) login.database = value;
    } else if (name == "options") {
      const auto settings = parse_options(value);
      login.settings.insert(login.settings.begin(), settings.begin(), settings.end());
    } else if (name == "replication") {
      if (value != "false" && value != "off" && value != "no" && value != "0") {
        throw unsupported("a replication connection", "Connect without the replication parameter.");
      }
    } else if (name.starts_with("_pq_.")) {
      login.extensions.emplace_back(name);
    } else {
      login.settings.emplace_back(name, value);
    }
  }
  if (!body.empty()) throw protocol_violation("startup packet goes on after its terminator");
  return login;
}

}  // namespace

Startup parse_startup(std::string_view body) {
  const uint32_t code = take_int32(body);
  if (code == kSslRequest || code == kGssRequest) return EncryptionRequest{code == kSslRequest};
  if (code == kCancelRequest) return CancelKey{take_int32(body), take_int32(body)};
  return parse_login(code, body);
}

}  // namespace freshet::wire
