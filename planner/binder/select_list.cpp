#include "planner/binder/select_list.h"

#include <algorithm>
#include <charconv>

#include "planner/binder/grouping.h"

namespace freshet::planner {
namespace {

void append(SelectList& list, Typed value) {
  if (list.columns.size() == kMaxResultColumns) {
    throw error_at(value.position, sqlstate::kTooManyColumns, "target lists can have at most {} entries",
                   kMaxResultColumns);
  }
  list.columns.push_back(std::move(value));
}

/// The number that `item` is. None if it is no literal; any other literal is an error.
std::optional<int32_t> ordinal(const ast::Expr& item, std::string_view clause) {
  const auto* sign = item.as<ast::Operator>();
  const bool negative = sign != nullptr && sign->name == "-" && item.operands.size() == 1;
  const auto* literal = (negative ? item.operands[0] : item).as<ast::Literal>();
  if (literal == nullptr) return std::nullopt;
  const std::string& text = literal->text;
  int32_t number = 0;
  if (literal->kind != ast::Literal::Kind::Integer ||
      std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc()) {
    throw error_at(item.position, sqlstate::kSyntaxError, "non-integer constant in {}", clause);
  }
  return negative ? -number : number;
}

/// The columns of an item that has several, or none if it is a plain value.
std::optional<NamedValues> expand_item(ExpressionBinder& binder, const ast::SelectItem& item) {
  const ast::Expr& syntax = item.expr;
  if (const auto* star = syntax.as<ast::Star>()) return binder.bind_star(*star, syntax.position);
  if (const auto* field = syntax.as<ast::FieldSelect>(); field != nullptr && field->name.empty()) {
    return binder.bind_fields(syntax.operands[0]);
  }
  const auto* function = syntax.as<ast::Call>();
  if (function == nullptr || !is_record_function(*function)) return std::nullopt;
  NamedValues fields = binder.bind_fields(syntax);
  for (auto& [_, name] : fields) name.insert(0, field_prefix(item.alias ? item.alias->text : function->name.name));
  return fields;
}

}  // namespace

const std::string* bare_name(const ast::Expr& syntax) {
  const auto* column = syntax.as<ast::ColumnRef>();
  return column != nullptr && column->names.size() == 1 ? column->names.data() : nullptr;
}

std::optional<size_t> SelectList::find(const ast::Expr& item, std::string_view clause) const {
  if (const std::optional<int32_t> number = ordinal(item, clause)) {
    if (*number >= 1 && *number <= std::ssize(names)) {
      if (std::none_of(names.begin(), names.begin() + *number, is_record_field)) return *number - 1;
      throw unsupported(fmt::format("{} a position at or after a record", clause), "Name the column.")
          .at(item.position);
    }
    throw error_at(item.position, sqlstate::kInvalidColumnReference, "{} position {} is not in select list", clause,
                   *number);
  }
  const std::string* name = bare_name(item);
  std::optional<size_t> found;
  for (size_t i = 0; name != nullptr && i < names.size(); ++i) {
    if (names[i] != *name) continue;
    if (found && columns[*found].expr != columns[i].expr) {
      throw error_at(item.position, sqlstate::kAmbiguousColumn, "{} \"{}\" is ambiguous", clause, *name);
    }
    found = found.value_or(i);
  }
  return found;
}

std::vector<planned::ColumnOrigin> SelectList::origins(const Scope& scope) const {
  std::vector<planned::ColumnOrigin> all;
  all.reserve(names.size());
  for (size_t i = 0; i < names.size(); ++i) all.push_back(scope.origin_of(columns[i].expr));
  return all;
}

size_t SelectList::include(Typed value) {
  const auto index = static_cast<size_t>(std::ranges::find(columns, value.expr, &Typed::expr) - columns.begin());
  if (index == columns.size()) append(*this, std::move(value));
  return index;
}

SelectList bind_select_list(Context& context, ExpressionBinder& binder, std::span<const ast::SelectItem> items,
                            std::span<const TypeId> wanted, Records records) {
  SelectList list;
  for (const ast::SelectItem& item : items) {
    if (std::optional<NamedValues> columns = expand_item(binder, item)) {
      for (auto& [value, name] : *columns) {
        if (records == Records::Refused && is_record_field(name)) throw record_as_value(item.expr.position);
        append(list, {std::move(value), item.expr.position});
        list.names.push_back(std::move(name));
      }
      continue;
    }
    Typed value = binder.bind(item.expr);
    if (value.type() == TypeId::Unknown) {
      const size_t index = list.columns.size();
      value.expr = coerce(context, value, index < wanted.size() ? wanted[index] : TypeId::Text);
    }
    append(list, std::move(value));
    list.names.push_back(item.alias ? item.alias->text : column_name(item.expr));
  }
  return list;
}

}  // namespace freshet::planner
