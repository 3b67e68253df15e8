#include "connectors/postgres/sink_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "connectors/postgres/link.h"
#include "functions/text/quoting.h"

namespace freshet::postgres {
namespace {

using namespace fmt::literals;

constexpr std::string_view kStage = "pg_temp.freshet_changes";

// The last change of each key decides. Rows are updated in place, so that columns which are not ours keep their values.
constexpr std::string_view kKeyedDelete = "DELETE FROM {rows} t USING {last} s WHERE s.diff < 0 AND {match};";
constexpr std::string_view kKeyedUpdate =
    "UPDATE {rows} t SET {assignments} FROM {last} s WHERE s.diff > 0 AND {match};";
constexpr std::string_view kKeyedInsert = R"(
  INSERT INTO {table} ({names}) OVERRIDING SYSTEM VALUE SELECT {values} FROM {last} s
  WHERE s.diff > 0 AND NOT EXISTS (SELECT FROM {rows} t WHERE {match}))";

// Rows are compared as text, which every type has, and in which NULL equals NULL and 1.0 is not 1.00.
constexpr std::string_view kKeyless = R"(
  WITH surplus AS (SELECT ROW({values})::text AS image, -sum(diff) AS copies FROM {stage} s GROUP BY 1 HAVING sum(diff) < 0),
  found AS (SELECT t.tableoid AS part, t.ctid AS place, s.copies, row_number() OVER (PARTITION BY s.image) AS copy
            FROM {rows} t JOIN surplus s ON ROW({theirs})::text = s.image)
  DELETE FROM {rows} t USING found s WHERE s.copy <= s.copies AND t.tableoid = s.part AND t.ctid = s.place;
  INSERT INTO {table} ({names}) OVERRIDING SYSTEM VALUE SELECT {values}
  FROM (SELECT *, sum(diff) OVER same AS copies, row_number() OVER same AS copy FROM {stage} s
        WINDOW same AS (PARTITION BY ROW({values})::text)) s
  WHERE copy <= copies)";

class Writer {
 public:
  Writer(const SinkSpec& spec, const RemoteTable& table) : spec_(spec), table_(table), all_(spec.columns.size()) {
    std::iota(all_.begin(), all_.end(), 0);
  }

  std::string create_stage() const {
    return fmt::format("CREATE TABLE {} ({}, n bigint, diff int) ON COMMIT DELETE ROWS", kStage,
                       each(all_, "{staged} {type}"));
  }

  std::string keyless() const {
    return fmt::format(kKeyless, "stage"_a = kStage, "table"_a = table_.name, "rows"_a = table_.own_rows(),
                       "names"_a = each(all_, "{name}"), "values"_a = each(all_, "s.{staged}"),
                       "theirs"_a = each(all_, "t.{name}"));
  }

  std::string keyed_without_nulls() const {
    return keyed("NOT (" + staged_null() + ")", each(spec_.key, "t.{name} = s.{staged}", " AND "));
  }

  // Arrays take NULL as equal to NULL, and can be joined by hashing, as IS NOT DISTINCT FROM cannot.
  std::string keyed_with_nulls() const {
    constexpr std::string_view kSame =
        "ARRAY[t.{name}] = ARRAY[s.{staged}] AND (t.{name} IS NULL) = (s.{staged} IS NULL)";
    return keyed(staged_null(), fmt::format("({}) AND {}", each(spec_.key, "t.{name} IS NULL", " OR "),
                                            each(spec_.key, kSame, " AND ")));
  }

 private:
  std::string staged_null() const { return each(spec_.key, "{staged} IS NULL", " OR "); }

  std::string keyed(const std::string& filter, const std::string& match) const {
    std::vector<uint32_t> others = all_;
    std::erase_if(others, [&](uint32_t column) { return std::ranges::count(spec_.key, column) > 0; });
    const std::string last = fmt::format("(SELECT DISTINCT ON ({0}) * FROM {1} WHERE {2} ORDER BY {0}, n DESC)",
                                         each(spec_.key, "{staged}"), kStage, filter);
    const std::string statements =
        fmt::format("{}{}{}", spec_.append_only ? "" : kKeyedDelete, others.empty() ? "" : kKeyedUpdate, kKeyedInsert);
    return fmt::format(fmt::runtime(statements), "table"_a = table_.name, "rows"_a = table_.own_rows(), "last"_a = last,
                       "match"_a = match, "assignments"_a = each(others, "{name} = s.{staged}"),
                       "names"_a = each(all_, "{name}"), "values"_a = each(all_, "s.{staged}"));
  }

  /// The pattern for each column. Staged columns have numbers for names, so that none clashes with ours.
  std::string each(const std::vector<uint32_t>& columns, std::string_view pattern, std::string_view glue = ", ") const {
    std::vector<std::string> parts;
    for (const uint32_t index : columns) {
      const RemoteColumn& column = table_.column(spec_.columns[index].name);
      parts.push_back(fmt::format(fmt::runtime(pattern), "name"_a = quoted_name(column.name),
                                  "staged"_a = fmt::format("c{}", index), "type"_a = column.type_name));
    }
    return fmt::format("{}", fmt::join(parts, glue));
  }

  const SinkSpec& spec_;
  const RemoteTable& table_;
  std::vector<uint32_t> all_;
};

std::string suitable_table(const SinkSpec& spec, const std::string& name) {
  std::vector<std::string> parts;
  for (const Field& field : spec.columns)
    parts.push_back(functions::quote_identifier(field.name) + " " + field.type.name());
  std::vector<std::string> key;
  for (const uint32_t column : spec.key) key.push_back(functions::quote_identifier(spec.columns[column].name));
  const bool nullable = std::ranges::any_of(spec.key, [&](uint32_t column) { return spec.columns[column].nullable; });
  if (!key.empty()) parts.push_back(fmt::format("{} ({})", nullable ? "UNIQUE" : "PRIMARY KEY", fmt::join(key, ", ")));
  return fmt::format("This table would do: CREATE TABLE {} ({});", name, fmt::join(parts, ", "));
}

void check_columns(const SinkSpec& spec, const RemoteTable& table) {
  for (uint32_t i = 0; i < spec.columns.size(); ++i) {
    const Field& field = spec.columns[i];
    const RemoteColumn& column = table.column(field.name);
    require_conversion(field.type, column.type, std::ranges::count(spec.key, i) > 0, column, field);
  }
  for (const RemoteColumn& column : table.columns) {
    if (column.needs_value && std::ranges::count(spec.columns, column.name, &Field::name) == 0) {
      throw Error(sqlstate::kNotNullViolation,
                  fmt::format(R"(column "{}" of table {} in PostgreSQL needs a value, and "{}" has no such column)",
                              column.name, table.name, spec.input));
    }
  }
}

RemoteTable find_target(Connection& connection, const SinkSpec& spec) {
  const std::string name = Link(*spec.relation).table;
  std::optional<RemoteTable> table = RemoteTable::find(connection, name);
  try {
    if (!table) throw Error(sqlstate::kUndefinedTable, fmt::format("table {} does not exist in PostgreSQL", name));
    check_columns(spec, *table);
  } catch (Error& error) {
    error.hint = suitable_table(spec, name);
    throw;
  }
  return std::move(*table);
}

}  // namespace

SinkPlan SinkPlan::make(Connection& connection, const SinkSpec& spec) {
  const RemoteTable table = find_target(connection, spec);
  SinkPlan plan{.progress_table = progress_table_of(table)};
  if (spec.append_only && spec.key.empty()) {
    plan.copy_table = table.name;
    for (const Field& field : spec.columns) plan.copy_columns.push_back(quoted_name(field.name));
    return plan;
  }
  const Writer writer(spec, table);
  plan.create_stage = writer.create_stage();
  plan.copy_table = kStage;
  plan.apply = spec.key.empty() ? writer.keyless() : writer.keyed_without_nulls();
  if (!spec.key.empty()) plan.apply_null_keys = writer.keyed_with_nulls();
  return plan;
}

}  // namespace freshet::postgres
