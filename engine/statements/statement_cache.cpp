#include "engine/statements/statement_cache.h"

#include <algorithm>
#include <utility>

#include "functions/text_form.h"

namespace freshet {
namespace {

/// Bounds the search among plans that differ only in their zone, or in literals which are no parameters.
constexpr size_t kMaxPlansOfOneShape = 16;

}  // namespace

PlanPtr StatementCache::find(const Fingerprint& text, uint64_t catalog_version, const SessionFacts& session) {
  const std::scoped_lock lock(mutex_);
  if (catalog_version != catalog_version_) return nullptr;
  const auto matches = [&](const auto& fixed) { return text.literals[fixed.first].text == fixed.second; };
  for (auto [found, end] = by_shape_.equal_range(text.shape); found != end; ++found) {
    if (found->second->session != session || !std::ranges::all_of(found->second->fixed_literals, matches)) continue;
    items_.splice(items_.begin(), items_, found->second);
    return items_.front().plan;
  }
  return nullptr;
}

void StatementCache::add(const Fingerprint& text, const SessionFacts& session, PlanPtr plan) {
  const uint64_t catalog_version = plan->catalog_version;
  std::vector<bool> lifted(text.literals.size());
  for (const planned::Parameter& parameter : plan->statement.parameters) lifted[parameter.literal] = true;
  Item item{.shape = text.shape, .session = session, .plan = std::move(plan)};
  for (uint32_t i = 0; i < lifted.size(); ++i) {
    if (!lifted[i]) item.fixed_literals.emplace_back(i, text.literals[i].text);
  }

  const std::scoped_lock lock(mutex_);
  if (catalog_version < catalog_version_) return;
  if (std::exchange(catalog_version_, catalog_version) != catalog_version) {
    by_shape_.clear();
    items_.clear();
  }
  if (by_shape_.count(text.shape) >= kMaxPlansOfOneShape) erase(by_shape_.find(text.shape)->second);
  if (items_.size() >= kMaxPlans) erase(std::prev(items_.end()));
  items_.push_front(std::move(item));
  by_shape_.emplace(items_.front().shape, items_.begin());
}

void StatementCache::erase(Items::iterator item) {
  auto found = by_shape_.equal_range(item->shape).first;
  while (found->second != item) ++found;
  by_shape_.erase(found);
  items_.erase(item);
}

std::vector<Value> parameter_values(const planned::Statement& plan, const Fingerprint& text,
                                    std::string_view time_zone) {
  std::vector<Value> values;
  values.reserve(plan.parameters.size());
  for (const planned::Parameter& parameter : plan.parameters) {
    const Fingerprint::Literal& literal = text.literals[parameter.literal];
    try {
      values.push_back(parse_value(parameter.type, literal.text, time_zone));
    } catch (Error& error) {
      throw std::move(error).at(literal.position);
    }
  }
  return values;
}

}  // namespace freshet
