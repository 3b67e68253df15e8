#include "executor/meters/account.h"

#include <algorithm>
#include <chrono>

#include "common/memory_meter.h"

namespace freshet {
namespace {

/// Whom a thread works for, and what the clock and its memory meter showed when that began.
struct Payer {
  Account* account = nullptr;
  size_t worker = 0;
  std::chrono::steady_clock::time_point since;
  int64_t held_bytes = 0;
};

constinit thread_local Payer payer;

void switch_to(Account* account, size_t worker) {
  if (account == payer.account && (account == nullptr || worker == payer.worker)) return;
  const Payer next{account, worker, std::chrono::steady_clock::now(), MemoryMeter::held()};
  if (payer.account != nullptr) {
    Account::Share& share = payer.account->shares[payer.worker];
    share.nanos.add(std::chrono::nanoseconds(next.since - payer.since).count());
    share.held_bytes.add(next.held_bytes - payer.held_bytes);
    share.peak_bytes.set(std::max(share.peak_bytes.get(), share.held_bytes.get()));
  }
  payer = next;
}

}  // namespace

int64_t Account::total(Tally Share::* figure) const {
  int64_t sum = 0;
  for (const Share& share : shares) sum += (share.*figure).get();
  return sum;
}

Charge::Charge(Account* account, size_t worker) : outer_account_(payer.account), outer_worker_(payer.worker) {
  switch_to(account, worker);
}

Charge::~Charge() { switch_to(outer_account_, outer_worker_); }

Account* Charge::current() { return payer.account; }

}  // namespace freshet
