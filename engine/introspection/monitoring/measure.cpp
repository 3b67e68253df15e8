#include "engine/introspection/monitoring/measure.h"

#include <fmt/core.h>

#include <cmath>

namespace freshet::introspection {

void append_label(std::string& labels, std::string_view name, std::string_view value) {
  if (!labels.empty()) labels += ',';
  labels.append(name).append("=\"");
  for (const char c : value) {
    if (c == '\\' || c == '"' || c == '\n') labels += '\\';
    labels += c == '\n' ? 'n' : c;
  }
  labels += '"';
}

void append_column(std::string& columns, const MeasureName& name) {
  columns += fmt::format(", {} {}", name.column, name.type == MeasureName::Type::Int8 ? "int8" : "float8");
}

void set_figure(Listing& out, const MeasureName& name, Figure figure) {
  if (!figure) return;
  if (name.type == MeasureName::Type::Int8) {
    out.set({{name.column, std::llround(*figure)}});
  } else {
    out.set({{name.column, Value::of(TypeId::Float64, *figure)}});
  }
}

void append_heading(std::string& text, const MeasureName& name) {
  const std::string_view kind = !name.quantile.empty()            ? "summary"
                                : name.metric.ends_with("_total") ? "counter"
                                                                  : "gauge";
  text += fmt::format("# HELP freshet_{0} {1}\n# TYPE freshet_{0} {2}\n", name.metric, name.help, kind);
}

void append_sample(std::string& text, const MeasureName& name, std::string labels, Figure figure) {
  if (!figure) return;
  if (!name.quantile.empty()) append_label(labels, "quantile", name.quantile);
  text.append("freshet_").append(name.metric);
  if (!labels.empty()) text.append("{").append(labels).append("}");
  text += fmt::format(" {}\n", *figure);
}

}  // namespace freshet::introspection
