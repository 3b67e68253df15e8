#pragma once

// Derives a SetFunction from a plain C++ function `Generator<Columns...> f(A...)`. Both it and its Generator may throw.

#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <tuple>

#include "functions/signature.h"

namespace freshet::functions {

/// A row, or nothing at the end. A column that may be NULL is a std::optional or an Element.
template <class... Columns>
using NextRow = std::optional<std::tuple<Columns...>>;

/// Gives a row for each call. It may keep references to the arguments' long text, but not to the parameters.
template <class... Columns>
using Generator = std::function<NextRow<Columns...>(CallContext&)>;

/// Whether the last parameter is the name of a time zone, which the planner supplies.
enum class Zoned : bool { No, Yes };

template <class... Columns>
class GeneratedRows final : public SetFunction::Rows {
 public:
  explicit GeneratedRows(Generator<Columns...> generator) : generator_(std::move(generator)) {}

  Outcome next(CallContext& context, const Batch& out, size_t row) noexcept override {
    return catching(context, [&] {
      const NextRow<Columns...> values = generator_(context);
      if (!values) return Outcome::Null;
      const Column* column = out.columns.data();
      const auto set = [&](const auto& value) {
        Decimal room;  // The widest datum.
        (column++)->set(row, store(&room, value) == Outcome::Value ? &room : nullptr, *context.arena);
      };
      std::apply([&](const Columns&... value) { (set(value), ...); }, *values);
      return Outcome::Value;
    });
  }

 private:
  Generator<Columns...> generator_;
};

template <auto F, class... Columns, class... A>
SetFunction describe_set_function(Generator<Columns...> (*)(A...), std::string_view name,
                                  std::initializer_list<std::string_view> columns, Zoned zoned) {
  SetFunction function{.name = std::string(name), .parameters = {kTypeOf<std::remove_cvref_t<A>>...}};
  function.zoned = zoned == Zoned::Yes;
  if (function.zoned) function.parameters.pop_back();
  const std::string_view* column = columns.begin();
  function.columns = {Field{std::string(*column++), kTypeOf<Columns>, kReturns<Columns>.nullable}...};
  function.open = [](CallContext& context, const void* const* arguments) noexcept {
    std::unique_ptr<SetFunction::Rows> rows;
    catching(context, [&] {
      const std::tuple<std::remove_cvref_t<A>...> loaded{load<std::remove_cvref_t<A>>(*arguments++)...};
      rows = std::make_unique<GeneratedRows<Columns...>>(std::apply(F, loaded));
      return Outcome::Value;
    });
    return rows;
  };
  return function;
}

}  // namespace freshet::functions
