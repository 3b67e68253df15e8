#include "server/slt/judge.h"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>

#include "common/sqlstate.h"

namespace freshet::slt {
namespace {

using Lines = std::vector<std::string>;

std::string fold_space(std::string_view text) { return fmt::to_string(fmt::join(split_words(text), " ")); }

std::string print_as_sqlite(char type, std::string text) {
  if (type != 'T' && (text == "t" || text == "f")) text = text == "t" ? "1" : "0";
  if (type == 'R') return fmt::format("{:.3f}", std::strtod(text.c_str(), nullptr));
  if (type == 'I') {
    // Only a float has an exponent; anything else is cut at its point, which keeps all of a bigint's digits.
    if (text.find('e') == std::string::npos) return std::to_string(std::strtoll(text.c_str(), nullptr, 10));
    return fmt::format("{:.0f}", std::trunc(std::strtod(text.c_str(), nullptr)) + 0.0);
  }
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' || byte > '~'; }, '@');
  return text.empty() ? "(empty)" : text;
}

std::string print(Layout layout, char type, const std::optional<std::string>& value) {
  if (!value) return "NULL";
  if (layout == Layout::ValuePerLine) return print_as_sqlite(type, *value);
  return value->empty() ? "(empty)" : *value;
}

// With a row a line, both sides are sorted, so a file may list its rows in any order.
Lines normalise(Lines lines, Layout layout, Record::Sort sort) {
  for (std::string& line : lines) line = fold_space(line);
  if (layout == Layout::ValuePerLine || sort == Record::Sort::None) return lines;
  if (sort == Record::Sort::Values) {
    Lines words;
    for (const std::string& line : lines) {
      for (const std::string_view word : split_words(line)) words.emplace_back(word);
    }
    lines = std::move(words);
  }
  std::ranges::sort(lines);
  return lines;
}

Lines print_rows(Layout layout, const Record& record, const std::vector<Row>& rows) {
  std::vector<Lines> printed(rows.size());
  for (size_t row = 0; row < rows.size(); ++row) {
    for (size_t i = 0; i < record.types.size(); ++i)
      printed[row].push_back(print(layout, record.types[i], rows[row][i]));
  }
  if (record.sort == Record::Sort::Rows) std::ranges::sort(printed);
  Lines lines;
  for (const Lines& row : printed) {
    if (layout == Layout::ValuePerLine) {
      lines.insert(lines.end(), row.begin(), row.end());
    } else {
      lines.push_back(fmt::to_string(fmt::join(row, " ")));
    }
  }
  if (record.sort == Record::Sort::Values) std::ranges::sort(lines);
  return lines;
}

std::string hash_of(const Lines& values) {
  std::string text;
  for (const std::string& value : values) text.append(value).push_back('\n');
  unsigned char digest[16];
  if (EVP_Digest(text.data(), text.size(), digest, nullptr, EVP_md5(), nullptr) != 1) {
    throw std::runtime_error("OpenSSL refuses to compute MD5");
  }
  return fmt::format("{} values hashing to {:02x}", values.size(), fmt::join(digest, ""));
}

std::string describe(const SqlError& error) { return fmt::format("{} {}", error.code, error.report); }

// A missing feature, a bug in the server or a lost connection is not the error that a test had in mind, unless the
// test names it.
std::optional<std::string> check_error(const Record& record, const Reply& reply) {
  if (!reply.error) return "expected an error, but the statement succeeded";
  const SqlError& error = *reply.error;
  if (record.error.empty()) {
    if (error.code != sqlstate::kFeatureNotSupported && !error.code.starts_with("XX") &&
        !error.code.starts_with("08")) {
      return std::nullopt;
    }
    return "expected an error in the statement itself, but got\n" + describe(error);
  }
  if (record.error == error.code || error.message.find(record.error) != std::string::npos) return std::nullopt;
  return fmt::format("expected the error \"{}\", but got\n{}", record.error, describe(error));
}

}  // namespace

std::optional<std::string> Judge::check(const Record& record, const Reply& reply) {
  if (record.kind == Record::Kind::Error) return check_error(record, reply);
  if (reply.error) return "unexpected error\n" + describe(*reply.error);
  if (record.kind == Record::Kind::Query) return check_rows(record, reply);
  if (record.count && !reply.tag.ends_with(fmt::format(" {}", *record.count))) {
    return fmt::format("expected a count of {}, but got \"{}\"", *record.count, reply.tag);
  }
  return std::nullopt;
}

std::optional<std::string> Judge::check_rows(const Record& record, const Reply& reply) {
  if (reply.columns != record.types.size()) {
    return fmt::format("expected {} columns, but got {}", record.types.size(), reply.columns);
  }
  const Lines printed = print_rows(layout_, record, reply.rows);
  if (record.expected) {
    const Lines expected = normalise(*record.expected, layout_, record.sort);
    const Lines actual = is_hash(expected) ? Lines{hash_of(printed)} : normalise(printed, layout_, record.sort);
    if (expected != actual) return "wrong result (- expected, + actual)\n" + diff(expected, actual);
  }
  if (!record.label.empty()) {
    const std::string hash = hash_of(printed);
    const Labelled& first = labels_.try_emplace(record.label, record.line, hash).first->second;
    if (first.hash != hash) {
      return fmt::format("the result differs from that of line {}, which is also labelled {}", first.line,
                         record.label);
    }
  }
  return std::nullopt;
}

// One pass, and not the shortest diff: a line is dropped or added if the other side has no more of it.
std::string diff(const Lines& expected, const Lines& actual) {
  constexpr size_t kContext = 3;
  constexpr size_t kMaxLines = 40;
  const size_t same = std::ranges::mismatch(expected, actual).in1 - expected.begin();
  size_t left = same - std::min(same, kContext);
  size_t right = left;
  std::multiset<std::string_view> expected_ahead(expected.begin() + std::ptrdiff_t(left), expected.end());
  std::multiset<std::string_view> actual_ahead(actual.begin() + std::ptrdiff_t(right), actual.end());
  const auto take = [](const Lines& lines, size_t& index, auto& ahead) -> const std::string& {
    ahead.erase(ahead.find(lines[index]));
    return lines[index++];
  };

  std::string text = left > 0 ? fmt::format("  ({} equal lines)\n", left) : "";
  for (size_t shown = 0; left < expected.size() || right < actual.size(); ++shown) {
    if (shown == kMaxLines)
      return text + fmt::format("  (of {} expected lines and {} actual)\n", expected.size(), actual.size());
    if (left < expected.size() && right < actual.size() && expected[left] == actual[right]) {
      take(actual, right, actual_ahead);
      text += "  " + take(expected, left, expected_ahead);
    } else if (left < expected.size() &&
               (!actual_ahead.contains(expected[left]) || expected_ahead.contains(actual[right]))) {
      text += "- " + take(expected, left, expected_ahead);
    } else {
      text += "+ " + take(actual, right, actual_ahead);
    }
    text += '\n';
  }
  return text;
}

}  // namespace freshet::slt
