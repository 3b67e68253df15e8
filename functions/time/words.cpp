#include "functions/time/words.h"

#include "functions/scanner.h"

namespace freshet::functions {
namespace {

bool is_name_or_short_form(std::string_view word, std::string_view name) {
  return is_word(word, name) || is_word(word, name.substr(0, 3));
}

}  // namespace

std::optional<int> find_month(std::string_view word) {
  for (int i = 0; i < 12; ++i) {
    if (is_name_or_short_form(word, kMonthNames[i])) return i + 1;
  }
  return is_word(word, "sept") ? std::optional(9) : std::nullopt;
}

bool is_weekday(std::string_view word) {
  static constexpr std::string_view kShortForms[] = {"tues", "weds", "thur", "thurs"};
  return std::ranges::any_of(kDayNames, [&](std::string_view day) { return is_name_or_short_form(word, day); }) ||
         std::ranges::any_of(kShortForms, [&](std::string_view day) { return is_word(word, day); });
}

std::optional<int> find_zone_abbreviation(std::string_view word) {
  static constexpr std::pair<std::string_view, int> kZones[] = {
      {"z", 0},      {"utc", 0},    {"gmt", 0},     {"ut", 0},      {"zulu", 0},   {"wet", 0},    {"bst", 60},
      {"cet", 60},   {"cest", 120}, {"eet", 120},   {"eest", 180},  {"hkt", 480},  {"awst", 480}, {"jst", 540},
      {"kst", 540},  {"acst", 570}, {"aest", 600},  {"aedt", 660},  {"nzst", 720}, {"nzdt", 780}, {"ast", -240},
      {"adt", -180}, {"est", -300}, {"edt", -240},  {"cst", -360},  {"cdt", -300}, {"mst", -420}, {"mdt", -360},
      {"pst", -480}, {"pdt", -420}, {"akst", -540}, {"akdt", -480}, {"hst", -600}, {"nst", -210}, {"ndt", -150},
      {"brt", -180}, {"met", 60},   {"mest", 120},  {"wat", 60},    {"sast", 120}, {"ist", 120},  {"idt", 180},
      {"eat", 180},  {"pkt", 300},  {"ict", 420},   {"pht", 480},   {"acdt", 630}};
  for (const auto& [name, minutes] : kZones) {
    if (is_word(word, name)) return minutes;
  }
  return std::nullopt;
}

}  // namespace freshet::functions
