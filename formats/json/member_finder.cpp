#include "formats/json/member_finder.h"

#include <fmt/format.h>

#include "common/ascii.h"
#include "common/utf8.h"
#include "formats/fast_parse.h"

namespace freshet {
namespace {

constexpr size_t kMaxSeenNames = 2048;
constexpr size_t kMaxSeenNameBytes = 256;
constexpr size_t kShownNames = 5;
constexpr size_t kShownCharacters = 64;

void assign_in_lower_case(std::string& out, std::string_view text) {
  out = text;
  for (char& c : out) c = to_lower(c);
}

/// Names are short, so a call to memcmp would cost more than comparing them.
[[gnu::always_inline]] inline bool same_name(std::string_view left, std::string_view right) {
  using fast_parse::load;
  const size_t size = left.size();
  if (size != right.size()) return false;
  const auto same_ends = [&]<class Word>(Word) {
    const size_t last = size - sizeof(Word);
    return load<Word>(left.data()) == load<Word>(right.data()) &&
           load<Word>(left.data() + last) == load<Word>(right.data() + last);
  };
  if (size < 4) return same_ends(uint16_t{});  // The quotes alone make two bytes.
  if (size < 8) return same_ends(uint32_t{});
  return size <= 16 ? same_ends(uint64_t{}) : left == right;
}

constexpr bool starts_string_or_number(char c) { return c == '"' || is_digit(c); }

}  // namespace

MemberFinder::MemberFinder(std::span<const std::vector<std::string>> paths, bool needs_match)
    : nodes_(1), needs_match_(needs_match && !paths.empty()) {
  for (const std::vector<std::string>& path : paths) {
    uint32_t node = 0;
    for (const std::string& name : path) {
      assign_in_lower_case(folded_, name);
      auto [child, end] = nodes_[node].children.equal_range(folded_);
      while (child != end && nodes_[child->second].name != name) ++child;
      if (child != end) {
        node = child->second;
      } else {
        node = nodes_[node].children.emplace(folded_, nodes_.size())->second;
        nodes_.push_back({name});
      }
    }
    nodes_[node].ends_path = true;
    slot_of_path_.push_back(node);
    nested_ |= path.size() > 1;
  }
  filled_exactly_.resize(nodes_.size());
}

Token MemberFinder::find(const JsonTokens& tokens, Token object, Token* slots) {
  matched_ = false;
  const Token end = find_members(tokens, nodes_[0], object, slots);
  if (nested_) {
    matched_ = false;
    descend(tokens, nodes_[0], slots);
  }
  if (!matched_ && needs_match_) throw no_match(tokens, object);
  return end;
}

Token MemberFinder::find_members(const JsonTokens& tokens, Node& node, Token object, Token* slots) {
  size_t position = 0;
  return tokens.for_each_member(object, [&](Token name) __attribute__((always_inline)) {
    const bool foreseen = position < node.seen.size() && same_name(node.seen[position].quoted, tokens.text(name));
    const Target target = foreseen ? node.seen[position].target : look_up(tokens, node, name, position);
    ++position;
    const Token value = name + 2;
    if (target.node == 0) return tokens.skip(value, 1);
    if (slots[target.node] != 0) [[unlikely]] {
      if (!target.exact && filled_exactly_[target.node] != 0) return tokens.skip(value, 1);
      tokens.skip(slots[target.node], 1);
    }
    slots[target.node] = value;
    filled_exactly_[target.node] = target.exact ? 1 : 0;
    matched_ = true;
    return starts_string_or_number(tokens.first(value)) ? value + 1 : tokens.skip(value, 1);
  });
}

void MemberFinder::descend(const JsonTokens& tokens, const Node& node, Token* slots) {
  for (const auto& [folded, index] : node.children) {
    const Token value = slots[index];
    if (value == 0) continue;
    Node& child = nodes_[index];
    const bool is_null = tokens.first(value) == 'n';
    matched_ |= child.ends_path || is_null;
    if (child.children.empty() || is_null) continue;
    if (tokens.first(value) != '{') {
      throw Error(sqlstate::kInvalidTextRepresentation,
                  fmt::format(R"(a path leads through "{}", which is not an object)", child.name))
          .at(tokens.offset(value));
    }
    const bool matched = matched_;
    find_members(tokens, child, value, slots);
    matched_ = matched;
    descend(tokens, child, slots);
  }
}

MemberFinder::Target MemberFinder::look_up(const JsonTokens& tokens, Node& node, Token name, size_t position) {
  if (tokens.has_escapes()) scratch_.reset();
  const std::string_view text = tokens.string(name, scratch_);
  assign_in_lower_case(folded_, text);
  Target target;
  for (auto [child, end] = node.children.equal_range(folded_); child != end; ++child) {
    const bool exact = nodes_[child->second].name == text;
    if (exact || target.node == 0) target = {child->second, exact};
  }
  const std::string_view quoted = tokens.text(name);
  if (position < kMaxSeenNames && quoted.size() <= kMaxSeenNameBytes) {
    if (position >= node.seen.size()) node.seen.resize(position + 1);
    node.seen[position].quoted = quoted;
    node.seen[position].target = target;
  }
  return target;
}

Error MemberFinder::no_match(const JsonTokens& tokens, Token object) const {
  std::vector<std::string_view> found;
  tokens.for_each_member(object, [&](Token name) {
    if (found.size() < kShownNames) found.push_back(first_characters(tokens.text(name), kShownCharacters));
    return tokens.skip(name + 2);
  });
  std::vector<std::string_view> wanted;
  for (const Node& node : nodes_) {
    if (node.ends_path && wanted.size() < kShownNames) wanted.push_back(node.name);
  }
  return Error(sqlstate::kBadCopyFileFormat, "the object has no member that a column reads")
      .at(tokens.offset(object))
      .with_hint(found.empty() ? "It is empty."
                               : fmt::format(R"(Its first names are {}, and the columns' are "{}".)",
                                             fmt::join(found, ", "), fmt::join(wanted, "\", \"")));
}

}  // namespace freshet
