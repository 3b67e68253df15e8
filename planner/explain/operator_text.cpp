#include "planner/explain/operator_text.h"

#include <fmt/core.h>

#include <cstdlib>
#include <functional>

#include "planner/algebra/nodes.h"
#include "planner/explain/expression_text.h"

namespace freshet::planner {
namespace {

using plan::Frame;
using plan::Join;

/// In the order of their enumerators.
constexpr std::string_view kJoinNames[] = {"Inner", "Left", "Full", "Semi", "Anti", "Mark"};
constexpr std::string_view kWindowFunctions[] = {"",           "row_number", "rank", "dense_rank", "percent_rank",
                                                 "cume_dist",  "ntile",      "lag",  "lead",       "first_value",
                                                 "last_value", "nth_value"};
constexpr std::string_view kFrameUnits[] = {"ROWS", "RANGE", "GROUPS"};
constexpr std::string_view kExclusions[] = {"", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP", " EXCLUDE TIES"};
constexpr std::string_view kMatchRows[] = {"one row a match", "all rows", "all rows, but no empty matches",
                                           "all rows, unmatched ones too"};
constexpr std::string_view kMatchSkips[] = {"past the last row", "to the next row", "to the first ", "to the last "};

std::string_view name_in(std::span<const std::string_view> names, auto kind) {
  return names[static_cast<size_t>(kind)];
}
std::string listed(const Texts& texts) { return join(texts, ", ", std::identity()); }

std::string duration_text(int64_t micros, const Catalog& catalog) {
  return expression_text(Expr::constant(Value::of(TypeId::Interval, Interval{.micros = micros})), {}, catalog);
}

struct Describer {
  const Catalog& catalog;
  const Node& node;
  const Texts& input;

  std::string text(const Expr& expr) const { return expression_text(expr, input, catalog); }

  /// The columns, with the names that they get.
  std::string with_names(const Texts& columns, size_t first) const {
    Texts texts;
    for (size_t i = first; i < columns.size(); ++i) {
      const std::string name = node.schema[i].name == "?column?" ? "" : name_text(node.schema[i].name);
      texts.push_back(name.empty() || is_called(columns[i], name) ? columns[i] : columns[i] + " AS " + name);
    }
    return texts.empty() ? "" : ": " + listed(texts);
  }

  Texts first_labels(size_t count) const { return {input.begin(), input.begin() + static_cast<ptrdiff_t>(count)}; }

  std::string labels_of(const std::vector<uint32_t>& columns) const {
    return join(columns, ", ", [&](uint32_t column) { return input[column]; });
  }

  std::string order_text(const std::vector<plan::SortKey>& order) const {
    return join(order, ", ", [&](const plan::SortKey& key) {
      const char* nulls = key.nulls_first == key.descending ? "" : key.nulls_first ? " NULLS FIRST" : " NULLS LAST";
      return input[key.column] + (key.descending ? " DESC" : "") + nulls;
    });
  }

  std::string partitions_text(const std::vector<uint32_t>& partition, const std::vector<plan::SortKey>& order) const {
    return (partition.empty() ? "" : " for each " + labels_of(partition)) +
           (order.empty() ? "" : " ordered by " + order_text(order));
  }

  std::string call_text(const plan::AggregateCall& call) const {
    using enum plan::AggregateCall::Kind;
    const std::string argument = call.argument ? input[*call.argument] : "*";
    const char* distinct = call.distinct ? "DISTINCT " : "";
    if (call.kind != Collect) {
      const std::string name = call.kind == Accumulate ? call.accumulator->name : call.kind == Min ? "min" : "max";
      return fmt::format("{}({}{})", name, distinct, argument);
    }
    return fmt::format("{}({}{}{}){}", call.collector->name, distinct, labels_of(call.collected),
                       call.order.empty() ? "" : " ORDER BY " + order_text(call.order),
                       call.argument ? " FILTER (WHERE " + argument + ")" : "");
  }

  std::string edge_text(const Frame::Edge& edge) const {
    using enum Frame::Edge::Kind;
    if (edge.kind == CurrentRow) return "CURRENT ROW";
    if (edge.limit) return input[*edge.limit];
    const bool unbounded = edge.kind == UnboundedPreceding || edge.kind == UnboundedFollowing;
    return (unbounded ? "UNBOUNDED" : std::to_string(edge.offset)) +
           (edge.kind < CurrentRow ? " PRECEDING" : " FOLLOWING");
  }

  std::string call_text(const plan::WindowCall& call) const {
    const std::string function =
        call.kind == plan::WindowCall::Kind::Aggregate
            ? call_text(call.aggregate)
            : fmt::format("{}({})", name_in(kWindowFunctions, call.kind), labels_of(call.arguments));
    const Frame& frame = call.frame;
    if (frame == Frame()) return function;
    return fmt::format("{} OVER ({} BETWEEN {} AND {}{})", function, name_in(kFrameUnits, frame.unit),
                       edge_text(frame.start), edge_text(frame.end), name_in(kExclusions, frame.exclusion));
  }

  std::string lookup_text(const plan::Scan& op, const Relation& relation) const {
    const std::vector<uint32_t>& order = op.index ? relation.indexes[*op.index].columns : relation.key;
    Texts tests;
    const auto add = [&](size_t column, std::string_view symbol, const Expr& value) {
      tests.push_back(fmt::format("{} {} {}", name_text(relation.columns[order[column]].name), symbol, text(value)));
    };
    for (size_t i = 0; i < op.key.size(); ++i) add(i, "=", op.key[i]);
    if (op.any_of) add(op.key.size(), "= ANY", *op.any_of);
    if (op.lower) add(op.key.size(), op.lower->inclusive ? ">=" : ">", op.lower->value);
    if (op.upper) add(op.key.size(), op.upper->inclusive ? "<=" : "<", op.upper->value);
    if (tests.empty()) return "";
    return fmt::format(" by {} {}", op.index ? "index " + name_text(relation.indexes[*op.index].name) : "key",
                       listed(tests));
  }

  Description operator()(const plan::Scan& op) const {
    const RelationPtr relation = catalog.find(op.relation);
    Texts columns;
    for (const uint32_t planned : op.columns) {
      const uint32_t column = op.place_of(planned, relation->columns.size());
      const std::string& name = relation->columns[column].name;
      columns.push_back(!name.empty()                 ? name_text(name)
                        : column == relation->arrival ? "arrival()"
                                                      : fmt::format("#{}", column + 1));
    }
    return {fmt::format("Scan {} {}{}{}", kind_name(relation->kind), name_text(relation->name),
                        lookup_text(op, *relation), with_names(columns, 0)),
            columns};
  }

  Description operator()(const plan::Values& op) const {
    Description result{.columns = numbered_columns(node.schema.size())};
    for (size_t i = 0; op.rows.size() == 1 && i < node.schema.size(); ++i) result.columns[i] = text(op.rows[0][i]);
    result.title = fmt::format("Values, {} row{}{}", op.rows.size(), op.rows.size() == 1 ? "" : "s",
                               with_names(result.columns, 0));
    return result;
  }

  Description operator()(const plan::Filter& op) const { return {"Filter: " + text(op.condition), input}; }

  Description operator()(const plan::Project& op) const {
    Texts columns;
    for (const Expr& column : op.columns) columns.push_back(text(column));
    return {"Project" + with_names(columns, 0), columns};
  }

  Description operator()(const plan::Aggregate& op) const {
    Texts columns = first_labels(op.key_count);
    const std::string title = columns.empty() ? "Aggregate" : "Aggregate by " + listed(columns);
    for (const plan::AggregateCall& call : op.calls) columns.push_back(call_text(call));
    return {title + with_names(columns, op.key_count), columns};
  }

  Description operator()(const plan::Hold& op) const {
    const char* moment = op.until == plan::Hold::Until::Horizon ? "final" : "complete";
    return {fmt::format("Hold until {} is {}", input[op.frontier.column], moment), input};
  }

  Description operator()(const plan::Sort& op) const {
    Texts parts;
    if (!op.keys.empty()) parts.push_back(order_text(op.keys));
    if (op.limit) parts.push_back("limit " + text(*op.limit));
    if (op.offset) parts.push_back("offset " + text(*op.offset));
    return {(op.keys.empty() ? "Take: " : "Sort: ") + listed(parts), input};
  }

  Description operator()(const Join& op) const {
    const size_t width = node.inputs[0].schema.size();
    const auto compared = [&](const auto& pair, std::string_view symbol) {
      return fmt::format("{} {} {}", input[pair.left], symbol, input[width + pair.right]);
    };
    Texts tests;
    for (const Join::Key& key : op.keys) tests.push_back(compared(key, key.nulls_equal ? "IS NOT DISTINCT FROM" : "="));
    for (const Join::Range& range : op.ranges) {
      tests.push_back(compared(range, std::string(range.left_is_less ? "<" : ">") + (range.or_equal ? "=" : "")));
    }
    Description result{fmt::format("{} join {}{}", name_in(kJoinNames, op.kind),
                                   tests.empty() ? "of all pairs" : "by " + listed(tests),
                                   op.condition ? " where " + text(*op.condition) : ""),
                       first_labels(op.kind == Join::Kind::Mark ? width : node.schema.size())};
    if (op.kind == Join::Kind::Mark) result.columns.push_back(fmt::format("matched#{}", width + 1));
    return result;
  }

  Description operator()(const plan::Union& /*op*/) const {
    return {"Union all", numbered_columns(node.schema.size())};
  }
  Description operator()(const plan::Repeat& op) const { return {"Repeat: " + input[op.count] + " times", input}; }

  Description operator()(const plan::With& op) const {
    return {fmt::format("Share the first input as rows {}", op.id),
            {input.end() - std::ssize(node.schema), input.end()}};
  }

  Description operator()(const plan::Recursive& op) const {
    return {fmt::format("Recursive union{} as rows {}", op.distinct ? "" : " all", op.id),
            numbered_columns(node.schema.size())};
  }

  Description operator()(const plan::Reference& op) const {
    Texts columns;
    for (const uint32_t column : op.columns) columns.push_back(input[column]);
    return {fmt::format("Read rows {}{}", op.id, with_names(columns, 0)), columns};
  }

  Description operator()(const plan::Expand& op) const {
    Texts calls;
    Texts columns = input;
    for (const plan::Expand::Call& call : op.calls) {
      calls.push_back(fmt::format("{}({})", call.function->name, labels_of(call.arguments)));
      columns.insert(columns.end(), call.function->columns.size(), calls.back());
    }
    if (op.ordinality) columns.emplace_back("ordinality");
    return {"Expand: " + listed(calls) + (op.ordinality ? " WITH ORDINALITY" : ""), columns};
  }

  Description operator()(const plan::Window& op) const {
    Texts columns = input;
    for (const plan::WindowCall& call : op.calls) columns.push_back(call_text(call));
    return {"Window" + partitions_text(op.partition, op.order) + with_names(columns, input.size()), columns};
  }

  Description operator()(const plan::TopN& op) const {
    const std::string number = fmt::format("{}()", name_in(kWindowFunctions, op.numbering));
    Description result{fmt::format("Top {}{}{}: {}", op.limit ? std::to_string(*op.limit) : "rows",
                                   op.offset > 0 ? fmt::format(" after {}", op.offset) : "",
                                   partitions_text(op.partition, op.order), number),
                       input};
    if (op.numbered) result.columns.push_back(number);
    return result;
  }

  std::string windows_text(const plan::Windowing& windowing) const {
    using enum plan::Windowing::Unit;
    const auto length = [&](int64_t units) {
      if (windowing.unit == Microseconds) return duration_text(units, catalog);
      return fmt::format("{} {}{}", units, windowing.unit == Days ? "day" : "month", units == 1 ? "" : "s");
    };
    const std::string& time = input[windowing.time];
    if (windowing.kind == plan::Windowing::Kind::Session) {
      return fmt::format("sessions of {} with a gap of {}", time, length(windowing.size));
    }
    return fmt::format("{} windows of {}, size {}, step {}{}",
                       windowing.kind == plan::Windowing::Kind::Hop ? "hopping" : "cumulating", time,
                       length(windowing.size), length(windowing.step),
                       windowing.offset == 0 ? "" : ", offset " + duration_text(windowing.offset, catalog));
  }

  static Texts with_bounds(Texts columns) {
    columns.insert(columns.end(), {"window_start", "window_end"});
    return columns;
  }

  Description operator()(const plan::Windows& op) const {
    return {"Assign " + windows_text(op.windowing) + partitions_text(op.partition, {}), with_bounds(input)};
  }

  Description operator()(const plan::WindowAggregate& op) const {
    const Texts keys = first_labels(op.key_count);
    Texts columns = with_bounds(keys);
    for (const plan::AggregateCall& call : op.calls) columns.push_back(call_text(call));
    return {fmt::format("Aggregate by {}{}{}{}", listed(keys), keys.empty() ? "" : " and ", windows_text(op.windowing),
                        with_names(columns, op.key_count + 2)),
            columns};
  }

  /// For a temporal or a lookup join.
  std::string pairing_text(const auto& op, std::string_view kind, std::string_view moment) const {
    const size_t width = node.inputs[0].schema.size();
    const std::string keys = join(
        op.keys, ", ", [&](const plan::JoinKey& key) { return input[key.left] + " = " + input[width + key.right]; });
    return fmt::format("{} {} join {} as of {}{}", op.outer ? "Left" : "Inner", kind,
                       keys.empty() ? "of all pairs" : "by " + keys, moment,
                       op.condition ? " where " + text(*op.condition) : "");
  }

  Description operator()(const plan::TemporalJoin& op) const {
    return {pairing_text(op, "temporal", input[op.left_time]), input};
  }
  Description operator()(const plan::LookupJoin& op) const { return {pairing_text(op, "lookup", "arrival"), input}; }

  Description operator()(const plan::ClockFilter& op) const {
    return {
        "Clock filter:" + (op.from ? " from " + input[*op.from] : "") + (op.until ? " until " + input[*op.until] : ""),
        input};
  }

  /// `slots` has the texts of those that an aggregate's arguments read.
  std::string slot_text(const plan::Match& op, const plan::Slot& slot, const Texts& slots) const {
    using enum plan::Slot::Kind;
    if (slot.kind == MatchNumber) return "match_number()";
    if (slot.kind == RowTime) return "match_rowtime()";
    const std::string variables = join(slot.variables, "|", [&](uint32_t i) { return op.variables[i].name; });
    std::string value;
    if (slot.kind == Aggregate) {
      Texts arguments;
      for (const Expr& argument : slot.arguments) arguments.push_back(expression_text(argument, slots, catalog));
      value = Describer{catalog, node, arguments}.call_text(slot.call) + (variables.empty() ? "" : " of " + variables);
    } else {
      value = slot.kind == Classifier ? "classifier(" + variables + ")"
                                      : (variables.empty() ? "" : variables + ".") + input[slot.column];
    }
    if (slot.first || slot.offset > 0) {
      value = fmt::format("{}({}{})", slot.first ? "first" : "last", value,
                          slot.offset > 0 ? fmt::format(", {}", slot.offset) : "");
    }
    if (slot.shift != 0)
      value = fmt::format("{}({}, {})", slot.shift < 0 ? "prev" : "next", value, std::abs(slot.shift));
    return slot.final ? "final " + value : value;
  }

  Description operator()(const plan::Match& op) const {
    Texts slots(op.slots.size());
    for (const bool aggregates : {false, true}) {
      for (size_t i = 0; i < slots.size(); ++i) {
        if ((op.slots[i].kind == plan::Slot::Kind::Aggregate) == aggregates)
          slots[i] = slot_text(op, op.slots[i], slots);
      }
    }
    Description result;
    for (const uint32_t column : op.passed) result.columns.push_back(input[column]);
    for (const Expr& measure : op.measures) result.columns.push_back(expression_text(measure, slots, catalog));
    result.title = fmt::format("Match ({}){}{}{}", plan::pattern_text(op),
                               op.within ? " within " + duration_text(*op.within, catalog) : "",
                               partitions_text(op.partition, op.order), with_names(result.columns, op.passed.size()));
    result.details.push_back(fmt::format("gives: {}; then skips {}{}", name_in(kMatchRows, op.rows),
                                         name_in(kMatchSkips, op.skip), op.skip_name));
    for (const plan::Match::Variable& variable : op.variables) {
      if (!variable.condition) continue;
      result.details.push_back(
          fmt::format("define {}: {}", variable.name, expression_text(*variable.condition, slots, catalog)));
    }
    result.details.emplace_back("automaton:");
    for (const std::string& state : plan::automaton_text(op)) result.details.push_back("  " + state);
    return result;
  }
};

}  // namespace

Texts numbered_columns(size_t count) {
  Texts columns;
  for (size_t i = 1; i <= count; ++i) columns.push_back(fmt::format("column{}", i));
  return columns;
}

Description describe(const Node& node, const Texts& input, const Catalog& catalog) {
  return std::visit(Describer{catalog, node, input}, node.op);
}

}  // namespace freshet::planner
