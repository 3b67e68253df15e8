#pragma once

// A SQL logic test, parsed. docs/testing.md describes the format.

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace freshet::slt {

enum class Layout : uint8_t {
  RowPerLine,    ///< Values as PostgreSQL prints them.
  ValuePerLine,  ///< SQLite's: the type letters decide how values print.
};

struct Record {
  enum class Kind : uint8_t { Statement, Error, Query, Restart, Crash };
  enum class Sort : uint8_t { None, Rows, Values };

  Kind kind = Kind::Statement;
  size_t line = 0;
  std::string sql;
  std::string copy_input;

  std::optional<uint64_t> count;  ///< Of a Statement: the rows that it must affect.
  std::string error;              ///< Of an Error: its SQLSTATE, or part of its message, or nothing.

  std::string types;  ///< The rest is of a Query.
  Sort sort = Sort::None;
  std::string label;
  std::optional<std::vector<std::string>> expected;  ///< None if only the label says what to expect.
};

struct Script {
  Layout layout = Layout::RowPerLine;
  std::vector<Record> records;  ///< Without those that skipif, onlyif and halt leave out.
  size_t skipped = 0;
};

struct ScriptError : std::runtime_error {
  ScriptError(size_t line, const std::string& message) : std::runtime_error(message), line(line) {}
  size_t line;
};

/// Throws a ScriptError if the text is malformed, or holds no statement or query.
Script parse_script(std::string_view text);

std::vector<std::string_view> split_words(std::string_view line);

/// Whether a result is given as "N values hashing to MD5".
bool is_hash(const std::vector<std::string>& expected);

}  // namespace freshet::slt
