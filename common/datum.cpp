#include "common/datum.h"

#include <array>

namespace freshet {

static_assert(sizeof(String) == 16 && sizeof(Decimal) == 24 && sizeof(Interval) == 16);

Int128 power_of_ten(int exponent) {
  static constexpr auto kPowers = [] {
    std::array<Int128, Decimal::kMaxDigits + 1> powers{1};
    for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
    return powers;
  }();
  return kPowers[exponent];
}

}  // namespace freshet
