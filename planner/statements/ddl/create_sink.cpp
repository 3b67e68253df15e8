#include <algorithm>

#include "parser/parser.h"
#include "planner/binder/from.h"
#include "planner/expressions/expression_binder.h"
#include "planner/optimizer/optimizer.h"
#include "planner/statements/ddl/connector_link.h"
#include "planner/statements/ddl/constraints.h"
#include "planner/statements/ddl/ddl.h"
#include "planner/statements/options.h"
#include "planner/statements/relations.h"

namespace freshet::planner {
namespace {

bool is_bare_list(const ast::Query& query, const ast::Select& select) {
  return !select.distinct && !select.items.empty() && select.from.empty() && !select.where && select.group_by.empty() &&
         !select.having && select.windows.empty() && query.order_by.empty() && !query.limit && !query.offset;
}

/// Binds each item of an option whose text is a select list. Errors point at the option.
void for_each_item(const ast::Option& option, const auto& bind) {
  const std::string sql = "SELECT " + text_of(option);
  try {
    const std::vector<ast::Statement> statements = parse(sql);
    const auto* query = statements.size() == 1 ? std::get_if<ast::Query>(&statements[0].node) : nullptr;
    const auto* select = query != nullptr ? std::get_if<ast::Select>(&query->body) : nullptr;
    if (select == nullptr || !is_bare_list(*query, *select)) {
      throw Error(sqlstate::kInvalidParameterValue, "expected a list that is parted by commas");
    }
    for (const ast::SelectItem& item : select->items) bind(item);
  } catch (Error& error) {
    error.message = fmt::format("in option \"{}\": {}", option.name.text, error.message);
    error.position = option.value_position;
    throw;
  }
}

class SinkPlanner {
 public:
  SinkPlanner(Context& context, Relation& sink, RelationPtr input)
      : context_(context), sink_(sink), rules_(*sink.sink), input_(std::move(input)) {}

  void take(const ast::Option& option) {
    const std::string& name = option.name.text;
    if (name == "key") {
      key_ = &option;
    } else if (name == "partition_by") {
      routing_ = &option;
    } else if (name == "snapshot") {
      rules_.snapshot = boolean_of(option);
    } else if (name == "spool_bytes") {
      rules_.spool_bytes = std::max<int64_t>(1, bytes_of(option));
    } else {
      add_connector_option(sink_, option);
    }
  }

  /// The input's columns, and then those of `partition_by`.
  Node bind_rows() {
    context_.lifetime = Lifetime::Maintained;
    Source source = relation_source(input_, input_->name);
    std::vector<Expr> columns;
    std::vector<std::string> names;
    for (uint32_t i = 0; i < input_->visible_columns; ++i) {
      columns.push_back(column_of(source.scope.row, i));
      names.push_back(input_->columns[i].name);
    }
    if (routing_ != nullptr) {
      for_each_item(*routing_, [&](const ast::SelectItem& item) {
        columns.push_back(bind_routing(item.expr, source.scope));
        names.push_back(item.alias ? item.alias->text : column_name(item.expr));
        ++rules_.routing_columns;
      });
    }
    return project(std::move(source.rows), std::move(columns), names);
  }

  void finish() {
    const std::optional<uint32_t> arrival = plan_rows();
    const plan::Properties& properties = sink_.query->properties;
    if (key_ != nullptr) bind_key();
    if (!properties.append_only) {
      settle_unique_key(properties.keys);
      sink_.key = rules_.key;
    } else if (arrival) {
      sink_.key = {*arrival};
    } else if (!properties.frontiers.empty()) {
      sink_.key = {properties.frontiers.front().column};
    }
  }

 private:
  std::optional<uint32_t> plan_rows() {
    ViewPlan plan = optimize_view(bind_rows(), context_.catalog, {});
    sink_.query = std::move(plan.rows);
    sink_.columns = sink_.query->schema;
    sink_.visible_columns = input_->visible_columns;
    return plan.arrival;
  }

  Expr bind_routing(const ast::Expr& syntax, const Scope& scope) {
    Typed value = ExpressionBinder(context_, scope, {.name = "partition_by"}).bind(syntax);
    refuse_subqueries(value, "partition_by");
    if (!is_immutable(value.expr)) throw Error(sqlstate::kInvalidObjectDefinition, "an expression is not immutable");
    Expr routing = value.type() == TypeId::Unknown
                       ? assign(context_, std::move(value), {"", TypeId::Text}, "expression")
                       : std::move(value.expr);
    plan::walk(routing, [&](const Expr& part) {
      if (part.kind == Expr::Kind::Column) routed_by_.push_back(part.index);
    });
    return routing;
  }

  void bind_key() {
    std::vector<ast::Identifier> names;
    for_each_item(*key_, [&](const ast::SelectItem& item) {
      const auto* column = item.expr.as<ast::ColumnRef>();
      if (column == nullptr || column->names.size() != 1 || item.alias) {
        throw Error(sqlstate::kInvalidParameterValue, "expected the names of columns");
      }
      names.push_back({column->names.front(), key_->value_position});
    });
    rules_.key = find_columns(*input_, names);
  }

  /// The other system keeps one row for each key, and finds it by where the key is routed.
  void settle_unique_key(std::span<const std::vector<uint32_t>> unique_keys) {
    const auto is_visible = [&](const std::vector<uint32_t>& columns) {
      return std::ranges::all_of(columns, [&](uint32_t column) { return column < sink_.visible_columns; });
    };
    const auto lies_in_key = [&](const std::vector<uint32_t>& columns) {
      return std::ranges::all_of(columns, [&](uint32_t column) { return std::ranges::count(rules_.key, column) > 0; });
    };
    const auto known = std::ranges::find_if(unique_keys, is_visible);
    if (key_ == nullptr) {
      if (known != unique_keys.end()) rules_.key = *known;
    } else if (std::ranges::none_of(unique_keys, lies_in_key)) {
      throw error_at(key_->value_position, sqlstate::kInvalidColumnReference, "the key is not known to be unique in {}",
                     describe(*input_))
          .with_detail("Rows with the same key would overwrite and delete each other.")
          .with_hint(known != unique_keys.end()
                         ? fmt::format("Its rows are identified by {}.", names_of(*known))
                         : "Make the key unique with GROUP BY, DISTINCT ON or a primary key, or leave it out.");
    }
    if (!rules_.key.empty() && !lies_in_key(routed_by_)) {
      throw error_at(routing_->value_position, sqlstate::kInvalidColumnReference,
                     "partition_by of a relation whose rows change can use only the key: {}", names_of(rules_.key))
          .with_detail("Otherwise the changes of one key would lose their order.");
    }
  }

  std::string names_of(std::span<const uint32_t> columns) const {
    std::string names;
    for (const uint32_t column : columns) names += (names.empty() ? "" : ", ") + sink_.columns[column].name;
    return names;
  }

  Context& context_;
  Relation& sink_;
  SinkRules& rules_;
  const RelationPtr input_;
  const ast::Option* key_ = nullptr;
  const ast::Option* routing_ = nullptr;
  std::vector<uint32_t> routed_by_;
};

RelationPtr input_of(Context& context, const ast::QualifiedName& name) {
  RelationPtr input = context.relation(name);
  if (!input->is_stored()) {
    throw error_at(name.position, sqlstate::kWrongObjectType, "a sink cannot read \"{}\", which is not maintained",
                   input->name)
        .with_hint("It reads a stream, a table, or a view without materialized = false.");
  }
  context.definitions.note_use(name, input->id);
  return input;
}

}  // namespace

Node bind_sink(Context& context, const ast::CreateSink& syntax) {
  Relation sink;
  sink.sink = SinkRules{};
  SinkPlanner planner(context, sink, context.relation(syntax.input));
  for (const ast::Option& option : syntax.options) planner.take(option);
  return planner.bind_rows();
}

planned::ChangeCatalog plan_action(Context& context, const ast::CreateSink& syntax) {
  planned::ChangeCatalog create{.tag = "CREATE SINK"};
  std::optional<Relation> sink = new_relation(context, RelationKind::Sink, syntax.name, syntax.if_not_exists);
  if (!sink) return create;
  finish_connector(context, *sink);
  check_distinct(syntax.options);
  if (!names_connector(syntax.options)) {
    throw error_at(syntax.name.position, sqlstate::kInvalidObjectDefinition, "a sink needs a connector")
        .with_hint("Add WITH (connector = 'kafka', ...), or 'webhook', 'postgres' or 'file'.");
  }
  RelationPtr input = input_of(context, syntax.input);
  sink->sink = {.input = input->id, .outbox = sink->id + 1};
  SinkPlanner planner(context, *sink, std::move(input));
  for (const ast::Option& option : syntax.options) planner.take(option);
  planner.finish();

  sink->uses = context.definitions.uses();
  sink->bound_names = context.definitions.bound_names();
  create.names = sink->name;
  create.change.relations.push_back(std::move(*sink));
  return create;
}

}  // namespace freshet::planner
