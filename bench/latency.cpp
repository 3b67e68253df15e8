// bench_latency CONNINFO SECONDS EVENTS_A_SECOND KEYS [VIEW]
// Sends probes into `events` by INSERT, and other events by COPY, each on a fixed schedule. With VIEW, a probe ends
// when a subscriber has its row, whose first column is the probe's number; without, when its INSERT is answered.
// Prints three lines of microseconds, each counted from the scheduled moment: until the COPYs were answered, until the
// INSERTs were, and until the probes ended. A fourth has the events that were sent, probes too, and their total amount.

#include <sys/prctl.h>

#include <algorithm>
#include <cstdio>
#include <future>
#include <pqxx/tablewriter>
#include <random>
#include <thread>

#include "freshet/client.h"

// Only this older class of libpqxx takes lines that are already written.
#pragma clang diagnostic ignored "-Wdeprecated-declarations"

namespace {

namespace client = freshet::client;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Delays = std::vector<Clock::duration>;

// The two have no common factor, so probes meet every phase of the COPYs.
constexpr int64_t kCopiesPerSecond = 100;
constexpr int64_t kProbesPerSecond = 199;

// Only a probe's amount reaches this.
constexpr int64_t kProbeAmount = 1'000'000;
constexpr auto kPatience = 30s;

struct Schedule {
  Clock::time_point start;
  int64_t per_second = 0;
  int64_t seconds = 0;

  int64_t size() const { return per_second * seconds; }
  Clock::time_point moment(int64_t index) const { return start + Clock::duration(1s) * index / per_second; }

  /// A call that is late shifts no later moment, so a stall is charged to all the calls that it holds up.
  Delays follow(const auto& call) const {
    Delays delays;
    for (int64_t index = 0; index < size(); ++index) {
      std::this_thread::sleep_until(moment(index));
      call(index);
      delays.push_back(Clock::now() - moment(index));
    }
    return delays;
  }
};

/// Written ahead, since the client shares the cores that are being measured.
struct Traffic {
  std::vector<std::string> copies;
  int64_t events = 0;
  int64_t amount = 0;

  Traffic(int64_t seconds, int64_t per_second, int64_t keys) : copies(per_second > 0 ? seconds * kCopiesPerSecond : 0) {
    std::mt19937_64 dice(1);
    for (; events < seconds * per_second; ++events) {
      const auto key = dice() % keys;
      const auto value = static_cast<int64_t>(dice() % kProbeAmount);
      copies[events * kCopiesPerSecond / per_second] +=
          std::to_string(events) + '\t' + std::to_string(key) + '\t' + std::to_string(value) + '\n';
      amount += value;
    }
  }
};

void copy(client::Connection& connection, const std::string& lines) {
  pqxx::nontransaction statement(connection.handle());
  pqxx::tablewriter writer(statement, "events");
  if (!lines.empty()) writer.write_raw_line(lines);
  writer.complete();
}

/// Each probe must come once, and in its order.
Delays receive(client::Subscription& subscription, const Schedule& probes) {
  Delays delays;
  while (std::ssize(delays) < probes.size()) {
    const std::optional<client::Update> update = subscription.next(kPatience);
    const Clock::time_point now = Clock::now();
    const auto missing = [&] { return "probe " + std::to_string(delays.size()) + " did not arrive"; };
    if (!update) throw std::runtime_error(missing());
    if (update->kind != client::Update::Kind::Changed) throw std::runtime_error(missing() + ": " + update->reason);
    std::vector<int64_t> numbers;
    for (const auto& [diff, row] : update->changes) {
      if (diff != 1) throw std::runtime_error("a probe came " + std::to_string(diff) + " times");
      numbers.push_back(client::from_text<int64_t>(row.at(0)));
    }
    std::ranges::sort(numbers);
    for (const int64_t number : numbers) {
      if (number != std::ssize(delays)) throw std::runtime_error(missing() + ", but " + std::to_string(number));
      delays.push_back(now - probes.moment(number));
    }
  }
  return delays;
}

void print(const Delays& delays) {
  for (const Clock::duration delay : delays) std::printf("%ld ", delay / 1us);
  std::puts("");
}

void measure(const client::Address& address, int64_t seconds, int64_t per_second, int64_t keys, const char* view) {
  const Traffic traffic(seconds, per_second, keys);
  client::Connection loader(address);
  client::Connection prober(address);
  prober.handle().prepare("probe", "INSERT INTO events VALUES ($1, $2, $3)");
  prober.handle().prepare_now("probe");
  std::optional<client::Subscription> subscription;
  if (view != nullptr) subscription.emplace(address, view, client::SubscriptionOptions{.snapshot = false}).next();

  // A sleep may otherwise end 50 microseconds late, which would be added to every figure. Threads inherit this.
  prctl(PR_SET_TIMERSLACK, 1);
  const Clock::time_point start = Clock::now() + 100ms;
  const Schedule copies{start, per_second > 0 ? kCopiesPerSecond : 0, seconds};
  const Schedule probes{start, kProbesPerSecond, seconds};
  auto copied = std::async(std::launch::async,
                           [&] { return copies.follow([&](int64_t index) { copy(loader, traffic.copies[index]); }); });
  std::future<Delays> received;
  if (subscription) received = std::async(std::launch::async, [&] { return receive(*subscription, probes); });
  const Delays inserted = probes.follow([&](int64_t index) {
    pqxx::nontransaction(prober.handle()).exec_prepared0("probe", index, index % keys, kProbeAmount);
  });

  print(copied.get());
  print(inserted);
  print(subscription ? received.get() : inserted);
  std::printf("%ld %ld\n", traffic.events + probes.size(), traffic.amount + (probes.size() * kProbeAmount));
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 5 && count != 6) {
    std::fputs("usage: bench_latency CONNINFO SECONDS EVENTS_A_SECOND KEYS [VIEW]\n", stderr);
    return 2;
  }
  try {
    const int64_t seconds = std::stoll(arguments[2]);
    const int64_t per_second = std::stoll(arguments[3]);
    const int64_t keys = std::stoll(arguments[4]);
    if (seconds < 1 || per_second < 0 || keys < 1) throw std::invalid_argument("a number is too small");
    measure(arguments[1], seconds, per_second, keys, arguments[5]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench_latency: %s\n", error.what());
    return 1;
  }
  return 0;
}
