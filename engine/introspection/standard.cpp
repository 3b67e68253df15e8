// information_schema: schemas, relations, columns and functions.

#include "engine/introspection/standard.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "common/postgres_type.h"
#include "engine/introspection/acl.h"
#include "engine/introspection/definitions.h"
#include "engine/introspection/routines.h"
#include "engine/introspection/topics.h"

namespace freshet::introspection {
namespace {

bool takes_rows(const Relation& relation) {
  if (relation.schema_name == kSystemSchema) return false;
  if (relation.kind == RelationKind::Table) return !relation.connector;
  return relation.kind == RelationKind::Stream && !relation.late_rows_of;
}

void set_type(Listing& out, TypeId id, std::string_view prefix = "udt") {
  const PostgresType& type = postgres_type(id);
  out.set({{"data_type", type.element_oid != 0 && type.length < 0 ? "ARRAY" : type.sql_name},
           {fmt::format("{}_catalog", prefix), out.viewer().database()},
           {fmt::format("{}_schema", prefix), kCatalogSchema},
           {fmt::format("{}_name", prefix), type.name}});
}

void set_type_limits(Listing& out, Type type) {
  constexpr int kMaxCharacterBytes = 4;
  constexpr int kUnlimitedBytes = 1 << 30;
  const auto stated = [](int32_t modifier) {
    return modifier == Type::kUnconstrained ? std::nullopt : std::optional(modifier);
  };
  const auto set_bits = [&](int bits, std::optional<int> scale) {
    out.set({{"numeric_precision", bits}, {"numeric_precision_radix", 2}, {"numeric_scale", scale}});
  };
  switch (type.id) {
    case TypeId::Text:
    case TypeId::Varchar:
    case TypeId::Bpchar:
      return out.set(
          {{"character_maximum_length", stated(type.precision)},
           {"character_octet_length", stated(type.precision) ? type.precision * kMaxCharacterBytes : kUnlimitedBytes}});
    case TypeId::Int16:
    case TypeId::Int32:
    case TypeId::Int64:
      return set_bits(static_cast<int>(8 * type.width()), 0);
    case TypeId::Float32:
      return set_bits(std::numeric_limits<float>::digits, std::nullopt);
    case TypeId::Float64:
      return set_bits(std::numeric_limits<double>::digits, std::nullopt);
    case TypeId::Numeric:
      return out.set({{"numeric_precision", stated(type.precision)},
                      {"numeric_precision_radix", 10},
                      {"numeric_scale", stated(type.scale)}});
    case TypeId::Date:
      return out.set({{"datetime_precision", 0}});
    case TypeId::Time:
    case TypeId::Timestamp:
    case TypeId::TimestampTz:
    case TypeId::Interval:
      return out.set({{"datetime_precision", stated(type.precision).value_or(6)}});
    default:
      return;
  }
}

void list_catalog(Listing& out) { out.add({{"catalog_name", out.viewer().database()}}); }

void list_schemas(Listing& out) {
  for (const Namespace* schema : out.viewer().schemas()) {
    out.add({{"catalog_name", out.viewer().database()},
             {"schema_name", schema->name},
             {"schema_owner", out.viewer().role_name(schema->permissions.owner)}});
  }
}

void list_tables(Listing& out) {
  for (const Class& object : out.viewer().relations()) {
    if (!is_standard(object) || !holds_any(out.viewer(), *object.relation)) continue;
    out.add({{"table_type", object.relkind() == 'r' ? "BASE TABLE" : "VIEW"},
             {"is_insertable_into", takes_rows(*object.relation)}});
    set_table(out, *object.relation);
  }
}

void list_columns(Listing& out) {
  for (const Class& object : out.viewer().relations()) {
    const Relation& relation = *object.relation;
    if (!is_standard(object) || !holds_any(out.viewer(), relation, kColumnPrivileges)) continue;
    for (size_t i = 0; i < object.width(); ++i) {
      const Field& column = object.column(i);
      out.add({{"column_name", column.name},
               {"ordinal_position", i + 1},
               {"is_nullable", column.nullable || object.relkind() != 'r'},
               {"dtd_identifier", i + 1},
               {"is_updatable", relation.kind == RelationKind::Table}});
      set_table(out, relation);
      set_type(out, column.type.id);
      set_type_limits(out, column.type);
      if (i >= relation.rules.size() || relation.rules[i].text.empty()) continue;
      if (relation.rules[i].default_value) {
        out.set({{"column_default", rule_definition(relation, i)}});
      } else {
        out.set({{"is_generated", "ALWAYS"}, {"generation_expression", rule_definition(relation, i)}});
      }
    }
  }
}

void list_views(Listing& out) {
  const Viewer& viewer = out.viewer();
  for (const Class& object : viewer.relations()) {
    const Relation& view = *object.relation;
    if (object.relkind() != 'v' || !holds_any(viewer, view)) continue;
    out.add(
        {{"view_definition", viewer.rights().owns(view.permissions) ? view_definition(viewer, view) : std::nullopt}});
    set_table(out, view);
  }
}

void list_view_inputs(Listing& out) {
  const Viewer& viewer = out.viewer();
  for (const Class& view : viewer.relations()) {
    if (view.relkind() != 'v') continue;
    for (const RelationId id : view.relation->uses) {
      const Class* input = viewer.find_class(id);
      if (input == nullptr || !is_standard(*input) || !viewer.rights().owns(input->relation->permissions)) continue;
      out.add(
          {{"view_catalog", viewer.database()}, {"view_schema", view.relation->schema_name}, {"view_name", view.name}});
      set_table(out, *input->relation);
    }
  }
}

void add_specific(Listing& out, const SqlFunction& function) {
  out.add({{"specific_catalog", out.viewer().database()},
           {"specific_schema", function.schema_name},
           {"specific_name", fmt::format("{}_{}", function.name, function.id)}});
}

void list_routines(Listing& out) {
  for (const SqlFunction* function : out.viewer().functions()) {
    add_specific(out, *function);
    out.set({{"routine_catalog", out.viewer().database()},
             {"routine_schema", function->schema_name},
             {"routine_name", function->name},
             {"is_null_call", function->strict}});
    set_type(out, function->result.id, "type_udt");
    if (out.viewer().rights().owns(function->permissions)) out.set({{"routine_definition", body_of(*function).text}});
  }
}

void list_parameters(Listing& out) {
  for (const SqlFunction* function : out.viewer().functions()) {
    size_t number = 0;
    for (const Field& parameter : function->parameters) {
      add_specific(out, *function);
      ++number;
      out.set(
          {{"ordinal_position", number}, {"parameter_name", unless_empty(parameter.name)}, {"dtd_identifier", number}});
      set_type(out, parameter.type.id);
    }
  }
}

void list_character_sets(Listing& out) { out.add({{"default_collate_catalog", out.viewer().database()}}); }

void list_collations(Listing& out) {
  for (const char* name : {"default", "C", "POSIX"}) {
    out.add({{"collation_catalog", out.viewer().database()}, {"collation_name", name}});
  }
}

constexpr Definition kDefinitions[] = {
    {13227, "information_schema_catalog_name", "catalog_name name", list_catalog},
    {13250, "character_sets",
     "character_set_catalog character_set_schema name, character_set_name name=UTF8, character_repertoire name=UCS, "
     "form_of_use name=UTF8, default_collate_catalog name, default_collate_schema name=pg_catalog, "
     "default_collate_name name=C",
     list_character_sets},
    {13265, "collations",
     "collation_catalog name, collation_schema name=pg_catalog, collation_name name, pad_attribute varchar=NO PAD",
     list_collations},
    {13295, "columns",
     "table_catalog table_schema table_name column_name name, ordinal_position int4, column_default is_nullable "
     "data_type varchar, character_maximum_length character_octet_length numeric_precision numeric_precision_radix "
     "numeric_scale datetime_precision int4, interval_type varchar, interval_precision int4, character_set_catalog "
     "character_set_schema character_set_name collation_catalog collation_schema collation_name domain_catalog "
     "domain_schema domain_name udt_catalog udt_schema udt_name scope_catalog scope_schema scope_name name, "
     "maximum_cardinality int4, dtd_identifier name, is_self_referencing is_identity varchar=NO, identity_generation "
     "identity_start identity_increment identity_maximum identity_minimum varchar, identity_cycle varchar=NO, "
     "is_generated varchar=NEVER, generation_expression is_updatable varchar",
     list_columns},
    {13334, "parameters",
     "specific_catalog specific_schema specific_name name, ordinal_position int4, parameter_mode varchar=IN, "
     "is_result as_locator varchar=NO, parameter_name name, data_type varchar, character_maximum_length "
     "character_octet_length int4, character_set_catalog character_set_schema character_set_name collation_catalog "
     "collation_schema collation_name name, numeric_precision numeric_precision_radix numeric_scale "
     "datetime_precision int4, interval_type varchar, interval_precision int4, udt_catalog udt_schema udt_name "
     "scope_catalog scope_schema scope_name name, maximum_cardinality int4, dtd_identifier name, "
     "parameter_default varchar",
     list_parameters},
    {13377, "routines",
     "specific_catalog specific_schema specific_name routine_catalog routine_schema routine_name name, routine_type "
     "varchar=FUNCTION, module_catalog module_schema module_name udt_catalog udt_schema udt_name name, data_type "
     "varchar, character_maximum_length character_octet_length int4, character_set_catalog character_set_schema "
     "character_set_name collation_catalog collation_schema collation_name name, numeric_precision "
     "numeric_precision_radix numeric_scale datetime_precision int4, interval_type varchar, interval_precision int4, "
     "type_udt_catalog type_udt_schema type_udt_name scope_catalog scope_schema scope_name name, maximum_cardinality "
     "int4, dtd_identifier name=0, routine_body varchar=SQL, routine_definition external_name varchar, "
     "external_language varchar=SQL, parameter_style varchar=GENERAL, is_deterministic varchar=NO, sql_data_access "
     "varchar=READS, is_null_call sql_path varchar, schema_level_routine varchar=YES, max_dynamic_result_sets int4=0, "
     "is_user_defined_cast is_implicitly_invocable varchar, security_type varchar=INVOKER, to_sql_specific_catalog "
     "to_sql_specific_schema to_sql_specific_name name, as_locator varchar=NO, created last_altered timestamptz, "
     "new_savepoint_level varchar, is_udt_dependent varchar=NO, result_cast_from_data_type result_cast_as_locator "
     "varchar, result_cast_char_max_length result_cast_char_octet_length int4, result_cast_char_set_catalog "
     "result_cast_char_set_schema result_cast_char_set_name result_cast_collation_catalog "
     "result_cast_collation_schema result_cast_collation_name name, result_cast_numeric_precision "
     "result_cast_numeric_precision_radix result_cast_numeric_scale result_cast_datetime_precision int4, "
     "result_cast_interval_type varchar, result_cast_interval_precision int4, result_cast_type_udt_catalog "
     "result_cast_type_udt_schema result_cast_type_udt_name result_cast_scope_catalog result_cast_scope_schema "
     "result_cast_scope_name name, result_cast_maximum_cardinality int4, result_cast_dtd_identifier name",
     list_routines},
    {13382, "schemata",
     "catalog_name schema_name schema_owner default_character_set_catalog default_character_set_schema "
     "default_character_set_name name, sql_path varchar",
     list_schemas},
    {13425, "tables",
     "table_catalog table_schema table_name name, table_type varchar, self_referencing_column_name name, "
     "reference_generation varchar, user_defined_type_catalog user_defined_type_schema user_defined_type_name name, "
     "is_insertable_into is_typed varchar=NO, commit_action varchar",
     list_tables},
    {13478, "view_table_usage", "view_catalog view_schema view_name table_catalog table_schema table_name name",
     list_view_inputs},
    {13483, "views",
     "table_catalog table_schema table_name name, view_definition varchar, check_option varchar=NONE, is_updatable "
     "is_insertable_into is_trigger_updatable is_trigger_deletable is_trigger_insertable_into varchar=NO",
     list_views},
};

}  // namespace

bool holds_any(const Viewer& viewer, const Relation& relation, Privileges privileges) {
  return viewer.rights().owns(relation.permissions) || std::ranges::any_of(kTablePrivileges, [&](Privilege privilege) {
           return privileges.has(privilege) && viewer.rights().has(privilege, relation);
         });
}

void set_table(Listing& out, const Relation& relation) {
  out.set({{"table_catalog", out.viewer().database()},
           {"table_schema", relation.schema_name},
           {"table_name", relation.name}});
}

Definitions standard_relations() { return kDefinitions; }

}  // namespace freshet::introspection
