#include "functions/regex/search.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <vector>

#include "functions/regex/characters.h"
#include "functions/text.h"

namespace freshet::functions {
namespace {

constexpr size_t kCachedPrograms = 32;

std::unique_ptr<RE2> compile_translated(const std::string& pattern, bool longest) {
  RE2::Options options(RE2::Quiet);
  options.set_longest_match(longest);
  auto compiled = std::make_unique<RE2>(pattern, options);
  if (!compiled->ok()) throw invalid_regex("regular expression is too complex");
  return compiled;
}

}  // namespace

RegexFlags::RegexFlags(std::string_view letters) {
  for (; !letters.empty(); letters.remove_prefix(1)) {
    if (letters[0] == 'g') {
      global = true;
    } else if (!options.set(letters[0])) {
      throw Error(sqlstate::kInvalidParameterValue,
                  fmt::format("invalid regular expression option: \"{}\"", first_character(letters)));
    }
  }
}

const RegexOptions& RegexFlags::for_one_match(std::string_view function) const {
  if (!global) return options;
  throw Error(sqlstate::kInvalidParameterValue, fmt::format("{}() does not support the \"global\" option", function));
}

struct RegexSearch::Program {
  std::string pattern;
  RegexOptions options;
  std::unique_ptr<RE2> longest;
  std::unique_ptr<RE2> lazy;  // Only if the shortest match wins.
};

struct RegexSearch::Groups {
  std::vector<re2::StringPiece> pieces;
};

std::shared_ptr<const RegexSearch::Program> RegexSearch::compile(std::string_view pattern,
                                                                 const RegexOptions& options) {
  // The most recent first. Threads that shared a program would contend for the lock on its automaton.
  thread_local std::vector<std::shared_ptr<const Program>> cache;
  auto found = std::ranges::find_if(
      cache, [&](const auto& program) { return program->options == options && program->pattern == pattern; });
  if (found == cache.end()) {
    const TranslatedRegex translated = translate_regex(pattern, options);
    Program program{std::string(pattern), options, compile_translated(translated.pattern, true)};
    if (!translated.lazy_pattern.empty()) program.lazy = compile_translated(translated.lazy_pattern, false);
    if (cache.size() == kCachedPrograms) cache.pop_back();
    found = cache.insert(cache.end(), std::make_shared<const Program>(std::move(program)));
  }
  std::rotate(cache.begin(), found, found + 1);
  return cache.front();
}

RegexSearch::RegexSearch(std::string_view text, std::string_view pattern, RegexOptions options, size_t from)
    : text_(text), from_(from) {
  options.ascii_text = is_ascii(text);
  program_ = compile(pattern, options);
}

RegexSearch::~RegexSearch() = default;

bool RegexSearch::has_match() const {
  return from_ <= text_.size() && program_->longest->Match(text_, from_, text_.size(), RE2::UNANCHORED, nullptr, 0);
}

bool RegexSearch::next() {
  const RE2& finder = program_->lazy ? *program_->lazy : *program_->longest;
  const auto inside_character = [&](size_t at) { return at < text_.size() && is_utf8_continuation(text_[at]); };
  do {
    re2::StringPiece match;
    if (from_ > text_.size() || !finder.Match(text_, from_, text_.size(), RE2::UNANCHORED, &match, 1)) return false;
    start_ = match.data() - text_.data();
    end_ = start_ + match.size();
    if (program_->lazy) shorten();
    from_ = end_ + (start_ == end_ ? 1 : 0);
    while (inside_character(from_)) ++from_;
  } while (inside_character(start_));  // RE2 tries an empty match at every byte.
  if (groups_) groups_->pieces.clear();
  return true;
}

/// Lazy quantifiers nearly always give the shortest match, but alternatives are still tried in their order.
void RegexSearch::shorten() {
  for (size_t least = start_, probe = end_ - 1; least < end_; probe = (least + end_) / 2) {
    if (program_->lazy->Match(text_, start_, probe, RE2::ANCHOR_START, nullptr, 0)) {
      end_ = probe;
    } else {
      least = probe + 1;
    }
  }
}

size_t RegexSearch::group_count() const { return program_->longest->NumberOfCapturingGroups(); }

std::optional<std::string_view> RegexSearch::group(size_t number) {
  if (number == 0) return text_.substr(start_, end_ - start_);
  if (number > group_count()) return std::nullopt;
  if (!groups_) groups_ = std::make_unique<Groups>();
  std::vector<re2::StringPiece>& pieces = groups_->pieces;
  if (pieces.empty()) {
    pieces.resize(group_count() + 1);
    program_->longest->Match(text_, start_, end_, RE2::ANCHOR_BOTH, pieces.data(), static_cast<int>(pieces.size()));
  }
  if (pieces[number].data() == nullptr) return std::nullopt;
  return std::string_view(pieces[number].data(), pieces[number].size());
}

}  // namespace freshet::functions
