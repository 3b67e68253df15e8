// has_table_privilege and its kin. Each takes an optional role, an object, and privileges of which any one will do.
// Roles and objects are given by name or by oid.

#include <fmt/core.h>

#include <algorithm>

#include "common/ascii.h"
#include "engine/introspection/acl.h"
#include "engine/introspection/function_support.h"
#include "engine/introspection/references.h"
#include "engine/introspection/topics.h"

namespace freshet::introspection {
namespace {

using Answer = std::optional<bool>;

/// One item of a list such as "SELECT, UPDATE WITH GRANT OPTION".
struct Wish {
  std::string word;  ///< In lower case.
  bool with_option = false;
};

Error unrecognized(const Wish& wish) {
  return {sqlstate::kInvalidParameterValue, fmt::format("unrecognized privilege type: \"{}\"", wish.word)};
}

/// Asks about every item, so that a wrong one is always found.
bool any_of_list(Text list, const auto& granted) {
  bool any = false;
  for (size_t start = 0; start <= list.size();) {
    Text item = list.substr(start, list.find(',', start) - start);
    start += item.size() + 1;
    while (item.starts_with(' ')) item.remove_prefix(1);
    while (item.ends_with(' ')) item.remove_suffix(1);
    Wish wish{lower_case(item)};
    for (const Text option : {" with grant option", " with admin option"}) {
      if (wish.word.ends_with(option)) wish = {wish.word.substr(0, wish.word.size() - option.size()), true};
    }
    any |= granted(wish);
  }
  return any;
}

/// Only an owner can grant.
template <class Object>
bool has_any(const Rights& rights, Text list, Privileges possible, const Object& object,
             const Permissions& permissions) {
  return any_of_list(list, [&](const Wish& wish) {
    const std::optional<Privilege> privilege = find_privilege(wish.word);
    if (!privilege || !possible.has(*privilege)) throw unrecognized(wish);
    return wish.with_option ? rights.owns(permissions) : rights.has(*privilege, object);
  });
}

template <const Privileges& kPossible>
struct OnRelation {
  static Answer ask(const Viewer& viewer, const Rights& rights, auto name, Text list) {
    const Class* object = class_of(viewer, name);
    if (object == nullptr) return std::nullopt;
    return has_any(rights, list, kPossible, *object->relation, object->relation->permissions);
  }
};

/// Privileges are held on whole relations.
struct OnColumn {
  static Answer ask(const Viewer& viewer, const Rights& rights, auto name, auto column, Text list) {
    const Class* object = class_of(viewer, name);
    if (object == nullptr || !has_column(*object, column)) return std::nullopt;
    return OnRelation<kColumnPrivileges>::ask(viewer, rights, name, list);
  }

  static bool has_column(const Class& object, int16_t number) {
    return number > 0 && static_cast<size_t>(number) <= object.width();
  }

  static bool has_column(const Class& object, Text name) {
    for (size_t i = 0; i < object.width(); ++i) {
      if (object.column(i).name == name) return true;
    }
    throw Error(sqlstate::kUndefinedColumn,
                fmt::format("column \"{}\" of relation \"{}\" does not exist", name, object.name));
  }
};

struct OnSchema {
  static Answer ask(const Viewer& viewer, const Rights& rights, auto name, Text list) {
    const Namespace* schema = schema_of(viewer, name);
    if (schema == nullptr) return std::nullopt;
    return has_any(rights, list, kSchemaPrivileges, schema->permissions, schema->permissions);
  }
};

/// The one database answers to every name.
struct OnDatabase {
  static Answer ask(const Viewer& viewer, const Rights& rights, auto /*name*/, Text list) {
    const Permissions& database = viewer.catalog().database();
    return has_any(rights, list, kDatabasePrivileges, database, database);
  }
};

/// Anyone may call a function.
struct OnFunction {
  static Answer ask(const Viewer& viewer, const Rights& rights, auto name, Text list) {
    const std::optional<Routine> routine = routine_of(viewer, name);
    if (!routine) return std::nullopt;
    return any_of_list(list, [&](const Wish& wish) {
      if (wish.word != "execute") throw unrecognized(wish);
      return !wish.with_option || rights.owns(routine->sql != nullptr ? routine->sql->permissions : Permissions());
    });
  }
};

struct OnRole {
  static Answer ask(const Viewer& viewer, const Rights& rights, auto name, Text list) {
    const Role* role = role_of(viewer, name);
    return any_of_list(list, [&](const Wish& wish) {
      if (wish.word != "usage" && wish.word != "member") throw unrecognized(wish);
      if (role == nullptr || wish.with_option) return rights.is_superuser();
      return wish.word == "usage" ? rights.acts_as(role->id) : rights.is_member_of(role->id);
    });
  }
};

RoleId role_id(const Viewer& /*viewer*/, Oid oid) { return oid.number(); }
RoleId role_id(const Viewer& viewer, Text name) { return name == "public" ? kPublicRole : role_of(viewer, name)->id; }

template <class On, class... Object>
struct Overloads {
  static Answer of_current_role(Object... object, Text list) {
    const auto viewer = Viewer::latest();
    return On::ask(*viewer, viewer->rights(), object..., list);
  }

  template <class Name>
  static Answer of_role(Name role, Object... object, Text list) {
    const auto viewer = Viewer::latest();
    return On::ask(*viewer, Rights(viewer->catalog(), role_id(*viewer, role)), object..., list);
  }

  static void add(Registry& registry, Text name) {
    add_stable<&of_current_role, &of_role<Text>, &of_role<Oid>>(registry, name);
  }
};

template <class On, class... Column>
void add_by_name_and_oid(Registry& registry, Text name) {
  Overloads<On, Text, Column...>::add(registry, name);
  Overloads<On, Oid, Column...>::add(registry, name);
}

}  // namespace

void add_privilege_functions(Registry& registry) {
  add_by_name_and_oid<OnRelation<kRelationPrivileges>>(registry, "has_table_privilege");
  add_by_name_and_oid<OnRelation<kColumnPrivileges>>(registry, "has_any_column_privilege");
  add_by_name_and_oid<OnColumn, Text>(registry, "has_column_privilege");
  add_by_name_and_oid<OnColumn, int16_t>(registry, "has_column_privilege");
  add_by_name_and_oid<OnSchema>(registry, "has_schema_privilege");
  add_by_name_and_oid<OnDatabase>(registry, "has_database_privilege");
  add_by_name_and_oid<OnRole>(registry, "pg_has_role");
  add_by_name_and_oid<OnFunction>(registry, "has_function_privilege");
}

}  // namespace freshet::introspection
