#include "formats/avro/schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "formats/avro/logical_types.h"

namespace freshet::avro {
namespace {

using Json = JsonDocument::Node;

constexpr int kMaxDepth = 100;
constexpr size_t kMaxNameSize = 1000;  // Every type inside a named one repeats its namespace.

struct BuiltIn {
  std::string_view name;
  Kind kind;
  TypeId meaning = TypeId::Unknown;
};

/// The primitive types come first.
constexpr BuiltIn kBuiltIns[] = {
    {"null", Kind::Null},
    {"boolean", Kind::Boolean, TypeId::Bool},
    {"int", Kind::Int, TypeId::Int64},
    {"long", Kind::Long, TypeId::Int64},
    {"float", Kind::Float, TypeId::Float32},
    {"double", Kind::Double, TypeId::Float64},
    {"bytes", Kind::Bytes, TypeId::Bytea},
    {"string", Kind::String, TypeId::Text},
    {"fixed", Kind::Fixed, TypeId::Bytea},
    {"enum", Kind::Enum, TypeId::Text},
    {"array", Kind::Array},
    {"map", Kind::Map},
    {"record", Kind::Record},
    {"error", Kind::Record},
};

Error invalid(std::string_view problem) {
  return {sqlstate::kInvalidParameterValue, fmt::format("invalid schema: {}", problem)};
}

Json required(const Json& object, std::string_view name, const Node& owner) {
  if (const std::optional<Json> member = object.member(name)) return *member;
  throw invalid(fmt::format("{} lacks \"{}\"", owner.description, name));
}

Json required_array(const Json& object, std::string_view name, const Node& owner) {
  const Json member = required(object, name, owner);
  if (!member.is_array()) throw invalid(fmt::format("\"{}\" of {} is not an array", name, owner.description));
  return member;
}

std::string name_in(const Json& json, const Node& owner) {
  if (json.kind() == JsonDocument::Kind::String && json.string().size() <= kMaxNameSize) {
    return std::string(json.string());
  }
  throw invalid(fmt::format("a name in {} is not a string of up to {} bytes", owner.description, kMaxNameSize));
}

void append_names(std::vector<std::string>& names, const Json& list, const Node& owner) {
  for (size_t i = 0; i < list.size(); ++i) names.push_back(name_in(list[i], owner));
}

std::string full_name(std::string_view name, std::string_view space) {
  if (name.starts_with('.')) return std::string(name.substr(1));
  return space.empty() || name.find('.') != std::string::npos ? std::string(name) : fmt::format("{}.{}", space, name);
}

class Parser {
 public:
  explicit Parser(std::deque<Node>& nodes) : nodes_(nodes) {}

  const Node* parse(std::string_view text) {
    std::optional<JsonDocument> document;
    try {
      document.emplace(text);
    } catch (const Error& error) {
      if (error.code == sqlstate::kOutOfMemory) throw;
      throw invalid("it is not JSON").with_detail(error.detail.empty() ? error.message : error.detail);
    }
    defined_here_.clear();
    return parse(document->root(), "", 0);
  }

 private:
  /// `space` is the namespace of the nearest named type around it.
  const Node* parse(const Json& json, const std::string& space, int depth) {
    if (depth > kMaxDepth) throw invalid(fmt::format("types are nested over {} levels deep", kMaxDepth));
    if (json.is_array()) return parse_union(json, space, depth);
    const Json type = json.member("type").value_or(json);
    if (type.kind() != JsonDocument::Kind::String) {
      throw invalid("a type must be a name, an array, or an object whose \"type\" is a name");
    }
    const auto* built_in = std::ranges::find(kBuiltIns, type.string(), &BuiltIn::name);
    if (built_in == std::end(kBuiltIns) || (built_in->kind > Kind::String && !json.is_object())) {
      return find(type.string(), space);
    }

    Node& node = nodes_.emplace_back(Node{built_in->kind, std::string(built_in->name), built_in->meaning});
    if (node.kind == Kind::Array || node.kind == Kind::Map) {
      node.parts = {parse(required(json, node.kind == Kind::Array ? "items" : "values", node), space, depth + 1)};
      node.description += " of " + node.parts[0]->without_null().description;
    } else if (node.kind == Kind::Fixed) {
      define(node, json, space);
      const int32_t size = integer_member(json, "size").value_or(-1);
      if (size < 0) throw invalid(fmt::format("{} has no valid \"size\"", node.description));
      node.size = size;
    } else if (node.kind == Kind::Enum) {
      define(node, json, space);
      append_names(node.symbols, required_array(json, "symbols", node), node);
    } else if (node.kind == Kind::Record) {
      const std::string inner_space = define(node, json, space);
      parse_fields(node, required_array(json, "fields", node), inner_space, depth);
    }
    apply_logical_type(node, json);
    return &node;
  }

  const Node* parse_union(const Json& branches, const std::string& space, int depth) {
    Node& node = nodes_.emplace_back(Node{Kind::Union, "union"});
    for (size_t i = 0; i < branches.size(); ++i) {
      if (branches[i].is_array()) throw invalid("a union has a union as a branch");
      node.parts.push_back(parse(branches[i], space, depth + 1));
    }
    return &node;
  }

  void parse_fields(Node& record, const Json& fields, const std::string& space, int depth) {
    std::set<std::string> seen;
    for (size_t i = 0; i < fields.size(); ++i) {
      const Json field = fields[i];
      std::vector<std::string> names{name_in(required(field, "name", record), record)};
      if (!seen.insert(names[0]).second) {
        throw invalid(fmt::format("{} has two fields named \"{}\"", record.description, names[0]));
      }
      if (const std::optional<Json> aliases = field.member("aliases")) append_names(names, *aliases, record);
      const std::optional<Json> type = field.member("type");
      if (!type) throw invalid(fmt::format("field \"{}\" of {} has no type", names[0], record.description));
      record.parts.push_back(parse(*type, space, depth + 1));
      record.names.push_back(std::move(names));
    }
  }

  /// Returns the type's own namespace.
  std::string define(Node& node, const Json& json, const std::string& space) {
    const std::string name =
        full_name(name_in(required(json, "name", node), node), string_member(json, "namespace").value_or(space));
    if (name.size() > kMaxNameSize) throw invalid(fmt::format("a full name has over {} bytes", kMaxNameSize));
    node.description += " " + name;
    if (!defined_here_.insert(name).second) throw invalid(fmt::format("\"{}\" is defined twice", name));
    named_[name] = &node;  // A schema may repeat what one of its references defines.
    const size_t dot = name.rfind('.');
    return dot == std::string::npos ? "" : name.substr(0, dot);
  }

  const Node* find(std::string_view name, const std::string& space) const {
    for (const std::string& candidate : {full_name(name, space), std::string(name)}) {
      if (const auto known = named_.find(candidate); known != named_.end()) return known->second;
    }
    throw invalid(fmt::format("type \"{}\" is not defined", first_characters(name, kMaxNameSize)));
  }

  std::deque<Node>& nodes_;
  std::map<std::string, const Node*> named_;
  std::set<std::string> defined_here_;  ///< In the text that is being parsed.
};

}  // namespace

const Node& Node::without_null() const {
  if (kind != Kind::Union || parts.empty() || parts.size() > 2) return *this;
  if (parts.size() == 1 || parts[1]->kind == Kind::Null) return *parts[0];
  return parts[0]->kind == Kind::Null ? *parts[1] : *this;
}

ParsedSchema::ParsedSchema(const RegisteredSchema& schema) {
  Parser parser(nodes_);
  for (const RegisteredSchema::Reference& reference : schema.references) parser.parse(reference.text);
  root_ = parser.parse(schema.text);
}

}  // namespace freshet::avro
