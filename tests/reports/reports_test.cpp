// The writers of CSV, WebVTT and the report. What the report's page does is tested in tests/cli/test_report.py.
#include "engine/reports/csv.h"
#include "engine/reports/report.h"
#include "engine/reports/report_pictures.h"
#include "engine/reports/webvtt.h"
#include "tests/support/support.h"

namespace l1face {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

template <typename Writer, typename... Arguments>
std::string written(Writer write, const Arguments&... arguments) {
  const test::TempDir folder;
  AtomicFile out(folder / "out");
  write(out, arguments...);
  out.commit();
  return read_file(folder / "out", 1 << 24);
}

std::string report(const Findings& findings, const std::filesystem::path& path = "report.html") {
  return written(write_report, path, findings, "");
}

Findings one_appearance(const std::string& path, const std::string& name) {
  return {.subjects = {{.name = name}}, .files = {{.path = path, .segments = {{0, 1, 2, 0.5F}}}}};
}

/// The row of one_appearance(), without its numbers.
std::string csv_texts(const std::string& path, const std::string& name) {
  const std::string csv = written(write_csv, one_appearance(path, name));
  const size_t start = csv.find('\n') + 1;
  return csv.substr(start, csv.rfind(",1.000,2.000,0.500\r\n") - start);
}

TEST(Csv, HasARowForEachAppearance) {
  const Findings findings{.subjects = {{.name = "Ada"}, {.unknown = 7}},
                          .files = {{.path = "a.mp4", .segments = {{0, 0.5, 3725.25, 0.61F}, {1, 2, 3, -0.05F}}},
                                    {.path = "empty.mp4"},
                                    {.path = "b/c.jpg", .is_photo = true, .segments = {{0, 0, 0, 0.7F}}}}};
  EXPECT_EQ(written(write_csv, findings),
            "file,person,start,end,score\r\n"
            "a.mp4,Ada,0.500,3725.250,0.610\r\n"
            "a.mp4,unknown 7,2.000,3.000,-0.050\r\n"
            "b/c.jpg,Ada,0.000,0.000,0.700\r\n");
}

TEST(Csv, WritesEachRowOfALongTableOnce) {
  Findings findings = one_appearance("a.mp4", "Ada");
  findings.files[0].segments.resize(10'000);
  EXPECT_EQ(std::ranges::count(written(write_csv, findings), '\n'), 10'001);
}

TEST(Csv, QuotesWhatNeedsItAndIsUtf8) {
  EXPECT_EQ(csv_texts("a\nb.mp4", "King, \"Ada\""), "\"a\nb.mp4\",\"King, \"\"Ada\"\"\"");
  EXPECT_EQ(csv_texts("caf\xE9\xED\xA0\x80.mp4", "Zoë Day-Li"), "caf\uFFFD\uFFFD\uFFFD\uFFFD.mp4,Zoë Day-Li");
}

TEST(Csv, NoTextBecomesAFormula) {
  EXPECT_EQ(csv_texts("-a.mp4", "=1+1"), "'-a.mp4,'=1+1");
  EXPECT_EQ(csv_texts("@a.mp4", "+1"), "'@a.mp4,'+1");
  EXPECT_EQ(csv_texts(" =1.mp4", "\uFF1D1"), "' =1.mp4,'\uFF1D1");
  EXPECT_EQ(csv_texts("\t=1", "a;=1"), "\"'\t'=1\",\"a;'=1\"");
}

TEST(WebVtt, CuesFollowWhoIsOnScreen) {
  const Findings findings{
      .subjects = {{.name = "Ada"}, {.unknown = 7}},
      .files = {{.segments = {{1, 1, 3}, {0, 2, 4}, {0, 4, 5.5}, {1, 6, 6}, {1, 3599.9996, 360'000}}}}};
  EXPECT_EQ(written(write_webvtt, findings, findings.files[0]),
            "WEBVTT\n\n"
            "00:00:01.000 --> 00:00:02.000\nunknown 7\n\n"
            "00:00:02.000 --> 00:00:03.000\nAda · unknown 7\n\n"
            "00:00:03.000 --> 00:00:05.500\nAda\n\n"
            "01:00:00.000 --> 100:00:00.000\nunknown 7\n\n");
  EXPECT_EQ(written(write_webvtt, findings, FileFindings{}), "WEBVTT\n\n");
}

TEST(WebVtt, NamesStayText) {
  const Findings findings = one_appearance("a.mp4", "<b>A&B --> \n\nC");
  EXPECT_THAT(written(write_webvtt, findings, findings.files[0]), HasSubstr("\n&lt;b&gt;A&amp;B --&gt;   C\n\n"));
}

TEST(Report, LinksFromItsOwnFolderByteForByte) {
  const std::string page = report(one_appearance("in #1/./caf\xE9 50%?.mp4", "Ada"), "out/deep/report.html");
  EXPECT_THAT(page, HasSubstr(R"("url":"../../in%20%231/")"));
  EXPECT_THAT(page, HasSubstr(R"(["caf%E9%2050%25%3F.mp4"])"));
  EXPECT_THAT(report(one_appearance("a.mp4", "Ada")), HasSubstr(R"("url":"./")"));
  EXPECT_THAT(report(one_appearance("http:/a.mp4", "Ada")), HasSubstr(R"("url":"http%3A/")"));
  EXPECT_THAT(report(one_appearance("/x/y/a.mp4", "Ada"), "/x/z/r.html"), HasSubstr(R"("url":"../y/")"));
}

TEST(Report, NoTextBecomesMarkup) {
  const std::string markup = "</script><!--<marquee>\xFF";
  Findings findings = one_appearance(markup + "/" + markup, markup);
  findings.files[0].damage = Error(Errc::bad_format, markup, markup);
  findings.failures = {Error(Errc::io, markup, markup)};
  const std::string page = report(findings);
  EXPECT_THAT(page, HasSubstr("\\u003cmarquee>\uFFFD"));
  EXPECT_THAT(page, Not(HasSubstr("<marquee")));
  EXPECT_THAT(page, Not(HasSubstr("\xFF")));
}

/// A person, three strangers and two videos, whose pictures are the numbers of their tracks: two bytes each.
Findings pictured() {
  const auto with = [](int64_t track) { return Segment{.best_track = track}; };
  return {.subjects = {{.name = "Ada", .best_track = 10}, {.best_track = 20}, {.best_track = 21}, {.best_track = 22}},
          .files = {{.path = "a.MP4", .segments = {with(30), with(31), with(10)}},
                    {.path = "b.mp4", .segments = {with(40)}},
                    {.path = "c.avi", .segments = {with(50), with(51)}}},
          .picture = [](int64_t track) { return std::to_string(track); }};
}

TEST(ReportPictures, AreAllKeptOnceIfTheyFit) {
  const ReportPictures pictures(pictured(), 18);
  EXPECT_EQ(pictures.tracks().size(), 9U);
  EXPECT_EQ(pictures.tracks().at(pictures.number(31) - 1), 31);
  EXPECT_FALSE(pictures.incomplete());
}

TEST(ReportPictures, GoFirstToPeopleAndToFilesThatWillNotPlay) {
  EXPECT_THAT(ReportPictures(pictured(), 10).tracks(), ElementsAre(10, 20, 21, 50, 51));
  const ReportPictures pictures(pictured(), 16);
  EXPECT_THAT(pictures.tracks(), ElementsAre(10, 20, 21, 22, 50, 51, 30, 40));
  EXPECT_EQ(pictures.number(31), 0U);
  EXPECT_TRUE(pictures.incomplete());
}

TEST(ReportPictures, MayNotHaveBeenKept) {
  Findings findings = pictured();
  findings.picture = [](int64_t) { return ""; };
  EXPECT_EQ(ReportPictures(findings).number(10), 0U);
  EXPECT_FALSE(ReportPictures(findings).incomplete());
}

}  // namespace
}  // namespace l1face
