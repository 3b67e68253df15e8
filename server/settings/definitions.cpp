#include "server/settings/definitions.h"

#include <sched.h>

#include <algorithm>

#include "common/ascii.h"
#include "functions/text_form.h"
#include "server/settings/serve_options.h"
#include "server/settings/values.h"

namespace freshet {

size_t default_workers() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return std::clamp<size_t>(CPU_COUNT(&cores), 1, DatabaseOptions::kMaxWorkers);
}

namespace settings {
namespace {

using std::to_string;
using std::chrono::seconds;
using Text = std::string_view;
using enum Definition::Kind;

void set_address(ServeOptions& to, Text text) {
  to.address = lower_case(text);
  if (!wire::is_address(to.address)) throw bad_value("give an IP address or localhost");
}

void set_http_port(ServeOptions& to, Text text) {
  to.serves_http = lower_case(text) != "off";
  try {
    if (to.serves_http) to.http_port = parse_integer(text, 0, UINT16_MAX);
  } catch (const Error& error) {
    throw bad_value(error.message + ", or off");
  }
}

void set_password(ServeOptions& to, Text text) {
  to.password = text;
  to.password_file.clear();
}

int64_t manual_clock_start(Text text) {
  constexpr Text kPrefix = "manual=";
  const std::string lower = lower_case(text);
  if (lower == "manual") return 0;
  if (!lower.starts_with(kPrefix)) throw bad_value("give system, manual or manual=TIMESTAMP");
  const auto start = parse_value(TypeId::TimestampTz, text.substr(kPrefix.size())).as<int64_t>();
  if (start < 0 || start > DatabaseOptions::kLatestSetTime) throw bad_value("give a time from the year 1970 to 9999");
  return start;
}

void set_clock(ServeOptions& to, Text text) {
  to.database.clock_can_be_set = lower_case(text) != "system";
  to.database.clock = system_time;
  if (to.database.clock_can_be_set) to.database.clock = [start = manual_clock_start(text)] { return start; };
}

void set_log_format(ServeOptions& to, Text text) {
  to.log_format = static_cast<logging::Format>(parse_choice(text, {"text", "json"}));
}

void set_log_level(ServeOptions& to, Text text) {
  to.log_level = static_cast<logging::Level>(parse_choice(text, {"debug", "info", "warning", "error"}));
}

std::vector<Definition> define(const ServeOptions& usual) {
  return {
      {"data", Path, "DIR", "The data folder, made if it is missing", usual.database.folder,
       [](ServeOptions& to, Text text) { to.database.folder = text; }},
      {"listen", Value, "ADDRESS", "An IP address; beyond loopback, a password is needed", usual.address, set_address},
      {"port", Value, "N", "The port for PostgreSQL clients; 0 picks a free one", to_string(usual.port),
       [](ServeOptions& to, Text text) { to.port = parse_integer(text, 0, UINT16_MAX); }},
      {"http-port", Value, "N|off", "The port for HTTP: 5481 beside the default --port, and else a free one", "",
       set_http_port},
      {"http-timeout", Value, "SECONDS", "Time that an HTTP client may stay silent",
       to_string(usual.server.http_timeout.count()),
       [](ServeOptions& to, Text text) { to.server.http_timeout = seconds(parse_integer(text, 1, 86'400)); }},
      {"workers", Value, "N", "Threads that maintain the views", to_string(usual.database.workers),
       [](ServeOptions& to, Text text) { to.database.workers = parse_integer(text, 1, DatabaseOptions::kMaxWorkers); }},
      {"memory", Value, "SIZE", "The memory budget; state beyond it goes to disk",
       format_size(usual.database.memory_bytes),
       [](ServeOptions& to, Text text) {
         to.database.memory_bytes = parse_size(text, DatabaseOptions::kLeastMemoryBytes);
       }},
      {"disk-reserve", Value, "SIZE", "Refuse new data when less is free; by default 1GB, or a tenth of a small disk",
       "", [](ServeOptions& to, Text text) { to.database.disk_reserve_bytes = parse_size(text, 0); }},
      {"checkpoint-size", Value, "SIZE", "Checkpoint after this much input",
       format_size(usual.database.checkpoint_bytes),
       [](ServeOptions& to, Text text) { to.database.checkpoint_bytes = parse_size(text, 1); }},
      {"checkpoint-interval", Value, "SECONDS", "Or this long after any input",
       to_string(usual.database.checkpoint_micros / 1'000'000),
       [](ServeOptions& to, Text text) { to.database.checkpoint_micros = parse_seconds(text); }},
      {"accept-lost-records", Switch, "", "Recover without the records that a source can no longer give", "off",
       [](ServeOptions& to, Text text) { to.database.accept_lost_records = parse_switch(text); }},
      {"max-connections", Value, "N", "Clients that may be logged in at once", to_string(usual.server.max_connections),
       [](ServeOptions& to, Text text) { to.server.max_connections = parse_integer(text, 1, 10'000); }},
      {"startup-timeout", Value, "SECONDS", "Time that a client has to log in",
       to_string(usual.server.startup_timeout.count()),
       [](ServeOptions& to, Text text) { to.server.startup_timeout = seconds(parse_integer(text, 1, 3'600)); }},
      {"password", Secret, "", "", "", set_password},  // Before the file, which wins within one source.
      {"password-file", Path, "FILE", "Holds the first password; or set FRESHET_PASSWORD", "",
       [](ServeOptions& to, Text text) { to.password_file = text; }},
      {"reset-password", Switch, "", "Use that password even if roles have some already", "off",
       [](ServeOptions& to, Text text) { to.reset_password = parse_switch(text); }},
      {"tls-cert", Path, "FILE", "The server's certificate and its chain, in PEM", "",
       [](ServeOptions& to, Text text) { to.tls_certificate = text; }},
      {"tls-key", Path, "FILE", "The certificate's key, in PEM", "",
       [](ServeOptions& to, Text text) { to.tls_key = text; }},
      {"tls-required", Switch, "", "Refuse logins without TLS", "off",
       [](ServeOptions& to, Text text) { to.server.tls_required = parse_switch(text); }},
      {"log-format", Value, "text|json", "How events are written to standard error", "text", set_log_format},
      {"log-level", Value, "LEVEL", "The least that is logged: debug, info, warning or error", "info", set_log_level},
      {"clock", Value, "manual[=TIMESTAMP]", "For tests: a clock that only SET freshet.clock moves", "system",
       set_clock},
  };
}

}  // namespace

std::span<const Definition> definitions() {
  static const std::vector<Definition> all = define({});
  return all;
}

}  // namespace settings
}  // namespace freshet
