#include "functions/text_form.h"

#include "functions/builtins.h"
#include "functions/number_text.h"
#include "functions/text.h"
#include "functions/time_text.h"
#include "functions/times.h"

namespace freshet {
namespace functions {
namespace {

/// Calls `body.template operator()<T>()` with the type that functions use for `id`.
template <class Body>
[[gnu::always_inline]] inline auto with_type(TypeId id, Body&& body) {
  if (id == TypeId::Date) return body.template operator()<Date>();
  if (id == TypeId::Timestamp) return body.template operator()<Timestamp>();
  if (id == TypeId::TimestampTz) return body.template operator()<TimestampTz>();
  return with_layout(Type(id).layout(), [&]<class T>() {
    return body.template operator()<std::conditional_t<std::is_same_v<T, Composite>, String, T>>();
  });
}

template <class T>
Result<T> parse(CallContext& context, std::string_view text, [[maybe_unused]] Type type) {
  if constexpr (std::is_same_v<T, bool>) {
    return parse_bool(context, text);
  } else if constexpr (std::integral<T>) {
    return parse_integer<T>(context, text);
  } else if constexpr (std::floating_point<T>) {
    return parse_float<T>(context, text);
  } else if constexpr (std::is_same_v<T, Decimal>) {
    return parse_decimal(context, text, type);
  } else if constexpr (std::is_same_v<T, String>) {
    if (text.size() > String::kMaxSize) return out_of_range(context, TypeId::Text);
    if (type.precision == Type::kUnconstrained) return String(text);
    const Result<std::string_view> fitted = fit_text(context, text, type.precision);
    return fitted.failed() ? Result<T>(Outcome::Failed) : String(fitted.value);
  } else if constexpr (std::is_same_v<T, Date>) {
    return parse_date(context, text);
  } else if constexpr (std::is_same_v<T, Interval>) {
    return parse_interval(context, text);
  } else {
    Result<Timestamp> time = parse_timestamp(context, text, type.id);
    if (!time.failed() && type.precision != Type::kUnconstrained) {
      time = fit_timestamp(context, time.value, type.precision);
    }
    return time.failed() ? Result<T>(Outcome::Failed) : T{time.value};
  }
}

/// The text of a value that is not text.
class Printed {
 public:
  template <class T>
  explicit Printed(const T& value) {
    using Widened = std::conditional_t<std::is_same_v<T, int16_t> || std::is_same_v<T, int32_t>, int64_t, T>;
    size_ = static_cast<size_t>(print(bytes_, static_cast<Widened>(value)) - bytes_);
  }

  std::string_view view() const { return {bytes_, size_}; }

 private:
  char bytes_[kMaxPrintedSize];
  size_t size_;
};

template <class T>
Result<T> from_text(CallContext& context, std::string_view text) {
  return parse<T>(context, text, kTypeOf<T>);
}

/// `before`, then `value` cast to text, then `after`. One of the two ends is empty.
template <class T>
Result<std::string_view> join(CallContext& context, std::string_view before, const T& value, std::string_view after) {
  const Printed printed(value);
  std::string_view middle = printed.view();
  if constexpr (std::is_same_v<T, bool>) middle = value ? "true" : "false";
  return before.empty() ? concatenate(context, middle, after) : concatenate(context, before, middle);
}

template <class T>
Result<std::string_view> cast_to_text(CallContext& context, T value) {
  return join(context, {}, value, {});
}

template <class T>
Result<std::string_view> text_then_value(CallContext& context, std::string_view text, T value) {
  return join(context, text, value, {});
}

template <class T>
Result<std::string_view> value_then_text(CallContext& context, T value, std::string_view text) {
  return join(context, {}, value, text);
}

String same_text(String text) { return text; }

template <class... T>
void add_text_casts(Registry& registry) {
  (registry.add_cast<from_text<T>>(CastContext::Explicit), ...);
  (registry.add_cast<cast_to_text<T>>(CastContext::Assignment), ...);
  (registry.add<text_then_value<T>>("||"), ...);
  (registry.add<value_then_text<T>>("||"), ...);
}

}  // namespace

void register_text_casts(Registry& registry) {
  registry.add_cast<same_text>(CastContext::Implicit);
  add_text_casts<bool, int16_t, int32_t, int64_t, float, double, Decimal, Date, Timestamp, TimestampTz, Interval>(
      registry);
}

}  // namespace functions

Outcome parse_datum(CallContext& context, Type type, std::string_view text, void* datum) noexcept {
  return functions::with_type(
      type.id, [&]<class T>() { return functions::store(datum, functions::parse<T>(context, text, type)); });
}

Value parse_value(Type type, std::string_view text) {
  CallContext context;
  Decimal room;  // The widest datum.
  parse_datum(context, type, text, &room);
  if (context.error) throw std::move(*context.error);
  return Value::copy_of(type, &room);
}

void append_text(std::string& out, Type type, const void* datum) {
  functions::with_type(type.id, [&]<class T>() {
    if constexpr (std::is_same_v<T, String>) {
      out += static_cast<const String*>(datum)->view();
    } else {
      out += functions::Printed(functions::load<T>(datum)).view();
    }
  });
}

std::string to_text(const Value& value) {
  if (value.is_null()) return "null";
  std::string text;
  append_text(text, value.type(), value.data());
  return text;
}

}  // namespace freshet
