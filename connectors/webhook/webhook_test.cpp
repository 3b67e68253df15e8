#include <gtest/gtest.h>

#include "connectors/webhook/retry_after.h"
#include "connectors/webhook/signer.h"

namespace freshet {
namespace {

// The example that the specification's own libraries are tested with.
TEST(WebhookSigner, GivesThePublishedSignature) {
  const HttpHeaders expected = {{"webhook-id", "msg_p5jXN8AQM9LWM0D4loKWxJek"},
                                {"webhook-timestamp", "1614265330"},
                                {"webhook-signature", "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="}};
  for (const std::string prefix : {"whsec_", ""}) {
    const WebhookSigner signer(prefix + "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw");
    EXPECT_EQ(signer.sign("msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, R"({"test": 2432232314})"), expected);
  }
}

TEST(RetryAfter, IsSecondsOrADateWithinBounds) {
  constexpr int64_t kNow = 946'684'709;  // date -u -d '1999-12-31 23:58:29' +%s
  const std::pair<std::string, int> cases[] = {
      {"120", 120},
      {"601", 600},
      {"99999999999999999999999", 600},
      {"Fri, 31 Dec 1999 23:59:59 GMT", 90},
      {"Fri, 31 Dec 1999 23:00:00 GMT", 0},
      {"Fri, 31 Dec 9999 23:59:59 GMT", 600},
      {"-5", 0},
      {"soon", 0},
      {"", 0},
  };
  for (const auto& [value, seconds] : cases) EXPECT_EQ(parse_retry_after(value, kNow).count(), seconds) << value;
}

}  // namespace
}  // namespace freshet
