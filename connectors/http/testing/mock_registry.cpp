#include "connectors/http/testing/mock_registry.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "formats/json_document.h"

namespace freshet::testing {
namespace {

using Response = MockHttpServer::Response;

std::vector<std::string> segments_of(const std::string& target) {
  std::istringstream path(target.substr(1, target.find('?') - 1));
  std::vector<std::string> segments;
  for (std::string segment; std::getline(path, segment, '/');) {
    for (size_t at = 0; (at = segment.find('%', at)) != std::string::npos; ++at) {
      segment.replace(at, 3, 1, static_cast<char>(std::stoi(segment.substr(at + 1, 2), nullptr, 16)));
    }
    segments.push_back(segment);
  }
  return segments;
}

Response failure(int status, int code, std::string_view message) {
  return {status, fmt::format(R"({{"error_code":{},"message":"{}"}})", code, message)};
}

/// `number` counts from 1.
Response describe(const std::vector<MockRegistry::Entry>& entries, const std::string& number, int code_if_missing) {
  const size_t index = std::stoul(number) - 1;
  if (index >= entries.size()) return failure(404, code_if_missing, "Not found");
  const MockRegistry::Entry& entry = entries[index];
  std::string body = "{\"schema\":";
  functions::json::print_string(body, entry.text);
  if (entry.type != "AVRO") body += fmt::format(R"(,"schemaType":"{}")", entry.type);
  if (entry.references != "[]") body += ",\"references\":" + entry.references;
  return {.body = body + "}"};
}

}  // namespace

uint32_t MockRegistry::add(const std::string& subject, const Entry& entry) {
  const std::scoped_lock lock(mutex_);
  for (std::vector<Entry>* list : {&entries_, &subjects_[subject]}) {
    if (std::ranges::count(*list, entry) == 0) list->push_back(entry);
  }
  return static_cast<uint32_t>(std::ranges::find(entries_, entry) - entries_.begin()) + 1;
}

std::vector<MockRegistry::Entry> MockRegistry::versions(const std::string& subject) const {
  const std::scoped_lock lock(mutex_);
  return subjects_.contains(subject) ? subjects_.at(subject) : std::vector<Entry>();
}

Response MockRegistry::answer(const MockHttpServer::Request& request) {
  ++requests_;
  if (down_) return {503, "<html>Service Unavailable</html>"};
  const std::vector<std::string> path = segments_of(request.target);
  if (path == std::vector<std::string>{"subjects"}) return {.body = "[]"};
  if (path.size() == 3 && path[0] == "schemas" && path[1] == "ids") {
    const std::scoped_lock lock(mutex_);
    return describe(entries_, path[2], 40403);
  }
  const bool is_subject = path.size() >= 3 && path[0] == "subjects" && path[2] == "versions";
  if (is_subject && path.size() == 4) return describe(versions(path[1]), path[3], 40402);
  if (!is_subject || request.method != "POST") return failure(404, 404, "HTTP 404 Not Found");

  const JsonDocument body(request.body);
  const Entry entry{std::string(string_member(body.root(), "schema").value()),
                    std::string(string_member(body.root(), "schemaType").value_or("AVRO"))};
  return {.body = fmt::format(R"({{"id":{}}})", add(path[1], entry))};
}

}  // namespace freshet::testing
