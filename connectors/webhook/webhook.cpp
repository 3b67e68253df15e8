#include "connectors/webhook/webhook.h"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>

#include "common/clock.h"
#include "connectors/http/http_client.h"
#include "connectors/retry_later.h"
#include "connectors/webhook/request_body.h"
#include "connectors/webhook/retry_after.h"
#include "connectors/webhook/signer.h"

namespace freshet {
namespace {

constexpr const char* kReservedHeaders[] = {"Content-Length",    "Content-Type", "Idempotency-Key",
                                            "Transfer-Encoding", "webhook-id",   "webhook-signature",
                                            "webhook-timestamp"};

int64_t unix_seconds() { return system_time() / kMicrosPerSecond; }

struct WebhookOptions {
  explicit WebhookOptions(const SinkSpec& spec) {
    if (!spec.routing.empty()) {
      throw unsupported("partition_by with connector \"webhook\"",
                        "A webhook has one address. Create a view and a sink for each address.");
    }
    if (spec.append_only && !spec.key.empty()) {
      throw unsupported("a key for a webhook whose rows never change", "Leave it out: each row is sent as an insert.");
    }
    ConnectorOptions options = options_of(*spec.relation);
    url = options.require("url");
    check_url("url", url);
    options.take_choice("format", {"json"});
    batch_size = static_cast<uint64_t>(options.take_integer("batch_size", 1, 100'000).value_or(100));
    if (const auto secret = options.take("secret")) signer.emplace(*secret);
    if (const auto timeout = options.take_duration("timeout")) {
      client.timeout = std::chrono::ceil<std::chrono::milliseconds>(*timeout);
    }
    client.ca_file = options.take("ca_file").value_or("");
    for (Option& header : options.take_prefixed("header.")) {
      const auto is_named = [&](const char* name) { return ::strcasecmp(name, header.name.c_str()) == 0; };
      if (std::ranges::any_of(kReservedHeaders, is_named)) {
        throw bad_option("header." + header.name, "names a header that the sink sets itself");
      }
      client.headers.emplace_back(std::move(header.name), std::move(header.value));
    }
    options.require_all_taken("webhook",
                              "The options are url, \"header.NAME\", secret, batch_size, timeout and ca_file.");
  }

  std::string url;
  uint64_t batch_size = 0;
  std::optional<WebhookSigner> signer;
  HttpClient::Settings client;
};

// The answer's body is not shown, since error pages tend to repeat the path and the headers, which are secret.
[[noreturn]] void throw_refusal(const HttpClient::Response& response) {
  Error error(sqlstate::kConnectionException, fmt::format("the webhook answered with status {}", response.status));
  if (response.status / 100 == 3) error.message += ", and redirects are not followed";
  for (const auto& [name, value] : response.headers) {
    if (name == "retry-after") throw RetryLater(std::move(error), parse_retry_after(value, unix_seconds()));
  }
  throw std::move(error);
}

class WebhookSink final : public Sink {
 public:
  WebhookSink(const SinkSpec& spec, std::stop_token stop)
      : options_(spec),
        identity_(spec.relation->connector->identity),
        client_(options_.client, std::move(stop)),
        body_(spec.columns) {}

  // A request that took in whatever was waiting would hold more after a crash, under a key already seen.
  Cuts cuts() const override { return {.wanted_rows = 1, .most_rows = options_.batch_size}; }

  uint64_t recover() override { return 0; }

  void begin(uint64_t position) override {
    key_ = fmt::format("{}-{}", identity_, position);
    body_.begin(position);
  }

  void write(const OutgoingRows& changes) override { body_.add(changes); }

  void commit(uint64_t /*position*/) override {
    const std::string body = body_.finish();
    if (body.empty()) return;
    HttpHeaders headers = options_.signer ? options_.signer->sign(key_, unix_seconds(), body) : HttpHeaders();
    headers.emplace_back("Content-Type", "application/json");
    headers.emplace_back("Idempotency-Key", key_);
    const HttpClient::Response response = client_.post(options_.url, body, headers);
    if (response.status / 100 != 2) throw_refusal(response);
  }

 private:
  WebhookOptions options_;
  std::string identity_;
  HttpClient client_;
  RequestBody body_;
  std::string key_;
};

class WebhookConnector final : public Connector {
 public:
  void create_sink(const SinkSpec& spec, std::stop_token stop) const override {
    WebhookOptions options(spec);
    options.client.timeout = std::min<std::chrono::milliseconds>(options.client.timeout, kConnectTimeout);
    HttpClient(std::move(options.client), std::move(stop)).probe(options.url);
  }

  std::string_view why_fixed(const Relation& /*relation*/, std::string_view option) const override {
    if (option != "batch_size") return {};
    return "A request that is sent again must have the same body under the same key. Create another sink.";
  }

  std::unique_ptr<Sink> open_sink(const SinkSpec& spec, std::stop_token stop) const override {
    return std::make_unique<WebhookSink>(spec, std::move(stop));
  }
};

}  // namespace

const Connector& webhook_connector() {
  static const WebhookConnector connector;
  return connector;
}

}  // namespace freshet
