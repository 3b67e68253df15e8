#include "server/settings/configuration.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "server/settings/values.h"

namespace freshet::settings {
namespace {

using Kind = Definition::Kind;

constexpr std::string_view kPrefix = "FRESHET_";

/// Of the test suite and its fault layer, whose servers inherit them.
bool is_reserved(std::string_view variable) {
  return variable.starts_with("FRESHET_TEST_") || variable.starts_with("FRESHET_FAULT_");
}

std::vector<Given> read_environment() {
  std::vector<Given> settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    if (!text.starts_with(kPrefix) || equals == std::string_view::npos || is_reserved(text)) continue;
    const std::string variable(text.substr(0, equals));
    settings.push_back({normal_name(variable.substr(kPrefix.size())), std::string(text.substr(equals + 1)), variable});
  }
  return settings;
}

const Definition& definition_of(const Given& given) {
  const auto found = std::ranges::find(definitions(), given.name, &Definition::name);
  if (found != definitions().end()) return *found;
  throw bad_value(fmt::format("{}: there is no setting \"{:.60}\"", given.source, given.name))
      .with_hint("`freshet serve --help` lists the settings.");
}

std::vector<Given> without_secrets(std::vector<Given> settings) {
  for (const Given& given : settings) {
    if (definition_of(given).kind != Kind::Secret) continue;
    throw bad_value(fmt::format("{0}: \"{1}\" may not stand in this file; use {1}-file", given.source, given.name));
  }
  return settings;
}

}  // namespace

Configuration::Configuration(std::vector<Given> flags, std::optional<std::string> file) {
  std::vector<Given> environment = read_environment();
  if (const auto named = std::ranges::find(environment, "config", &Given::name); named != environment.end()) {
    if (!file) file = named->value;
    environment.erase(named);
  }
  if (file) take(without_secrets(read_file(*file)), std::filesystem::path(*file).parent_path());
  take(std::move(environment));
  take(std::move(flags));
  check_combination();
}

void Configuration::take(std::vector<Given> settings, const std::filesystem::path& base) {
  std::map<const Definition*, Given> in_order;
  for (Given& given : settings) {
    const auto [earlier, is_first] = in_order.emplace(&definition_of(given), given);
    if (!is_first) {
      throw bad_value(fmt::format("{}: {} is set already, by {}", given.source, given.name, earlier->second.source));
    }
  }
  for (auto& [definition, given] : in_order) {
    if (given.value.empty()) throw bad_value(fmt::format("{}: the value of {} is empty", given.source, given.name));
    if (definition->kind == Kind::Path) given.value = base / given.value;
    try {
      definition->apply(options_, given.value);
    } catch (const Error& error) {
      throw bad_value(fmt::format("{}: {} cannot be {:?}: {}", given.source, given.name, given.value, error.message));
    }
    in_effect_[given.name] = given;
  }
  if (options_.password_file.empty()) in_effect_.erase("password-file");
}

void Configuration::check_combination() const {
  const auto require = [&](bool is_met, const std::string& name, std::string_view needed) {
    if (!is_met) throw bad_value(fmt::format("{}: {} needs {}", in_effect_.at(name).source, name, needed));
  };
  const bool has_certificate = !options_.tls_certificate.empty();
  const bool has_key = !options_.tls_key.empty();
  const bool has_password = options_.password || !options_.password_file.empty();
  require(has_key || !has_certificate, "tls-cert", "--tls-key");
  require(has_certificate || !has_key, "tls-key", "--tls-cert");
  require(has_certificate || !options_.server.tls_required, "tls-required", "--tls-cert");
  require(has_password || !options_.reset_password, "reset-password", "--password-file or FRESHET_PASSWORD");
}

std::optional<Given> Configuration::shown(const Definition& definition) const {
  if (definition.kind == Kind::Secret) return std::nullopt;
  if (const auto found = in_effect_.find(definition.name); found != in_effect_.end()) return found->second;
  if (definition.shown_default.empty()) return std::nullopt;
  return Given{std::string(definition.name), definition.shown_default, "default"};
}

logging::Fields Configuration::fields() const {
  logging::Fields fields;
  for (const Definition& definition : definitions()) {
    if (const auto given = shown(definition)) fields.emplace_back(definition.name, given->value);
  }
  return fields;
}

std::string Configuration::listing() const {
  std::string text;
  for (const Definition& definition : definitions()) {
    const auto given = shown(definition);
    if (!given) continue;
    const bool is_plain = given->value.find_first_of(" \t#'\"") == std::string::npos;
    const std::string_view quote = is_plain ? "" : given->value.find('"') == std::string::npos ? "\"" : "'";
    text +=
        fmt::format("{:39} # {}\n", fmt::format("{0} = {1}{2}{1}", given->name, quote, given->value), given->source);
  }
  return text;
}

}  // namespace freshet::settings
