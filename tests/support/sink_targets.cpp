#include "tests/support/sink_targets.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

namespace freshet::testing {
namespace {

// {"a":1,"b":"x"} gives "1 x".
std::string values_of(std::string_view object) {
  std::string values;
  bool in_name = true;
  for (const char c : object) {
    if (in_name) {
      in_name = c != ':';
    } else if (c == ',') {
      values += ' ';
      in_name = true;
    } else if (c != '"') {
      values += c;
    }
  }
  return values;
}

void append_changes(Lines& changes, std::string_view body) {
  for (size_t at = 0; (at = body.find(R"({"op":")", at)) != std::string::npos;) {
    const char op = body[at + 7];
    for (const char sign : std::string_view(op == 'i' ? "+" : op == 'd' ? "-" : "<>")) {
      const size_t start = body.find('{', at + 1);
      at = body.find('}', start);
      changes.push_back(sign + values_of(body.substr(start, at - start)));
    }
  }
}

}  // namespace

void WebhookReceiver::answer(Response response) {
  const std::scoped_lock lock(mutex_);
  response_ = std::move(response);
}

std::vector<WebhookReceiver::Request> WebhookReceiver::requests() const {
  const std::scoped_lock lock(mutex_);
  return requests_;
}

Lines WebhookReceiver::changes() const {
  const std::scoped_lock lock(mutex_);
  Lines changes;
  for (const auto& [position, body] : taken_) append_changes(changes, body);
  return changes;
}

WebhookReceiver::Response WebhookReceiver::receive(const Request& request) {
  const std::scoped_lock lock(mutex_);
  requests_.push_back(request);
  const std::string& key = request.headers.at("idempotency-key");
  EXPECT_EQ(bodies_.try_emplace(key, request.body).first->second, request.body) << "under the key " << key;
  if (response_.status / 100 == 2 || response_.status == Response::kHangUp) {
    const uint64_t position = std::stoull(key.substr(key.find('-') + 1));
    if (taken_.try_emplace(position, request.body).second) EXPECT_EQ(position, taken_.rbegin()->first);
  }
  return response_;
}

std::vector<fs::path> published_files(const fs::path& root) {
  std::vector<fs::path> files;
  for (auto entry = fs::recursive_directory_iterator(root); entry != end(entry); ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      files.push_back(*entry);
    }
  }
  std::ranges::sort(files, {}, &fs::path::filename);
  return files;
}

Lines published_lines(const fs::path& root) {
  Lines lines;
  for (const fs::path& file : published_files(root)) {
    const std::string folders = file.lexically_relative(root).remove_filename();
    std::istringstream text(slt::read_file(file));
    for (std::string line; std::getline(text, line);) lines.push_back(folders + line);
  }
  return lines;
}

Lines fold(const Lines& changes) {
  std::multiset<std::string> rows;
  for (const std::string& change : changes) {
    if (change[0] == '+' || change[0] == '>') {
      rows.insert(change.substr(1));
    } else if (rows.extract(change.substr(1)).empty()) {
      ADD_FAILURE() << change << " takes away a row that is not there";
    }
  }
  return {rows.begin(), rows.end()};
}

Lines sorted(Lines lines) {
  std::ranges::sort(lines);
  return lines;
}

std::string SinkTest::webhook(const std::string& more) const {
  return fmt::format(" WITH (connector = 'webhook', url = '{}'{})", receiver_.url(), more);
}

std::string SinkTest::file(const std::string& more) const {
  return fmt::format(" WITH (connector = 'file', path = '{}', roll_interval = '1 ms'{})", out_.string(), more);
}

Lines SinkTest::status(const std::string& columns) {
  return query(fmt::format("SELECT {} FROM freshet.sinks WHERE name = 'k'", columns));
}

std::string SinkTest::refusal(const std::string& sql) {
  const slt::Reply reply = client_->execute(sql);
  return reply.error ? reply.error->code + " " + reply.error->message : "no error";
}

void SinkTest::kill_and_restart(const Lines& flags) {
  server_.kill();
  start(flags);
}

}  // namespace freshet::testing
