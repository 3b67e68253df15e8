#include "functions/formatting/number_pattern.h"

#include <utility>

#include "functions/failures.h"
#include "functions/formatting/time_pattern.h"
#include "functions/scanner.h"
#include "functions/text.h"

namespace freshet::functions {
namespace {

using Text = std::string_view;
using enum NumberPattern::Kind;
using enum NumberPattern::SignStyle;

class PatternParser {
 public:
  explicit PatternParser(Text text) : scanner_(text) {}

  Result<NumberPattern> parse(CallContext& context) {
    while (!scanner_.done() && mistake_.empty()) read_item();
    if (signs_ > 1 || (signs_ == 1 && has_lone_sign_)) mistake_ = R"("S" and "PR" cannot be used with another sign)";
    if (shifting_ && pattern_.has_point) mistake_ = R"(cannot use "V" and decimal point together)";
    if (pattern_.scientific && (signs_ > 0 || has_lone_sign_ || shifting_ || pattern_.compact || pattern_.roman)) {
      mistake_ = R"("EEEE" is incompatible with other formats)";
    }
    if (!mistake_.empty()) return fail(context, sqlstate::kSyntaxError, mistake_);
    if (pattern_.sign == Before && digits_before_sign_ == pattern_.whole_digits) pattern_.sign = After;
    return std::move(pattern_);
  }

 private:
  /// Takes `name`, which is in upper case, in either case.
  bool accept(Text name) {
    const Text next = scanner_.rest().substr(0, name.size());
    if (next != name && !std::ranges::equal(next, name, {}, {}, to_lower)) return false;
    if (pattern_.scientific) mistake_ = R"("EEEE" must be the last pattern used)";
    taken_ = scanner_.take(name.size());
    return true;
  }

  void add(NumberPattern::Kind kind) { pattern_.items.push_back({kind, taken_}); }

  void add_digit() {
    if (pattern_.sign == Brackets) mistake_ = R"(digits must be ahead of "PR")";
    if (taken_ == "0" && pattern_.has_point) pattern_.kept_decimals = pattern_.decimals + 1;
    if (taken_ == "0" && !pattern_.has_point && !pattern_.first_zero) pattern_.first_zero = pattern_.whole_digits;
    ++(pattern_.has_point ? pattern_.decimals : pattern_.whole_digits);
    if (shifting_) ++pattern_.shift;
    add(Digit);
  }

  void add_lone_sign(NumberPattern::Kind kind) {
    has_lone_sign_ = true;
    if (kind != Plus) pattern_.sign = Apart;
    add(kind);
  }

  void add_literal(bool quoted) {
    if (scanner_.peek() == '\\' && (quoted ? scanner_.peek(1) != '\0' : scanner_.peek(1) == '"')) scanner_.take(1);
    pattern_.items.push_back({Literal, scanner_.take(first_character(scanner_.rest()).size())});
  }

  void read_item() {
    if (accept("9") || accept("0")) return add_digit();
    if (accept(",") || accept("G")) return add(Comma);
    if (accept("MI")) return add_lone_sign(Minus);
    if (accept("PL")) return add_lone_sign(Plus);
    if (accept("SG")) return add_lone_sign(Sign);
    if (accept("TH")) return add(Ordinal);
    if (accept("L")) return pattern_.items.push_back({Literal, " "});  // The currency of the C locale.
    if (accept("B") || accept("C") || accept("SP")) return;            // PostgreSQL gives these no effect.
    if (accept(".") || accept("D")) {
      if (std::exchange(pattern_.has_point, true)) mistake_ = "multiple decimal points";
      add(Point);
    } else if (accept("S")) {
      ++signs_;
      pattern_.sign = pattern_.has_point ? After : Before;
      digits_before_sign_ = pattern_.whole_digits;
    } else if (accept("PR")) {
      ++signs_;
      pattern_.sign = Brackets;
    } else if (accept("RN")) {
      pattern_.roman = true;
      add(Roman);
    } else if (accept("FM")) {
      pattern_.compact = true;
    } else if (accept("V")) {
      shifting_ = true;
    } else if (accept("EEEE")) {
      pattern_.scientific = true;
    } else if (scanner_.accept('"')) {
      while (!scanner_.done() && !scanner_.accept('"')) add_literal(true);
    } else {
      add_literal(false);
    }
  }

  Scanner scanner_;
  NumberPattern pattern_;
  Text taken_;
  Text mistake_;
  int signs_ = 0;
  int digits_before_sign_ = 0;
  bool has_lone_sign_ = false;
  bool shifting_ = false;
};

}  // namespace

Result<NumberPattern> parse_number_pattern(CallContext& context, Text text) {
  if (text.size() > kMaxPatternSize) return pattern_too_long(context);
  return PatternParser(text).parse(context);
}

}  // namespace freshet::functions
