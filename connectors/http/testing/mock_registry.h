#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "connectors/http/testing/mock_http_server.h"

namespace freshet::testing {

/// The part of a schema registry's REST interface that Freshet uses. It takes any text for a schema.
class MockRegistry {
 public:
  struct Entry {
    std::string text;
    std::string type = "AVRO";
    std::string references = "[]";  ///< As JSON.

    bool operator==(const Entry&) const = default;
  };

  std::string url() const { return server_.url(); }

  /// Returns the id. They count from 1.
  uint32_t add(const std::string& subject, const Entry& entry);

  std::vector<Entry> versions(const std::string& subject) const;

  /// While it is down, every request gets a 503.
  void set_down(bool down) { down_ = down; }

  size_t requests() const { return requests_; }

 private:
  MockHttpServer::Response answer(const MockHttpServer::Request& request);

  mutable std::mutex mutex_;
  std::vector<Entry> entries_;
  std::map<std::string, std::vector<Entry>> subjects_;
  std::atomic<bool> down_ = false;
  std::atomic<size_t> requests_ = 0;
  MockHttpServer server_{[this](const MockHttpServer::Request& request) { return answer(request); }};
};

}  // namespace freshet::testing
