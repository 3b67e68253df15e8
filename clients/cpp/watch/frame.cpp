#include "clients/cpp/watch/frame.h"

#include <fmt/core.h>

#include <algorithm>

#include "clients/cpp/watch/text.h"

namespace freshet::watch {
namespace {

using Cells = std::vector<std::string>;

constexpr size_t kOtherLines = 3;
constexpr size_t kNarrowestCut = 8;
constexpr size_t kMaxCellBytes = 4096;  // More than any window shows, so that a huge value costs no time.
constexpr std::string_view kSeparator = " | ";

size_t total_width(const std::vector<size_t>& widths, size_t cut) {
  size_t total = 0;
  for (const size_t width : widths) total += (total > 0 ? kSeparator.size() : 0) + std::min(width, cut);
  return total;
}

/// One for each column that is shown.
std::vector<size_t> column_widths(const std::vector<Cells>& lines, size_t room) {
  std::vector<size_t> widths(lines.front().size(), 1);
  for (const Cells& cells : lines) {
    for (size_t i = 0; i < cells.size(); ++i) widths[i] = std::max(widths[i], width_of(cells[i]));
  }
  while (widths.size() > 1 && total_width(widths, kNarrowestCut) > room) widths.pop_back();
  size_t cut = room;
  while (cut > 1 && total_width(widths, cut) > room) --cut;
  for (size_t& width : widths) width = std::min(width, cut);
  return widths;
}

std::string position(const Table& table, uint64_t first, size_t rows, size_t columns) {
  std::string text = rows == table.size() || rows == 0
                         ? fmt::format("{} row{}", table.size(), table.size() == 1 ? "" : "s")
                         : fmt::format("rows {}-{} of {}", first + 1, first + rows, table.size());
  if (columns < table.columns().size()) text += fmt::format(", {} of {} columns", columns, table.columns().size());
  return text;
}

}  // namespace

size_t rows_that_fit(Size window) { return window.height - std::min(window.height, kOtherLines); }

std::vector<std::string> frame(const Table& table, uint64_t first, std::string_view status, Size window) {
  std::vector<Cells> cells(1);
  for (const Column& column : table.columns()) cells.front().push_back(harmless(column.name));
  for (const Row* row : table.rows(first, rows_that_fit(window))) {
    Cells& line = cells.emplace_back();
    for (const client::Text& value : *row) {
      line.push_back(value ? harmless(std::string_view(*value).substr(0, kMaxCellBytes)) : "");
    }
  }
  const std::vector<size_t> widths = column_widths(cells, window.width);

  std::vector<std::string> lines;
  for (const Cells& texts : cells) {
    std::string& line = lines.emplace_back();
    for (size_t i = 0; i < widths.size(); ++i) {
      if (i > 0) line += kSeparator;
      line += fitted(texts[i], widths[i], is_number(table.columns()[i]) ? Align::Right : Align::Left);
    }
  }
  std::string rule;
  for (const size_t width : widths) rule.append(rule.empty() ? "" : "-+-").append(width, '-');
  lines.insert(lines.begin() + 1, rule);

  lines.resize(window.height);
  if (lines.empty()) return lines;
  const std::string footer = position(table, first, cells.size() - 1, widths.size()) + " | " + harmless(status);
  lines.back() = fitted(footer, window.width);
  return lines;
}

}  // namespace freshet::watch
