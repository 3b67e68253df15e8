#include "planner/expressions/calls.h"

#include <algorithm>

#include "common/postgres_type.h"
#include "functions/arrays/array.h"
#include "functions/identifiers/reference.h"
#include "planner/binder/windows.h"
#include "planner/expressions/expression_binder.h"
#include "planner/expressions/overloads.h"
#include "planner/expressions/session_values.h"
#include "planner/expressions/sql_functions.h"

namespace freshet::planner {
namespace {

/// Well-known functions of PostgreSQL and of the dialect. Where the registry lacks one, it is no spelling mistake.
constexpr std::string_view kWellKnownFunctions =
    " acosd array_fill asind atan2d atand cosd cotd current_time jsonb_object"
    " jsonb_populate_record jsonb_populate_recordset jsonb_set_lax jsonb_to_record jsonb_to_recordset proctime"
    " row_to_json setseed sind statement_timestamp string_to_table tand to_number ";

bool is_path_extraction(std::string_view name) {
  if (name.ends_with("_text")) name.remove_suffix(5);
  return name == "json_extract_path" || name == "jsonb_extract_path";
}

/// Tells a function that is left out from one that is misspelt.
void refuse_missing_function(const std::string& name, size_t position) {
  const auto refuse = [&](std::string hint) { throw unsupported("function " + name, std::move(hint)).at(position); };
  if (name.starts_with("json_") && !is_path_extraction(name))
    refuse("Cast to jsonb, whose functions begin with jsonb_.");
  if (name.starts_with("jsonb_path_")) refuse("Reach into jsonb with ->, #> and jsonb_array_elements.");
  if (kWellKnownFunctions.find(" " + name + " ") != std::string_view::npos) {
    refuse("The manual's pages on functions and on JSON list those that exist.");
  }
}

void refuse_aggregate_syntax(const ast::Call& node) {
  const std::string_view written = node.star                ? "*"
                                   : node.distinct          ? "DISTINCT"
                                   : node.within_group      ? "WITHIN GROUP"
                                   : !node.order_by.empty() ? "ORDER BY"
                                   : node.filter            ? "FILTER"
                                                            : "";
  if (written.empty()) return;
  throw error_at(node.name.position, sqlstate::kWrongObjectType, "{} specified, but {} is not an aggregate function",
                 written, node.name.name);
}

/// The type of CURRENT_DATE and its kin.
std::optional<TypeId> clock_type(std::string_view name) {
  if (name == "current_timestamp") return TypeId::TimestampTz;
  if (name == "localtimestamp") return TypeId::Timestamp;
  if (name == "localtime") return TypeId::Time;
  if (name == "current_date") return TypeId::Date;
  return std::nullopt;
}

}  // namespace

bool may_be_built_in(const ast::QualifiedName& name) {
  if (name.name.starts_with("_pg_")) return name.schema.empty() || name.schema == kInformationSchema;
  // A quoted name could otherwise reach operators, and functions whose arguments only the planner may choose.
  const bool is_word = !name.name.empty() && name.name[0] >= 'a' && name.name[0] <= 'z';
  return is_word && (name.schema.empty() || name.schema == kCatalogSchema);
}

Error no_single_function(std::string_view name, std::span<const Typed> arguments, size_t matches, size_t position) {
  if (name == "array_agg" && arguments.size() == 1 && is_array(arguments[0].type())) {
    return functions::multidimensional_array().at(position);
  }
  std::string types;
  for (const Typed& argument : arguments) types += (types.empty() ? "" : ", ") + argument.type_name();
  if (matches > 1) {
    return error_at(position, sqlstate::kAmbiguousFunction, "function {}({}) is not unique", name, types)
        .with_hint("Several functions fit equally well. Cast an argument to choose one.");
  }
  return error_at(position, sqlstate::kUndefinedFunction, "function {}({}) does not exist", name, types)
      .with_hint("No function of that name takes these types. A cast may help.");
}

size_t choose_signature(std::span<const Signature> signatures, std::string_view name, std::span<const Typed> arguments,
                        size_t position) {
  std::vector<TypeId> types;
  for (const Typed& argument : arguments) types.push_back(as_parameter(argument.type()));
  const std::vector<size_t> best = best_overloads(signatures, types);
  if (best.size() != 1) throw no_single_function(name, arguments, best.size(), position);
  return best[0];
}

std::vector<Expr> coerce_arguments(Context& context, Signature parameters, bool zoned, std::vector<Typed> arguments) {
  const size_t fixed = parameters.size() - (is_variadic(parameters) ? 1 : 0);
  std::vector<Expr> coerced;
  for (size_t i = 0; i < fixed; ++i) {
    Typed& argument = arguments[i];
    const bool fits = as_parameter(argument.type()) == parameters[i];
    coerced.push_back(fits ? std::move(argument.expr) : coerce(context, std::move(argument), parameters[i]));
  }
  if (zoned) coerced.push_back(time_zone_of(context));
  if (!is_variadic(parameters)) return coerced;

  std::string types;
  coerced.emplace_back();
  coerced.push_back(time_zone_of(context));
  for (Typed& argument : std::span(arguments).subspan(fixed)) {
    types += static_cast<char>(coerced.emplace_back(resolve_unknown(context, std::move(argument))).type.id);
  }
  coerced[fixed] = Expr::constant(Value::text(types, TypeId::Bytea));
  return coerced;
}

Expr ExpressionBinder::bind_node(const ast::Call& node, const ast::Expr& syntax) {
  if (auto inlined = bind_sql_function(*this, node, syntax)) return std::move(*inlined);
  const std::string& name = node.name.name;
  if (!may_be_built_in(node.name)) {
    throw no_single_function(full_name(node.name), bind_all(syntax.operands), 0, syntax.position);
  }
  if (node.over || is_window_function(name)) return bind_window_call(node, syntax);
  if (is_aggregate(name)) return bind_aggregate(node, syntax);
  if (find_functions(name).empty()) refuse_missing_function(name, syntax.position);
  std::optional<Expr> special = bind_special_form(name, syntax);
  Expr result = special ? std::move(*special) : apply_function(name, bind_all(syntax.operands), syntax.position);
  refuse_aggregate_syntax(node);
  return result;
}

std::optional<Expr> ExpressionBinder::bind_special_form(std::string_view name, const ast::Expr& syntax) {
  const size_t count = syntax.operands.size();
  if (name == "coalesce" && count > 0) return bind_coalesce(syntax);
  if (name == "nullif" && count == 2) return bind_nullif(syntax);
  if ((name == "greatest" || name == "least") && count > 0) return bind_extreme(syntax, name == "greatest");
  if (name == "pg_typeof" && count == 1) {
    const Typed value = bind(syntax.operands[0]);
    if (context_.placeholders.is_untyped(value.expr)) context_.placeholders.postpone();
    return Expr::constant(
        functions::reference_value(TypeId::RegType, postgres_type(value.type()).oid, value.type_name()));
  }
  if (is_path_extraction(name) && count > 1) {
    Typed document = bind(syntax.operands[0]);
    if (document.type() == TypeId::Unknown)
      document.expr = coerce(context_, document, name.starts_with("jsonb") ? TypeId::Jsonb : TypeId::Json);
    Typed path{bind_array(std::span(syntax.operands).subspan(1), TypeId::Text, syntax.position), syntax.position};
    return apply_operator(name.ends_with("text") ? "#>>" : "#>", std::move(document), std::move(path), syntax.position);
  }
  if (std::optional<Expr> value = bind_session_value(*this, name, syntax)) return value;
  if (is_group_window_function(name)) return bind_group_window_bound(context_, *this, syntax);
  if (const std::optional<TypeId> id = clock_type(name); id && count <= (*id == TypeId::Date ? 0 : 1)) {
    Expr now = coerce(context_, {apply_function("now", {}, syntax.position), syntax.position}, *id);
    if (count == 0) return now;
    const int32_t digits = bind_constant(context_, syntax.operands[0], TypeId::Int32, name).as<int32_t>();
    return apply_modifier(std::move(now), {*id, std::clamp(digits, 0, 6)}, CastContext::Explicit);
  }
  return std::nullopt;
}

Expr ExpressionBinder::apply_function(std::string_view name, std::vector<Typed> arguments, size_t position) {
  std::vector<TypeId> types;
  for (const Typed& argument : arguments) types.push_back(as_parameter(argument.type()));
  const std::span<const ScalarFunction* const> overloads = find_functions(name);
  std::vector<Signature> signatures;
  for (const ScalarFunction* overload : overloads) signatures.emplace_back(overload->parameters);
  const std::vector<size_t> best = best_overloads(signatures, types);
  // date(x) and its like are casts.
  const std::optional<TypeId> type = best.empty() && types.size() == 1 ? find_type(name) : std::nullopt;
  if (type && can_coerce(types[0], *type, CastContext::Explicit))
    return coerce(context_, std::move(arguments[0]), *type);
  if (best.size() != 1) throw no_single_function(name, arguments, best.size(), position);
  return apply(*overloads[best[0]], std::move(arguments), position);
}

Expr ExpressionBinder::apply(const ScalarFunction& function, std::vector<Typed> arguments, size_t position) {
  // The optimiser decides which uses of the clock in WHERE a view can follow.
  const bool follows_clock = function.name == "now" && clause_.name == "WHERE";
  if (!function.immutable && !follows_clock && context_.lifetime == Lifetime::Maintained) {
    throw unsupported(function.name + "() in a view", "Use it in the SELECT that reads the view.").at(position);
  }
  return Expr::call(function, coerce_arguments(context_, function, std::move(arguments)));
}

}  // namespace freshet::planner
