#pragma once

// What each file of this folder contributes: system relations, system functions, or both.

#include <span>

#include "engine/introspection/listing.h"

namespace freshet::functions {
class Registry;
}

namespace freshet::introspection {

using Definitions = std::span<const Definition>;

Definitions backfill_relations();
Definitions class_relations();
Definitions comment_relations();
Definitions constraint_relations();
Definitions database_relations();
Definitions dependency_relations();
Definitions empty_relations();
Definitions freshet_relations();
Definitions link_relations();
Definitions monitoring_relations();
Definitions procedure_relations();
Definitions quota_relations();
Definitions role_relations();
Definitions session_relations();
Definitions standard_access_relations();
Definitions standard_constraint_relations();
Definitions standard_relations();
Definitions statistics_relations();
Definitions type_relations();

void add_comment_functions(functions::Registry& registry);
void add_definition_functions(functions::Registry& registry);
void add_empty_functions(functions::Registry& registry);
void add_helper_functions(functions::Registry& registry);
void add_privilege_functions(functions::Registry& registry);
void add_procedure_functions(functions::Registry& registry);
void add_reference_functions(functions::Registry& registry);
void add_session_functions(functions::Registry& registry);
void add_size_functions(functions::Registry& registry);

}  // namespace freshet::introspection
