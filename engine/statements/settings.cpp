#include "engine/statements/settings.h"

#include <algorithm>
#include <cctype>

#include "functions/time/zone.h"

namespace freshet {
namespace {

/// A value as it is shown, and the other ways to write it: in lower case, with no spaces or quotes.
struct Choice {
  std::string_view value;
  std::vector<std::string_view> spellings;
};

struct Definition {
  enum class Kind : uint8_t {
    Fixed,
    Text,
    Zone,
    OneOf,      ///< The choices are all that PostgreSQL has.
    Supported,  ///< PostgreSQL has more than the choices.
  };

  std::string_view name;
  std::string_view description;
  Kind kind;
  std::vector<Choice> choices;  ///< The first is the default.
  bool reported = false;
};

const std::vector<Definition>& definitions() {
  using enum Definition::Kind;
  static const Choice on{"on", {"true", "yes", "1"}};
  static const Choice off{"off", {"false", "no", "0"}};
  static const std::vector<Choice> isolations{{"read committed", {"readuncommitted"}}, {"repeatable read"}};
  static const std::vector<Definition> all{
      {"application_name", "The name of the client program.", Text, {{""}}, true},
      {"client_encoding", "The client's encoding.", Supported, {{"UTF8", {"utf-8", "unicode"}}, {"SQL_ASCII"}}, true},
      {"client_min_messages", "The least severe messages to send.", Supported, {{"notice"}, {"warning"}, {"error"}}},
      {"DateStyle", "How dates are written.", Supported, {{"ISO, MDY", {"iso", "mdy", "mdy,iso", "iso,us"}}}, true},
      {"default_transaction_isolation", "The isolation of new transactions.", Supported, isolations},
      {"default_transaction_read_only", "Whether new transactions are read-only.", OneOf, {off, on}, true},
      {"extra_float_digits", "Above 0, floats print in their shortest exact form.", Supported, {{"1"}, {"2"}, {"3"}}},
      {"in_hot_standby", "Whether the server is a standby.", Fixed, {off}, true},
      {"integer_datetimes", "Whether times are integers.", Fixed, {on}, true},
      {"IntervalStyle", "How intervals are written.", Supported, {{"postgres"}}, true},
      {"is_superuser", "Whether the user may do everything.", Fixed, {on}, true},
      {"search_path", "The schemas of unqualified names.", Supported, {{"public", {"$user,public"}}}},
      {"server_encoding", "The server's encoding.", Fixed, {{"UTF8"}}, true},
      {"server_version", "The version of PostgreSQL whose SQL this server speaks.", Fixed, {{"15.0"}}, true},
      {"server_version_num", "The same as a number.", Fixed, {{"150000"}}},
      {"session_authorization", "The session's user.", Fixed, {{""}}, true},
      {"standard_conforming_strings", "Whether backslashes in strings are literal.", Supported, {on}, true},
      {"statement_timeout", "How long a statement may run; 0 is for ever.", Supported, {{"0"}}},
      {"synchronous_commit",
       "Whether a commit waits for the disk.",
       OneOf,
       {on, off, {"local"}, {"remote_write"}, {"remote_apply"}}},
      {"TimeZone", "The zone in which times are read and shown.", Zone, {{"UTC"}}, true},
      {"transaction_isolation", "The isolation of this transaction.", Fixed, isolations},
      {"transaction_read_only", "Whether this transaction is read-only.", Fixed, {off, on}},
  };
  return all;
}

char lower(char c) { return static_cast<char>(std::tolower(static_cast<unsigned char>(c))); }

std::string simplified(std::string_view text) {
  std::string simple;
  for (const char c : text) {
    if (c != ' ' && c != '"') simple += lower(c);
  }
  return simple;
}

size_t index_of(std::string_view name) {
  const auto found = std::ranges::find_if(definitions(), [&](const Definition& definition) {
    return std::ranges::equal(definition.name, name, {}, lower, lower);
  });
  if (found != definitions().end()) return found - definitions().begin();
  throw Error(sqlstate::kUndefinedObject, "unrecognized configuration parameter \"" + std::string(name) + "\"")
      .with_hint("SHOW ALL lists the parameters.");
}

std::string checked_value(const Definition& definition, std::string_view value) {
  if (definition.kind == Definition::Kind::Text) return std::string(value);
  if (definition.kind == Definition::Kind::Zone) return functions::time_zone_setting(value);
  const std::string wanted = simplified(value);
  std::string available;
  for (const Choice& choice : definition.choices) {
    if (simplified(choice.value) == wanted || std::ranges::count(choice.spellings, wanted) > 0) {
      return std::string(choice.value);
    }
    available += (available.empty() ? "Available values: '" : ", '") + std::string(choice.value) + "'";
  }
  const std::string name(definition.name);
  if (definition.kind == Definition::Kind::Supported) {
    throw unsupported(name + " = '" + std::string(value) + "'", available + ".");
  }
  throw Error(sqlstate::kInvalidParameterValue,
              "invalid value for parameter \"" + name + "\": \"" + std::string(value) + "\"")
      .with_hint(available + ".");
}

}  // namespace

Settings::Settings(std::string user) {
  values_[static_cast<size_t>(Scope::Default)][index_of("session_authorization")] = std::move(user);
}

void Settings::set(std::string_view name, std::optional<std::string_view> value, Scope scope) {
  auto& values = values_[static_cast<size_t>(scope)];
  if (name == "all" && !value) {
    values.clear();
    return;
  }
  const size_t index = index_of(name);
  const Definition& definition = definitions()[index];
  if (definition.kind == Definition::Kind::Fixed) {
    throw Error(sqlstate::kCantChangeRuntimeParam,
                "parameter \"" + std::string(definition.name) + "\" cannot be changed");
  }
  const auto& defaults = values_[static_cast<size_t>(Scope::Default)];
  const std::string_view fallback = defaults.contains(index) ? defaults.at(index) : definition.choices[0].value;
  std::string checked = checked_value(definition, value.value_or(fallback));
  values_[static_cast<size_t>(Scope::Transaction)].erase(index);
  values[index] = std::move(checked);
}

void Settings::show_transaction_mode(bool repeatable_read, bool read_only) {
  auto& values = values_[static_cast<size_t>(Scope::Transaction)];
  values[index_of("transaction_isolation")] = repeatable_read ? "repeatable read" : "read committed";
  values[index_of("transaction_read_only")] = read_only ? "on" : "off";
}

Settings::Item Settings::get(std::string_view name) const { return item(index_of(name)); }

std::vector<Settings::Item> Settings::all() const {
  std::vector<Item> items;
  items.reserve(definitions().size());
  for (size_t i = 0; i < definitions().size(); ++i) items.push_back(item(i));
  return items;
}

std::string_view Settings::time_zone() const {
  static const size_t kIndex = index_of("TimeZone");
  return item(kIndex).value;
}

bool Settings::shows(Notice::Severity severity) const {
  const std::string_view least = get("client_min_messages").value;
  return least == "notice" || (least == "warning" && severity == Notice::Severity::Warning);
}

Settings::Item Settings::item(size_t index) const {
  const Definition& definition = definitions()[index];
  Item item{definition.name, definition.choices[0].value, definition.description, definition.reported};
  for (const auto& values : values_) {
    if (const auto found = values.find(index); found != values.end()) item.value = found->second;
  }
  return item;
}

}  // namespace freshet
