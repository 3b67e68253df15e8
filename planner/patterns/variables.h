#pragma once

#include <map>
#include <string>
#include <vector>

#include "parser/ast_pattern.h"
#include "plan/pattern.h"

namespace freshet::planner {

/// The variables and subsets of one MATCH_RECOGNIZE, by name.
class PatternVariables {
 public:
  /// Checks PATTERN and SUBSET, and fills in the `pattern` and `absent` of `match` and the names of its `variables`.
  PatternVariables(const ast::MatchRecognize& syntax, plan::Match& match);

  bool has(const std::string& name) const { return variables_.contains(name) || subsets_.contains(name); }

  /// The place of a variable, which must not be a subset, in Match::variables. `clause` is where it is named.
  uint32_t variable(const ast::Identifier& name, std::string_view clause) const;

  /// A variable alone, or the members of a subset in ascending order.
  std::vector<uint32_t> members(const ast::Identifier& name) const;

 private:
  uint32_t declare(const ast::Pattern& syntax);
  plan::Pattern convert(const ast::Pattern& syntax, bool is_whole = false);
  plan::Pattern convert_chain(const ast::Pattern& syntax, bool is_whole);
  void check_may_hide_rows(std::string_view how, size_t position) const;
  void add_subset(const ast::MatchRecognize::Subset& subset);

  const ast::MatchRecognize& syntax_;
  plan::Match& match_;
  std::map<std::string, uint32_t> variables_;
  std::map<std::string, std::vector<uint32_t>> subsets_;
};

}  // namespace freshet::planner
