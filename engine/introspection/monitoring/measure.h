#pragma once

// A measure is defined once, and is both a column of a system relation and a metric of Prometheus.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/introspection/listing.h"

namespace freshet::introspection {

/// Nothing where a measure does not apply: NULL in SQL, and no series in Prometheus.
using Figure = std::optional<double>;

struct MeasureName {
  enum class Type : uint8_t { Int8, Float8 };

  std::string_view column;
  Type type = Type::Int8;

  /// Without "freshet_". One that ends in "_total" is a counter.
  std::string_view metric;
  std::string_view help;

  /// Makes it part of a summary, whose parts have one metric and follow each other.
  std::string_view quantile;
};

template <class Figures>
struct Measure {
  Figure Figures::* figure;
  MeasureName name;
};

/// The figures of one subject, with the labels of its series.
template <class Figures>
struct Labelled {
  std::string labels;
  Figures figures;
};

/// Adds `name="value"` to a list of labels.
void append_label(std::string& labels, std::string_view name, std::string_view value);

void append_column(std::string& columns, const MeasureName& name);
void set_figure(Listing& out, const MeasureName& name, Figure figure);
void append_heading(std::string& text, const MeasureName& name);
void append_sample(std::string& text, const MeasureName& name, std::string labels, Figure figure);

/// For a Definition: `first`, and then a column for each measure.
template <class Figures>
std::string columns_of(std::string first, std::span<const Measure<Figures>> measures) {
  for (const Measure<Figures>& measure : measures) append_column(first, measure.name);
  return first;
}

/// Fills in those columns of the row that was started last.
template <class Figures>
void set_figures(Listing& out, std::span<const Measure<Figures>> measures, const Figures& figures) {
  for (const Measure<Figures>& measure : measures) set_figure(out, measure.name, figures.*measure.figure);
}

/// In Prometheus's text format, which wants the series of a metric together.
template <class Figures>
void append_metrics(std::string& text, std::span<const Measure<Figures>> measures,
                    const std::vector<Labelled<Figures>>& subjects) {
  std::string_view last;
  for (const Measure<Figures>& measure : measures) {
    if (std::exchange(last, measure.name.metric) != measure.name.metric) append_heading(text, measure.name);
    for (const auto& [labels, figures] : subjects) append_sample(text, measure.name, labels, figures.*measure.figure);
  }
}

}  // namespace freshet::introspection
