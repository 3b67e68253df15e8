#include "functions/arrays/array_text.h"

#include <algorithm>
#include <optional>

#include "functions/builtins.h"
#include "functions/scanner.h"
#include "functions/text.h"
#include "functions/text_form.h"
#include "functions/throwing.h"

namespace freshet::functions {
namespace {

/// Splits `{a,"b c",NULL}` into the text of its elements.
class ArrayLiteral {
 public:
  ArrayLiteral(CallContext& context, std::string_view text) : context_(context), text_(text), in_(text) {}

  /// `visit` gets nothing for NULL.
  void for_each_element(const auto& visit) {
    const std::optional<int64_t> stated = read_bounds();
    if (!take('{')) malformed(R"(Array value must start with "{" or dimension information.)");
    int64_t count = 0;
    if (!take('}')) {
      if (in_.peek() == '{') throw multidimensional_array();
      do {
        visit(read_element());
        ++count;
      } while (take(','));
      if (!take('}')) unexpected();
    }
    skip_space();
    if (!in_.done()) malformed("Junk after closing right brace.");
    if (stated && *stated != count) malformed("Specified array dimensions do not match array contents.");
  }

 private:
  [[noreturn]] void malformed(std::string detail) {
    fail_quoting(context_, sqlstate::kInvalidTextRepresentation, "malformed array literal: {}", text_);
    throw std::exchange(context_.error, std::nullopt).value().with_detail(std::move(detail));
  }

  [[noreturn]] void unexpected() {
    malformed(in_.done() ? "Unexpected end of input."
                         : "Unexpected \"" + std::string(first_character(in_.rest())) + "\" character.");
  }

  void skip_space() {
    while (is_space(in_.peek())) in_.take(1);
  }

  bool take(char wanted) {
    skip_space();
    return in_.peek() == wanted && !in_.take(1).empty();
  }

  int64_t read_bound() {
    const bool negative = take('-');
    size_t digits = 0;
    while (is_digit(in_.peek(digits))) ++digits;
    if (digits == 0) malformed("Missing array dimension value.");
    return (negative ? -1 : 1) * saturated_value(in_.take(digits));
  }

  /// The length that a leading `[1:n]=` states.
  std::optional<int64_t> read_bounds() {
    if (!take('[')) return std::nullopt;
    int64_t upper = read_bound();
    if (take(':') && std::exchange(upper, read_bound()) != 1) {
      throw unsupported("an array whose lower bound is not 1", "Leave the bounds out.");
    }
    if (!take(']')) unexpected();
    if (take('[')) throw multidimensional_array();
    if (!take('=')) unexpected();
    return upper;
  }

  void take_character() {
    if (in_.peek() == '\\') in_.take(1);
    if (in_.done()) unexpected();
    element_ += in_.take(1);
  }

  std::optional<std::string_view> read_element() {
    element_.clear();
    if (take('"')) {
      while (in_.peek() != '"') take_character();
      in_.take(1);
      return element_;
    }
    bool escaped = false;
    size_t size = 0;  // Less the bare spaces at the end.
    while (in_.peek() != ',' && in_.peek() != '}') {
      const char next = in_.peek();
      if (next == '"' || next == '{') unexpected();
      take_character();
      escaped |= next == '\\';
      if (!is_space(next)) size = element_.size();
    }
    if (size == 0) unexpected();
    element_.resize(size);
    if (!escaped && is_word(element_, "null")) return std::nullopt;
    return element_;
  }

  CallContext& context_;
  std::string_view text_;
  Scanner in_;
  std::string element_;
};

void append_element(std::string& out, std::string_view text) {
  const auto is_special = [](char c) {
    return is_space(c) || c == '"' || c == '\\' || c == '{' || c == '}' || c == ',';
  };
  if (!text.empty() && !is_word(text, "null") && std::ranges::none_of(text, is_special)) {
    out += text;
    return;
  }
  out += '"';
  for (const char c : text) {
    if (c == '"' || c == '\\') out += '\\';
    out += c;
  }
  out += '"';
}

String join_with_nulls(CallContext& context, const Array& array, std::string_view separator,
                       std::optional<std::string_view> null_text, std::string_view time_zone) {
  const ArrayView elements(array);
  std::string text;
  bool first = true;
  for (size_t i = 0; i < elements.size() && text.size() <= String::kMaxSize; ++i) {
    if (elements.is_null(i) && !null_text) continue;
    if (!std::exchange(first, false)) text += separator;
    if (elements.is_null(i)) {
      text += *null_text;
    } else {
      append_text(text, elements.element_type(), elements[i].data(), time_zone);
    }
  }
  return keep_text(context, text);
}

String join(CallContext& context, const Array& array, std::string_view separator, std::string_view time_zone) {
  return join_with_nulls(context, array, separator, std::nullopt, time_zone);
}

/// With no separator, the pieces are the characters.
ArrayOf<String> split_with_nulls(CallContext& context, std::string_view text, std::optional<std::string_view> separator,
                                 std::optional<std::string_view> null_text) {
  ArrayBuilder builder(TypeId::Text);
  for (bool more = !text.empty(); more;) {
    const std::string_view piece = !separator           ? first_character(text)
                                   : separator->empty() ? text
                                                        : text.substr(0, find_text(text, *separator));
    const String datum(piece);
    builder.add(piece == null_text ? nullptr : &datum);
    more = piece.size() < text.size();
    if (more) text.remove_prefix(piece.size() + separator.value_or("").size());
  }
  return builder.finish<String>(context);
}

ArrayOf<String> split(CallContext& context, std::string_view text, std::optional<std::string_view> separator) {
  return split_with_nulls(context, text, separator, std::nullopt);
}

}  // namespace

Array parse_array(CallContext& context, Type type, std::string_view text, std::string_view time_zone) {
  type.id = element_of(type.id);
  ArrayBuilder builder(type.id);
  ArrayLiteral(context, text).for_each_element([&](std::optional<std::string_view> element) {
    Decimal room;  // The widest datum.
    if (element) or_throw(context, parse_datum(context, type, *element, &room, time_zone));
    builder.add(element ? &room : nullptr);
  });
  return builder.finish(context);
}

void print_array(std::string& out, const Array& array, std::string_view time_zone) {
  const ArrayView elements(array);
  const size_t start = out.size();
  std::string text;
  out += '{';
  for (size_t i = 0; i < elements.size(); ++i) {
    if (i > 0) out += ',';
    if (elements.is_null(i)) {
      out += "NULL";
      continue;
    }
    text.clear();
    append_text(text, elements.element_type(), elements[i].data(), time_zone);
    append_element(out, text);
    check_printed_size(out.size() - start);
  }
  out += '}';
}

void register_array_text(Registry& registry) {
  registry.add_polymorphic<join>("array_to_string", Zoned::Yes);
  registry.add_polymorphic<join_with_nulls>("array_to_string", Zoned::Yes);
  registry.add_throwing<split>("string_to_array");
  registry.add_throwing<split_with_nulls>("string_to_array");
}

}  // namespace freshet::functions
