#include "samples/cli/webhook.h"

#include "tests/models/loopback_server.h"
#include "tests/support/support.h"

namespace l1face::test {
namespace {

TEST(Webhook, SaysWhenItsQueueOverflowsAndCountsWhatWasLost) {
  SKIP_WITHOUT(test_model(kSFaceFile));
  setenv("no_proxy", "127.0.0.1", 1);
  LoopbackServer receiver;
  receiver.serve("/", response(503, ""));
  testing::internal::CaptureStderr();
  {
    cli::Webhook webhook(receiver.url(), History::in_memory(Gallery::in_memory(Models({"sface", test_model("")}))),
                         false);
    for (int i = 0; i < 10'003; ++i) webhook.tell("{}");
    webhook.start("");
  }
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::ContainsRegex("the oldest are lost.*has missed 10,?003 events"));
}

}  // namespace
}  // namespace l1face::test
