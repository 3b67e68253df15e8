#include "planner/windows/sizes.h"

#include <array>

#include "planner/expressions/expression_binder.h"

namespace freshet::planner {
namespace {

using plan::Windowing;

/// Far inside the range of timestamps, so that arithmetic on sizes and offsets cannot overflow.
constexpr int64_t kMaxWindowDays = 365'000;
constexpr int64_t kMaxWindowsPerRow = 100'000;

struct Form {
  std::string_view name;
  Windowing::Kind kind;
  std::string_view step;  ///< What the interval before the size is called, if there is one.
  std::string_view takes;
};

constexpr std::array<Form, 4> kForms = {{
    {"TUMBLE", Windowing::Kind::Hop, "", "a time, a size and an optional offset"},
    {"HOP", Windowing::Kind::Hop, "slide", "a time, a slide, a size and an optional offset"},
    {"CUMULATE", Windowing::Kind::Cumulate, "step", "a time, a step, a size and an optional offset"},
    {"SESSION", Windowing::Kind::Session, "", "a time and a gap"},
}};

Interval bind_interval(Context& context, const ast::Expr& syntax, const Form& form) {
  const Interval value = bind_constant(context, syntax, TypeId::Interval, form.name).as<Interval>();
  if (value.months != 0 && (value.days != 0 || value.micros != 0)) {
    throw unsupported("a window of months and shorter units together", "Give whole months, or no months.")
        .at(start_of(syntax));
  }
  constexpr int64_t kLimit = kMaxWindowDays * kMicrosPerDay;
  if (value.span() > kLimit || value.span() < -kLimit) {
    throw error_at(start_of(syntax), sqlstate::kInvalidParameterValue,
                   "a window's size and offset cannot exceed {} days", kMaxWindowDays);
  }
  return value;
}

Interval bind_length(Context& context, const ast::Expr& syntax, const Form& form, std::string_view what) {
  const Interval value = bind_interval(context, syntax, form);
  if (value.span() > 0) return value;
  throw error_at(start_of(syntax), sqlstate::kInvalidParameterValue, "the {} of a window must be positive", what);
}

int64_t micros_of(Interval value, const ast::Expr& syntax, std::string_view what) {
  if (value.months == 0) return static_cast<int64_t>(value.span());
  throw unsupported(fmt::format("{} in months or years", what), "Give it in days.").at(start_of(syntax));
}

void check_overlap(const Windowing& windowing, size_t position) {
  if (windowing.kind == Windowing::Kind::Cumulate && windowing.size % windowing.step != 0) {
    throw error_at(position, sqlstate::kInvalidParameterValue, "the size of CUMULATE must be a multiple of its step");
  }
  if (const int64_t count = (windowing.size - 1) / windowing.step + 1; count > kMaxWindowsPerRow) {
    throw error_at(position, sqlstate::kProgramLimitExceeded, "a row can lie in at most {} windows, not {}",
                   kMaxWindowsPerRow, count)
        .with_hint("Move the windows in longer steps.");
  }
}

}  // namespace

std::string_view name_of(WindowKind kind) { return kForms[static_cast<size_t>(kind)].name; }

Windowing bind_windowing(Context& context, WindowKind kind, const Typed& time, std::span<const ast::Expr> intervals,
                         size_t position) {
  const Form& form = kForms[static_cast<size_t>(kind)];
  const bool session = kind == WindowKind::Session;
  if (!is_timestamp(time.type())) {
    throw error_at(time.position, sqlstate::kDatatypeMismatch, "the time of {} must be a timestamp, not type {}",
                   form.name, time.type_name());
  }
  const size_t lengths = form.step.empty() ? 1 : 2;
  if (intervals.size() < lengths || intervals.size() > lengths + (session ? 0 : 1)) {
    throw error_at(position, sqlstate::kUndefinedFunction, "{} takes {}", form.name, form.takes);
  }
  const Interval size = bind_length(context, intervals[lengths - 1], form, session ? "gap" : "size");
  const Interval step = lengths == 1 ? size : bind_length(context, intervals[0], form, form.step);

  Windowing windowing{.kind = form.kind};
  if (intervals.size() > lengths) {
    windowing.offset = micros_of(bind_interval(context, intervals.back(), form), intervals.back(), "a window's offset");
  }
  if (session) {
    windowing.step = windowing.size = micros_of(size, intervals[0], "a session's gap");
    return windowing;
  }
  if ((size.months != 0) != (step.months != 0)) {
    throw unsupported(fmt::format("{} with months in only one of its {} and its size", form.name, form.step),
                      "Give both in months, or both in days.")
        .at(start_of(intervals[0]));
  }
  if (time.type() == TypeId::TimestampTz && context.session.time_zone != "UTC" &&
      (size.months != 0 || size.days != 0)) {
    windowing.time_zone = context.session.time_zone;
  }
  const bool whole_days = !windowing.time_zone.empty() && size.micros == 0 && step.micros == 0;
  if (size.months != 0 || whole_days)
    windowing.unit = size.months != 0 ? Windowing::Unit::Months : Windowing::Unit::Days;
  const auto in_units = [&](Interval length) -> int64_t {
    if (length.months != 0) return length.months;
    return whole_days ? length.days : static_cast<int64_t>(length.span());
  };
  windowing.step = in_units(step);
  windowing.size = in_units(size);
  check_overlap(windowing, start_of(intervals[0]));
  return windowing;
}

}  // namespace freshet::planner
