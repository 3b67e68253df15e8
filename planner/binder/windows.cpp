#include "planner/binder/windows.h"

#include <algorithm>
#include <array>

namespace freshet::planner {
namespace {

struct Bound {
  std::string_view column;
  std::string_view function;
  std::string_view suffix;  ///< Of TUMBLE_START and its kin.
};

constexpr std::array<Bound, 3> kBounds = {{{"window_start", "$window_start", "_start"},
                                           {"window_end", "$window_end", "_end"},
                                           {"window_time", "$window_time", "_rowtime"}}};

/// Far inside the range of timestamps, so that arithmetic on sizes and offsets cannot overflow.
constexpr int64_t kMaxWindowDays = 365'000;

Error only_tumble(size_t position) {
  return unsupported("a HOP, CUMULATE or SESSION window", "Use TUMBLE.").at(position);
}

int64_t bind_duration(Context& context, const ast::Expr& syntax) {
  const Interval value = bind_constant(context, syntax, TypeId::Interval, "TUMBLE").as<Interval>();
  if (value.months != 0) {
    throw unsupported("TUMBLE by months or years", "Group by date_trunc('month', ...) of the event time.")
        .at(start_of(syntax));
  }
  constexpr int64_t kLimit = kMaxWindowDays * kMicrosPerDay;
  if (value.span() > kLimit || value.span() < -kLimit) {
    throw error_at(start_of(syntax), sqlstate::kInvalidParameterValue,
                   "a window's size and offset cannot exceed {} days", kMaxWindowDays);
  }
  return static_cast<int64_t>(value.span());
}

/// The arguments of $window_start and its kin.
std::vector<Expr> bind_tumble(Context& context, Typed time, std::span<const ast::Expr> durations, size_t position) {
  if (!is_timestamp(time.type())) {
    throw error_at(time.position, sqlstate::kDatatypeMismatch, "the time of TUMBLE must be a timestamp, not type {}",
                   time.type_name());
  }
  if (durations.empty() || durations.size() > 2) {
    throw error_at(position, sqlstate::kUndefinedFunction, "TUMBLE takes a time, a size and an optional offset");
  }
  const int64_t size = bind_duration(context, durations[0]);
  if (size <= 0) {
    throw error_at(start_of(durations[0]), sqlstate::kInvalidParameterValue, "the size of a window must be positive");
  }
  const int64_t offset = durations.size() == 2 ? bind_duration(context, durations[1]) : 0;
  return list_of(std::move(time.expr), bigint(size), bigint(offset));
}

std::vector<Expr> bind_tumble_call(Context& context, ExpressionBinder& binder, const ast::Expr& syntax) {
  if (!syntax.as<ast::Call>()->name.name.starts_with("tumble")) throw only_tumble(syntax.position);
  if (syntax.operands.empty()) throw no_single_function(syntax.as<ast::Call>()->name.name, {}, 0, syntax.position);
  return bind_tumble(context, binder.bind(syntax.operands[0]), std::span(syntax.operands).subspan(1), syntax.position);
}

/// What follows the kind of window in a function's name. None for other functions.
std::optional<std::string_view> suffix_of(std::string_view name) {
  for (const std::string_view kind : {"tumble", "hop", "session"}) {
    if (name.starts_with(kind)) return name.substr(kind.size());
  }
  return std::nullopt;
}

}  // namespace

Node bind_window_table(Context& context, Source input, const ast::WindowTable& syntax, size_t position) {
  if (syntax.kind != ast::WindowTable::Kind::Tumble) throw only_tumble(position);
  if (!syntax.partition_by.empty()) {
    throw error_at(syntax.partition_by[0].position, sqlstate::kSyntaxError, "TUMBLE takes no PARTITION BY");
  }
  const Scope& scope = input.scope;
  const ast::Identifier& name = syntax.time_column;
  Typed time{column_of(scope.row, scope.resolve({&name.text, 1}, name.position)), name.position};
  const std::vector<Expr> arguments = bind_tumble(context, std::move(time), syntax.arguments, position);

  std::vector<Expr> columns;
  std::vector<std::string> names;
  for (const uint32_t column : scope.expand({}, position)) {
    // The bounds of a window over windows hide the older ones.
    if (std::ranges::count(kBounds, scope.row[column].name, &Bound::column) > 0) continue;
    columns.push_back(column_of(scope.row, column));
    names.push_back(scope.row[column].name);
  }
  for (const Bound& bound : kBounds) {
    columns.push_back(call(bound.function, arguments));
    names.emplace_back(bound.column);
  }
  return project(std::move(input.rows), std::move(columns), names);
}

std::vector<Expr> bind_group_window(Context& context, ExpressionBinder& binder, const ast::Expr& item) {
  const auto* node = item.as<ast::Call>();
  if (node == nullptr || suffix_of(node->name.name) != "") return {};
  if (!node->name.schema.empty() || node->distinct || node->filter || node->over || !node->order_by.empty()) return {};
  const std::vector<Expr> arguments = bind_tumble_call(context, binder, item);
  std::vector<Expr> keys;
  for (const Bound& bound : kBounds) keys.push_back(call(bound.function, arguments));
  return keys;
}

bool is_group_window_function(std::string_view name) {
  const std::optional<std::string_view> suffix = suffix_of(name);
  return suffix && (suffix->empty() || std::ranges::count(kBounds, *suffix, &Bound::suffix) > 0);
}

Expr bind_group_window_bound(Context& context, ExpressionBinder& binder, const ast::Expr& syntax) {
  std::vector<Expr> arguments = bind_tumble_call(context, binder, syntax);
  const auto bound = std::ranges::find(kBounds, *suffix_of(syntax.as<ast::Call>()->name.name), &Bound::suffix);
  if (bound == kBounds.end()) {
    throw error_at(syntax.position, sqlstate::kGroupingError,
                   "TUMBLE is allowed only in FROM and as an item of GROUP BY")
        .with_hint("TUMBLE_START and TUMBLE_END give the bounds of a window.");
  }
  return call(bound->function, std::move(arguments));
}

}  // namespace freshet::planner
