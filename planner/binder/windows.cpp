#include "planner/binder/windows.h"

#include <algorithm>
#include <array>

#include "common/archive.h"
#include "planner/windows/sizes.h"
#include "planner/windows/windowing.h"

namespace freshet::planner {
namespace {

using plan::Windowing;

/// window_start, window_end and window_time.
using Bounds = std::array<Expr, 3>;
constexpr std::array<std::string_view, 3> kColumns = {"window_start", "window_end", "window_time"};
constexpr std::array<std::string_view, 3> kSuffixes = {"_start", "_end", "_rowtime"};

Bounds bounds_of(Expr start, Expr end) { return {std::move(start), end, window_time(end)}; }

Bounds tumble_bounds(const Windowing& windowing, const Expr& time) {
  if (windowing.unit != Windowing::Unit::Microseconds || !windowing.time_zone.empty()) {
    return bounds_of(first_window_start(windowing, time), first_window_end(windowing, time));
  }
  const std::vector<Expr> arguments = list_of(time, bigint(windowing.size), bigint(windowing.offset));
  return {call("$window_start", arguments), call("$window_end", arguments), call("$window_time", arguments)};
}

/// The kind of window that a function's name starts with, and the rest of the name.
std::optional<std::pair<WindowKind, std::string_view>> split_name(std::string_view name) {
  using Prefix = std::pair<WindowKind, std::string_view>;
  for (const auto& [kind, prefix] :
       {Prefix{WindowKind::Tumble, "tumble"}, Prefix{WindowKind::Hop, "hop"}, Prefix{WindowKind::Session, "session"}}) {
    if (name.starts_with(prefix)) return std::pair(kind, name.substr(prefix.size()));
  }
  return std::nullopt;
}

/// A row cannot compute the bounds of HOP and SESSION, so calls of $group_window stand for them until the rows are
/// grouped. Those hold the Windowing in its stored form, and so are equal if their windows are.
Bounds bind_call(Context& context, ExpressionBinder& binder, WindowKind kind, const ast::Expr& syntax) {
  if (syntax.operands.empty()) throw no_single_function(syntax.as<ast::Call>()->name.name, {}, 0, syntax.position);
  const Typed time = binder.bind(syntax.operands[0]);
  const Windowing windowing =
      bind_windowing(context, kind, time, std::span(syntax.operands).subspan(1), syntax.position);
  if (kind == WindowKind::Tumble) return tumble_bounds(windowing, time.expr);
  const Expr stored = Expr::constant(Value::text(to_bytes(windowing)));
  const auto bound = [&](bool is_end) { return call("$group_window", list_of(time.expr, stored, boolean(is_end))); };
  return bounds_of(bound(false), bound(true));
}

bool is_group_window(const Expr& expr) { return is_call(expr, "$group_window"); }

bool has_group_window(const Expr& expr) {
  return is_group_window(expr) || std::ranges::any_of(expr.arguments, has_group_window);
}

/// Replaces each bound of the window that `example` is a bound of with one of the last two columns of `rows`.
void resolve_bounds(Expr& expr, const Expr& example, const Schema& rows) {
  plan::walk(expr, [&](Expr& part) {
    if (!is_group_window(part)) return;
    if (part.arguments[0] != example.arguments[0] || part.arguments[1] != example.arguments[1]) return;
    part = column_of(rows, rows.size() - (part.arguments[2].value.as<bool>() ? 1 : 2));
  });
}

}  // namespace

Node bind_window_table(Context& context, Source input, const ast::WindowTable& syntax, size_t position) {
  if (syntax.kind != WindowKind::Session && !syntax.partition_by.empty()) {
    throw error_at(syntax.partition_by[0].position, sqlstate::kSyntaxError, "{} takes no PARTITION BY",
                   name_of(syntax.kind));
  }
  const Scope& scope = input.scope;
  const auto resolve = [&](const ast::Identifier& name) { return scope.resolve({&name.text, 1}, name.position); };
  const uint32_t time_column = resolve(syntax.time_column);
  const Typed time{column_of(scope.row, time_column), syntax.time_column.position};
  Windowing windowing = bind_windowing(context, syntax.kind, time, syntax.arguments, position);
  windowing.time = time_column;

  Node rows = std::move(input.rows);
  Bounds bounds;
  if (syntax.kind == WindowKind::Tumble) {
    bounds = tumble_bounds(windowing, time.expr);
  } else {
    std::vector<uint32_t> partition;
    for (const ast::Identifier& name : syntax.partition_by) {
      if (const uint32_t column = resolve(name); std::ranges::count(partition, column) == 0)
        partition.push_back(column);
    }
    rows = windows(std::move(rows), std::move(windowing), std::move(partition));
    bounds = bounds_of(column_of(rows.schema, rows.schema.size() - 2), column_of(rows.schema, rows.schema.size() - 1));
  }

  std::vector<Expr> columns;
  std::vector<std::string> names;
  for (const uint32_t column : scope.expand({}, position)) {
    // The bounds of a window over windows hide the older ones.
    if (std::ranges::count(kColumns, scope.row[column].name) > 0) continue;
    columns.push_back(column_of(scope.row, column));
    names.push_back(scope.row[column].name);
  }
  columns.insert(columns.end(), bounds.begin(), bounds.end());
  names.insert(names.end(), kColumns.begin(), kColumns.end());
  return project(std::move(rows), std::move(columns), names);
}

std::vector<Expr> bind_group_window(Context& context, ExpressionBinder& binder, const ast::Expr& item) {
  const auto* node = item.as<ast::Call>();
  const auto name = node != nullptr ? split_name(node->name.name) : std::nullopt;
  if (!name || !name->second.empty()) return {};
  if (!node->name.schema.empty() || node->distinct || node->filter || node->over || !node->order_by.empty()) return {};
  const Bounds bounds = bind_call(context, binder, name->first, item);
  // Where window_time is an expression over window_end, it need be no key.
  return {bounds.begin(), bounds.begin() + (is_call(bounds[2], "$window_time") ? 3 : 2)};
}

bool is_group_window_function(std::string_view name) {
  const auto parts = split_name(name);
  return parts && (parts->second.empty() || std::ranges::count(kSuffixes, parts->second) > 0);
}

Expr bind_group_window_bound(Context& context, ExpressionBinder& binder, const ast::Expr& syntax) {
  const auto [kind, suffix] = *split_name(syntax.as<ast::Call>()->name.name);
  const Bounds bounds = bind_call(context, binder, kind, syntax);
  if (suffix.empty()) {
    throw error_at(syntax.position, sqlstate::kGroupingError, "{} is allowed only in FROM and as an item of GROUP BY",
                   name_of(kind))
        .with_hint(fmt::format("{0}_START and {0}_END give the bounds of a window.", name_of(kind)));
  }
  const Expr& bound = bounds[static_cast<size_t>(std::ranges::find(kSuffixes, suffix) - kSuffixes.begin())];
  if (binder.clause().grouping == nullptr) refuse_ungrouped_window(bound, syntax.position);
  return bound;
}

Node apply_group_window(Node input, std::span<GroupKey> keys, std::span<AggregateRequest> aggregates) {
  const auto found = std::ranges::find_if(keys, is_group_window, &GroupKey::value);
  if (found != keys.end()) {
    const Expr example = found->value;
    auto windowing = from_bytes<Windowing>(example.arguments[1].value.as<String>().view());
    const bool session = windowing.kind == Windowing::Kind::Session;
    const auto varies = [&](const GroupKey& key) {
      return (session || is_group_window(key.value)) && !key.in_every_set();
    };
    if (std::ranges::any_of(keys, varies)) {
      throw unsupported("a window that differs between grouping sets", "Put the window in FROM.");
    }
    InputColumns columns(columns_of(input.schema));
    windowing.time = columns.add(example.arguments[0]);
    std::vector<uint32_t> partition;
    for (GroupKey& key : keys) {
      if (!session || has_group_window(key.value)) continue;
      partition.push_back(columns.add(key.value));
      key.value = Expr::column(partition.back(), {.type = key.value.type, .nullable = key.value.nullable});
    }
    input = windows(project(std::move(input), std::move(columns).take()), std::move(windowing), std::move(partition));
    for (GroupKey& key : keys) resolve_bounds(key.value, example, input.schema);
    for (AggregateRequest& request : aggregates) {
      for (Expr& argument : request.inputs) resolve_bounds(argument, example, input.schema);
    }
  }
  if (std::ranges::any_of(keys, is_group_window, &GroupKey::value)) {
    throw unsupported("more than one HOP or SESSION in GROUP BY", "Put one of them in FROM.");
  }
  for (const GroupKey& key : keys) refuse_ungrouped_window(key.value, std::nullopt);
  for (const AggregateRequest& request : aggregates) {
    for (const Expr& argument : request.inputs) refuse_ungrouped_window(argument, std::nullopt);
  }
  return input;
}

void refuse_ungrouped_window(const Expr& expr, std::optional<size_t> position) {
  if (!has_group_window(expr)) return;
  Error error(sqlstate::kGroupingError, "the bounds of HOP or SESSION need the same window in GROUP BY");
  error.position = position;
  throw std::move(error).with_hint("Give the same arguments in both places, and use the bounds after grouping.");
}

}  // namespace freshet::planner
