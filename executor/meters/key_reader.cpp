#include "executor/meters/key_reader.h"

#include <algorithm>

#include "common/overloaded.h"
#include "executor/rows.h"
#include "plan/evaluate.h"

namespace freshet {
namespace {

struct Placement {
  std::string name;
  std::vector<uint32_t> key;
};

/// An empty key sends all rows to one worker, which is the worst skew. Aggregates with none combine where the rows are.
std::optional<Placement> placement_of(const plan::Node& node, size_t side) {
  using Found = std::optional<Placement>;
  const auto grouped = [](uint32_t count) { return count > 0 ? Found({"Aggregate", first_columns(count)}) : Found(); };
  const auto joined = [&](const std::vector<plan::JoinKey>& keys) -> Found {
    Placement placement{side == 0 ? "Join, left input" : "Join, right input"};
    for (const plan::JoinKey& key : keys) placement.key.push_back(side == 0 ? key.left : key.right);
    return placement;
  };
  const auto in_sessions = [](const plan::Windows& op) {
    return op.windowing.kind == plan::Windowing::Kind::Session ? Found({"Assign sessions", op.partition}) : Found();
  };
  return std::visit(Overloaded{[&](const plan::Aggregate& op) { return grouped(op.key_count); },
                               [&](const plan::WindowAggregate& op) { return grouped(op.key_count); },
                               [&](const plan::Join& op) { return joined(op.keys); },
                               [&](const plan::TemporalJoin& op) { return joined(op.keys); },
                               [&](const plan::LookupJoin& op) { return joined(op.keys); },
                               [](const plan::Window& op) { return Found({"Window", op.partition}); },
                               [](const plan::TopN& op) { return Found({"Top N", op.partition}); },
                               [](const plan::Match& op) { return Found({"Match", op.partition}); }, in_sessions,
                               [](const auto&) { return Found(); }},
                    node.op);
}

plan::Expr over_parameters(plan::Expr expr, std::vector<bool>& needed) {
  plan::walk(expr, [&](plan::Expr& part) {
    if (part.kind != plan::Expr::Kind::Column) return;
    part.kind = plan::Expr::Kind::Parameter;
    needed[part.index] = true;
  });
  return expr;
}

}  // namespace

std::optional<KeyReader> KeyReader::of(const plan::Node& node, size_t side, const plan::Node& source) {
  std::optional<Placement> placement = placement_of(node, side);
  if (!placement) return std::nullopt;
  KeyReader reader;
  reader.place_ = std::move(placement->name);
  reader.key_ = std::move(placement->key);
  std::vector<bool>& needed = reader.needed_;
  needed.resize(node.inputs[side].schema.size());
  for (const uint32_t column : reader.key_) needed[column] = true;

  for (const plan::Node* fused = &node.inputs[side]; fused != &source; fused = fused->inputs.data()) {
    Stage& stage = reader.stages_.emplace_back();
    if (const auto* filter = std::get_if<plan::Filter>(&fused->op)) {
      stage.condition = over_parameters(filter->condition, needed);
      continue;
    }
    const std::vector<plan::Expr>& columns = std::get<plan::Project>(fused->op).columns;
    std::vector<bool> needed_below(fused->inputs[0].schema.size());
    stage.columns.resize(columns.size());
    for (size_t i = 0; i < columns.size(); ++i) {
      if (needed[i]) stage.columns[i] = over_parameters(columns[i], needed_below);
    }
    needed = std::move(needed_below);
  }
  std::ranges::reverse(reader.stages_);
  return reader;
}

std::optional<std::vector<Value>> KeyReader::read(const Batch& batch, size_t row) const {
  std::vector<Value> values(needed_.size());
  for (size_t i = 0; i < values.size(); ++i) {
    if (needed_[i]) values[i] = batch.value(row, i);
  }
  try {
    for (const Stage& stage : stages_) {
      if (stage.condition) {
        const Value passes = plan::evaluate(*stage.condition, {values});
        if (passes.is_null() || !passes.as<bool>()) return std::nullopt;
        continue;
      }
      std::vector<Value> projected(stage.columns.size());
      for (size_t i = 0; i < projected.size(); ++i) {
        if (const auto& column = stage.columns[i]) projected[i] = plan::evaluate(*column, {values});
      }
      values = std::move(projected);
    }
  } catch (const Error&) {
    return std::nullopt;  // The operator reports it.
  }
  std::vector<Value> key;
  key.reserve(key_.size());
  for (const uint32_t column : key_) key.push_back(values[column]);
  return key;
}

}  // namespace freshet
