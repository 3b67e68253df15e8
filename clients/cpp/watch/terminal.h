#pragma once

#include <termios.h>

#include <optional>
#include <string>
#include <vector>

#include "clients/cpp/watch/frame.h"

namespace freshet::watch {

enum class Key : uint8_t { Quit, Up, Down, PageUp, PageDown, Home, End };

/// The terminal's other screen, with keys that come one by one. It is all put back when this object goes.
class Terminal {
 public:
  /// Whether the standard output is one that can be drawn on.
  static bool is_available();

  Terminal();
  Terminal(const Terminal&) = delete;
  ~Terminal();

  static Size size();

  /// Those pressed since the last call. A signal to end counts as Quit.
  std::vector<Key> keys() const;

  /// Rewrites the lines that differ. The first stands out, and so does the last.
  void draw(std::vector<std::string> lines, Size window);

 private:
  std::optional<termios> settings_;  // As they were, if the standard input is a terminal too.
  std::vector<std::string> shown_;
  Size shown_size_;
};

}  // namespace freshet::watch
