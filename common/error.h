#pragma once

#include <cstddef>
#include <exception>
#include <optional>
#include <string>
#include <utility>

#include "common/sqlstate.h"

namespace freshet {

/// What a client is told when a statement fails. The fields are those of PostgreSQL's ErrorResponse.
struct Error : std::exception {
  /// What a violated constraint belongs to. Any part may be empty.
  struct Subject {
    std::string schema;
    std::string table;
    std::string column;
    std::string constraint;
  };

  Error(sqlstate::Code code, std::string message) : code(code), message(std::move(message)) {}

  /// For chaining: `throw Error(...).at(position).with_hint(...)`.
  Error&& at(size_t byte_offset) &&;
  Error&& with_detail(std::string text) &&;
  Error&& with_hint(std::string text) &&;
  Error&& with_context(std::string text) &&;
  Error&& about(Subject names) &&;

  const char* what() const noexcept override { return message.c_str(); }

  std::string code;
  std::string message;
  std::string detail;
  std::string hint;
  std::string context;             ///< The place in the data, such as "COPY clicks, line 7, column ts".
  std::optional<size_t> position;  ///< A byte offset into the SQL text, from 0.
  std::string routine;             ///< PostgreSQL's name for the place, where drivers go by it.
  Subject subject;
};

/// The refusal of a feature: "`what` is not supported", with SQLSTATE 0A000.
Error unsupported(std::string_view what, std::string hint);

/// Inside a catch block: the exception in flight, as an Error.
Error current_error();

/// A message that does not fail the statement.
struct Notice {
  enum class Severity { Notice, Warning };

  Severity severity = Severity::Notice;
  sqlstate::Code code = sqlstate::kSuccessfulCompletion;
  std::string message;
  std::string hint;
};

}  // namespace freshet
