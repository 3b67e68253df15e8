// POST /v1/streams/NAME is a COPY FROM whose data is the body.

#include "engine/ingest/ingest.h"
#include "common/ascii.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>

#include "server/http/routes.h"
#include "server/http/routes/sql_text.h"

namespace freshet::http {
namespace {

constexpr size_t kMaxKeyBytes = 255;

/// It need not withstand an attack, since a role can collide only with itself.
class Digest {
 public:
  Digest() {
    if (state_ == nullptr) throw std::bad_alloc();
    XXH3_128bits_reset(state_.get());
  }

  void add(std::string_view bytes) { XXH3_128bits_update(state_.get(), bytes.data(), bytes.size()); }

  std::string value() const {
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits_digest(state_.get()));
    return {std::begin(canonical.digest), std::end(canonical.digest)};
  }

 private:
  std::unique_ptr<XXH3_state_t, XXH_errorcode (*)(XXH3_state_t*)> state_{XXH3_createState(), XXH3_freeState};
};

class Upload final : public RouteClient {
 public:
  explicit Upload(Body& body) : body_(body) {}

  /// Reads as far as the first byte that is not blank. All is still given to COPY.
  bool looks_like_json() {
    constexpr std::string_view kBlanksAndByteOrderMark = " \t\r\n\xEF\xBB\xBF";
    for (size_t blanks = 0; blanks < Link::kPieceBytes; blanks = start_.size()) {
      const auto piece = body_.read();
      if (!piece) break;
      const size_t first = start_.append(*piece).find_first_not_of(kBlanksAndByteOrderMark, blanks);
      if (first != std::string::npos) return start_[first] == '{' || start_[first] == '[';
    }
    return true;
  }

  void expect_header() { awaits_line_end_ = true; }

  /// Comes before the data. It has no zero byte, so one can part the two.
  void add_to_digest(const std::string& options) { digest_.add(options + '\0'); }

  std::string digest() {
    while (next()) continue;
    return digest_.value();
  }

  void begin_copy_in(size_t /*columns*/, Format /*format*/) override {}

  std::optional<std::string_view> read_copy_data() override {
    const std::optional<std::string_view> piece = next();
    if (!awaits_line_end_) return piece;
    if (piece) {
      awaits_line_end_ = piece->find_first_of("\r\n") == std::string_view::npos;
    } else if (has_data_) {
      throw Error(sqlstate::kBadCopyFileFormat, "the body has no line end, so all of it would be a CSV header")
          .with_hint(
              "curl -d drops the line ends of a file: use --data-binary. If there is no header, add ?header=false.");
    }
    return piece;
  }

 private:
  std::optional<std::string_view> next() {
    const std::optional<std::string_view> piece = has_data_ || start_.empty() ? body_.read() : std::string_view(start_);
    if (piece) digest_.add(*piece);
    has_data_ = has_data_ || piece;
    return piece;
  }

  Body& body_;
  std::string start_;  // Read ahead, to tell the format.
  Digest digest_;
  bool has_data_ = false;
  bool awaits_line_end_ = false;
};

/// The options of COPY that the Content-Type stands for.
std::vector<Parameter> options_of_type(const std::string& type, Upload& upload) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> types) {
    return std::ranges::count(types, type) > 0;
  };
  const Parameter json{"format", "json"};
  const Parameter csv{"format", "csv"};
  if (type.ends_with("json") || type.ends_with("jsonl") || type.ends_with("jsonlines")) return {json};
  if (is_one_of({"text/csv", "application/csv"})) return {csv};
  if (type == "text/tab-separated-values") return {csv, {"delimiter", "\t"}};
  // Clients send these when they are not told.
  if (is_one_of({"", "application/x-www-form-urlencoded", "text/plain", "application/octet-stream"})) {
    return {upload.looks_like_json() ? json : csv};
  }
  throw Refusal(
      Status::UnsupportedMediaType,
      unsupported(fmt::format("the Content-Type \"{}\"", type),
                  "Send the file itself as the body, as application/json, application/x-ndjson or text/csv."));
}

/// In the order of their names, so that the same options give the same text.
std::string copy_options(std::vector<Parameter> options, const Request& request, Upload& upload) {
  const auto value_of = [&](std::string_view name) -> std::optional<std::string> {
    const auto found = std::ranges::find(options, name, &Parameter::name);
    return found != options.end() ? std::optional(lower_case(found->value.value_or(""))) : std::nullopt;
  };
  const auto add_default = [&](const Parameter& option) {
    if (!value_of(option.name)) options.push_back(option);
  };
  if (!value_of("format")) std::ranges::for_each(options_of_type(request.media_type(), upload), add_default);
  if (value_of("format") == "csv") add_default({"header", "names"});
  if (value_of("header") == "names") upload.expect_header();

  std::ranges::sort(options, {}, &Parameter::name);
  std::vector<std::string> items;
  for (const Parameter& option : options) {
    const bool lists_columns = option.name == "force_null" || option.name == "force_not_null";
    items.push_back(lists_columns ? fmt::format("{} ({})", option.name, names_in_sql(option.value.value_or("")))
                                  : option_in_sql(option, " "));
  }
  return fmt::format("{}", fmt::join(items, ", "));
}

std::optional<std::string> idempotency_key(const Request& request) {
  const auto key = request.header("idempotency-key");
  if (!key) return std::nullopt;
  if (key->empty() || key->size() > kMaxKeyBytes ||
      std::ranges::any_of(*key, [](char c) { return c < ' ' || c > '~'; })) {
    throw bad_request(fmt::format("an Idempotency-Key has 1 to {} printable ASCII characters", kMaxKeyBytes));
  }
  return std::string(*key);
}

/// The engine speaks of a COPY statement, which the client has not written.
Refusal in_terms_of_http(Refusal refusal) {
  if (refusal.code == sqlstate::kUndefinedTable || refusal.code == sqlstate::kInvalidSchemaName) {
    refusal.status = Status::NotFound;
  }
  if (const size_t advice = refusal.hint.find("In psql"); advice != std::string::npos) {
    refusal.hint.replace(advice, std::string::npos, "Send it unpacked, or in gzip with Content-Encoding: gzip.");
  } else if (refusal.hint.find("WITH (") != std::string::npos) {
    refusal.hint += " Over HTTP, options go in the query string, as in ?delimiter=%3B&null=NA. A tab is %09.";
  }
  return refusal;
}

}  // namespace

void serve_ingest(Exchange& exchange) {
  const std::optional<std::string> key = idempotency_key(exchange.request);
  const std::string relation = relation_in_sql(exchange.tail);
  std::vector<Parameter> parameters = exchange.request.parameters();
  const std::optional<std::string> zone = take(parameters, "timezone");
  const std::optional<std::string> columns = take(parameters, "columns");
  Upload upload(exchange.body);
  const std::string rest = fmt::format("{} FROM STDIN ({})", columns ? " (" + names_in_sql(*columns) + ")" : "",
                                       copy_options(std::move(parameters), exchange.request, upload));
  upload.add_to_digest(rest + zone.value_or(""));

  const RequestSession session(exchange, upload);
  if (zone) session->set_default("timezone", *zone);
  IngestAnswer answer;
  try {
    answer = session->ingest({"COPY " + relation + rest, key, [&] { return upload.digest(); }});
  } catch (const Error&) {
    throw in_terms_of_http(exchange.current_refusal());
  }
  if (answer.outcome == IngestAnswer::Outcome::KeyTaken) {
    throw Refusal(
        Status::UnprocessableContent,
        Error(sqlstate::kUniqueViolation, "the Idempotency-Key has been used with another body or other options")
            .with_hint("Nothing was added. Give each batch of rows a key of its own."));
  }
  if (answer.outcome == IngestAnswer::Outcome::Repeated) exchange.response.headers = {{"Idempotent-Replayed", "true"}};
  exchange.response.body = fmt::format("{{\"rows\":{},\"notices\":{}}}\n", answer.rows, upload.notices());
}

}  // namespace freshet::http
