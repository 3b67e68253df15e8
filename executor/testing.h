#pragma once

// Hand-built plans over bigint columns, and the means to run them as a view and as a plain SELECT.

#include <map>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "executor/query.h"
#include "executor/state/sharded_rows.h"
#include "functions/registry.h"

namespace freshet::testing {

using Row = std::vector<std::optional<int64_t>>;
using Bag = std::map<Row, int64_t>;
using Changes = std::vector<std::pair<Row, int64_t>>;

inline void add(Bag& bag, const Row& row, int64_t weight) {
  if ((bag[row] += weight) == 0) bag.erase(row);
}

inline codegen::Compiler& compiler() {
  static codegen::Compiler shared;
  return shared;
}

inline Schema bigints(size_t count) { return Schema(count, {.type = TypeId::Int64}); }
inline Value value_of(std::optional<int64_t> number) {
  return number ? Value::of(TypeId::Int64, *number) : Value(TypeId::Int64);
}
inline plan::Expr column(uint32_t index) { return plan::Expr::column(index, {.type = TypeId::Int64}); }
inline plan::Expr number(std::optional<int64_t> value) { return plan::Expr::constant(value_of(value)); }
inline plan::Expr call(std::string_view name, const plan::Expr& a, const plan::Expr& b) {
  return plan::Expr::call(*find_function(name, std::vector{a.type.id, b.type.id}), {a, b});
}

/// The column is bounded by the horizon of a relation.
inline plan::Frontier frontier(uint32_t column, RelationId relation) {
  return {column, {.kind = plan::Expr::Kind::Watermark, .type = TypeId::Timestamp, .index = relation}};
}

inline plan::Node scan(RelationId id, uint32_t width) {
  plan::Scan all{.relation = id};
  for (uint32_t i = 0; i < width; ++i) all.columns.push_back(i);
  return {all, {}, bigints(width)};
}
inline plan::Node project(const plan::Node& input, const std::vector<plan::Expr>& columns) {
  return {plan::Project{columns}, {input}, bigints(columns.size())};
}

/// The rows of a bag, with their weights.
inline plan::Node values(const Bag& bag, uint32_t width) {
  plan::Values counted;
  for (const auto& [row, weight] : bag) {
    auto& items = counted.rows.emplace_back();
    for (const auto& item : row) items.push_back(number(item));
    items.push_back(number(weight));
  }
  std::vector<plan::Expr> columns;
  for (uint32_t i = 0; i < width; ++i) columns.push_back(column(i));
  return project({plan::Repeat{width}, {{counted, {}, bigints(width + 1)}}, bigints(width + 1)}, columns);
}

/// Booleans count as 0 and 1.
inline void add(Bag& bag, const Batch& batch) {
  for (size_t i = 0; i < batch.size; ++i) {
    Row row;
    for (const Column& column : batch.columns) {
      if (column.nulls[i] != 0) {
        row.emplace_back();
      } else {
        row.emplace_back(column.type.id == TypeId::Bool ? int64_t{column.as<bool>()[i]} : column.as<int64_t>()[i]);
      }
    }
    add(bag, row, batch.weight(i));
  }
}

/// For a plan that scans nothing.
inline Bag select(const plan::Node& root, const std::function<void()>& check_cancelled = [] {}) {
  struct : RelationSource {
    const Catalog& catalog() const override { return empty; }
    void read(const Relation&, const RowRequest&, const BatchConsumer&) override {}
    Catalog empty;
  } nothing;
  Crew crew;
  Bag result;
  Query{.compiler = compiler(), .crew = crew, .check_cancelled = check_cancelled}.run(
      root, nothing, [&](const Batch& batch) { add(result, batch); });
  return result;
}

class TestView : private Receiver {
 public:
  explicit TestView(plan::Node root, size_t workers = 1, std::optional<int64_t> state_ttl = {})
      : root_(std::move(root)), pool_(workers), crew_(pool_), state_ttl_(state_ttl) {
    dataflow_.push_constants();
  }

  /// Runs one step, in which each worker pushes some of the changes to each relation.
  void step(const std::map<RelationId, Changes>& changes) {
    given = taken_back = 0;
    size_t total = 0;
    for (const auto& [id, list] : changes) total += list.size();
    crew_.each(total, [&](Worker& worker) {
      for (const Dataflow::Inlet& inlet : dataflow_.inlets()) {
        if (const auto list = changes.find(inlet.scan->relation); list != changes.end()) {
          push_share(worker, inlet, list->second);
        }
      }
    });
    dataflow_.finish({.progress = [&](RelationId id) { return Progress{horizons.at(id), horizons.at(id)}; }});
  }

  size_t stored_entries() const {
    size_t entries = 0;
    for (StateTable* table : context_.state) entries += table->size();
    return entries;
  }

  std::map<RelationId, int64_t> horizons{{plan::kClockId, 0}};  ///< And watermarks, at the end of the next step.
  Bag rows;
  std::map<std::string, int64_t> failures;  ///< Weights by input.
  size_t given = 0;                         ///< Changes in the last step.
  size_t taken_back = 0;                    ///< The negative ones among them.
  size_t largest_batch = 0;

 private:
  void push_share(Worker& worker, const Dataflow::Inlet& inlet, const Changes& changes) {
    std::vector<std::vector<Value>> share;
    std::vector<int64_t> weights;
    for (size_t i = worker.index(); i < changes.size(); i += crew_.size()) {
      auto& row = share.emplace_back();
      for (const auto& item : changes[i].first) row.push_back(value_of(item));
      weights.push_back(changes[i].second);
    }
    if (share.empty()) return;
    Arena arena;
    Batch batch = Batch::of_rows(bigints(share[0].size()), share, arena);
    batch.weights = weights.data();
    inlet.push(worker, batch);
  }

  void push(Worker& /*worker*/, const Batch& batch) override {
    const std::scoped_lock lock(mutex_);
    add(rows, batch);
    given += batch.size;
    for (size_t i = 0; i < batch.size; ++i) taken_back += batch.weight(i) < 0 ? 1 : 0;
    largest_batch = std::max(largest_batch, batch.size);
  }

  void record(const RowFailure& failure) {
    const std::scoped_lock lock(mutex_);
    if ((failures[failure.input] += failure.weight) == 0) failures.erase(failure.input);
  }

  plan::Node root_;
  ThreadPool pool_;
  Crew crew_;
  std::optional<int64_t> state_ttl_;
  std::mutex mutex_;
  FlowContext context_{.compiler = compiler(),
                       .crew = crew_,
                       .on_failure = [this](Worker&, const RowFailure& failure) { record(failure); },
                       .state_ttl = state_ttl_};
  Dataflow dataflow_{context_, root_, *this};
};

}  // namespace freshet::testing
