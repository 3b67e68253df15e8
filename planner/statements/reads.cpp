#include <algorithm>

#include "planner/binder/definitions.h"
#include "planner/binder/from.h"
#include "planner/binder/query.h"
#include "planner/optimizer/optimizer.h"
#include "planner/statements/options.h"
#include "planner/statements/relations.h"
#include "planner/statements/statements.h"
#include "planner/subqueries/unnest.h"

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
  planned::Select select(Expr value, const std::string& name, Expr condition) && {
    Node rows = project(filter(std::move(source_.rows), std::move(condition)), list_of(std::move(value)), {name});
    return {optimize(on_top(std::move(rows), plan::Sort{.keys = {{.column = 0}}}), context_.catalog)};
  }

  Expr column(const std::string& name) const {
    const Schema& row = source_.scope.row;
    return column_of(row, std::ranges::find(row, name, &Field::name) - row.begin());
  }

  /// With its schema, unless that is public.
  Expr shown_name() const {
    const Expr prefix = call("||", {column("schema_name"), Expr::constant(Value::text("."))});
    return compound(Expr::Kind::Case, TypeId::Text,
                    {equals("schema_name", kPublicSchema), column("name"), call("||", {prefix, column("name")})});
  }

 private:
  const Context& context_;
  Source source_;
};

planned::Explain with_options(std::span<const ast::Option> options) {
  check_distinct(options);
  planned::Explain explain;
  for (const ast::Option& option : options) {
    const std::string& name = option.name.text;
    if (name == "llvm") {
      explain.llvm = boolean_of(option);
    } else if (name == "analyze") {
      explain.analyze = boolean_of(option);
    } else if (name == "format") {
      if (choice_of(option, {"text", "json", "xml", "yaml"}) != 0) throw unsupported_option(option, "Plans are text.");
    } else if (name == "verbose" || name == "costs" || name == "buffers" || name == "timing" || name == "summary" ||
               name == "settings" || name == "wal") {
      if (boolean_of(option)) throw unsupported_option(option, "The options are ANALYZE and LLVM.");
    } else {
      throw error_at(option.name.position, sqlstate::kSyntaxError, "unrecognized EXPLAIN option \"{}\"", name);
    }
  }
  return explain;
}

/// Where a view is asked for, either kind will do.
RelationPtr relation_of_kind(Context& context, const ast::QualifiedName& name, RelationKind kind) {
  RelationPtr relation = context.relation_or_sink(name);
  if (kind != RelationKind::View || !relation->is_view()) check_kind(*relation, kind, "SHOW CREATE", name.position);
  context.note_access(*relation, planned::Access::Kind::Select);
  return relation;
}

}  // namespace

Node plan_once(Context& context, Node rows) { return optimize(unnest(context, std::move(rows)), context.catalog); }

planned::Select plan_action(Context& context, const ast::Query& syntax) {
  BoundQuery query = bind_query(context, syntax);
  context.origins = std::move(query.origins);
  return {plan_once(context, std::move(query).finish(context))};
}

planned::Explain plan_action(Context& context, const ast::Explain& syntax) {
  planned::Explain explain = with_options(syntax.options);
  if (syntax.query) {
    explain.rows = plan_once(context, bind_query(context, *syntax.query).finish(context));
    return explain;
  }
  const RelationPtr view = relation_of_kind(context, syntax.view, RelationKind::View);
  explain.rows =
      view->query ? *view->query : plan_once(context, bind_named_query(context, *view, syntax.view.position));
  if (view->query) explain.view = view->id;
  return explain;
}

planned::Select plan_action(Context& context, const ast::ShowRelations& syntax) {
  RelationList list(context);
  const RelationKind kind = relation_kind(syntax.kind, 0);
  std::vector<Expr> kinds = list_of(list.equals("kind", kind_name(kind)));
  if (kind == RelationKind::View) kinds.push_back(list.equals("kind", kind_name(RelationKind::MaterializedView)));
  Expr name = list.shown_name();
  return std::move(list).select(std::move(name), "name", compound(Expr::Kind::Or, TypeId::Bool, std::move(kinds)));
}

planned::Select plan_action(Context& context, const ast::ShowCreate& syntax) {
  const RelationPtr relation = relation_of_kind(context, syntax.name, relation_kind(syntax.kind, syntax.name.position));
  RelationList list(context);
  Expr condition =
      conjunction({list.equals("schema_name", relation->schema_name), list.equals("name", relation->name)});
  Expr definition = list.column("definition");
  return std::move(list).select(std::move(definition), "definition", std::move(condition));
}

}  // namespace freshet::planner
