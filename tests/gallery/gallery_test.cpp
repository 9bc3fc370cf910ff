#include <l1face/person.h>
#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <random>
#include <thread>

#include "engine/core/files.h"
#include "engine/gallery/gallery_database.h"
#include "engine/gallery/gallery_schema.h"
#include "engine/gallery/name_list.h"
#include "engine/gallery/watched_gallery.h"
#include "engine/storage/sqlite.h"
#include "tests/support/support.h"

namespace l1face::test {
namespace {
namespace fs = std::filesystem;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::Gt;
using testing::IsEmpty;
using testing::Lt;
using testing::Truly;

const EmbedderId kEmbedder{"first", std::string(64, 'a'), 128};

Template face(unsigned seed) {
  std::mt19937 random(seed);
  Template made{std::vector<float>(kEmbedder.dim), "photo " + std::to_string(seed)};
  for (float& value : made.vector) value = std::normal_distribution<float>()(random);
  made.crop =
      StoredCrop{"crop of " + made.source + std::string(5000, '\0'), {{{1, 2}, {3, 4}, {5, 6}, {7, 8}, {9, 10}}}};
  return made;
}

std::vector<Template> faces(unsigned first, unsigned count) {
  std::vector<Template> made;
  made.reserve(count);
  for (unsigned i = 0; i < count; ++i) made.push_back(face(first + i));
  return made;
}

std::shared_ptr<const Roster> load_roster(const fs::path& file, const EmbedderId& embedder) {
  return WatchedGallery(file, embedder).roster();
}

class StoredGallery : public testing::Test {
 protected:
  GalleryDatabase open() const { return GalleryDatabase::open_or_create(file, kEmbedder); }
  std::string bytes() const { return fs::is_empty(file) ? "" : read_file(file, 1 << 30); }
  std::vector<fs::path> listing() const { return {fs::directory_iterator(dir.path()), fs::directory_iterator()}; }

  /// Changes the file as another program would.
  void tamper(const char* sql) const {
    sqlite3* handle = nullptr;
    sqlite3_open(file.c_str(), &handle);
    EXPECT_EQ(sqlite3_exec(handle, sql, nullptr, nullptr, nullptr), SQLITE_OK);
    sqlite3_close(handle);
  }
  void expect_refusal(Errc code, const std::string& cause) const {
    const std::string before = bytes();
    EXPECT_THAT([&] { open().add("Eve", faces(99, 1)); }, FailsWith(code, file.string() + ": " + cause));
    EXPECT_TRUE(bytes() == before);
    EXPECT_THAT(listing(), ElementsAre(file));
  }

  TempDir dir;
  fs::path file = dir / "gallery.db";
};

TEST_F(StoredGallery, KeepsPeopleTemplatesAndCrops) {
  std::vector<Template> given = faces(1, 2);
  given[1].crop.reset();
  const std::string awkward = "Robert'); DROP TABLE people;--";
  EXPECT_EQ(open().add(awkward, faces(3, 1)), 1);
  EXPECT_EQ(open().add("ada", given), 2);

  const GalleryDatabase gallery = *GalleryDatabase::open(file);
  EXPECT_THAT(gallery.embedder(), FieldsAre("first", kEmbedder.sha256, 128));
  EXPECT_THAT(gallery.people(), ElementsAre(FieldsAre(2, "ada", 2), FieldsAre(1, awkward, 1)));
  const std::vector<Template> kept = gallery.templates("ada");
  ASSERT_EQ(kept.size(), 2);
  EXPECT_EQ(kept[0].vector, given[0].vector);
  EXPECT_EQ(kept[0].crop.value().jpeg, given[0].crop->jpeg);
  EXPECT_EQ(kept[0].crop.value().landmarks[4].y, 10);
  EXPECT_FALSE(kept[1].crop);
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_THAT(listing(), ElementsAre(file));
}

TEST_F(StoredGallery, ASourceIsAddedOnceForEachPerson) {
  open().add("Zo\u00eb", faces(1, 2));
  const std::string before = bytes();
  EXPECT_EQ(open().add(" Zoe\u0308 ", faces(1, 2)), 0);
  EXPECT_EQ(open().add("Nobody", {}), 0);
  EXPECT_TRUE(bytes() == before);
  EXPECT_TRUE(open().has_source("Zoe\u0308", "photo 2"));
  EXPECT_FALSE(open().has_source("Bo", "photo 2"));
  EXPECT_EQ(open().add("Zo\u00eb", faces(2, 2)), 1);
  EXPECT_EQ(open().add("Bo", faces(2, 1)), 1);
}

TEST_F(StoredGallery, TheRosterFindsEveryoneAcrossBatches) {
  std::vector<Template> many = faces(0, 17'000);
  for (Template& made : many) made.crop.reset();
  open().add("Many", many);
  open().add("Last", faces(20'000, 1));
  const Roster roster = open().roster();
  EXPECT_EQ(roster.size(), 17'001);
  for (const auto& [seed, name] : {std::pair{0, "Many"}, {16'999, "Many"}, {20'000, "Last"}}) {
    float score = 0;
    int64_t id = 0;
    roster.index().search(face(seed).vector, {&score, 1}, {&id, 1});
    EXPECT_EQ(roster.name(id), name);
    EXPECT_NEAR(score, 1, 1e-3);
  }
}

TEST_F(StoredGallery, ReadingAMissingOneCreatesNothing) {
  EXPECT_FALSE(GalleryDatabase::open(dir / "new/gallery.db"));
  EXPECT_EQ(load_roster(file, kEmbedder)->index().size(), 0);
  EXPECT_THAT(listing(), IsEmpty());
}

TEST_F(StoredGallery, RefusesAnotherEmbedder) {
  const EmbedderId other{"second", std::string(64, 'b'), 128};
  GalleryDatabase::open_or_create(file, other).add("Ada", faces(0, 1));
  expect_refusal(Errc::wrong_model, "its templates were made by the embedder of second");
  EXPECT_THAT([&] { load_roster(file, kEmbedder); }, FailsWith(Errc::wrong_model));
  EXPECT_NO_THROW(load_roster(file, {"renamed", other.sha256, 128}));
}

TEST_F(StoredGallery, OneBadTemplateAddsNone) {
  GalleryDatabase gallery = open();
  std::vector<Template> given = faces(1, 2);
  given[1].vector[5] = NAN;
  EXPECT_THAT([&] { gallery.add("Ada", given); }, FailsWith(Errc::invalid_argument, "finite"));
  given[1].vector.resize(3);
  EXPECT_THAT([&] { gallery.add("Ada", given); }, FailsWith(Errc::dimension_mismatch));
  EXPECT_THAT(gallery.people(), IsEmpty());
}

TEST_F(StoredGallery, LeavesForeignFilesAlone) {
  dir.write(file, "");
  expect_refusal(Errc::bad_format, "the file is empty");
  tamper("CREATE TABLE recipes (name)");
  expect_refusal(Errc::bad_format, "not an l1face gallery");
  for (const size_t size : {1, 5000}) {
    dir.write(file, std::string(size, 'x'));
    expect_refusal(Errc::bad_format, "not an l1face gallery");
  }
}

TEST_F(StoredGallery, LeavesANewerOneAlone) {
  open();
  tamper("PRAGMA user_version = 3");
  expect_refusal(Errc::unsupported, "this gallery has format version 3, from a newer l1face");
}

TEST_F(StoredGallery, LeavesADamagedOneAlone) {
  open().add("Ada", faces(1, 20));
  const std::string whole = bytes();
  for (const std::string& damaged : {whole.substr(0, 8192), whole.substr(0, whole.size() - 1),
                                     std::string(whole).replace(whole.size() / 2, 9000, 9000, 'x')}) {
    dir.write(file, damaged);
    expect_refusal(Errc::bad_format, "the gallery is damaged");
  }
}

TEST_F(StoredGallery, ReportsRowsThatMakeNoSense) {
  for (const char* sql : {"UPDATE templates SET vector = x'00'", "UPDATE templates SET vector = zeroblob(512)",
                          "DELETE FROM people", "DROP TABLE templates", "UPDATE embedder SET dim = -1"}) {
    fs::remove(file);
    open().add("Ada", faces(1, 1));
    tamper(sql);
    EXPECT_THAT([&] { load_roster(file, kEmbedder); }, FailsWith(Errc::bad_format, "damaged")) << sql;
  }
}

TEST_F(StoredGallery, NoticesAnotherWriter) {
  const GalleryDatabase reader = open();
  const int64_t first = reader.revision();
  open().people();
  EXPECT_EQ(reader.revision(), first);
  open().add("Ada", faces(1, 1));
  EXPECT_NE(reader.revision(), first);
}

TEST_F(StoredGallery, WritersWaitForEachOtherFromCreationOn) {
  const auto write = [&](unsigned first) {
    for (unsigned i = 0; i < 20; i += 2) EXPECT_NO_THROW(open().add("Ada", faces(first + i, 2)));
  };
  {
    const std::jthread one(write, 100);
    const std::jthread two(write, 200);
    const std::jthread three(write, 300);
    for (int i = 0; i < 50; ++i) EXPECT_EQ(load_roster(file, kEmbedder)->index().size() % 2, 0);
  }
  EXPECT_THAT(open().people(), ElementsAre(FieldsAre(1, "Ada", 60)));
  EXPECT_THAT(listing(), ElementsAre(file));
}

/// Adds more than fits under a cap on file size, in a child process, and returns how that ended.
int overfill(const fs::path& file, sighandler_t at_the_cap) {
  const pid_t child = fork();
  if (child == 0) {
    const rlimit cap{200'000, 200'000};
    setrlimit(RLIMIT_FSIZE, &cap);
    signal(SIGXFSZ, at_the_cap);
    try {
      GalleryDatabase::open_or_create(file, kEmbedder).add("Bo", faces(100, 100));
    } catch (const Error& error) {
      _exit(static_cast<int>(error.code()));
    }
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

TEST_F(StoredGallery, SurvivesACrashInTheMiddleOfACommit) {
  open().add("Ada", faces(1, 2));
  const std::string before = bytes();
  ASSERT_TRUE(testing::KilledBySignal(SIGKILL)(overfill(file, [](int) { raise(SIGKILL); })));
  ASSERT_GT(fs::file_size(file), before.size());
  EXPECT_THAT(GalleryDatabase::open(file)->people(), ElementsAre(FieldsAre(1, "Ada", 2)));
  EXPECT_TRUE(bytes() == before);
}

TEST_F(StoredGallery, SurvivesAFullDisk) {
  open().add("Ada", faces(1, 2));
  EXPECT_TRUE(testing::ExitedWithCode(static_cast<int>(Errc::io))(overfill(file, SIG_IGN)));
  EXPECT_THAT(open().people(), ElementsAre(FieldsAre(1, "Ada", 2)));
}

TEST_F(StoredGallery, DeletedRowsLeaveNoBytes) {
  open().add("Ada Lovelace", faces(1, 3));
  sqlite::Database(file, kGalleryFormat).execute("DELETE FROM people");
  EXPECT_EQ(bytes().find("Lovelace"), std::string::npos);
  EXPECT_EQ(bytes().find("crop of"), std::string::npos);
}

TEST(PersonName, IsOneLineOfComposedText) {
  EXPECT_EQ(canonical_name("\ufeff Zoe\u0308 \u674e\r\n"), "Zo\u00eb \u674e");
  for (const std::string& name :
       std::vector<std::string>{"", " \u00a0", "a\nb", {"a\0b", 3}, "\x1b[31m", "caf\xe9", std::string(201, 'a')}) {
    EXPECT_THAT([&] { canonical_name(name); }, FailsWith(Errc::invalid_argument, "a person's name"));
  }
}

TEST_F(StoredGallery, RenamingKeepsTheTemplatesAndNeverJoinsTwoPeople) {
  GalleryDatabase gallery = open();
  gallery.add("Ada", faces(0, 2));
  gallery.add("Bob", faces(2, 1));
  gallery.rename("Ada", " Zoe\u0308");
  EXPECT_THAT([&] { gallery.rename("Bob", "Zoë"); }, FailsWith(Errc::invalid_argument, "enrolled already"));
  EXPECT_THAT([&] { gallery.rename("Ada", "Eve"); }, FailsWith(Errc::unknown_person, "nobody is called \"Ada\""));
  EXPECT_THAT(gallery.people(), ElementsAre(FieldsAre(2, "Bob", 1), FieldsAre(1, "Zoë", 2)));
}

TEST_F(StoredGallery, MergingKeepsEachSourceOnceAndPrefersACrop) {
  GalleryDatabase gallery = open();
  std::vector<Template> staying = faces(1, 3);
  staying[0].crop.reset();
  gallery.add("Ada", staying);
  gallery.add("A.", faces(0, 3));
  EXPECT_THAT([&] { gallery.merge("Ada", "Ada "); }, FailsWith(Errc::invalid_argument));
  EXPECT_THAT([&] { gallery.merge("A.", "Eve"); }, FailsWith(Errc::unknown_person));
  gallery.merge("A.", "Ada");
  EXPECT_THAT(gallery.people(), ElementsAre(FieldsAre(1, "Ada", 4)));
  EXPECT_THAT(gallery.people_lacking_crops(), IsEmpty());
  gallery.check();
}

TEST_F(StoredGallery, AFailingFeedAddsNothingAndCreatesNothing) {
  const auto feed = [](const GalleryDatabase::Visitor& add) {
    add("Ada", face(0));
    add("", face(1));
  };
  EXPECT_THAT([&] { GalleryDatabase::create_if_absent(file, kEmbedder, feed); }, FailsWith(Errc::invalid_argument));
  EXPECT_THAT(listing(), IsEmpty());
  EXPECT_THAT([&] { open().add_all(feed); }, FailsWith(Errc::invalid_argument));
  EXPECT_THAT(open().people(), IsEmpty());
  EXPECT_FALSE(GalleryDatabase::create_if_absent(file, kEmbedder, feed));
}

TEST_F(StoredGallery, ForgettingLeavesNoneOfAPersonsBytesAndReachesOpenHandles) {
  GalleryDatabase gallery = open();
  std::vector<std::string> traces{"Secret Name", "Former Name"};
  gallery.add_all([&](const GalleryDatabase::Visitor& add) {
    for (unsigned i = 0; i < 400; ++i) {  // Interleaved, so that pages are shared and split.
      Template made = face(i);
      made.source = "<source " + std::to_string(i) + ">";
      made.crop->jpeg = "<crop " + std::to_string(i) + ">" + std::string(i * 20, 'x');
      add(i % 7 == 0 ? "Former Name" : "Other " + std::to_string(i % 50), made);
      if (i % 7 != 0) continue;
      traces.push_back(made.source);
      traces.push_back(made.crop->jpeg.substr(0, 12));
      traces.emplace_back(reinterpret_cast<const char*>(made.vector.data()), 16);
    }
  });
  // A program that does not zero what it deletes leaves a second copy of everything in free pages.
  tamper(
      "PRAGMA secure_delete = OFF; CREATE TABLE copy AS SELECT * FROM people p JOIN templates ON person = p.id;"
      "DROP TABLE copy");
  gallery.rename("Former Name", "Secret Name");
  const auto count_traces = [&] {
    const std::string content = bytes();
    return std::ranges::count_if(traces, [&](const std::string& t) { return content.find(t) != std::string::npos; });
  };
  ASSERT_GT(count_traces(), 150);

  const GalleryDatabase watcher = open();
  const int64_t revision = watcher.revision();
  gallery.remove_people(std::array{gallery.person("Secret Name").id});
  EXPECT_EQ(count_traces(), 0);
  EXPECT_THAT(listing(), ElementsAre(file));
  EXPECT_NE(watcher.revision(), revision);
  EXPECT_EQ(watcher.roster().size(), 400 - 58);
  watcher.check();
}

/// One of this process's counters of bytes: "rchar:" or "wchar:".
int64_t bytes_so_far(const std::string& counter) {
  std::ifstream counters("/proc/self/io");
  std::string name;
  int64_t count = 0;
  while (counters >> name >> count && name != counter) {
  }
  return count;
}

/// People's names come in no order, so that SQLite moves rows between the pages of its indexes.
void enrol_crowd(GalleryDatabase& gallery, unsigned first, unsigned count) {
  gallery.add_all([&](const GalleryDatabase::Visitor& add) {
    for (unsigned i = first; i < first + count; ++i) {
      Template made = face(i);
      made.source = "<source " + std::to_string(i) + ">";
      made.crop->jpeg = "<crop " + std::to_string(i) + ">" + std::string(i % 10 == 0 ? i % 9000 : 0, 'x');
      add("Person " + std::to_string(i * 7919 % 1000), made);
    }
  });
}

TEST_F(StoredGallery, RemovingATemplateWritesOnlyAFewPages) {
  GalleryDatabase gallery = open();
  enrol_crowd(gallery, 1, 5000);
  gallery.remove_templates(std::array<int64_t, 1>{10});
  const int64_t before = bytes_so_far("wchar:");
  gallery.remove_templates(std::array<int64_t, 1>{2000});
  EXPECT_THAT(bytes_so_far("wchar:") - before, AllOf(Gt(0), Lt(fs::file_size(file) / 20)));
}

TEST_F(StoredGallery, RemovedTemplatesStayOutOfTheFileWhoeverWritesNext) {
  constexpr unsigned kRound = 400;
  std::array programs{open(), open()};
  enrol_crowd(programs[0], 1, kRound);
  for (unsigned round = 1, left = kRound; round <= 8; ++round) {
    GalleryDatabase &remover = programs[round % 2], &writer = programs[round / 2 % 2];
    std::vector<int64_t> ids;
    std::vector<std::string> traces;
    writer.for_each_template([&](const std::string& /*name*/, const Template& stored) {
      if (stored.id % 11 != round) return;
      ids.push_back(stored.id);
      traces.push_back(stored.source);
      traces.push_back(stored.crop->jpeg.substr(0, 12));
      traces.emplace_back(reinterpret_cast<const char*>(stored.vector.data()), 16);
    });
    remover.remove_templates(ids);
    enrol_crowd(writer, 1 + kRound * round, kRound);
    const std::string content = bytes();
    EXPECT_THAT(traces, Each(Truly([&](const std::string& it) { return content.find(it) == std::string::npos; })));
    EXPECT_EQ(writer.template_count(), left += kRound - ids.size());
    writer.check();
  }
}

TEST_F(StoredGallery, NoCacheBringsBackWhatWasWiped) {
  open().add("Ada", faces(0, 1));
  const int64_t page = open().database().integer("SELECT rootpage FROM sqlite_schema WHERE name = 'templates'");
  for (const unsigned writer : {0, 1}) {
    dir.write(file, bytes().replace((page - 1) * 4096 + 100, 10, "<leftover>"));
    std::array programs{open(), open()};
    for (const GalleryDatabase& program : programs) program.roster();
    programs[0].database().wipe(sqlite::Scratch::memory);
    programs[writer].add("Ada", faces(1 + writer, 1));
    EXPECT_EQ(bytes().find("<leftover>"), std::string::npos) << writer;
  }
}

TEST_F(StoredGallery, WipingNeverTakesAPageThatIsInUseForAFreeOne) {
  GalleryDatabase gallery = open();
  enrol_crowd(gallery, 1, 500);
  tamper("CREATE TABLE junk AS SELECT zeroblob(20000); DROP TABLE junk");
  const int64_t crops = gallery.database().integer("SELECT rootpage FROM sqlite_schema WHERE name = 'crops'");
  std::string content = bytes();
  const size_t trunk = static_cast<uint8_t>(content[34]) * 256 + static_cast<uint8_t>(content[35]);
  content.replace((trunk - 1) * 4096 + 8, 4, {0, 0, 0, static_cast<char>(crops)});
  dir.write(file, content);
  sqlite::Database(file, kGalleryFormat).wipe(sqlite::Scratch::memory);
  open().check();
  EXPECT_EQ(open().picture_of(7), "<crop 7>");
}

TEST_F(StoredGallery, TheFirstEnrolmentDoesNotReadALargeOneAgain) {
  GalleryDatabase filled = open();
  enrol_crowd(filled, 1, 20'000);
  tamper("PRAGMA synchronous = OFF; UPDATE crops SET jpeg = zeroblob(256 << 20) WHERE template = 1");
  const int64_t start = bytes_so_far("rchar:");
  WatchedGallery gallery(file, kEmbedder);
  const int64_t loaded = bytes_so_far("rchar:");
  gallery.add(kEmbedder, GalleryDatabase::feed_of("Ada", faces(0, 1)));
  EXPECT_LT(bytes_so_far("rchar:") - loaded, (loaded - start) / 5);
  EXPECT_EQ(gallery.roster()->size(), 20'001);
}

TEST_F(StoredGallery, RenamingLoadsNoTemplateAgain) {
  GalleryDatabase other = open();
  other.add("Ada", faces(0, 2));
  other.add("Bob", faces(2, 1));
  WatchedGallery gallery(file, kEmbedder);
  const std::shared_ptr<const Roster> first = gallery.roster();
  const auto names = [](const Roster& roster) { return std::array{roster.name(1), roster.name(2), roster.name(3)}; };

  gallery.edit([](GalleryDatabase& own) { own.rename("Ada", "Eve"); });
  other.rename("Bob", "Ada");
  other.add("Bob", faces(3, 1));
  gallery.refresh();
  EXPECT_THAT(names(*gallery.roster()), ElementsAre("Eve", "Ada", "Bob"));
  EXPECT_EQ(first->name(1), "Ada");
  EXPECT_EQ(gallery.roster()->digest(), other.roster().digest());

  other.rename("Eve", "Dot");
  gallery.refresh();
  EXPECT_THAT(names(*gallery.roster()), ElementsAre("Dot", "Ada", "Bob"));
  EXPECT_EQ(&gallery.roster()->index(), &first->index());

  other.remove_templates(std::array<int64_t, 1>{1});
  other.rename("Dot", "Eve");
  gallery.refresh();
  EXPECT_EQ(gallery.roster()->size(), 3);
  EXPECT_EQ(gallery.roster()->name(1), "Eve");
}

TEST_F(StoredGallery, ForgettingEmptiesAWriteAheadLogAndRetiresTheId) {
  open().add("Secret Name", faces(0, 1));
  tamper("PRAGMA journal_mode = WAL");
  GalleryDatabase gallery = open();
  gallery.add("Secret Name", faces(1, 1));
  gallery.remove_people(std::array{gallery.person("Secret Name").id});
  EXPECT_EQ(bytes().find("Secret Name"), std::string::npos);
  EXPECT_TRUE(fs::is_empty(dir / "gallery.db-wal"));
  gallery.add("Bob", faces(2, 1));
  EXPECT_EQ(gallery.person("Bob").id, 2);
}

const EmbedderId kOtherEmbedder{"second", std::string(64, 'b'), 128};

/// Makes each vector from the number in its crop.
std::vector<std::vector<float>> embed_again(std::span<const StoredCrop> crops) {
  std::vector<std::vector<float>> vectors;
  for (const StoredCrop& crop : crops) {
    vectors.push_back(face(1000 + std::stoi(crop.jpeg.substr(std::string_view("crop of photo ").size()))).vector);
  }
  return vectors;
}

TEST_F(StoredGallery, MigratingIncludesWhatOthersEnrolMeanwhileAndThenRefusesThem) {
  GalleryDatabase other = open();
  other.add("Ada", faces(0, 70));
  const auto embed = [&](std::span<const StoredCrop> crops) {
    other.add("Bob", faces(70, 1));
    return embed_again(crops);
  };
  EXPECT_EQ(open().migrate(kOtherEmbedder, embed, Cropless::refuse), 71);

  unsigned seed = 1000;
  GalleryDatabase::open_or_create(file, kOtherEmbedder)
      .for_each_template(
          [&](const std::string&, const Template& stored) { EXPECT_EQ(stored.vector, face(seed++).vector); });
  EXPECT_EQ(seed, 1071);
  EXPECT_THAT([&] { other.roster(); }, FailsWith(Errc::wrong_model, "second"));
  EXPECT_THAT([&] { other.add("Eve", faces(99, 1)); }, FailsWith(Errc::wrong_model));
}

TEST_F(StoredGallery, AFailedMigrationChangesNothing) {
  GalleryDatabase gallery = open();
  gallery.add("Ada", faces(0, 3));
  Template cropless = face(3);
  cropless.crop.reset();
  gallery.add("Bob", {&cropless, 1});
  const std::string before = bytes();
  const auto spoil_last = [](std::span<const StoredCrop> crops) {
    auto vectors = embed_again(crops);
    vectors.back().pop_back();
    return vectors;
  };
  EXPECT_THAT([&] { gallery.migrate(kOtherEmbedder, embed_again, Cropless::refuse); }, FailsWith(Errc::not_found));
  EXPECT_THAT([&] { gallery.migrate(kOtherEmbedder, spoil_last, Cropless::drop); },
              FailsWith(Errc::dimension_mismatch));
  EXPECT_TRUE(bytes() == before);
  EXPECT_THAT(gallery.people_lacking_crops(), ElementsAre(FieldsAre(2, "Bob", 1)));

  EXPECT_EQ(gallery.migrate(kOtherEmbedder, embed_again, Cropless::drop), 3);
  EXPECT_THAT(gallery.people(), ElementsAre(FieldsAre(1, "Ada", 3), FieldsAre(2, "Bob", 0)));
}

TEST_F(StoredGallery, CheckingFindsRowsThatBreakTheFormat) {
  for (const char* damage : {"UPDATE templates SET vector = zeroblob(512)", "UPDATE crops SET landmarks = x'00'",
                             "UPDATE people SET name = 'two' || char(10) || 'lines'", "DELETE FROM people"}) {
    fs::remove(file);
    open().add("Ada", faces(0, 1));
    open().check();
    tamper(damage);
    EXPECT_THAT([&] { open().check(); }, FailsWith(Errc::bad_format, "the gallery is damaged")) << damage;
  }
}

TEST(NameList, IsTheSameHoweverItWasSaved) {
  using namespace std::string_view_literals;
  const TempDir dir;
  for (const std::string_view text :
       {"Zoë\n𠮷"sv, "\ufeffZoe\u0308\r\n𠮷\r\n"sv, "\ufeff\rZoë \r\t\r 𠮷\r\r"sv,
        "\xff\xfeZ\0o\0\xeb\0\r\0\n\0\x42\xd8\xb7\xdf"sv, "\xfe\xff\0Z\0o\0\xeb\0\n\xd8\x42\xdf\xb7"sv}) {
    EXPECT_THAT(read_name_list(dir.write("names.txt", text)), ElementsAre("Zoë", "𠮷")) << text;
  }
  EXPECT_THAT([&] { read_name_list(dir.write("names.txt", "Ada\r\n\r\nZo\xeb\r\n")); },
              FailsWith(Errc::bad_format, "names.txt: line 3: a person's name must be UTF-8"));
}

}  // namespace
}  // namespace l1face::test
