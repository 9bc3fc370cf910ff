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

/// Plays eight frames a second of one track: a capital is a name, its small letter a maybe, S a stranger, ? a face that
/// is unclear, * one that may be a flash, and a dot nobody, after whom another track begins. Gives "+WHO FRAME" and
/// "-WHO FRAME", and "=WHO FRAME" for a correction.
std::vector<std::string> events_of(std::string_view frames) {
  using enum Identity::Standing;
  constexpr double kRate = 8;
  Presence presence("camera");
  std::vector<std::string> told;
  const auto tell = [&](const std::vector<Event>& events) {
    for (const Event& event : events) {
      const char* sign = event.kind == Event::Kind::leave ? "-" : event.replaced_visit == event.visit ? "=" : "+";
      told.push_back(sign + event.name.value_or(event.maybe.value_or(event.is_unclear ? "?" : "S")) + " " +
                     std::to_string(static_cast<int>(event.time * kRate)));
    }
  };
  int64_t track = 1;
  for (int i = 0; i < std::ssize(frames); ++i) {
    const char who = frames[i];
    Identity identity{who == 'S' ? stranger : unclear};
    if (std::isalpha(who) != 0 && who != 'S') identity = {std::isupper(who) != 0 ? named : maybe, {who}};
    std::vector<Sight> sights{{track, track, identity, who != '*'}};
    if (who == '.') std::tie(sights, track) = std::pair(std::vector<Sight>(), track + 1);
    tell(presence.update(sights, i / kRate, {}));
  }
  tell(presence.clear());
  return told;
}

TEST(Presence, AGlanceAwayIsNoDeparture) { EXPECT_THAT(events_of(".AAA..........AA."), ElementsAre("+A 1", "-A 15")); }

TEST(Presence, AReturnIsASecondVisit) {
  EXPECT_THAT(events_of("AAA..................AAA"), ElementsAre("+A 0", "-A 2", "+A 21", "-A 23"));
}

TEST(Presence, FlashesAreNoArrival) { EXPECT_THAT(events_of("*....................**"), IsEmpty()); }

TEST(Presence, TheNamelessWaitForANameButNeedNotStay) {
  EXPECT_THAT(events_of("**??SSAAAAAAAAAA"), ElementsAre("+A 0", "-A 15"));
  EXPECT_THAT(events_of("**S...................."), ElementsAre("+S 0", "-S 2"));
  EXPECT_THAT(events_of("**?"), ElementsAre("+? 0", "-? 2"));
}

TEST(Presence, ACorrectionKeepsItsVisit) {
  EXPECT_THAT(events_of("AAAABAAABBBB"), ElementsAre("+A 0", "-A 10", "=B 0", "-B 11"));
}

TEST(Presence, AFaceThatClearsIsToldAgainButDoesNotFlicker) {
  EXPECT_THAT(events_of("??????????????SSSSSSSaaaaaaaa????????SSSSSSSS"),
              ElementsAre("+? 0", "-? 19", "=S 0", "-S 44"));
}

TEST(Presence, WhoeverIsTakenForSomeoneWhoHasJustLeftDoesNotTakeTheirVisit) {
  EXPECT_THAT(events_of("AAAA.ABBBB"), ElementsAre("+A 0", "+B 6", "-A 5", "-B 9"));
}

}  // namespace
}  // namespace l1face
