#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "parser/ast_query.h"
#include "planner/binder/context.h"

namespace freshet::planner {

/// The tables of a WITH, which FROM can name for as long as this lives.
class CommonTables {
 public:
  CommonTables(Context& context, const ast::With& with);
  CommonTables(const CommonTables&) = delete;
  CommonTables& operator=(const CommonTables&) = delete;
  ~CommonTables() { context_.surroundings = outside_; }

  /// The rows of the nearest common table of that name, if there is one.
  static std::optional<Node> read(Context& context, const ast::QualifiedName& name);

 private:
  struct Table {
    enum class State : uint8_t { Unbound, Binding, InSeed, InStep, Bound };

    const ast::CommonTable* syntax = nullptr;
    State state = State::Unbound;
    Node rows;                                  ///< Each use gets a copy. Mostly it is just a Reference.
    std::optional<size_t> recursive_reference;  ///< Where its step reads it.
  };

  void bind(Table& table);
  Node bind_recursion(Table& table, const ast::SetOperation& operation);
  Node read(Table& table, size_t position);

  /// Whether the rows are the same wherever in the statement they are computed.
  bool stands_alone(Node& rows) const;

  Context& context_;
  const Surroundings outside_;
  const bool recursive_;
  const uintptr_t outermost_frame_;
  std::map<std::string_view, Table> tables_;
  const Table* binding_ = nullptr;
};

}  // namespace freshet::planner
