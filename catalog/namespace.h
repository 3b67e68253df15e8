#pragma once

// Members here are stored by position: add at the end.

#include <cstdint>
#include <string>
#include <string_view>

#include "catalog/privilege.h"

namespace freshet {

inline constexpr std::string_view kPublicSchema = "public";
inline constexpr std::string_view kSystemSchema = "freshet";
inline constexpr std::string_view kCatalogSchema = "pg_catalog";
inline constexpr std::string_view kInformationSchema = "information_schema";

/// What SQL calls a schema. (A `Schema` is a list of columns.) Relations and functions refer to it by name.
struct Namespace {
  /// The first two are PostgreSQL's numbers.
  static constexpr uint32_t kCatalogId = 11;
  static constexpr uint32_t kPublicId = 2200;
  static constexpr uint32_t kInformationId = 13000;
  static constexpr uint32_t kSystemId = 13001;

  uint32_t id = 0;  ///< From the same sequence as those of relations.
  std::string name;
  Permissions permissions;
  std::string comment;

  /// Holds system relations, and nothing else.
  bool is_system() const { return id == kCatalogId || id == kInformationId || id == kSystemId; }
  bool is_built_in() const { return is_system() || id == kPublicId; }

  void fields(auto& archive) { archive(id, name, permissions, comment); }
};

}  // namespace freshet
