#pragma once

#include <chrono>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace freshet {

using HttpHeaders = std::vector<std::pair<std::string, std::string>>;

/// Speaks HTTP and HTTPS, and keeps its connection between requests. It follows no redirects. One thread at a time uses
/// it.
class HttpClient {
 public:
  static constexpr size_t kMaxResponseBytes = size_t{16} << 20;

  struct Settings {
    std::chrono::milliseconds timeout{30'000};  ///< Of a whole request.
    std::string ca_file;                        ///< Empty for the system's.
    std::string user_and_password;              ///< For basic authentication, parted by a colon.
    HttpHeaders headers;                        ///< Sent with every request.
  };

  struct Response {
    int status = 0;
    HttpHeaders headers;  ///< Names are in lower case.
    std::string body;
  };

  /// Throws if a header's name or value could not be sent as it is.
  HttpClient(Settings settings, std::stop_token stop);
  ~HttpClient();

  /// These throw 08006 if there is no answer. The message names the host, but no other part of the URL.
  Response get(const std::string& url);
  Response post(const std::string& url, std::string_view body, const HttpHeaders& headers);

  /// Connects, and shakes hands if that is TLS, but sends no request.
  void probe(const std::string& url);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Throws unless the value of `option` is an http or https URL.
void check_url(std::string_view option, const std::string& url);

}  // namespace freshet
