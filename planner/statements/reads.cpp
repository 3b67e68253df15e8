#include "planner/binder/from.h"
#include "planner/binder/query.h"
#include "planner/optimizer/optimizer.h"
#include "planner/statements/options.h"
#include "planner/statements/relations.h"
#include "planner/statements/statements.h"

namespace freshet::planner {
namespace {

/// freshet.relations, to be narrowed down.
class RelationList {
 public:
  explicit RelationList(const Context& context)
      : context_(context),
        source_(relation_source(context.relation({.schema = std::string(kSystemSchema), .name = "relations"}), "")) {}

  Expr equals(const std::string& name, std::string_view text) const {
    return call("=", list_of(column(name), Expr::constant(Value::text(text))));
  }

  /// One column, in order.
  planned::Select select(const std::string& name, Expr condition) && {
    Node rows = project(filter(std::move(source_.rows), std::move(condition)), list_of(column(name)));
    return {optimize(on_top(std::move(rows), plan::Sort{.keys = {{.column = 0}}}), context_.catalog, Lifetime::Once)};
  }

 private:
  Expr column(const std::string& name) const {
    return column_of(source_.scope.row, source_.scope.resolve({&name, 1}, 0));
  }

  const Context& context_;
  Source source_;
};

bool wants_llvm(std::span<const ast::Option> options) {
  check_distinct(options);
  bool llvm = false;
  for (const ast::Option& option : options) {
    const std::string& name = option.name.text;
    if (name == "llvm") {
      llvm = boolean_of(option);
    } else if (name == "format") {
      if (choice_of(option, {"text", "json", "xml", "yaml"}) != 0) throw unsupported_option(option, "Plans are text.");
    } else if (name == "analyze" || name == "verbose" || name == "costs" || name == "buffers" || name == "timing" ||
               name == "summary" || name == "settings" || name == "wal") {
      if (boolean_of(option)) throw unsupported_option(option, "Use plain EXPLAIN or EXPLAIN (LLVM).");
    } else {
      throw error_at(option.name.position, sqlstate::kSyntaxError, "unrecognized EXPLAIN option \"{}\"", name);
    }
  }
  return llvm;
}

/// Where a view is asked for, either kind will do.
RelationPtr relation_of_kind(const Context& context, const ast::QualifiedName& name, RelationKind kind) {
  RelationPtr relation = context.relation(name);
  if (kind != RelationKind::View || !relation->is_view()) check_kind(*relation, kind, "SHOW CREATE", name.position);
  return relation;
}

}  // namespace

planned::Select plan_action(Context& context, const ast::Query& syntax) {
  return {optimize(bind_query(context, syntax).finish(context), context.catalog, Lifetime::Once)};
}

planned::Explain plan_action(Context& context, const ast::Explain& syntax) {
  const bool llvm = wants_llvm(syntax.options);
  if (syntax.query) return {plan_action(context, *syntax.query).rows, llvm};
  return {*relation_of_kind(context, syntax.view, RelationKind::View)->query, llvm};
}

planned::Select plan_action(Context& context, const ast::ShowRelations& syntax) {
  RelationList list(context);
  const RelationKind kind = relation_kind(syntax.kind, 0);
  std::vector<Expr> kinds = list_of(list.equals("kind", kind_name(kind)));
  if (kind == RelationKind::View) kinds.push_back(list.equals("kind", kind_name(RelationKind::MaterializedView)));
  return std::move(list).select("name", compound(Expr::Kind::Or, TypeId::Bool, std::move(kinds)));
}

planned::Select plan_action(Context& context, const ast::ShowCreate& syntax) {
  const RelationPtr relation = relation_of_kind(context, syntax.name, relation_kind(syntax.kind, syntax.name.position));
  RelationList list(context);
  Expr condition =
      conjunction({list.equals("schema_name", relation->schema_name), list.equals("name", relation->name)});
  return std::move(list).select("definition", std::move(condition));
}

}  // namespace freshet::planner
