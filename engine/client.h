#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/batch.h"
#include "common/error.h"

namespace freshet {

/// The other end of a session. All calls come on the thread that called Session::execute. Any may throw an Error,
/// which fails the statement.
class Client {
 public:
  virtual ~Client() = default;

  /// A result: its columns, then its rows in any number of batches, whose weights are all 1.
  virtual void describe(const Schema& columns) = 0;
  virtual void rows(const Batch& batch) = 0;

  /// Ends each statement that succeeds, with a tag such as "INSERT 0 3". Text with no statement gets no call.
  virtual void complete(std::string_view tag) = 0;

  virtual void notice(const Notice& notice) = 0;

  virtual void begin_copy_in(size_t columns) = 0;
  /// The next bytes, valid until the next call, or none at the end. Throws if the client gives up or is gone.
  virtual std::optional<std::string_view> read_copy_data() = 0;

  virtual void begin_copy_out(size_t columns) = 0;
  virtual void write_copy_record(std::string_view record) = 0;
  virtual void end_copy_out() = 0;

  /// The zone in which times go to this client and come from it as text. The session sets it for each statement.
  std::string time_zone = "UTC";
};

}  // namespace freshet
