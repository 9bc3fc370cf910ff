// The parts of a live session that need no clock: addresses, the backlog and presence.
#include <gmock/gmock.h>
#include <l1face/error.h>

#include "engine/live/presence.h"
#include "engine/media/live/backlog.h"
#include "engine/media/live/source_address.h"

namespace l1face {
namespace {
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

TEST(SourceAddress, TitlesHoldNoSecrets) {
  for (const auto& [address, title] : std::initializer_list<std::pair<const char*, const char*>>{
           {"rtsp://cam:554/live?channel=1", "rtsp://cam:554/live?channel=1"},
           {"rtsp://ada:hunter@cam/live", "rtsp://cam/live"},
           {"RTSP://ada:hun@ter@[::1]:554/live", "rtsp://[::1]:554/live"},
           {"rtsp://ada:12/hun#ter@cam/live", "rtsp://cam/live"},
           {"http://cam/v?user=ada&PWD=hun;ter&size=2", "http://cam/v?user=***&PWD=***&size=2"},
           {"http://cam/v?pwd=hun&ter&size=2", "http://cam/v?pwd=***&size=2"},
           {"http://cam/v?size=2&password=hun&ter=2&monkey=", "http://cam/v?size=2&password=***"},
           {"rtsp://cam/user=ada&password=h&u&n&channel=1.sdp", "rtsp://cam/user=***&password=***&channel=1.sdp"},
           {"http://cam/v?api_key=hun@ter&size=2", "http://***&size=2"},
           {"rtsp://cam/user=ada_password=hunter_channel=1.sdp", "rtsp://cam/user=***"}}) {
    const SourceAddress source = SourceAddress::parse(address);
    EXPECT_STRCASEEQ(source.title.c_str(), title);
    EXPECT_STRCASEEQ(source.location.c_str(), address);
  }
}

TEST(SourceAddress, ErrorsHoldNoSecrets) {
  for (const char* address : {"ftp://ada:hunter@cam/", "rtsp:/ada:hunter@cam/", "rtsp://ada:hunter/2@cam/",
                              "cam/video?password=hunter", "@rtsp://ada:hunter@cam/"}) {
    EXPECT_THAT([&] { SourceAddress::parse(address); }, testing::ThrowsMessage<Error>(Not(HasSubstr("hunter"))))
        << address;
  }
}

class BacklogTest : public testing::Test {
 protected:
  using Packets = Backlog<int>;

  /// Ten packets a second, numbered from 0. With an interval of 1, each is a whole frame.
  void arrive(int count, int key_interval) {
    using enum Packets::Role;
    for (const int end = next_ + count; next_ < end; ++next_) {
      const Packets::Role role = next_ % key_interval == 0 ? key : dependent;
      backlog_.push(next_, key_interval == 1 ? whole : role,
                    Packets::Clock::time_point(std::chrono::milliseconds(100 * next_)));
    }
  }
  /// A packet after a gap is negated.
  std::vector<int> take_all() {
    std::vector<int> taken;
    while (const auto entry = backlog_.pop()) taken.push_back(entry->after_gap ? -entry->packet : entry->packet);
    return taken;
  }

  Packets backlog_;
  int next_ = 0;
};

TEST_F(BacklogTest, OfWholeFramesOnlyTheNewestStays) {
  arrive(5, 1);
  EXPECT_THAT(take_all(), ElementsAre(4));
  EXPECT_EQ(backlog_.take_dropped(), 4);
}

TEST_F(BacklogTest, AShortOneIsDecodedWholeAndALongOneJumpsToAKeyFrame) {
  arrive(3, 2);
  EXPECT_THAT(take_all(), ElementsAre(0, 1, 2));
  arrive(9, 10);
  EXPECT_THAT(take_all(), ElementsAre(-10, 11));
  EXPECT_EQ(backlog_.take_dropped(), 7);
}

TEST_F(BacklogTest, AHopelessOneWaitsForTheNextKeyFrame) {
  arrive(40, 50);
  EXPECT_THAT(take_all(), IsEmpty());
  arrive(12, 50);
  EXPECT_THAT(take_all(), ElementsAre(-50, 51));
  EXPECT_EQ(backlog_.take_dropped(), 50);
}

/// Plays eight frames a second: A is Ada, a digit a stranger, and a dot nobody. Gives "+WHO FRAME" and "-WHO FRAME".
std::vector<std::string> events_of(std::string_view frames) {
  constexpr double kRate = 8;
  std::atomic<int64_t> visits = 0;
  Presence presence("camera", visits);
  std::vector<std::string> told;
  const auto tell = [&](const std::vector<Event>& events) {
    for (const Event& event : events) {
      told.push_back((event.kind == Event::Kind::arrive ? "+" : "-") +
                     event.name.value_or(std::to_string(event.unknown)) + " " +
                     std::to_string(static_cast<int>(event.time * kRate)));
    }
  };
  for (int i = 0; i < std::ssize(frames); ++i) {
    FrameResult result{i, i / kRate};
    if (frames[i] == 'A') result.faces.push_back({.track = i, .name = "Ada"});
    if (std::isdigit(frames[i]) != 0) result.faces.push_back({.track = i, .unknown = frames[i] - '0'});
    tell(presence.update(result, {}));
  }
  tell(presence.clear());
  return told;
}

TEST(Presence, AGlanceAwayIsNoDeparture) {
  EXPECT_THAT(events_of(".AAA..........AA."), ElementsAre("+Ada 1", "-Ada 15"));
}

TEST(Presence, AReturnIsASecondVisit) {
  EXPECT_THAT(events_of("AAA..................AAA"), ElementsAre("+Ada 0", "-Ada 2", "+Ada 21", "-Ada 23"));
}

TEST(Presence, FlashesAreNoArrival) { EXPECT_THAT(events_of("A......A......1111"), IsEmpty()); }

TEST(Presence, AStrangerWaitsForAName) {
  EXPECT_THAT(events_of("001111AAAAAAAAAA"), ElementsAre("+Ada 6", "-Ada 15"));
  EXPECT_THAT(events_of("00111111111"), ElementsAre("+1 2", "-1 10"));
}

TEST(Presence, ACorrectedNameSaysWhichVisitItReplaces) {
  std::atomic<int64_t> visits = 0;
  Presence presence("camera", visits);
  std::vector<Event> events;
  for (int i = 0; i < 12; ++i) {
    const TrackedFace face{.track = 1, .name = i < 6 ? "Ada" : "Bob"};
    std::ranges::move(presence.update({i, i / 8.0, {face}}, {}), std::back_inserter(events));
  }
  const auto told = [&](size_t i) {
    return std::tuple(events[i].kind, events[i].name, events[i].visit, events[i].replaces, events[i].replaced_visit);
  };
  ASSERT_EQ(events.size(), 3);
  EXPECT_THAT(told(0), testing::FieldsAre(Event::Kind::arrive, "Ada", 1, std::nullopt, 0));
  EXPECT_THAT(told(1), testing::FieldsAre(Event::Kind::leave, "Ada", 1, std::nullopt, 0));
  EXPECT_THAT(told(2), testing::FieldsAre(Event::Kind::arrive, "Bob", 2, "Ada", 1));
}

}  // namespace
}  // namespace l1face
