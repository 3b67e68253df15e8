#include "server/http/request.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "common/ascii.h"
#include "common/utf8.h"

namespace freshet::http {
namespace {

std::string form_decode(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '+', ' ');
  return percent_decode(spaced);
}

}  // namespace

std::optional<std::string_view> Request::header(std::string_view name) const {
  std::optional<std::string_view> found;
  for (const auto& [given, value] : headers) {
    if (given != name) continue;
    if (found) throw bad_request(fmt::format("the header \"{}\" is repeated", name));
    found = value;
  }
  return found;
}

std::vector<std::string_view> Request::header_items(std::string_view name) const {
  std::vector<std::string_view> items;
  for (const auto& [given, value] : headers) {
    if (given == name) std::ranges::copy(split(value, ','), std::back_inserter(items));
  }
  return items;
}

std::string Request::media_type() const {
  const std::string content_type = lower_case(header("content-type").value_or(""));
  const std::vector<std::string_view> parts = split(content_type, ';');
  return parts.empty() ? "" : std::string(parts.front());
}

void Request::check_charset() const {
  constexpr std::string_view kName = "charset=";
  std::string content_type = lower_case(header("content-type").value_or(""));
  std::erase(content_type, '"');
  for (const std::string_view part : split(content_type, ';')) {
    if (!part.starts_with(kName)) continue;
    const std::string_view charset = part.substr(kName.size());
    if (charset == "utf-8" || charset == "utf8" || charset == "us-ascii") continue;
    throw Refusal(Status::UnsupportedMediaType,
                  unsupported(fmt::format("the charset \"{}\"", charset), "Send UTF-8, with charset=utf-8 or none."));
  }
}

std::vector<Parameter> Request::parameters() const {
  std::vector<Parameter> all;
  for (const std::string_view item : split(query, '&')) {
    const size_t equals = item.find('=');
    Parameter parameter{lower_case(form_decode(item.substr(0, equals)))};
    if (equals != std::string_view::npos) parameter.value = form_decode(item.substr(equals + 1));
    if (parameter.name.empty()) throw bad_request("a parameter of the query string has no name");
    if (std::ranges::count(all, parameter.name, &Parameter::name) > 0) {
      throw bad_request(fmt::format("the parameter \"{}\" is repeated", parameter.name));
    }
    all.push_back(std::move(parameter));
  }
  return all;
}

std::string percent_decode(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<unsigned char>(text[i]);
    if (byte == '%') {
      const char* digits = text.data() + i + 1;
      if (i + 2 >= text.size() || std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) {
        throw bad_request(fmt::format("invalid escape \"{}\" in the URL", text.substr(i, 3)))
            .with_hint("Write a percent sign as %25.");
      }
      i += 2;
    }
    decoded += static_cast<char>(byte);
  }
  if (const auto invalid = find_invalid_utf8(decoded)) throw invalid_utf8(decoded, *invalid).with_context("the URL");
  return decoded;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  constexpr std::string_view kBlanks = " \t";
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    std::string_view part = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(text.size(), part.size() + 1));
    part = part.substr(0, part.find_last_not_of(kBlanks) + 1);
    if (!part.empty()) parts.push_back(part.substr(part.find_first_not_of(kBlanks)));
  }
  return parts;
}

}  // namespace freshet::http
