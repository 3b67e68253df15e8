#include "formats/typed/wanted.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/ascii.h"

namespace freshet::typed {
namespace {

enum class Likeness : uint8_t { Name, Alias, OtherCase };

bool is_like(const std::vector<std::string>& names, const std::string& wanted, Likeness likeness) {
  if (likeness == Likeness::Name) return names[0] == wanted;
  return std::ranges::any_of(names, [&](const std::string& name) {
    return likeness == Likeness::Alias ? name == wanted : equal_ignoring_case(name, wanted);
  });
}

}  // namespace

Wanted Wanted::of(const RecordSpec& spec) {
  Wanted root;
  for (uint32_t column = 0; column < spec.fields.size(); ++column) {
    Wanted* node = &root;
    for (const std::string& step : spec.paths.empty() ? std::vector{spec.fields[column].name} : spec.paths[column]) {
      const auto child = std::ranges::find(node->children, step, &Wanted::name);
      node = child != node->children.end() ? &*child : &node->children.emplace_back(Wanted{step});
    }
    node->columns.push_back(column);
  }
  return root;
}

std::vector<const Wanted*> Wanted::match(std::span<const std::vector<std::string>> fields) const {
  std::vector<const Wanted*> given(fields.size());
  std::vector<std::optional<size_t>> sources(children.size());
  for (const Likeness likeness : {Likeness::Name, Likeness::Alias, Likeness::OtherCase}) {
    for (size_t child = 0; child < children.size(); ++child) {
      std::optional<size_t>& source = sources[child];
      if (source) continue;
      for (size_t i = 0; i < fields.size(); ++i) {
        if (given[i] != nullptr || !is_like(fields[i], children[child].name, likeness)) continue;
        if (source) {
          throw Error(sqlstate::kAmbiguousColumn, fmt::format(R"("{}" could be field "{}" or field "{}")",
                                                              children[child].name, fields[*source][0], fields[i][0]))
              .with_hint("Name the column exactly as the field, in double quotes.");
        }
        source = i;
        given[i] = &children[child];
      }
    }
  }
  return given;
}

}  // namespace freshet::typed
