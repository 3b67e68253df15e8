#include "executor/meters/account.h"

#include <gtest/gtest.h>

namespace freshet {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

std::chrono::nanoseconds time_of(const Account& account) {
  return std::chrono::nanoseconds(account.total(&Account::Share::nanos));
}

TEST(Account, NoTimeIsChargedTwice) {
  Account outer(1);
  Account inner(1);
  const auto start = steady_clock::now();
  {
    const Charge first(&outer);
    {
      const Charge second(&inner);
      std::this_thread::sleep_for(20ms);
    }
    std::this_thread::sleep_for(5ms);
  }
  EXPECT_LE(time_of(outer) + time_of(inner), steady_clock::now() - start);
  EXPECT_GE(time_of(inner), 20ms);
  EXPECT_GE(time_of(outer), 5ms);
  EXPECT_EQ(Charge::current(), nullptr);
}

TEST(Account, APoolChargesEachWorkerToItsCaller) {
  ThreadPool pool(3);
  Account account(3);
  {
    const Charge charge(&account);
    pool.run(3, [](size_t) { std::this_thread::sleep_for(5ms); });
  }
  for (const Account::Share& share : account.shares) EXPECT_GE(share.nanos.get(), 5'000'000);
}

}  // namespace
}  // namespace freshet
