#pragma once

#include <string>
#include <utility>
#include <vector>

#include "common/error.h"

namespace freshet::http {

using Headers = std::vector<std::pair<std::string, std::string>>;

enum class Status : uint16_t {
  Ok = 200,
  BadRequest = 400,
  Unauthorized = 401,
  Forbidden = 403,
  NotFound = 404,
  MethodNotAllowed = 405,
  RequestTimeout = 408,
  Conflict = 409,
  ContentTooLarge = 413,
  UnsupportedMediaType = 415,
  ExpectationFailed = 417,
  UnprocessableContent = 422,
  UpgradeRequired = 426,
  HeaderFieldsTooLarge = 431,
  InternalServerError = 500,
  NotImplemented = 501,
  ServiceUnavailable = 503,
};

std::string_view reason_phrase(Status status);

/// An error with the status that it is answered with.
struct Refusal : Error {
  /// With the status that fits its SQLSTATE.
  explicit Refusal(Error error);

  Refusal(Status status, Error error, Headers headers = {})
      : Error(std::move(error)), status(status), headers(std::move(headers)) {}

  Status status;
  Headers headers;
};

/// The 08P01 of a request that breaks the rules of HTTP or of its route.
Error bad_request(std::string message);

}  // namespace freshet::http
