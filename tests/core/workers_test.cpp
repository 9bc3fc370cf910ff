#include "engine/core/workers.h"

#include <algorithm>
#include <latch>
#include <thread>

#include "engine/core/shared_parts.h"
#include "tests/support/support.h"

namespace l1face {
namespace {

TEST(Workers, ConcurrentItemsAreFinishedInOrderOnTheCallingThread) {
  std::vector<size_t> squares(200), finished;
  const auto caller = std::this_thread::get_id();
  run_on_workers({.items = squares.size(),
                  .threads = 4,
                  .work = [&](size_t item, const ProgressSink& /*progress*/) { squares[item] = item * item; },
                  .finished =
                      [&](size_t item) {
                        EXPECT_EQ(std::this_thread::get_id(), caller);
                        EXPECT_EQ(squares[item], item * item);
                        finished.push_back(item);
                      },
                  .in_order = true});
  EXPECT_EQ(finished.size(), squares.size());
  EXPECT_TRUE(std::ranges::is_sorted(finished));
}

TEST(Workers, AnErrorOnOneThreadStopsTheOthers) {
  const auto work = [](size_t item, const ProgressSink& progress) {
    if (item == 1) throw Error(Errc::io, "b.mp4", "cannot be read");
    while (true) progress(0.5);
  };
  EXPECT_THAT([&] { run_on_workers({.items = 9, .threads = 2, .work = work}); }, test::FailsWith(Errc::io, "b.mp4"));
}

TEST(SharedParts, AHelpingThreadTakesPartsAndAFailureThereReachesTheOwner) {
  SharedParts parts(1);
  const std::jthread helper([&] { parts.help([](double) {}); });
  const std::thread::id owner = std::this_thread::get_id();
  std::latch both(2);
  const auto work = [&](size_t /*part*/, const ProgressSink& progress) {
    both.arrive_and_wait();
    if (std::this_thread::get_id() != owner) throw Error(Errc::io, "the helper's");
    while (true) progress(0);
  };
  EXPECT_THAT([&] { parts.run(std::array{1.0, 1.0, 1.0}, work, [](double) {}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("the helper's")));
  parts.item_ended();
}

}  // namespace
}  // namespace l1face
