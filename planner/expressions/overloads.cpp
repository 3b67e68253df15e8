#include "planner/expressions/overloads.h"

#include <algorithm>

#include "functions/registry.h"
#include "planner/algebra/expressions.h"

namespace freshet::planner {
namespace {

/// Narrows the candidates step by step. No step but the first leaves none.
class Contest {
 public:
  Contest(std::span<const Signature> candidates, Signature arguments) : candidates_(candidates), arguments_(arguments) {
    for (size_t i = 0; i < candidates.size(); ++i) {
      if (!is_variadic(candidates[i]) && std::ranges::equal(arguments, candidates[i], converts_implicitly))
        left_.push_back(i);
    }
  }

  std::vector<size_t> decide() && {
    keep_most([](TypeId argument, TypeId parameter) { return argument == parameter; });
    keep_most([](TypeId argument, TypeId parameter) {
      return argument == parameter || (is_preferred(parameter) && category_of(parameter) == category_of(argument));
    });
    guess_categories_of_unknowns();
    assume_unknowns_are_like_the_rest();
    return std::move(left_);
  }

 private:
  void keep(const auto& fits) {
    const auto misfit = [&](size_t candidate) { return !fits(candidates_[candidate]); };
    if (!std::ranges::all_of(left_, misfit)) std::erase_if(left_, misfit);
  }

  void keep_most(const auto& matches) {
    const auto score = [&](Signature parameters) {
      size_t count = 0;
      for (size_t i = 0; i < parameters.size(); ++i) count += matches(arguments_[i], parameters[i]) ? 1 : 0;
      return count;
    };
    size_t best = 0;
    for (const size_t candidate : left_) best = std::max(best, score(candidates_[candidate]));
    keep([&](Signature parameters) { return score(parameters) == best; });
  }

  /// String if any candidate takes one there, since the literal looks like one; otherwise what they all agree on.
  std::optional<TypeCategory> category_at(size_t i) const {
    const auto takes = [&](TypeCategory category) {
      return std::ranges::count_if(left_, [&](size_t c) { return category_of(candidates_[c][i]) == category; });
    };
    if (takes(TypeCategory::String) > 0) return TypeCategory::String;
    const TypeCategory first = category_of(candidates_[left_[0]][i]);
    return takes(first) == std::ssize(left_) ? std::optional(first) : std::nullopt;
  }

  void guess_categories_of_unknowns() {
    struct Guess {
      size_t argument;
      TypeCategory category;
      bool preferred;
    };
    std::vector<Guess> guesses;
    for (size_t i = 0; i < arguments_.size() && left_.size() > 1; ++i) {
      if (arguments_[i] != TypeId::Unknown) continue;
      const std::optional<TypeCategory> category = category_at(i);
      if (!category) return;
      const bool preferred = std::ranges::any_of(left_, [&](size_t c) {
        return category_of(candidates_[c][i]) == category && is_preferred(candidates_[c][i]);
      });
      guesses.push_back({i, *category, preferred});
    }
    keep([&](Signature parameters) {
      return std::ranges::all_of(guesses, [&](const Guess& guess) {
        const TypeId parameter = parameters[guess.argument];
        return category_of(parameter) == guess.category && (!guess.preferred || is_preferred(parameter));
      });
    });
  }

  void assume_unknowns_are_like_the_rest() {
    TypeId known = TypeId::Unknown;
    for (const TypeId argument : arguments_) {
      if (argument == TypeId::Unknown) continue;
      if (known != TypeId::Unknown && argument != known) return;
      known = argument;
    }
    keep([&](Signature parameters) {
      return std::ranges::all_of(parameters, [&](TypeId parameter) { return converts_implicitly(known, parameter); });
    });
  }

  std::span<const Signature> candidates_;
  Signature arguments_;
  std::vector<size_t> left_;
};

}  // namespace

TypeCategory category_of(TypeId type) {
  switch (type) {
    case TypeId::Bool:
      return TypeCategory::Boolean;
    case TypeId::Int16:
    case TypeId::Int32:
    case TypeId::Int64:
    case TypeId::Float32:
    case TypeId::Float64:
    case TypeId::Numeric:
      return TypeCategory::Number;
    case TypeId::Text:
    case TypeId::Varchar:
      return TypeCategory::String;
    case TypeId::Date:
    case TypeId::Time:
    case TypeId::Timestamp:
    case TypeId::TimestampTz:
      return TypeCategory::DateTime;
    case TypeId::Interval:
      return TypeCategory::Timespan;
    case TypeId::Unknown:
      return TypeCategory::Unknown;
    default:
      return is_array(type) ? TypeCategory::Array : TypeCategory::Other;
  }
}

bool is_preferred(TypeId type) {
  using enum TypeId;
  return type == Bool || type == Float64 || type == Text || type == TimestampTz || type == Interval ||
         type == array_of(Text);
}

bool converts_implicitly(TypeId from, TypeId to) {
  if (from == TypeId::Unknown || as_parameter(from) == as_parameter(to)) return true;
  const Cast* cast = find_cast(from, to);
  return cast != nullptr && cast->context == CastContext::Implicit;
}

std::vector<size_t> best_overloads(std::span<const Signature> candidates, Signature arguments) {
  std::vector<size_t> best = Contest(candidates, arguments).decide();
  if (!best.empty()) return best;
  for (size_t i = 0; i < candidates.size(); ++i) {
    if (!is_variadic(candidates[i])) continue;
    const Signature fixed = candidates[i].first(candidates[i].size() - 1);
    if (arguments.size() < fixed.size()) continue;
    if (std::ranges::equal(arguments.first(fixed.size()), fixed, converts_implicitly)) best.push_back(i);
  }
  return best;
}

}  // namespace freshet::planner
