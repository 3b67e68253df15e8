#include "clients/cpp/watch/command.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <system_error>

#include "clients/cpp/watch/terminal.h"
#include "clients/cpp/watch/text.h"

namespace freshet::watch {
namespace {

using client::Update;
using std::chrono::steady_clock;

constexpr auto kFrameTime = std::chrono::milliseconds(50);

/// Messages of the server quote names and values.
void report(std::string_view message) {
  for (std::string_view prefix = "freshet: "; !message.empty(); prefix = "") {
    const std::string_view line = message.substr(0, message.find('\n'));
    fmt::print(stderr, "{}{}\n", prefix, harmless(line.substr(line.starts_with('\t') ? 1 : 0)));
    message.remove_prefix(std::min(message.size(), line.size() + 1));
  }
}

client::Address address_of(const Options& options) {
  client::Address address;
  if (const auto& name = options.database) {
    const bool is_whole = name->find('=') != std::string::npos || name->find("://") != std::string::npos;
    address = is_whole ? client::Address(*name) : address.set("dbname", *name);
  }
  if (options.host) address.set("host", *options.host);
  if (options.port) address.set("port", *options.port);
  if (options.user) address.set("user", *options.user);
  return address.set("fallback_application_name", "freshet watch");
}

void ask_password(client::Address& address) {
  const char* password = getpass("Password: ");
  address.set("password", password != nullptr ? password : "");
}

bool is_stream(const client::Address& address, const std::string& relation) {
  return client::Connection(address).value<bool>(
      "SELECT count(*) > 0 FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace "
      "JOIN freshet.relations r ON r.schema_name = n.nspname AND r.name = c.relname "
      "WHERE c.oid = $1::text::regclass AND r.kind = 'stream'",
      client::quoted_name(relation));
}

struct Target {
  client::Address address;
  std::string relation;
  Table::Order order;

  /// A stream may retain gigabytes, so only what it takes from now on is shown.
  client::Subscription subscribe(client::NoticeHandler on_notice) const {
    return {address, relation, {.snapshot = !order.newest_first, .on_notice = std::move(on_notice)}};
  }
};

Target find_target(const Options& options) {
  Target target{address_of(options), options.relation, {options.sort, options.reverse}};
  if (options.ask_password) ask_password(target.address);
  try {
    target.order.newest_first = is_stream(target.address, options.relation);
  } catch (const pqxx::broken_connection& error) {
    const bool may_ask = !options.ask_password && !options.never_ask_password && isatty(STDIN_FILENO) != 0;
    if (!may_ask || std::string_view(error.what()).find("no password supplied") == std::string_view::npos) throw;
    ask_password(target.address);
    target.order.newest_first = is_stream(target.address, options.relation);
  }
  if (target.order.newest_first && (options.sort || options.reverse)) {
    throw std::invalid_argument("a stream is shown newest first; --sort and --reverse are for views and tables");
  }
  return target;
}

std::string news_of(const Update& update) {
  if (update.kind == Update::Kind::Interrupted) return "reconnecting: " + update.reason;
  if (update.kind == Update::Kind::Restarted) return "started afresh: " + update.reason;
  return update.kind == Update::Kind::Resumed ? "resumed" : "";
}

bool is_fresh(const Update& update) {
  return update.kind == Update::Kind::Started || update.kind == Update::Kind::Restarted;
}

/// A line for each change. After a fresh start, only the difference is printed, so the lines still add up to the rows.
[[noreturn]] void print_changes(const Target& target) {
  client::Subscription subscription = target.subscribe(report);
  std::optional<Table> table;
  std::string header;
  while (true) {
    Update update = subscription.next();
    if (const std::string news = news_of(update); !news.empty()) report(news);
    std::optional<Table> earlier;
    if (is_fresh(update)) {
      earlier = std::exchange(table, Table(subscription.columns(), target.order));
      std::string names = "epoch\tdiff";
      for (const Column& column : table->columns()) names += "\t" + harmless(column.name);
      if (std::exchange(header, names) != names) {
        fmt::print("{}\n", names);
        earlier.reset();
      }
    }
    if (table) table->apply(update.changes);
    if (earlier) update.changes = table->changes_since(*earlier);
    for (const auto& [diff, row] : update.changes) {
      std::string line = fmt::format("{}\t{}", update.epoch, diff);
      for (const client::Text& value : row) line += "\t" + (value ? harmless(*value) : "\\N");
      fmt::print("{}\n", line);
    }
    if (std::fflush(stdout) != 0) throw std::system_error(errno, std::generic_category(), "cannot write the output");
  }
}

uint64_t scrolled(uint64_t first, Key key, size_t page) {
  if (key == Key::Home || key == Key::End) return key == Key::Home ? 0 : INT64_MAX;
  const size_t step = key == Key::Up || key == Key::Down ? 1 : page;
  return key == Key::Down || key == Key::PageDown ? first + step : first - std::min<uint64_t>(first, step);
}

void show_table(const Target& target) {
  std::string news;
  client::Subscription subscription =
      target.subscribe([&](const std::string& notice) { news = notice.substr(0, notice.find('\n')); });
  Table table({}, {});
  uint64_t epoch = 0;
  uint64_t first = 0;
  for (Terminal terminal;;) {
    const auto deadline = steady_clock::now() + kFrameTime;
    for (auto now = steady_clock::now(); now < deadline; now = steady_clock::now()) {
      const auto update = subscription.next(std::chrono::ceil<std::chrono::milliseconds>(deadline - now));
      if (!update) break;
      if (is_fresh(*update)) table = Table(subscription.columns(), target.order);
      table.apply(update->changes);
      epoch = update->epoch;
      if (std::string latest = news_of(*update); !latest.empty()) news = std::move(latest);
    }

    const Size window = Terminal::size();
    const size_t page = rows_that_fit(window);
    const uint64_t last_page = table.size() - std::min<uint64_t>(table.size(), page);
    first = std::min(first, last_page);
    for (const Key key : terminal.keys()) {
      if (key == Key::Quit) return;
      first = std::min(scrolled(first, key, page), last_page);
    }
    const std::string status =
        fmt::format("{} at epoch {} | {}", target.relation, epoch, news.empty() ? "q quits" : news);
    terminal.draw(frame(table, first, status, window), window);
  }
}

}  // namespace

int run(const Options& options) {
  try {
    const Target target = find_target(options);
    if (!Terminal::is_available()) print_changes(target);
    show_table(target);
    return 0;
  } catch (const std::exception& error) {
    report(error.what());
    return 1;
  }
}

}  // namespace freshet::watch
