#include "planner/expressions/coercion.h"

#include <algorithm>

#include "functions/text_form.h"
#include "planner/expressions/calls.h"
#include "planner/expressions/overloads.h"

namespace freshet::planner {
namespace {

/// Whether reading the text of a number as a `to` gives what reading it as a `from` and casting would.
bool widens(TypeId from, TypeId to) {
  return category_of(from) == TypeCategory::Number && category_of(to) == TypeCategory::Number && to != TypeId::Oid &&
         !is_reference(to) && converts_implicitly(from, to);
}

/// The text of a number that the binder has left unread, because only a float might hold it.
const Expr* unread_number(const Expr& expr) {
  if (!is_call(expr, "$cast") || expr.type.id != TypeId::Numeric) return nullptr;
  const Expr& text = expr.arguments[0];
  return text.kind == Expr::Kind::Constant && text.type.id == TypeId::Text ? &text : nullptr;
}

/// The elements of an ARRAY[...], if one of them is such a number.
std::span<Expr> elements_with_unread_number(Expr& expr) {
  constexpr size_t kLeadingArguments = 2;  // A variadic function's types and time zone.
  if (!is_call(expr, "$array")) return {};
  const std::span elements = std::span(expr.arguments).subspan(kLeadingArguments);
  return std::ranges::any_of(elements, unread_number) ? elements : std::span<Expr>();
}

Expr read_constant(const Context& context, const Expr& text, TypeId type) {
  return text.value.is_null()
             ? null_of(type)
             : Expr::constant(parse_value(type, text.value.as<String>().view(), context.session.time_zone));
}

/// An untyped $n as a `type`. Another use may have given it a different one since this use was bound.
Expr settle_placeholder(Context& context, Expr untyped, TypeId type) {
  Expr typed = context.placeholders.settle(std::move(untyped), type);
  if (typed.type.id == type) return typed;
  if (converts_implicitly(typed.type.id, type)) return call_cast(context, std::move(typed), type);
  throw Error(sqlstate::kAmbiguousParameter,
              fmt::format("inconsistent types deduced for parameter ${}", typed.index + 1))
      .with_detail(fmt::format("{} versus {}", typed.type.name(), Type(type).name()));
}

/// The common type of a prefix of `values`, and the first value that is of another category, if any.
std::pair<TypeId, const Typed*> scan_types(std::span<const Typed> values) {
  TypeId common = TypeId::Unknown;
  for (const Typed& value : values) {
    const TypeId type = value.type();
    if (type == TypeId::Unknown || type == common) continue;
    if (common != TypeId::Unknown && category_of(type) != category_of(common)) return {common, &value};
    const bool is_wider = converts_implicitly(common, type) && !converts_implicitly(type, common);
    if (common == TypeId::Unknown || (!is_preferred(common) && is_wider)) common = type;
  }
  return {common == TypeId::Unknown ? TypeId::Text : common, nullptr};
}

const Typed* find_inconvertible(std::span<const Typed> values, TypeId type) {
  const auto found = std::ranges::find_if(values, [&](const Typed& v) { return !converts_implicitly(v.type(), type); });
  return found == values.end() ? nullptr : &*found;
}

}  // namespace

bool can_coerce(TypeId from, TypeId to, CastContext where) {
  if (from == to || from == TypeId::Unknown) return true;
  const Cast* cast = find_cast(from, to);
  return cast != nullptr && cast->context <= where;
}

Expr coerce(Context& context, Typed value, TypeId type) {
  const TypeId from = value.type();
  if (from == type) return std::move(value.expr);
  return with_position(value.position, [&] {
    if (from == TypeId::Unknown && is_reference(element_of(type))) {
      // Only the running statement can look a name up.
      return call_cast(context,
                       coerce(context, std::move(value), is_array(type) ? array_of(TypeId::Text) : TypeId::Text), type);
    }
    if (context.placeholders.is_untyped(value.expr)) return settle_placeholder(context, std::move(value.expr), type);
    if (context.literals.is_as_written(value.expr) && (from == TypeId::Unknown || widens(from, type))) {
      return context.literals.read_as(value.expr, type);
    }
    if (from == TypeId::Unknown) return read_constant(context, value.expr, type);
    if (const Expr* text = unread_number(value.expr); text != nullptr && is_float(type))
      return read_constant(context, *text, type);
    if (const auto elements = elements_with_unread_number(value.expr);
        !elements.empty() && is_array(type) && is_float(element_of(type))) {
      std::vector<Expr> floats;
      for (Expr& element : elements)
        floats.push_back(coerce(context, {std::move(element), value.position}, element_of(type)));
      return construct_array(context, element_of(type), std::move(floats));
    }
    return call_cast(context, std::move(value.expr), type);
  });
}

Expr call_cast(const Context& context, Expr value, TypeId type) {
  if (const Expr* text = unread_number(value); text != nullptr && is_float(type)) return convert(*text, type);
  Expr cast = convert(std::move(value), type);
  if (!cast.function->immutable && context.lifetime == Lifetime::Maintained) {
    throw unsupported(fmt::format("a cast to {} in a view", Type(type).name()),
                      "Use it in the SELECT that reads the view.");
  }
  if (cast.function->zoned) cast.arguments = list_of(std::move(cast.arguments[0]), time_zone_of(context));
  return cast;
}

Expr construct_array(Context& context, TypeId element, std::vector<Expr> elements) {
  std::vector<Typed> arguments;
  for (Expr& value : elements) arguments.push_back({std::move(value)});
  const ScalarFunction& constructor =
      **std::ranges::find(find_functions("$array"), array_of(element), &ScalarFunction::result);
  return Expr::call(constructor, coerce_arguments(context, constructor, std::move(arguments)));
}

void check_cast(const Typed& value, TypeId type, size_t position) {
  if (can_coerce(value.type(), type, CastContext::Explicit)) return;
  throw error_at(position, sqlstate::kCannotCoerce, "cannot cast type {} to {}", value.type_name(), Type(type).name());
}

Expr time_zone_of(const Context& context) { return Expr::constant(Value::text(context.session.time_zone)); }

Expr apply_modifier(Expr value, Type type, CastContext where) {
  if (type.precision == Type::kUnconstrained || value.type == type) return value;
  std::vector<Expr> arguments = list_of(std::move(value), integer(type.precision));
  if (element_of(type.id) == TypeId::Numeric) arguments.push_back(integer(type.scale));
  const bool truncates = category_of(element_of(type.id)) == TypeCategory::String && where == CastContext::Explicit;
  Expr fitted = call(truncates ? "$truncate" : "$fit", std::move(arguments));
  fitted.type = type;
  return fitted;
}

Expr resolve_unknown(Context& context, Typed value) {
  return value.type() == TypeId::Unknown ? coerce(context, std::move(value), TypeId::Text) : std::move(value.expr);
}

Expr coerce_argument(Context& context, Typed value, TypeId type, std::string_view construct) {
  if (!can_coerce(value.type(), type, CastContext::Assignment)) {
    throw error_at(value.position, sqlstate::kDatatypeMismatch, "argument of {} must be type {}, not type {}",
                   construct, Type(type).name(), value.type_name());
  }
  return coerce(context, std::move(value), type);
}

Expr assign(Context& context, Typed value, const Field& column, std::string_view what) {
  if (!can_coerce(value.type(), column.type.id, CastContext::Assignment)) {
    throw error_at(value.position, sqlstate::kDatatypeMismatch, "column \"{}\" is of type {} but {} is of type {}",
                   column.name, Type(column.type.id).name(), what, value.type_name())
        .with_hint("You will need to rewrite or cast the expression.");
  }
  return apply_modifier(coerce(context, std::move(value), column.type.id), column.type, CastContext::Assignment);
}

TypeId common_type(std::span<const Typed> values) {
  const auto [type, misfit] = scan_types(values);
  return misfit == nullptr && find_inconvertible(values, type) == nullptr ? type : TypeId::Unknown;
}

Unified unify(Context& context, std::vector<Typed> values, std::string_view construct) {
  const auto [type, misfit] = scan_types(values);
  if (misfit != nullptr) {
    throw error_at(misfit->position, sqlstate::kDatatypeMismatch, "{} types {} and {} cannot be matched", construct,
                   Type(type).name(), misfit->type_name());
  }
  if (const Typed* stuck = find_inconvertible(values, type)) {
    throw error_at(stuck->position, sqlstate::kCannotCoerce, "{} could not convert type {} to {}", construct,
                   stuck->type_name(), Type(type).name());
  }
  Unified result;
  result.values.reserve(values.size());
  for (Typed& value : values) result.values.push_back(coerce(context, std::move(value), type));
  const Type first = result.values[0].type;
  const bool alike = std::ranges::all_of(result.values, [&](const Expr& value) { return value.type == first; });
  result.type = alike ? first : type;
  return result;
}

}  // namespace freshet::planner
