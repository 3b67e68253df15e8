#include "engine/statements/setting_definitions.h"

#include "common/ascii.h"

namespace freshet {

std::span<const SettingDefinition> setting_definitions() {
  using enum SettingDefinition::Kind;
  using Choice = SettingDefinition::Choice;
  static const Choice on{"on", {"true", "t", "yes", "y", "1"}};
  static const Choice off{"off", {"false", "f", "no", "n", "0"}};
  static const Choice c_locale{"C", {"posix"}};
  static const std::vector<Choice> isolations{{"read committed"}, {"repeatable read"}, {"read uncommitted"}};
  static const std::vector<SettingDefinition> all{
      {"application_name", "The name of the client program.", Label, {{""}}, true},
      {"block_size", "The size of the pages in which pg_class counts.", Fixed, {{"8192"}}},
      {"bytea_output", "How BYTEA is written.", Supported, {{"hex"}}},
      {"client_encoding",
       "The client's encoding.",
       Supported,
       {{"UTF8", {"utf-8", "utf_8", "unicode"}}, {"SQL_ASCII", {"sqlascii", "sql-ascii"}}},
       true},
      {"client_min_messages",
       "The least severe messages to send.",
       OneOf,
       {{"notice"},
        {"warning"},
        {"error"},
        {"info"},
        {"log"},
        {"debug1"},
        {"debug2", {"debug"}},
        {"debug3"},
        {"debug4"},
        {"debug5"}}},
      {"DateStyle",
       "How dates are read and written.",
       Supported,
       {{"ISO, MDY", {"iso", "mdy", "us", "mdy,iso", "iso,us", "us,iso", "iso,noneuropean"}}},
       true},
      {"default_table_access_method", "How tables are stored.", Supported, {{"heap"}}},
      {"default_tablespace", "Where tables are stored.", Supported, {{""}}},
      {"default_transaction_isolation", "The isolation of new transactions.", Supported, isolations},
      {"default_transaction_read_only", "Whether new transactions are read-only.", OneOf, {off, on}, true},
      {"extra_float_digits", "Above 0, floats print in their shortest exact form.", Supported, {{"1"}, {"2"}, {"3"}}},
      {"idle_in_transaction_session_timeout",
       "How long a session may idle in a transaction; 0 is for ever.",
       Duration,
       {{"0"}}},
      {"idle_session_timeout", "How long a session may idle outside a transaction; 0 is for ever.", Duration, {{"0"}}},
      {"in_hot_standby", "Whether the server is a standby.", Fixed, {off}, true},
      {"integer_datetimes", "Whether times are integers.", Fixed, {on}, true},
      {"IntervalStyle", "How intervals are written.", Supported, {{"postgres"}}, true},
      {"is_superuser", "Whether the current role may do everything.", Fixed, {off}, true},
      {"jit", "Changes nothing: every query is compiled.", OneOf, {on, off}},
      {"lc_collate", "The locale by which text sorts.", Fixed, {c_locale}},
      {"lc_ctype", "The locale by which characters are classed.", Fixed, {c_locale}},
      {"lc_messages", "The locale of messages.", Supported, {c_locale}},
      {"lc_monetary", "The locale of amounts of money.", Supported, {c_locale}},
      {"lc_numeric", "The locale of numbers.", Supported, {c_locale}},
      {"lc_time", "The locale of dates and times.", Supported, {c_locale}},
      {"lock_timeout", "Changes nothing: no transaction holds a lock that another waits for.", Duration, {{"0"}}},
      {"max_connections", "The most clients that may be logged in at once.", Fixed, {{"1"}}},
      {"max_function_args", "The most arguments of a function.", Fixed, {{"100"}}},
      {"max_identifier_length", "The most bytes in a name.", Fixed, {{"63"}}},
      {"max_index_keys", "The most columns in an index.", Fixed, {{"32"}}},
      {"password_encryption", "How passwords are stored.", Supported, {{"scram-sha-256"}}},
      {"query_memory_limit", "The most memory that a query may hold; 0 is no limit.", Size, {{"1GB"}}},
      {"role", "The role whose privileges count, if not the session's user.", Text, {{kNoRole}}},
      {"row_security", "Changes nothing: there are no row policies.", OneOf, {on, off}},
      {"search_path", "The schemas of unqualified names.", Identifiers, {{"\"$user\", public"}}},
      {"server_encoding", "The server's encoding.", Fixed, {{"UTF8"}}, true},
      {"server_version", "The version of PostgreSQL whose SQL this server speaks.", Fixed, {{"15.0"}}, true},
      {"server_version_num", "The same as a number.", Fixed, {{"150000"}}},
      {"session_authorization", "The session's user.", Text, {{""}}, true},
      {"standard_conforming_strings", "Whether backslashes in strings are literal.", Supported, {on}, true},
      {"statement_timeout", "How long a statement may run; 0 is for ever.", Duration, {{"0"}}},
      {"synchronous_commit",
       "Whether a commit waits for the disk.",
       OneOf,
       {on, off, {"local"}, {"remote_write"}, {"remote_apply"}}},
      {"TimeZone", "The zone in which times are read and shown.", Zone, {{"UTC"}}, true},
      {"transaction_isolation", "The isolation of this transaction.", Supported, isolations},
      {"transaction_read_only", "Whether this transaction is read-only.", OneOf, {off, on}},
  };
  return all;
}

const SettingDefinition* find_setting(std::string_view name) {
  const std::string wanted = lower_case(name);
  for (const SettingDefinition& definition : setting_definitions()) {
    if (definition.name.size() == name.size() && lower_case(definition.name) == wanted) return &definition;
  }
  return nullptr;
}

std::string_view SettingDefinition::type() const {
  if (kind == Kind::Size) return "integer";
  const std::string_view first = choices.front().value;
  if (!first.empty() && first.find_first_not_of("0123456789") == std::string_view::npos) return "integer";
  if (choices.size() <= 2 && (first == "on" || first == "off")) return "bool";
  return choices.size() > 2 ? "enum" : "string";
}

}  // namespace freshet
