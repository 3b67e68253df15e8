#include "server/wire/socket.h"

#include <gtest/gtest.h>

namespace freshet::wire {
namespace {

TEST(Socket, KnowsLoopbackAddresses) {
  for (const char* address : {"127.0.0.1", "127.255.0.9", "::1", "::ffff:127.0.0.1", "localhost"}) {
    EXPECT_TRUE(is_loopback(address)) << address;
  }
  for (const char* address :
       {"", "0.0.0.0", "::", "192.0.2.127", "2001:db8::1", "::ffff:192.0.2.127", "127.0.0.1.example", "*"}) {
    EXPECT_FALSE(is_loopback(address)) << address;
  }
}

}  // namespace
}  // namespace freshet::wire
