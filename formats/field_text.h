#pragma once

#include <optional>
#include <string_view>

#include "common/arena.h"
#include "common/copy_format.h"

namespace freshet {

/// How one column tells NULL from text.
struct NullRule {
  bool force_not_null = false;
  bool force_null = false;

  static NullRule of(const CopyFormat& format, size_t column);
};

/// The text that a field stands for, or none for NULL. It lies in `raw` or in `arena`. Throws for a bad escape.
std::optional<std::string_view> field_text(std::string_view raw, const CopyFormat& format, NullRule rule, Arena& arena);

}  // namespace freshet
