#include "clients/cpp/watch/terminal.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace freshet::watch {
namespace {

// The other screen, with no cursor and no wrapping, in case the terminal takes some character for wider than we do.
constexpr std::string_view kEnter = "\x1b[?1049h\x1b[?25l\x1b[?7l";
constexpr std::string_view kLeave = "\x1b[?7h\x1b[?25h\x1b[?1049l";

constexpr std::array kEndingSignals = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

constexpr std::array<std::pair<std::string_view, Key>, 15> kKeys = {{{"q", Key::Quit},
                                                                     {"k", Key::Up},
                                                                     {"\x1b[A", Key::Up},
                                                                     {"j", Key::Down},
                                                                     {"\x1b[B", Key::Down},
                                                                     {"b", Key::PageUp},
                                                                     {"\x1b[5~", Key::PageUp},
                                                                     {" ", Key::PageDown},
                                                                     {"\x1b[6~", Key::PageDown},
                                                                     {"g", Key::Home},
                                                                     {"\x1b[H", Key::Home},
                                                                     {"\x1b[1~", Key::Home},
                                                                     {"G", Key::End},
                                                                     {"\x1b[F", Key::End},
                                                                     {"\x1b[4~", Key::End}}};

volatile std::sig_atomic_t told_to_end = 0;

void send(std::string_view bytes) {
  std::fwrite(bytes.data(), 1, bytes.size(), stdout);
  std::fflush(stdout);
}

}  // namespace

bool Terminal::is_available() {
  const char* kind = std::getenv("TERM");
  return isatty(STDOUT_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

Terminal::Terminal() {
  for (const int signal : kEndingSignals) std::signal(signal, [](int) { told_to_end = 1; });
  if (termios settings{}; tcgetattr(STDIN_FILENO, &settings) == 0) {
    settings_ = settings;
    settings.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
    settings.c_cc[VMIN] = settings.c_cc[VTIME] = 0;
    settings.c_cc[VSUSP] = _POSIX_VDISABLE;  // The shell would be left on this screen.
    tcsetattr(STDIN_FILENO, TCSANOW, &settings);
  }
  send(kEnter);
}

Terminal::~Terminal() {
  send(kLeave);
  if (settings_) tcsetattr(STDIN_FILENO, TCSAFLUSH, &*settings_);
  for (const int signal : kEndingSignals) std::signal(signal, SIG_DFL);
}

Size Terminal::size() {
  winsize window{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) != 0 || window.ws_col == 0 || window.ws_row == 0) return {80, 24};
  return {window.ws_col, window.ws_row};
}

std::vector<Key> Terminal::keys() const {
  if (told_to_end != 0) return {Key::Quit};
  std::array<char, 256> buffer{};
  const ssize_t count = settings_ ? read(STDIN_FILENO, buffer.data(), buffer.size()) : 0;
  std::vector<Key> pressed;
  for (std::string_view typed(buffer.data(), static_cast<size_t>(std::max<ssize_t>(count, 0))); !typed.empty();) {
    const auto* known = std::ranges::find_if(kKeys, [&](const auto& key) { return typed.starts_with(key.first); });
    if (known != kKeys.end()) pressed.push_back(known->second);
    typed.remove_prefix(known != kKeys.end() ? known->first.size() : 1);
  }
  return pressed;
}

void Terminal::draw(std::vector<std::string> lines, Size window) {
  if (std::exchange(shown_size_, window) != window) shown_.clear();
  std::string bytes;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (i < shown_.size() && shown_[i] == lines[i]) continue;
    const std::string_view style = i + 1 == lines.size() ? "\x1b[7m" : i == 0 ? "\x1b[1m" : "";
    bytes += fmt::format("\x1b[{};1H\x1b[2K{}{}\x1b[m", i + 1, style, lines[i]);
  }
  send(bytes);
  shown_ = std::move(lines);
}

}  // namespace freshet::watch
