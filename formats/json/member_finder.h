#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "formats/json/json_tokens.h"

namespace freshet {

/// Finds the values that some paths lead to in an object, and checks the syntax of all the rest. A name matches in any
/// ASCII letter case, but the exact one wins; of equal names, the last does.
class MemberFinder {
 public:
  /// Each path has at least one name.
  MemberFinder(std::span<const std::vector<std::string>> paths, bool needs_match);

  size_t slots() const { return nodes_.size(); }
  size_t slot_of(size_t path) const { return slot_of_path_[path]; }

  /// Puts the first token of each value into its slot, which starts as 0. A scalar there is yet to be checked. Returns
  /// the token after the object. Throws if the object is broken, or needs a match and has none.
  Token find(const JsonTokens& tokens, Token object, Token* slots);

 private:
  /// What a name leads to. Node 0, the root, stands for nothing.
  struct Target {
    uint32_t node = 0;
    bool exact = false;
  };

  struct SeenName {
    std::string quoted;
    Target target;
  };

  struct Node {
    std::string name;
    bool ends_path = false;
    std::multimap<std::string, uint32_t> children;  ///< By name in lower case.

    /// The names that the last object here had, in order. The next is likely to have the same, which saves look-ups.
    std::vector<SeenName> seen;
  };

  Token find_members(const JsonTokens& tokens, Node& node, Token object, Token* slots);
  void descend(const JsonTokens& tokens, const Node& node, Token* slots);
  Target look_up(const JsonTokens& tokens, Node& node, Token name, size_t position);
  Error no_match(const JsonTokens& tokens, Token object) const;

  std::vector<Node> nodes_;
  std::vector<uint32_t> slot_of_path_;
  std::vector<uint8_t> filled_exactly_;  ///< By slot. Has a meaning only while the slot is filled.
  bool needs_match_;
  bool nested_ = false;
  bool matched_ = false;
  std::string folded_;
  Arena scratch_;
};

}  // namespace freshet
