#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "functions/regex/translation.h"

namespace freshet::functions {

struct RegexFlags {
  /// Reads the `flags` argument of a function. Throws.
  explicit RegexFlags(std::string_view letters = {});

  /// Throws if `g` is among them.
  const RegexOptions& for_one_match(std::string_view function) const;

  RegexOptions options;
  bool global = false;
};

/// Goes through the matches of a pattern in a text, which must outlive it. Each thread keeps the patterns that it
/// compiled last.
class RegexSearch {
 public:
  /// `from` is a byte offset. Throws if the pattern is invalid.
  RegexSearch(std::string_view text, std::string_view pattern, RegexOptions options, size_t from = 0);
  ~RegexSearch();

  /// Whether next() would find one. This is cheaper, since it does not ask where.
  bool has_match() const;

  /// Moves to the next match, if there is one.
  bool next();

  /// Byte offsets of the current match.
  size_t start() const { return start_; }
  size_t end() const { return end_; }

  size_t group_count() const;

  /// Group 0 is the whole match. None for a group that took no part, or that the pattern lacks.
  std::optional<std::string_view> group(size_t number);

 private:
  struct Program;
  struct Groups;

  static std::shared_ptr<const Program> compile(std::string_view pattern, const RegexOptions& options);
  void shorten();

  std::string_view text_;
  std::shared_ptr<const Program> program_;
  std::unique_ptr<Groups> groups_;  // Found only when asked for, since that takes a slower matcher.
  size_t from_;
  size_t start_ = 0;
  size_t end_ = 0;
};

}  // namespace freshet::functions
