// Numbers of bytes, with units that are powers of 1024.

#include <array>
#include <string>

#include "functions/builtins.h"
#include "functions/decimal.h"
#include "functions/number_text.h"
#include "functions/scanner.h"
#include "functions/throwing.h"

namespace freshet::functions {
namespace {

constexpr std::array<std::string_view, 6> kUnits{"bytes", "kB", "MB", "GB", "TB", "PB"};
constexpr int kBitsPerUnit = 10;

/// A size that would round to this many of a unit takes the next.
constexpr int kLimit = 10 << kBitsPerUnit;

String with_unit(CallContext& context, const Decimal& number, size_t unit) {
  char digits[kMaxPrintedSize];
  return keep_text(context, std::string(digits, print(digits, number)).append(" ").append(kUnits[unit]));
}

String pretty_numeric(CallContext& context, const Decimal& size) {
  const Int128 bytes = size.digits() / power_of_ten(size.scale());
  const Int128 magnitude = bytes < 0 ? -bytes : bytes;
  if (magnitude < kLimit) return with_unit(context, size, 0);
  for (size_t unit = 1;; ++unit) {
    const Int128 rounded = ((magnitude >> (unit * kBitsPerUnit - 1)) + 1) / 2;
    if (rounded < kLimit || unit + 1 == kUnits.size())
      return with_unit(context, {bytes < 0 ? -rounded : rounded, 0}, unit);
  }
}

String pretty_bigint(CallContext& context, int64_t size) { return pretty_numeric(context, {size, 0}); }

Result<int64_t> read_size(CallContext& context, std::string_view text) {
  std::string_view number = trim_spaces(text);
  size_t end = number.size();
  while (end > 0 && is_letter(number[end - 1])) --end;
  const std::string_view word = number.substr(end);
  const auto* unit = word.empty() ? kUnits.begin() : std::ranges::find_if(kUnits, [&](std::string_view name) {
    return equal_ignoring_case(word, name);
  });
  CallContext probe;
  const Result<Decimal> count = parse_decimal(probe, number.substr(0, end), TypeId::Numeric);
  if (probe.error && probe.error->code == sqlstate::kNumericValueOutOfRange)
    return out_of_range(context, TypeId::Int64);
  if (count.failed() || unit == kUnits.end()) {
    return fail_quoting(context, sqlstate::kInvalidParameterValue, "invalid size: {}", text);
  }
  WideDecimal bytes = count.value;
  bytes.digits *= int64_t{1} << ((unit - kUnits.begin()) * kBitsPerUnit);
  const WideInt whole = rescale(bytes, 0, Rounding::HalfAwayFromZero).digits;
  if (whole != static_cast<int64_t>(whole)) return out_of_range(context, TypeId::Int64);
  return static_cast<int64_t>(whole);
}

}  // namespace

void register_sizes(Registry& registry) {
  registry.add_throwing<pretty_bigint>("pg_size_pretty");
  registry.add_throwing<pretty_numeric>("pg_size_pretty");
  registry.add<read_size>("pg_size_bytes");
}

}  // namespace freshet::functions
