#pragma once

#include <memory>
#include <string>
#include <string_view>

struct z_stream_s;

namespace freshet::http {

/// Unpacks gzip or zlib data, a bounded piece at a time. Members may follow each other, as `cat a.gz b.gz` makes them.
class Inflater {
 public:
  Inflater();
  ~Inflater();

  /// Only once take() has given nothing. The bytes must stay until it does so again.
  void give(std::string_view packed);

  /// Valid until the next call, and empty if more input is needed. Throws if the data is damaged.
  std::string_view take();

  /// At the end of the input. Throws if that is in the middle of a member.
  void finish() const;

 private:
  std::unique_ptr<z_stream_s> stream_;
  std::string output_;
  bool in_member_ = false;
};

}  // namespace freshet::http
