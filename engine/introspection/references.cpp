// Casts into regclass and its kin, and the functions that say what a name with no schema reaches.

#include "engine/introspection/references.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/postgres_type.h"
#include "engine/introspection/function_support.h"
#include "engine/introspection/topics.h"
#include "functions/text/quoting.h"
#include "parser/scanner.h"
#include "parser/spelling.h"

namespace freshet::introspection {
namespace {

using functions::quote_identifier;
using functions::ReferenceOf;
using syntax::Scanner;

Error missing(sqlstate::Code code, std::string_view kind, std::string_view name) {
  return {code, fmt::format("{} \"{}\" does not exist", kind, name)};
}

bool is_name(const Scanner::Piece& piece) {
  return piece.kind == Scanner::Kind::Word || piece.kind == Scanner::Kind::QuotedName;
}

struct QualifiedName {
  std::string schema;  ///< Empty if none was written.
  std::string name;

  std::string text() const { return schema.empty() ? name : schema + "." + name; }
};

/// Throws 42501 for a schema that the role may not use, whatever is in it.
QualifiedName read_name(const Viewer& viewer, Text text) {
  std::vector<std::string> parts;
  Scanner scanner(text);
  for (Scanner::Piece piece = scanner.next();; piece = scanner.next()) {
    if (!is_name(piece)) throw Error(sqlstate::kInvalidName, "invalid name syntax");
    parts.push_back(syntax::name_value(piece.text));
    piece = scanner.next();
    if (piece.kind == Scanner::Kind::End) break;
    if (!piece.is('.') || parts.size() == 3) throw Error(sqlstate::kInvalidName, "invalid name syntax");
  }
  if (parts.size() == 1) return {.name = parts[0]};
  if (parts.size() == 3 && parts[0] != viewer.database()) {
    throw unsupported("a reference to another database", "Leave out the name of the database.");
  }
  QualifiedName name{parts[parts.size() - 2], parts.back()};
  const NamespacePtr schema = viewer.catalog().find_schema(name.schema);
  if (schema == nullptr) throw missing(sqlstate::kInvalidSchemaName, "schema", name.schema);
  viewer.rights().require(Privilege::Usage, *schema);
  return name;
}

std::string read_single_name(Text text) {
  Scanner scanner(text);
  const Scanner::Piece piece = scanner.next();
  if (!is_name(piece) || scanner.next().kind != Scanner::Kind::End) {
    throw Error(sqlstate::kInvalidName, "invalid name syntax");
  }
  return syntax::name_value(piece.text);
}

/// Any spelling that a cast takes. Modifiers make no difference to the oid.
const PostgresType& type_named(Text text) {
  std::string words;
  bool quoted = false;
  bool array = false;
  int depth = 0;
  Scanner scanner(text);
  for (Scanner::Piece piece = scanner.next(); piece.kind != Scanner::Kind::End; piece = scanner.next()) {
    if (piece.is('(') || piece.is('[')) {
      array |= piece.is('[');
      ++depth;
    } else if (piece.is(')') || piece.is(']')) {
      --depth;
    } else if (piece.is('.') && words == kCatalogSchema) {
      words.clear();
    } else if (depth == 0 && is_name(piece)) {
      words += (words.empty() ? "" : " ") + syntax::name_value(piece.text);
      quoted = piece.kind == Scanner::Kind::QuotedName;
    } else if (depth <= 0 || piece.kind == Scanner::Kind::Invalid) {
      throw missing(sqlstate::kUndefinedObject, "type", text);
    }
  }
  if (!quoted && (words == "char" || words == "character")) words = "bpchar";
  const std::optional<TypeId> id = find_type(words);
  const PostgresType* type = id ? &postgres_type(*id) : find_postgres_type(words);
  if (type == nullptr || depth != 0 || (array && type->array_oid == 0))
    throw missing(sqlstate::kUndefinedObject, "type", text);
  return array ? postgres_type(array_of(type->id)) : *type;
}

uint32_t routine_named(const Viewer& viewer, Text text) {
  const QualifiedName name = read_name(viewer, text);
  const std::vector<Routine> found = find_routines(viewer, name.schema, name.name);
  if (found.empty()) throw missing(sqlstate::kUndefinedFunction, "function", text);
  if (found.size() > 1) {
    throw Error(sqlstate::kAmbiguousFunction, fmt::format("more than one function named \"{}\"", text));
  }
  return found.front().oid;
}

/// Its name has a schema unless that name alone leads to it. With `overloaded`, its parameters may help.
std::string routine_name(const Viewer& viewer, const Routine& routine, bool overloaded) {
  const std::vector<Routine> rivals = find_routines(viewer, "", routine.name);
  const bool found = std::ranges::count(rivals, routine.oid, &Routine::oid) > 0 && (overloaded || rivals.size() == 1);
  std::string name = found ? quote_identifier(routine.name) : qualified_name(routine.schema_name, routine.name);
  if (!overloaded) return name;
  std::string types;
  for (const TypeId type : routine.parameters) types += (types.empty() ? "" : ",") + postgres_type(type).sql_name;
  return name + "(" + types + ")";
}

uint32_t oid_named(const Viewer& viewer, TypeId type, Text text) {
  if (type == TypeId::RegClass) return class_of(viewer, text)->oid;
  if (type == TypeId::RegType) return type_named(text).oid;
  if (type == TypeId::RegProc) return routine_named(viewer, text);
  if (type == TypeId::RegProcedure) return routine_of(viewer, text)->oid;
  if (type == TypeId::RegNamespace) return schema_of(viewer, read_single_name(text))->id;
  return role_of(viewer, read_single_name(text))->id;
}

/// Empty if there is no such object.
std::string printed_name(const Viewer& viewer, TypeId type, Oid oid) {
  if (type == TypeId::RegClass) {
    if (const Class* object = class_of(viewer, oid)) return viewer.name_of(*object);
  } else if (type == TypeId::RegType) {
    if (const PostgresType* found = find_postgres_type(oid.number())) return found->sql_name;
  } else if (type == TypeId::RegProc || type == TypeId::RegProcedure) {
    if (const auto routine = routine_of(viewer, oid))
      return routine_name(viewer, *routine, type == TypeId::RegProcedure);
  } else if (type == TypeId::RegNamespace) {
    if (const Namespace* schema = schema_of(viewer, oid)) return quote_identifier(schema->name);
  } else if (const Role* role = role_of(viewer, oid)) {
    return quote_identifier(role->name);
  }
  return {};
}

functions::Reference refer_to(CallContext& context, TypeId type, uint32_t oid) {
  return functions::make_reference(context, oid, printed_name(*Viewer::latest(), type, Oid{oid}));
}

template <TypeId kType>
ReferenceOf<kType> from_oid(CallContext& context, Oid oid) {
  return {refer_to(context, kType, oid.number())};
}

template <TypeId kType, class Number>
ReferenceOf<kType> from_number(CallContext& context, Number number) {
  if (sizeof number > sizeof(uint32_t) && !std::in_range<uint32_t>(number)) {
    throw Error(sqlstate::kNumericValueOutOfRange, "OID out of range");
  }
  return {refer_to(context, kType, static_cast<uint32_t>(number))};
}

template <TypeId kType>
ReferenceOf<kType> from_text(CallContext& context, Text text) {
  const std::optional<uint32_t> number = functions::reference_number(text);
  return {refer_to(context, kType, number ? *number : oid_named(*Viewer::latest(), kType, text))};
}

/// to_regclass and its kin, which give NULL for what does not exist.
template <TypeId kType>
std::optional<ReferenceOf<kType>> look_up(CallContext& context, Text text) {
  try {
    return ReferenceOf<kType>{refer_to(context, kType, oid_named(*Viewer::latest(), kType, text))};
  } catch (const Error& error) {
    if (error.code == sqlstate::kInsufficientPrivilege || error.code == sqlstate::kFeatureNotSupported) throw;
    return std::nullopt;
  }
}

template <auto F>
void add_cast_from(Registry& registry, TypeId from, CastContext context) {
  using Thunk = functions::ThunkOf<F>;
  functions::Signature signature = Thunk::signature(Thunk::call_catching, true);
  signature.parameters = {&from, 1};
  registry.add_cast(context, signature).stable();
}

template <TypeId kType>
void add_reference_type(Registry& registry, std::string_view lookup_name) {
  using enum TypeId;
  add_cast_from<from_oid<kType>>(registry, Oid, CastContext::Implicit);
  add_cast_from<from_number<kType, int16_t>>(registry, Int16, CastContext::Implicit);
  add_cast_from<from_number<kType, int32_t>>(registry, Int32, CastContext::Implicit);
  add_cast_from<from_number<kType, int64_t>>(registry, Int64, CastContext::Implicit);
  const CastContext of_text = kType == RegClass ? CastContext::Implicit : CastContext::Explicit;
  add_cast_from<from_text<kType>>(registry, Text, of_text);
  add_cast_from<from_text<kType>>(registry, Varchar, of_text);
  add_cast_from<from_text<kType>>(registry, Name, CastContext::Explicit);
  add_stable<look_up<kType>>(registry, lookup_name);
}

std::optional<bool> table_is_visible(Oid oid) {
  const auto viewer = Viewer::latest();
  const Class* object = class_of(*viewer, oid);
  return object != nullptr ? std::optional(viewer->search_class(object->name) == object) : std::nullopt;
}

std::optional<bool> function_is_visible(Oid oid) {
  const auto viewer = Viewer::latest();
  const std::optional<Routine> routine = find_routine(*viewer, oid.number());
  if (!routine) return std::nullopt;
  return std::ranges::count(find_routines(*viewer, "", routine->name), routine->oid, &Routine::oid) > 0;
}

std::optional<bool> type_is_visible(Oid oid) {
  return find_postgres_type(oid.number()) != nullptr ? std::optional(true) : std::nullopt;
}

/// For the kinds of object that exist only in pg_catalog.
bool built_in_is_visible(Oid /*oid*/) { return true; }

functions::Name user_name(CallContext& context, Oid oid) {
  const auto viewer = Viewer::latest();
  const Role* role = role_of(*viewer, oid);
  return {*keep(context, role != nullptr ? role->name : fmt::format("unknown (OID={})", oid.number()))};
}

}  // namespace

const Class* class_of(const Viewer& viewer, std::string_view text) {
  const QualifiedName name = read_name(viewer, text);
  const Class* found = name.schema.empty() ? viewer.search_class(name.name) : viewer.find_class(name.schema, name.name);
  if (found == nullptr) throw missing(sqlstate::kUndefinedTable, "relation", name.text());
  return found;
}

std::optional<Routine> routine_of(const Viewer& viewer, std::string_view signature) {
  Scanner scanner(signature);
  std::optional<Text> name;
  std::vector<TypeId> parameters;
  size_t start = 0;
  int depth = 0;
  for (Scanner::Piece piece = scanner.next(); piece.kind != Scanner::Kind::End && piece.kind != Scanner::Kind::Invalid;
       piece = scanner.next()) {
    const Text before = signature.substr(start, piece.position - start);
    if (piece.is('(') && depth++ == 0) {
      name = before;
      start = piece.end();
    } else if ((piece.is(')') && --depth == 0) || (piece.is(',') && depth == 1)) {
      if (Scanner(before).next().kind != Scanner::Kind::End) parameters.push_back(type_named(before).id);
      start = piece.end();
    }
  }
  if (!name || depth != 0) throw Error(sqlstate::kInvalidTextRepresentation, "expected a list of types in parentheses");
  const QualifiedName parts = read_name(viewer, *name);
  for (const Routine& routine : find_routines(viewer, parts.schema, parts.name)) {
    if (routine.parameters == parameters) return routine;
  }
  throw missing(sqlstate::kUndefinedFunction, "function", signature);
}

const Namespace* schema_of(const Viewer& viewer, std::string_view name) {
  const NamespacePtr schema = viewer.catalog().find_schema(name);
  if (schema == nullptr) throw missing(sqlstate::kInvalidSchemaName, "schema", name);
  return schema.get();
}

const Role* role_of(const Viewer& viewer, std::string_view name) {
  const RolePtr role = viewer.catalog().find_role(name);
  if (role == nullptr) throw missing(sqlstate::kUndefinedObject, "role", name);
  return role.get();
}

void add_reference_functions(Registry& registry) {
  add_reference_type<TypeId::RegClass>(registry, "to_regclass");
  add_reference_type<TypeId::RegType>(registry, "to_regtype");
  add_reference_type<TypeId::RegProc>(registry, "to_regproc");
  add_reference_type<TypeId::RegProcedure>(registry, "to_regprocedure");
  add_reference_type<TypeId::RegNamespace>(registry, "to_regnamespace");
  add_reference_type<TypeId::RegRole>(registry, "to_regrole");
  add_stable<table_is_visible>(registry, "pg_table_is_visible");
  add_stable<function_is_visible>(registry, "pg_function_is_visible");
  add_stable<type_is_visible>(registry, "pg_type_is_visible");
  for (const char* kind : {"collation", "conversion", "opclass", "operator", "opfamily", "statistics_obj", "ts_config",
                           "ts_dict", "ts_parser", "ts_template"}) {
    add_stable<built_in_is_visible>(registry, fmt::format("pg_{}_is_visible", kind));
  }
  add_stable<user_name>(registry, "pg_get_userbyid");
}

}  // namespace freshet::introspection
