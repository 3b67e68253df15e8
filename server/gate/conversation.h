#pragma once

#include "common/error.h"

namespace freshet {

/// One client's connection, in either protocol, from its first byte to its last. run() has a thread to itself; other
/// threads may call the other methods.
class Conversation {
 public:
  virtual ~Conversation() = default;

  /// Returns when the client has left or has been told why it must. Nothing of it is then left in the database.
  virtual void run() = 0;

  /// Tells the client why it will not be served, in place of run().
  virtual void refuse(const Error& reason) = 0;

  virtual void cancel_statement() = 0;

  /// Makes run() return soon. With `abruptly`, even if the client does not read what it is sent.
  virtual void interrupt(bool abruptly) = 0;
};

}  // namespace freshet
