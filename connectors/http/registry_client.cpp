#include "connectors/http/registry_client.h"

#include <fmt/format.h>

#include <cctype>
#include <map>
#include <mutex>
#include <set>

#include "connectors/connector.h"
#include "connectors/http/http_client.h"
#include "formats/json_document.h"

namespace freshet {
namespace {

using Node = JsonDocument::Node;
using SteadyClock = std::chrono::steady_clock;

std::string path_segment(std::string_view text) {
  std::string escaped;
  const bool dots = text == "." || text == "..";
  for (const unsigned char c : text) {
    const bool plain = std::isalnum(c) != 0 || c == '-' || c == '_' || (c == '.' && !dots);
    escaped += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return escaped;
}

/// What the registry said to one request.
class Answer {
 public:
  /// `request` completes "when asked ...".
  Answer(const HttpClient::Response& response, std::string request)
      : status_(response.status), request_(std::move(request)) {
    try {
      document_.emplace(response.body);
    } catch (const Error&) {
      // Such as a proxy's page. The status then has to tell the cause.
    }
  }

  /// The registry's own codes are 404xx. A bare 404 comes from a wrong address, which must not cost any record.
  bool says_not_found() const {
    return status_ == 404 && document_ && integer_member(document_->root(), "error_code").value_or(0) / 100 == 404;
  }

  /// Throws unless the request succeeded.
  Node body() const {
    if (status_ != 200) throw refusal();
    if (!document_) throw nonsense();
    return document_->root();
  }

  template <class T>
  T require(std::optional<T> part) const {
    if (!part) throw nonsense();
    return *part;
  }

  Error nonsense() const {
    return Error(sqlstate::kProtocolViolation,
                 fmt::format("the schema registry's answer makes no sense when asked {}", request_))
        .with_hint(kCheckAddress);
  }

 private:
  static constexpr char kCheckAddress[] = "Check that option \"registry\" is the address of a schema registry.";
  static constexpr size_t kMaxQuoted = 1000;

  Error refusal() const {
    Error error(sqlstate::kConnectionException,
                fmt::format("the schema registry answered with status {} when asked {}", status_, request_));
    if (const auto message = document_ ? string_member(document_->root(), "message") : std::nullopt) {
      error.message += fmt::format(": {}", first_characters(*message, kMaxQuoted));
    }
    if (status_ == 401 || status_ == 403) error.hint = "Check registry_user and registry_password, or registry_token.";
    if (status_ == 404) error.hint = kCheckAddress;
    if (status_ == 409) error.hint = "The columns must be compatible with the subject's earlier schemas.";
    return error;
  }

  int status_;
  std::string request_;
  std::optional<JsonDocument> document_;
};

class RegistryClient final : public SchemaRegistry {
 public:
  RegistryClient(std::string url, HttpClient::Settings settings, std::stop_token stop)
      : url_(std::move(url)), http_(std::move(settings), std::move(stop)) {}

  void probe() {
    const Answer answer(http_.get(url_ + "/subjects?limit=1"), "for its subjects");
    if (!answer.body().is_array()) throw answer.nonsense();
  }

  std::optional<RegisteredSchema> find(uint32_t id) override {
    if (id > uint32_t{std::numeric_limits<int32_t>::max()}) return std::nullopt;  // No registry gives out such an id.
    const std::scoped_lock lock(mutex_);
    const auto known = lookups_.find(id);
    if (known != lookups_.end() && (known->second.schema || SteadyClock::now() < known->second.time + kAbsenceHolds)) {
      return known->second.schema;
    }
    std::optional<RegisteredSchema> schema = fetch(id);
    if (lookups_.size() >= kMaxLookups) lookups_.clear();
    lookups_[id] = {schema, SteadyClock::now()};
    return schema;
  }

  uint32_t add(std::string_view subject, const RegisteredSchema& schema) override {
    if (!schema.references.empty()) throw Error(sqlstate::kInternalError, "cannot register a schema with references");
    std::string body = "{\"schema\":";
    functions::json::print_string(body, schema.text);
    if (schema.type != "AVRO") body += fmt::format(R"(,"schemaType":"{}")", schema.type);  // Old ones refuse the name.
    body += '}';

    const std::scoped_lock lock(mutex_);
    const Answer answer(http_.post(fmt::format("{}/subjects/{}/versions", url_, path_segment(subject)), body,
                                   {{"Content-Type", "application/vnd.schemaregistry.v1+json"}}),
                        fmt::format("to add a schema to subject \"{}\"", subject));
    return static_cast<uint32_t>(answer.require(integer_member(answer.body(), "id")));
  }

 private:
  static constexpr size_t kMaxLookups = 1024;
  static constexpr size_t kMaxReferences = 256;

  /// Short, since an id that a damaged record named may be the next that the registry gives out.
  static constexpr std::chrono::seconds kAbsenceHolds{1};

  struct Lookup {
    std::optional<RegisteredSchema> schema;
    SteadyClock::time_point time;
  };

  std::optional<RegisteredSchema> fetch(uint32_t id) {
    const Answer answer(http_.get(fmt::format("{}/schemas/ids/{}", url_, id)), fmt::format("for schema {}", id));
    if (answer.says_not_found()) return std::nullopt;
    RegisteredSchema schema;
    schema.text = answer.require(string_member(answer.body(), "schema"));
    if (const auto type = string_member(answer.body(), "schemaType")) schema.type = *type;
    std::set<std::string> seen;
    fetch_references(answer, seen, schema.references);
    return schema;
  }

  void fetch_references(const Answer& referrer, std::set<std::string>& seen,
                        std::vector<RegisteredSchema::Reference>& found) {
    const std::optional<Node> list = referrer.body().member("references");
    for (size_t i = 0; list && i < list->size(); ++i) {
      const Node entry = (*list)[i];
      const std::string name(referrer.require(string_member(entry, "name")));
      if (!seen.insert(name).second) continue;
      if (seen.size() > kMaxReferences) {
        throw Error(sqlstate::kProgramLimitExceeded, fmt::format("a schema has over {} references", kMaxReferences));
      }
      const std::string_view subject = referrer.require(string_member(entry, "subject"));
      const int32_t version = referrer.require(integer_member(entry, "version"));
      // Records outlive the versions that they were written with, so those marked as deleted count.
      const Answer answer(
          http_.get(fmt::format("{}/subjects/{}/versions/{}?deleted=true", url_, path_segment(subject), version)),
          fmt::format("for version {} of subject \"{}\"", version, subject));
      fetch_references(answer, seen, found);
      found.push_back({name, std::string(answer.require(string_member(answer.body(), "schema")))});
    }
  }

  const std::string url_;
  std::mutex mutex_;
  HttpClient http_;
  std::map<uint32_t, Lookup> lookups_;
};

HttpClient::Settings take_settings(ConnectorOptions& options) {
  HttpClient::Settings settings{.timeout = Connector::kConnectTimeout};
  settings.ca_file = options.take("registry_ca_file").value_or("");
  settings.headers = {{"Accept", "application/vnd.schemaregistry.v1+json, application/json"}};
  const std::optional<std::string> user = options.take("registry_user");
  if (user) {
    if (user->find(':') != std::string::npos) throw bad_option("registry_user", "cannot have a colon");
    settings.user_and_password = *user + ":" + options.require("registry_password");
  } else if (options.take("registry_password")) {
    throw bad_option("registry_password", "needs option \"registry_user\"");
  }
  if (const std::optional<std::string> token = options.take("registry_token")) {
    if (user) throw bad_option("registry_token", "does not go with option \"registry_user\"");
    settings.headers.emplace_back("Authorization", "Bearer " + *token);
  }
  return settings;
}

}  // namespace

std::shared_ptr<SchemaRegistry> open_registry(ConnectorOptions& options, bool probe, std::stop_token stop) {
  std::optional<std::string> url = options.take("registry");
  if (!url) {
    const std::vector<Option> strays = options.take_prefixed("registry_");
    if (!strays.empty()) throw bad_option("registry_" + strays[0].name, "needs option \"registry\"");
    return nullptr;
  }
  check_url("registry", *url);
  if (url->find_first_of("?#") != std::string::npos) throw bad_option("registry", "cannot have a query or a fragment");
  while (url->ends_with('/')) url->pop_back();
  auto client = std::make_shared<RegistryClient>(std::move(*url), take_settings(options), std::move(stop));
  if (probe) client->probe();
  return client;
}

}  // namespace freshet
