#include "connectors/http/http_client.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <optional>

#include "common/ascii.h"
#include "formats/options.h"

namespace freshet {
namespace {

template <auto kFree>
struct Deleter {
  void operator()(auto* pointer) const { kFree(pointer); }
};

template <class T, auto kFree>
using Owned = std::unique_ptr<T, Deleter<kFree>>;

template <class T>
T* allocated(T* pointer) {
  if (pointer == nullptr) throw std::bad_alloc();
  return pointer;
}

/// "host:port", or nothing unless this is an http or https URL.
std::optional<std::string> address_of(const std::string& url) {
  const Owned<CURLU, curl_url_cleanup> parsed(allocated(curl_url()));
  if (url.find('\0') != std::string::npos || curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) {
    return std::nullopt;
  }
  const auto part = [&](CURLUPart which) {
    char* text = nullptr;
    curl_url_get(parsed.get(), which, &text, CURLU_DEFAULT_PORT);
    const Owned<char, curl_free> owner(text);
    return std::string(text != nullptr ? text : "");
  };
  if (const std::string scheme = part(CURLUPART_SCHEME); scheme != "http" && scheme != "https") return std::nullopt;
  return part(CURLUPART_HOST) + ":" + part(CURLUPART_PORT);
}

void check_header(const std::string& name, const std::string& value) {
  const auto is_token = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("!#$%&'*+-.^_`|~").find(static_cast<char>(c)) != std::string::npos;
  };
  if (name.empty() || !std::ranges::all_of(name, is_token)) {
    throw Error(sqlstate::kInvalidParameterValue, fmt::format("{:?} is not the name of an HTTP header", name));
  }
  if (std::ranges::any_of(value, [](unsigned char c) { return std::iscntrl(c) != 0 && c != '\t'; })) {
    throw Error(sqlstate::kInvalidParameterValue,
                fmt::format("the value of HTTP header \"{}\" has a line break or another control character", name));
  }
}

Owned<curl_slist, curl_slist_free_all> header_list(const HttpHeaders& common, const HttpHeaders& own) {
  // The first keeps libcurl from waiting for "100 Continue" before a long body.
  Owned<curl_slist, curl_slist_free_all> list(allocated(curl_slist_append(nullptr, "Expect:")));
  for (const HttpHeaders* headers : {&common, &own}) {
    for (const auto& [name, value] : *headers) {
      check_header(name, value);
      const bool blank = value.find_first_not_of(" \t") == std::string::npos;  // To libcurl "Name:" means none.
      allocated(curl_slist_append(list.get(), (blank ? name + ";" : name + ": " + value).c_str()));
    }
  }
  return list;
}

size_t take_body(char* bytes, size_t /*one*/, size_t size, void* destination) noexcept {
  auto& body = *static_cast<std::string*>(destination);
  if (body.size() + size > HttpClient::kMaxResponseBytes) return 0;
  body.append(bytes, size);
  return size;
}

HttpHeaders received_headers(CURL* easy) {
  HttpHeaders headers;
  for (curl_header* header = nullptr; (header = curl_easy_nextheader(easy, CURLH_HEADER, -1, header)) != nullptr;) {
    headers.emplace_back(lower_case(header->name), header->value);
  }
  return headers;
}

}  // namespace

struct HttpClient::State {
  /// `configure` sets what differs between kinds of request.
  Response request(const std::string& url, const HttpHeaders& headers, const std::function<void(CURL*)>& configure);

  /// Gives nothing if it was stopped.
  std::optional<CURLcode> transfer(CURL* easy) const;

  Settings settings;
  std::stop_token stop;
  Owned<CURLM, curl_multi_cleanup> multi;  // Holds the connection, and can be woken from another thread.
};

HttpClient::Response HttpClient::State::request(const std::string& url, const HttpHeaders& headers,
                                                const std::function<void(CURL*)>& configure) {
  const std::optional<std::string> address = address_of(url);
  if (!address) throw Error(sqlstate::kInvalidParameterValue, "the address is not an http or https URL");

  Response response;
  char cause[CURL_ERROR_SIZE] = {};
  const auto list = header_list(settings.headers, headers);
  const Owned<CURL, curl_easy_cleanup> easy(allocated(curl_easy_init()));
  const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(easy.get(), option, value); };
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_PROXY, "");  // Where rows go is for the SQL to say, not the server's environment.
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_QUICK_EXIT, 1L);  // Giving up does not wait for the name server.
  set(CURLOPT_TCP_KEEPALIVE, 1L);
  set(CURLOPT_TIMEOUT_MS, std::max<long>(1, settings.timeout.count()));
  set(CURLOPT_USERAGENT, "Freshet");
  set(CURLOPT_HTTPHEADER, list.get());
  set(CURLOPT_WRITEFUNCTION, take_body);
  set(CURLOPT_WRITEDATA, &response.body);
  set(CURLOPT_ERRORBUFFER, cause);
  if (!settings.ca_file.empty()) {
    set(CURLOPT_CAINFO, settings.ca_file.c_str());
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }
  if (!settings.user_and_password.empty()) set(CURLOPT_USERPWD, settings.user_and_password.c_str());
  configure(easy.get());

  const std::optional<CURLcode> result = transfer(easy.get());
  if (result != CURLE_OK) {
    std::string why = "the request was stopped";
    if (result) why = cause[0] != '\0' ? cause : curl_easy_strerror(*result);
    if (result == CURLE_WRITE_ERROR) why = fmt::format("the response has over {} bytes", kMaxResponseBytes);
    std::ranges::replace_if(why, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');  // It may quote the peer.
    throw Error(sqlstate::kConnectionFailure, fmt::format("no answer from {}: {}", *address, why));
  }
  long status = 0;
  curl_easy_getinfo(easy.get(), CURLINFO_RESPONSE_CODE, &status);
  response.status = static_cast<int>(status);
  response.headers = received_headers(easy.get());
  return response;
}

std::optional<CURLcode> HttpClient::State::transfer(CURL* easy) const {
  constexpr int kPollMilliseconds = 1000;
  const std::stop_callback wake(stop, [this] { curl_multi_wakeup(multi.get()); });
  if (curl_multi_add_handle(multi.get(), easy) != CURLM_OK) return CURLE_FAILED_INIT;
  std::optional<CURLcode> result;
  while (!result && !stop.stop_requested()) {
    int count = 0;
    const bool works = curl_multi_perform(multi.get(), &count) == CURLM_OK;
    if (const CURLMsg* done = curl_multi_info_read(multi.get(), &count)) {
      result = done->data.result;
    } else if (!works || curl_multi_poll(multi.get(), nullptr, 0, kPollMilliseconds, nullptr) != CURLM_OK) {
      result = CURLE_UNRECOVERABLE_POLL;
    }
  }
  curl_multi_remove_handle(multi.get(), easy);
  return result;
}

HttpClient::HttpClient(Settings settings, std::stop_token stop) : state_(std::make_unique<State>()) {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) throw Error(sqlstate::kInternalError, curl_easy_strerror(started));
  for (const auto& [name, value] : settings.headers) check_header(name, value);
  state_->settings = std::move(settings);
  state_->stop = std::move(stop);
  state_->multi.reset(allocated(curl_multi_init()));
}

HttpClient::~HttpClient() = default;

HttpClient::Response HttpClient::get(const std::string& url) {
  return state_->request(url, {}, [](CURL*) {});
}

HttpClient::Response HttpClient::post(const std::string& url, std::string_view body, const HttpHeaders& headers) {
  return state_->request(url, headers, [&](CURL* easy) {
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, body.empty() ? "" : body.data());  // Null would mean standard input.
  });
}

void HttpClient::probe(const std::string& url) {
  state_->request(url, {}, [](CURL* easy) { curl_easy_setopt(easy, CURLOPT_CONNECT_ONLY, 1L); });
}

void check_url(std::string_view option, const std::string& url) {
  if (address_of(url)) return;
  throw bad_option(option, "must be an http or https URL")
      .with_hint("Write it as 'https://host:port/path', with %20 for a space.");
}

}  // namespace freshet
