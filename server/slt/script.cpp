#include "server/slt/script.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <charconv>

#include "common/utf8.h"

namespace freshet::slt {
namespace {

constexpr std::string_view kSpace = " \t\r\n\f\v";
using Words = std::vector<std::string_view>;

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::optional<uint64_t> parse_count(std::string_view word) {
  uint64_t count = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), count);
  return error == std::errc() && end == word.end() ? std::optional(count) : std::nullopt;
}

bool is_this_engine(std::string_view name) { return name == "freshet" || name == "postgresql"; }

// A line with fewer words than columns cannot be a row, and a result that does not divide by its columns cannot be
// values. Hashes settle it, since only SQLite's layout has them.
Layout infer_layout(const std::vector<Record>& records) {
  bool short_line = false;
  bool divisible = true;
  for (const Record& record : records) {
    if (!record.expected) continue;
    if (is_hash(*record.expected)) return Layout::ValuePerLine;
    divisible &= record.expected->size() % record.types.size() == 0;
    for (const std::string& line : *record.expected) short_line |= split_words(line).size() < record.types.size();
  }
  return short_line && divisible ? Layout::ValuePerLine : Layout::RowPerLine;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  Script parse() {
    Script script;
    bool has_hash_threshold = false;
    bool halted = false;
    while (const auto header = next_header()) {
      const Words& words = header->words;
      const bool applies = header->applies && !halted;
      if (words[0] == "hash-threshold") {
        if (words.size() != 2 || !parse_count(words[1])) fail("expected \"hash-threshold N\"");
        has_hash_threshold = true;
      } else if (words[0] == "halt" && words.size() == 1) {
        halted |= applies;
      } else if (Record record = parse_record(*header); applies) {
        script.records.push_back(std::move(record));
      } else {
        ++script.skipped;
      }
    }
    if (std::ranges::all_of(script.records, [](const Record& record) { return record.sql.empty(); })) {
      throw ScriptError(1, "the file has no statement or query to run");
    }
    script.layout = has_hash_threshold ? Layout::ValuePerLine : infer_layout(script.records);
    return script;
  }

 private:
  struct Header {
    std::string_view text;
    Words words;  // Up to a comment.
    bool applies = true;
  };

  [[noreturn]] void fail(const std::string& message) const { throw ScriptError(line_, message); }

  std::string_view next_line() {
    std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
    ++line_;
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.find('\r') != line.npos) fail("the line holds a bare CR: save the file with LF or CRLF line ends");
    if (line.find('\0') != line.npos) fail("the line holds a zero byte: save the file as UTF-8");
    if (find_invalid_utf8(line)) fail("the line is not valid UTF-8");
    return line;
  }

  // A blank line ends a record.
  std::optional<std::string_view> next_line_of_record() {
    if (rest_.empty()) return std::nullopt;
    const std::string_view line = next_line();
    return trim(line).empty() ? std::nullopt : std::optional(line);
  }

  std::optional<Header> next_header() {
    bool conditional = false;
    bool applies = true;
    while (!rest_.empty()) {
      const std::string_view line = trim(next_line());
      if (line.empty() && conditional) break;
      Words words = split_words(line);
      words.erase(std::ranges::find_if(words, [](auto word) { return word.starts_with('#'); }), words.end());
      if (words.empty()) continue;
      if (words[0] != "skipif" && words[0] != "onlyif") return Header{line, std::move(words), applies};
      if (words.size() != 2) fail(fmt::format("expected \"{} ENGINE\"", words[0]));
      conditional = true;
      applies &= is_this_engine(words[1]) == (words[0] == "onlyif");
    }
    if (conditional) fail("a record must follow skipif or onlyif");
    return std::nullopt;
  }

  Record parse_record(const Header& header) {
    const Words& words = header.words;
    Record record{.line = line_};
    if (words[0] == "restart") {
      if (words.size() > 1 && words != Words{"restart", "kill"}) fail(R"(expected "restart" or "restart kill")");
      record.kind = words.size() == 1 ? Record::Kind::Restart : Record::Kind::Crash;
      return record;
    }
    if (words[0] != "statement" && words[0] != "query") fail(fmt::format("unknown record \"{:.40}\"", words[0]));
    if (words.size() > 1 && words[1] == "error") {
      record.kind = Record::Kind::Error;
      if (words.size() > 2) record.error.assign(words[2].data(), header.text.data() + header.text.size());
    } else if (words[0] == "query") {
      parse_query_header(words, record);
    } else {
      if (words.size() == 3 && words[1] == "count") record.count = parse_count(words[2]);
      if (!record.count && words != Words{"statement", "ok"}) {
        fail(R"(expected "statement ok", "statement count N" or "statement error")");
      }
    }
    parse_body(record);
    return record;
  }

  void parse_query_header(const Words& words, Record& record) const {
    if (words.size() < 2 || words.size() > 4 || !std::ranges::all_of(words[1], ::isupper)) {
      fail("expected \"query TYPES [SORT [LABEL]]\", with a capital letter for each column");
    }
    record.kind = Record::Kind::Query;
    record.types = words[1];
    const std::string_view sort = words.size() > 2 ? words[2] : "nosort";
    if (sort == "rowsort") {
      record.sort = Record::Sort::Rows;
    } else if (sort == "valuesort") {
      record.sort = Record::Sort::Values;
    } else if (sort != "nosort") {
      fail(fmt::format("unknown sort mode \"{:.40}\"; use nosort, rowsort or valuesort", sort));
    }
    if (words.size() > 3) record.label = words[3];
  }

  void parse_body(Record& record) {
    auto line = next_line_of_record();
    for (; line && trim(*line) != "----"; line = next_line_of_record()) {
      record.sql.append(record.sql.empty() ? "" : "\n").append(*line);
    }
    if (record.sql.empty()) throw ScriptError(record.line, "the record has no SQL");
    const bool is_query = record.kind == Record::Kind::Query;
    if (is_query && (line || record.label.empty())) record.expected.emplace();
    if (!line) return;
    if (!is_query && strncasecmp(trim(record.sql).data(), "copy", 4) != 0) {
      fail("only a query, or a COPY with its input, goes on after ----");
    }
    while ((line = next_line_of_record())) {
      if (record.expected) {
        record.expected->emplace_back(*line);
      } else {
        record.copy_input.append(*line).push_back('\n');
      }
    }
  }

  std::string_view rest_;
  size_t line_ = 0;
};

}  // namespace

Script parse_script(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return Parser(text).parse();
}

std::vector<std::string_view> split_words(std::string_view line) {
  Words words;
  for (line = trim(line); !line.empty(); line = trim(line.substr(words.back().size()))) {
    words.push_back(line.substr(0, line.find_first_of(kSpace)));
  }
  return words;
}

bool is_hash(const std::vector<std::string>& expected) {
  if (expected.size() != 1) return false;
  const Words words = split_words(expected.front());
  return words.size() == 5 && parse_count(words[0]) && words[1] == "values" && words[2] == "hashing" &&
         words[3] == "to";
}

}  // namespace freshet::slt
