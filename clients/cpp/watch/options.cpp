#include <CLI/CLI.hpp>
#include <cstdint>

#include "clients/cpp/watch/command.h"

namespace freshet::watch {

void add_options(CLI::App& command, Options& options) {
  command.set_help_flag("--help", "Print this help message and exit");  // As in psql, -h is the host.
  command.add_option("relation", options.relation, "The view, table or stream, named as in SQL")->required();
  command.add_option("-h,--host", options.host, "The server's host: by default PGHOST, or 127.0.0.1");
  command.add_option("-p,--port", options.port, "Its port: by default PGPORT, or 5480")
      ->check(CLI::Range(1, UINT16_MAX));
  command.add_option("-U,--username", options.user, "The role to log in as: by default PGUSER, or freshet");
  command.add_option("-d,--dbname", options.database, "The database, or a connection string");
  auto* ask = command.add_flag("-W,--password", options.ask_password, "Ask for a password first");
  command.add_flag("-w,--no-password", options.never_ask_password, "Never ask for one")->excludes(ask);
  command.add_option("--sort", options.sort, "Order the table by this column first")->type_name("COLUMN");
  command.add_flag("--reverse", options.reverse, "Show the greatest rows first");
}

}  // namespace freshet::watch
