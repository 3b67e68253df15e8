#include "engine/introspection/listing.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/overloaded.h"
#include "common/postgres_type.h"
#include "functions/arrays/array.h"
#include "functions/text_form.h"

namespace freshet::introspection {
namespace {

/// Removes what comes before the separator from `text`, with the separator, and returns it.
std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::string_view first = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), first.size() + separator.size()));
  return first;
}

Value zero_of(TypeId type) {
  if (is_array(type)) return parse_value(type, "{}");
  return parse_value(type, Type(type).layout() == Layout::String || is_vector(type) ? "" : "0");
}

/// Calls `use` with a pointer to the content as a datum of the type.
void with_datum(Type type, const Cell::Content& content, const auto& use) {
  const auto use_copy = [&](const auto& datum) { use(&datum); };
  const auto use_text = [&](std::string_view text) { use_copy(String(text)); };
  const auto use_number = [&](int64_t number) {
    with_layout(type.layout(), [&]<class T>() {
      if constexpr (std::is_arithmetic_v<T>) {
        use_copy(static_cast<T>(number));
      } else {
        use_text(std::to_string(number));
      }
    });
  };
  std::visit(Overloaded{[&](const Value& value) { use(value.data()); }, use_number, use_text,
                        [&](bool truth) { type.id == TypeId::Bool ? use_copy(truth) : use_text(truth ? "YES" : "NO"); },
                        [&](char letter) { use_text({&letter, letter == '\0' ? 0U : 1U}); }},
             content);
}

template <class Content, class T>
Value build_array(TypeId type, std::span<const T> elements) {
  const TypeId element_type = is_vector(type) ? vector_element(type) : element_of(type);
  functions::ArrayBuilder builder(element_type);
  for (const T& element : elements) {
    with_datum(element_type, Content(element), [&](const void* datum) { builder.add(datum); });
  }
  Arena arena;
  CallContext context{.arena = &arena};
  return Value::of(type, builder.finish(context));
}

}  // namespace

Shape::Shape(const Definition& definition) {
  const bool is_table = definition.id < kFirstSystemView;
  for (std::string_view groups = definition.columns; !groups.empty();) {
    std::string_view rest = take_until(groups, ", ");
    std::string_view names = take_until(rest, "=");
    std::string_view type_name = names.substr(names.rfind(' ') + 1);
    names.remove_suffix(type_name.size());
    const bool nullable = !is_table || type_name.ends_with('?');
    const TypeId type = find_postgres_type(take_until(type_name, "?"))->id;
    const Value value = !rest.empty() ? parse_value(type, rest) : nullable ? Value(type) : zero_of(type);
    while (!names.empty()) {
      columns.push_back({std::string(take_until(names, " ")), type, nullable});
      defaults.push_back(value);
    }
  }
  visible_columns = static_cast<uint32_t>(columns.size());
  if (is_table) {
    columns.push_back({"tableoid", TypeId::Oid, false});
    defaults.push_back(Value::of(TypeId::Oid, int64_t{definition.id}));
  }
}

Listing::Listing(const Shape& shape, const Snapshot& snapshot, const BatchConsumer& consume)
    : shape_(shape), snapshot_(snapshot), consume_(consume), viewer_(Viewer::of(snapshot.catalog)) {}

void Listing::add(std::initializer_list<Cell> cells) {
  if (batch_.size == kBatchRows) flush();
  if (!wanted_) return;
  if (batch_.size == 0) batch_ = Batch::allocate(shape_.columns, kBatchRows, arena_.emplace()).slice(0, 0);
  for (size_t i = 0; i < shape_.defaults.size(); ++i) {
    batch_.columns[i].set(batch_.size, shape_.defaults[i].data(), *arena_);
  }
  ++batch_.size;
  set(cells);
}

void Listing::set(std::initializer_list<Cell> cells) {
  if (!wanted_) return;
  for (const Cell& cell : cells) {
    const Column& column = column_named(cell.column);
    with_datum(column.type, cell.content, [&](const void* datum) { column.set(batch_.size - 1, datum, *arena_); });
  }
}

void Listing::flush() {
  if (batch_.size > 0) wanted_ = consume_(batch_);
  batch_.size = 0;
}

const Column& Listing::column_named(std::string_view name) {
  const size_t count = shape_.columns.size();
  for (size_t tried = 0; tried < count; ++tried) {
    if (++last_column_ == count) last_column_ = 0;
    if (shape_.columns[last_column_].name == name) return batch_.columns[last_column_];
  }
  throw Error(sqlstate::kInternalError, fmt::format("a system relation has no column \"{}\"", name));
}

Value array_value(TypeId type, std::span<const int64_t> numbers) { return build_array<int64_t>(type, numbers); }

Value array_value(TypeId type, std::span<const Value> values) { return build_array<Value>(type, values); }

Value array_value(TypeId type, std::span<const std::string> texts) {
  return build_array<std::string_view>(type, texts);
}

}  // namespace freshet::introspection
