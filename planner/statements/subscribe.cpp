#include "planner/statements/subscribe.h"

#include <charconv>

#include "planner/statements/options.h"
#include "planner/statements/writes/copy_options.h"

namespace freshet::planner {
namespace {

RelationPtr subscribed_relation(Context& context, const ast::QualifiedName& name) {
  RelationPtr relation = context.relation(name);
  const auto refusal = [&](std::string_view what, std::string hint) {
    return error_at(name.position, sqlstate::kWrongObjectType, "cannot subscribe to \"{}\", which is {}",
                    relation->name, what)
        .with_hint(std::move(hint));
  };
  if (relation->kind == RelationKind::System) throw refusal("a system relation", "Read it with SELECT.");
  if (relation->kind == RelationKind::NamedQuery) {
    throw refusal("not maintained", "Create the view without materialized = false.");
  }
  if (relation->versions_of) throw refusal("part of a table", "Subscribe to the table.");
  context.note_access(*relation, planned::Access::Kind::Select);
  return relation;
}

uint64_t epoch_of(const ast::Option& option) {
  const std::string& text = text_of(option);
  uint64_t epoch = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), epoch);
  if (failure == std::errc() && end == text.data() + text.size()) return epoch;
  throw error_at(option.value_position, sqlstate::kInvalidParameterValue, R"(invalid value for option "after": "{}")",
                 text)
      .with_hint("Write the epoch of the last progress row that was received.");
}

}  // namespace

planned::Subscribe plan_action(Context& context, const ast::Subscribe& syntax) {
  planned::Subscribe plan{.relation = subscribed_relation(context, syntax.relation)};
  check_distinct(syntax.options);
  const ast::Option* snapshot = nullptr;
  for (const ast::Option& option : syntax.options) {
    if (option.name.text == "snapshot") {
      snapshot = &option;
    } else if (option.name.text == "progress") {
      plan.progress = boolean_of(option);
    } else if (option.name.text == "after") {
      plan.after = epoch_of(option);
    } else {
      throw unknown_option(option, "The options of SUBSCRIBE are snapshot, progress and after.");
    }
  }
  plan.snapshot = snapshot != nullptr ? boolean_of(*snapshot) : !plan.after;
  if (snapshot != nullptr && plan.snapshot && plan.after) {
    throw error_at(snapshot->name.position, sqlstate::kInvalidParameterValue,
                   "a subscription cannot both start from a snapshot and resume after an epoch")
        .with_hint("Leave out one of the two options.");
  }

  plan.columns = {{"epoch", TypeId::Int64, false}, {"diff", TypeId::Int64, false}};
  for (uint32_t i = 0; i < plan.relation->visible_columns; ++i) {
    plan.columns.emplace_back(plan.relation->columns[i]).nullable |= plan.progress;
  }
  return plan;
}

planned::Subscribe plan_copy_subscription(Context& context, const ast::Copy& syntax) {
  planned::Subscribe plan = plan_action(context, syntax.subscribe.value());
  plan.copy = bind_copy_options(syntax, plan.columns);
  return plan;
}

}  // namespace freshet::planner
