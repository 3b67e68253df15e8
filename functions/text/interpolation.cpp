// concat, concat_ws and format, which take values of any types.

#include <fmt/core.h>

#include <utility>

#include "functions/builtins.h"
#include "functions/scanner.h"
#include "functions/text.h"
#include "functions/text/quoting.h"
#include "functions/text_form.h"

namespace freshet::functions {
namespace {

using Text = std::string_view;

std::optional<std::string> text_of(const AnyValues& values, size_t index) {
  if (values[index] == nullptr) return std::nullopt;
  std::string text;
  append_text(text, values.type(index), values[index], values.time_zone);
  return text;
}

Result<Text> concat_ws(CallContext& context, Text separator, const AnyValues& values) {
  std::string out;
  Text before;
  for (size_t i = 0; i < values.size(); ++i) {
    if (const std::optional<std::string> text = text_of(values, i)) {
      append_within_limit(out, std::exchange(before, separator));
      append_within_limit(out, *text);
    }
  }
  return copy_text(context, out);
}

Result<Text> concat(CallContext& context, const AnyValues& values) { return concat_ws(context, "", values); }

/// A specifier is %[position$][-][width]type, where the width is a number, * or *position$.
class Formatter {
 public:
  Formatter(Text pattern, const AnyValues& values) : scanner_(pattern), values_(values) {}

  std::string format() && {
    for (;;) {
      append_within_limit(out_, scanner_.take_while([](char c) { return c != '%'; }));
      if (!scanner_.accept('%')) return std::move(out_);
      scanner_.accept('%') ? append_within_limit(out_, "%") : write_specifier();
    }
  }

 private:
  static Error invalid(std::string message) { return {sqlstate::kInvalidParameterValue, std::move(message)}; }

  static int64_t read_number(Scanner& scanner) {
    const int64_t number = saturated_value(scanner.digits());
    if (!fits<int32_t>(number)) throw Error(sqlstate::kNumericValueOutOfRange, "number is out of range");
    return number;
  }

  std::optional<size_t> read_position() {
    Scanner ahead = scanner_;
    const int64_t position = read_number(ahead);
    if (!is_digit(scanner_.peek()) || !ahead.accept('$')) return std::nullopt;
    if (position == 0) throw invalid("format specifies argument 0, but arguments are numbered from 1");
    scanner_ = ahead;
    return position - 1;
  }

  /// With no position, the argument after the last one taken.
  std::optional<std::string> take_argument(std::optional<size_t> position) {
    next_ = position.value_or(next_);
    if (next_ >= values_.size()) throw invalid("too few arguments for format()");
    return text_of(values_, next_++);
  }

  int64_t read_width() {
    if (!scanner_.accept('*')) return read_number(scanner_);
    return parse_value(TypeId::Int32, take_argument(read_position()).value_or("0")).as<int32_t>();
  }

  void write_specifier() {
    const std::optional<size_t> position = read_position();
    const bool flush_left = !scanner_.take_while([](char c) { return c == '-'; }).empty();
    const int64_t width = read_width();
    if (scanner_.done())
      throw invalid("unterminated format() type specifier").with_hint(R"(For a single "%" use "%%".)");
    const Text type = scanner_.take(first_character(scanner_.rest()).size());
    if (type != "s" && type != "I" && type != "L") {
      throw invalid(fmt::format("unrecognized format() type specifier \"{}\"", type))
          .with_hint("Use %s, %I, %L or %%.");
    }
    const std::optional<std::string> value = take_argument(position);
    if (!value && type == "I") {
      throw Error(sqlstate::kNullValueNotAllowed, "null values cannot be formatted as an SQL identifier");
    }
    const std::string text = type == "s"   ? value.value_or("")
                             : !value      ? "NULL"
                             : type == "I" ? quote_identifier(*value)
                                           : quote_literal(*value);
    const int64_t missing = std::abs(width) - static_cast<int64_t>(count_characters(text));
    const std::string padding(std::clamp<int64_t>(missing, 0, String::kMaxSize + 1), ' ');
    append_within_limit(out_, flush_left || width < 0 ? text + padding : padding + text);
  }

  Scanner scanner_;
  const AnyValues& values_;
  size_t next_ = 0;
  std::string out_;
};

Result<Text> format(CallContext& context, Text pattern, const AnyValues& values) {
  return copy_text(context, Formatter(pattern, values).format());
}

Result<Text> format_alone(CallContext& context, Text pattern) { return format(context, pattern, {}); }

}  // namespace

void register_interpolation(Registry& registry) {
  registry.add_throwing<concat>("concat");
  registry.add_throwing<concat_ws>("concat_ws");
  registry.add_throwing<format>("format");
  registry.add_throwing<format_alone>("format");
}

}  // namespace freshet::functions
