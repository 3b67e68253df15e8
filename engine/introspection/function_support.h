#pragma once

// What the files that define system functions share. The functions fail by throwing.

#include <optional>
#include <string>
#include <string_view>

#include "functions/builtins.h"
#include "functions/identifiers/reference.h"
#include "functions/throwing.h"

namespace freshet::introspection {

using functions::Oid;
using functions::Registry;
using RegClass = functions::ReferenceOf<TypeId::RegClass>;
using Text = std::string_view;
using MaybeText = std::optional<String>;

inline MaybeText keep(CallContext& context, const std::optional<std::string>& text) {
  return text ? MaybeText(functions::keep_text(context, *text)) : std::nullopt;
}

/// Enters the overloads of a function that reads the catalog or the session, and changes neither.
template <auto... Overloads>
void add_stable(Registry& registry, std::string_view name) {
  (registry.add_throwing<Overloads>(name).stable(), ...);
}

}  // namespace freshet::introspection
