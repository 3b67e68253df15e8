#include "server/http/refusal.h"

namespace freshet::http {
namespace {

/// By the start of a SQLSTATE. The first that fits counts, and what is left is the client's mistake.
constexpr std::pair<std::string_view, Status> kStatuses[] = {
    {sqlstate::kInvalidPassword, Status::Unauthorized},
    {sqlstate::kInvalidAuthorizationSpecification, Status::Forbidden},
    {sqlstate::kInsufficientPrivilege, Status::Forbidden},
    {sqlstate::kUniqueViolation, Status::Conflict},
    {sqlstate::kSerializationFailure, Status::Conflict},
    {sqlstate::kTooManyConnections, Status::ServiceUnavailable},
    {sqlstate::kDiskFull, Status::ServiceUnavailable},
    {sqlstate::kAdminShutdown, Status::ServiceUnavailable},
    {sqlstate::kConfigurationLimitExceeded, Status::Forbidden},
    {"53", Status::InternalServerError},
    {"57", Status::InternalServerError},
    {"58", Status::InternalServerError},
    {"XX", Status::InternalServerError},
};

Status status_of(std::string_view code) {
  for (const auto& [start, status] : kStatuses) {
    if (code.starts_with(start)) return status;
  }
  return Status::BadRequest;
}

}  // namespace

std::string_view reason_phrase(Status status) {
  using enum Status;
  constexpr std::pair<Status, std::string_view> kPhrases[] = {
      {Ok, "OK"},
      {BadRequest, "Bad Request"},
      {Unauthorized, "Unauthorized"},
      {Forbidden, "Forbidden"},
      {NotFound, "Not Found"},
      {MethodNotAllowed, "Method Not Allowed"},
      {RequestTimeout, "Request Timeout"},
      {Conflict, "Conflict"},
      {ContentTooLarge, "Content Too Large"},
      {UnsupportedMediaType, "Unsupported Media Type"},
      {ExpectationFailed, "Expectation Failed"},
      {UnprocessableContent, "Unprocessable Content"},
      {UpgradeRequired, "Upgrade Required"},
      {HeaderFieldsTooLarge, "Request Header Fields Too Large"},
      {InternalServerError, "Internal Server Error"},
      {NotImplemented, "Not Implemented"},
      {ServiceUnavailable, "Service Unavailable"},
  };
  for (const auto& [known, phrase] : kPhrases) {
    if (known == status) return phrase;
  }
  return {};
}

Refusal::Refusal(Error error) : Error(std::move(error)), status(status_of(code)) {
  if (status == Status::Unauthorized) headers = {{"WWW-Authenticate", R"(Basic realm="Freshet", charset="UTF-8")"}};
  if (status == Status::ServiceUnavailable) headers = {{"Retry-After", "1"}};
}

Error bad_request(std::string message) { return {sqlstate::kProtocolViolation, std::move(message)}; }

}  // namespace freshet::http
