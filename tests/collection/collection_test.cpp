// A Collection over an index of made-up faces, whose cosines the tests choose on dlib's scale. An Archive is the
// second opinion.
#include <l1face/archive.h>
#include <l1face/collection.h>

#include <thread>

#include "engine/api/internals.h"
#include "engine/archive/reading/recorder.h"
#include "engine/archive/store/file_identity.h"
#include "engine/archive/store/scan_index.h"
#include "engine/enrolment/stored_faces.h"
#include "tests/identity/faces.h"
#include "tests/support/support.h"

namespace l1face::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;
using testing::SizeIs;
using testing::UnorderedElementsAre;
using Vector = std::vector<float>;
using Counts = std::map<std::string, size_t>;

constexpr size_t kDim = 128;

class Collections : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT(test_model("dlib_face_recognition_resnet_model_v1.dat"));
    gallery_.emplace(folder_ / "people.db", Models({.pack = "dlib", .folder = test_model("")}));
  }

  Vector view_of(const Vector& face, float cosine = 0.995F) { return leaning(face, cosine, direction(++seed_, kDim)); }

  /// Each face is on screen for 5 seconds, one after the other. Returns the first one's id; the others follow.
  int64_t add_video(const std::string& name, const std::vector<Vector>& faces, float quality = 0.8F) {
    const std::filesystem::path path = folder_.write(name, name);
    const FileStamp stamp = stamp_of(path);
    ScanRecord record{{false, 10.0 * static_cast<double>(faces.size()), ""}};
    for (const Vector& face : faces) {
      const auto start = 10.0 * static_cast<double>(record.tracks.size());
      record.tracks.push_back({0, std::ssize(record.tracks) + 1, {{start, start + 5}}, face, quality});
    }
    ScanIndex::create(index_, embedder_of(Internals::networks(gallery_->models())));
    const auto index = ScanIndex::open(index_);
    const int64_t first = index->last_track() + 1;
    index->write([&] {
      const int64_t picture = index->pictures().add(false);
      index->pictures().put({path, stamp.text, picture});
      index->add_scan({0, picture, text_of(ScanSettings{}), "test"}, record);
    });
    return first;
  }

  /// Ada is unknown 1, with 8 faces, and Bob is unknown 2, with 3.
  void add_family() {
    add_video("2019/beach.mp4", {view_of(ada_), view_of(ada_), view_of(bob_), view_of(ada_)});
    add_video("2019/Zürich.mp4", {view_of(ada_), view_of(ada_), view_of(ada_), view_of(ada_), view_of(ada_)});
    add_video("2020/party.mp4", {view_of(bob_), view_of(bob_)});
  }

  Collection& open() {
    collection_.emplace(*gallery_, index_, naming_).wait();
    return *collection_;
  }

  /// Everyone's number of faces, which an Archive of the same files must agree with.
  Counts seen() {
    Counts counts;
    for (const Shelf shelf : {Shelf::people, Shelf::strangers, Shelf::hidden}) {
      for (const Profile& profile : collection_->profiles(shelf).items) counts[profile.label()] = profile.faces;
    }
    Counts rows;
    Archive archive(index_, *gallery_, naming_);
    for (const Person& person : gallery_->people()) rows[person.name] = archive.appearances({person.name}).size();
    for (const Appearance& row : archive.appearances()) rows[row.person()] += row.name ? 0 : 1;
    EXPECT_EQ(counts, rows);
    return counts;
  }

  /// Checks that it can be undone to the last template, and then makes it again.
  Change undoable(const std::function<Change()>& change) {
    const auto templates = [&] {
      std::multiset<std::pair<std::string, Vector>> all;
      for (const Person& person : gallery_->people()) {
        for (const PersonTemplate& face : gallery_->templates(person.name)) all.emplace(person.name, face.vector);
      }
      return all;
    };
    const auto before = std::pair(seen(), templates());
    collection_->undo(change().id);
    EXPECT_EQ(std::pair(seen(), templates()), before);
    return change();
  }

  Who person(const std::string& name) { return collection_->profiles(Shelf::people, name).items.at(0).who; }

  std::vector<std::string> files_of(const Search& search) {
    std::vector<std::string> names;
    for (const Timeline& file : collection_->search(search).items) names.push_back(file.path.stem());
    return names;
  }

  static constexpr Who kFirst{true, 1};
  static constexpr Who kSecond{true, 2};

  NamingOptions naming_{.threshold = 0.97F};
  TempDir folder_;
  std::filesystem::path index_ = folder_ / "index";
  std::optional<Gallery> gallery_;
  std::optional<Collection> collection_;
  unsigned seed_ = 100;
  Vector ada_ = direction(1, kDim);
  Vector bob_ = direction(2, kDim);
};

TEST_F(Collections, NamingAGroupReachesFacesThatTheTemplatesMiss) {
  add_family();
  const Vector eve = view_of(ada_, 0.965F);
  const int64_t faint = add_video("faint.mp4", {eve}, 0.1F);
  Collection& collection = open();
  ASSERT_THAT(seen(), ElementsAre(Pair("unknown 1", 9), Pair("unknown 2", 3)));

  const Change named = undoable([&] { return collection.name(kFirst, " Ada "); });
  EXPECT_EQ(named.description, "Named 9 faces Ada");
  EXPECT_THAT(seen(), ElementsAre(Pair("Ada", 9), Pair("unknown 2", 3)));
  const SeenFace least_sure = collection.faces(person("Ada")).items.at(0);
  EXPECT_EQ(least_sure.id, faint);
  EXPECT_LT(least_sure.score, naming_.threshold);

  gallery_->add(std::array{std::string("Eve")}, eve);
  collection.wait();
  EXPECT_THAT(seen(), ElementsAre(Pair("Ada", 8), Pair("Eve", 1), Pair("unknown 2", 3)));
}

TEST_F(Collections, AStrangersOddFaceComesFirstAndCanBeTakenOut) {
  add_family();
  const std::array odd{add_video("odd.mp4", {view_of(ada_, 0.965F)})};
  Collection& collection = open();
  EXPECT_EQ(collection.faces(kFirst).items.at(0).id, odd[0]);

  undoable([&] { return collection.reject(odd); });
  EXPECT_THAT(seen(), testing::AllOf(SizeIs(3), Contains(Pair("unknown 1", 8))));
  collection.wait();
  EXPECT_THAT(collection.questions().items, IsEmpty());
}

TEST_F(Collections, AWrongFaceLeavesAPersonAndTheirTemplates) {
  add_family();
  const std::array wrong{add_video("twin.mp4", {view_of(ada_, 0.985F)}, 1)};
  Collection& collection = open();
  collection.name(kFirst, "Ada");
  ASSERT_THAT(gallery_->templates("Ada"), SizeIs(5));

  EXPECT_EQ(undoable([&] { return collection.reject(wrong); }).description, "Took 1 face from Ada");
  EXPECT_THAT(gallery_->templates("Ada"), SizeIs(4));
  EXPECT_THAT(seen(), Contains(Pair("Ada", 8)));

  const Who alone = collection.profiles(Shelf::strangers).items.at(1).who;
  undoable([&] { return collection.name(alone, "Eve"); });
  EXPECT_THAT(seen(), ElementsAre(Pair("Ada", 8), Pair("Eve", 1), Pair("unknown 2", 3)));
  undoable([&] { return collection.move(wrong, "Ada"); });
  EXPECT_THAT(seen(), ElementsAre(Pair("Ada", 9), Pair("Eve", 0), Pair("unknown 2", 3)));
}

TEST_F(Collections, FacesMoveToAnyoneOrAreDismissed) {
  add_family();
  Collection& collection = open();
  collection.name(kFirst, "Ada");
  undoable([&] { return collection.move(std::array<int64_t, 1>{9}, kSecond); });
  EXPECT_THAT(seen(), ElementsAre(Pair("Ada", 7), Pair("unknown 2", 4)));
  undoable([&] { return collection.move(std::array<int64_t, 1>{3}, person("Ada")); });
  EXPECT_TRUE(collection.faces(person("Ada")).items.back().is_confirmed);
  undoable([&] { return collection.dismiss(std::array<int64_t, 2>{8, 9}); });
  EXPECT_THAT(seen(), ElementsAre(Pair("Ada", 7), Pair("unknown 2", 2)));
  undoable([&] { return collection.move(std::array<int64_t, 1>{10}, "Bob"); });
  EXPECT_THAT(seen(), ElementsAre(Pair("Ada", 7), Pair("Bob", 2)));
  EXPECT_THAT([&] { collection.dismiss(std::array<int64_t, 2>{1, 9}); }, FailsWith(Errc::not_found, "no face 9"));
}

TEST_F(Collections, SubjectsMergeAndPeopleAreRenamed) {
  add_family();
  Collection& collection = open();
  const Change merged = undoable([&] { return collection.merge(kSecond, kFirst); });
  EXPECT_THAT(seen(), ElementsAre(Pair("unknown 1", 11)));
  collection.undo(merged.id);

  collection.name(kFirst, "Ada");
  collection.name(kSecond, "Bob");
  EXPECT_THAT([&] { collection.name(person("Bob"), "Ada"); }, FailsWith(Errc::invalid_argument, "enrolled already"));
  const Change renamed = undoable([&] { return collection.name(person("Bob"), "Zoë"); });
  undoable([&] { return collection.merge(person("zoe"), person("Ada")); });
  EXPECT_THAT(seen(), ElementsAre(Pair("Ada", 11)));
  EXPECT_THAT([&] { collection.undo(renamed.id); }, FailsWith(Errc::invalid_argument, "has been changed"));
  while (const std::optional<Change> latest = collection.status().latest) collection.undo(latest->id);
  EXPECT_THAT(seen(), ElementsAre(Pair("unknown 1", 8), Pair("unknown 2", 3)));
}

TEST_F(Collections, AGroupKeepsItsNameWhateverBecomesOfTheTemplates) {
  add_family();
  Collection& collection = open();
  collection.name(kSecond, "Bob");
  const std::vector<PersonTemplate> first = gallery_->templates("Bob");
  gallery_->add(std::array{std::string("Bob")}, direction(7, kDim));
  for (const PersonTemplate& face : first) collection.remove_template(face.id);
  EXPECT_THAT(seen(), Contains(Pair("Bob", 3)));
  undoable([&] { return collection.remove_template(gallery_->templates("Bob").at(0).id); });
  EXPECT_THAT(seen(), ElementsAre(Pair("Bob", 3), Pair("unknown 1", 8)));
}

TEST_F(Collections, WhatLeavesANamedGroupTakesItsNameToNoOtherGroup) {
  add_family();
  Collection& collection = open();
  collection.name(kFirst, "Ada");
  collection.reject(std::array<int64_t, 1>{1});
  const Who alone = collection.profiles(Shelf::strangers).items.at(1).who;
  undoable([&] { return collection.merge(alone, kSecond); });
  EXPECT_THAT(seen(), ElementsAre(Pair("Ada", 7), Pair("unknown 2", 4)));
}

TEST_F(Collections, UndoingTakesBackItsOwnChangeAndOverridesNoOther) {
  add_family();
  Collection& collection = open();
  collection.name(kFirst, "Ada");
  collection.name(kSecond, "Bob");
  const Who ada = person("Ada"), bob = person("Bob");
  collection.set_hidden(bob, true);
  collection.undo(collection.merge(bob, ada).id);
  EXPECT_TRUE(collection.profile(bob).is_hidden);

  const Change first = collection.dismiss(std::array<int64_t, 1>{9});
  collection.dismiss(std::array<int64_t, 1>{10});
  collection.undo(first.id);
  EXPECT_THAT(seen(), ElementsAre(Pair("Ada", 8), Pair("Bob", 2)));

  const Change renamed = collection.name(ada, "Eve");
  GalleryFile other(gallery_->file());
  other.rename("Eve", "Zoë");
  other.rename("Bob", "Eve");
  EXPECT_THAT([&] { collection.undo(renamed.id); }, FailsWith(Errc::invalid_argument, "has been changed"));
  collection.wait();
  EXPECT_THAT(seen(), ElementsAre(Pair("Eve", 2), Pair("Zoë", 8)));
}

TEST_F(Collections, ANameIsOnePersonInAnyCaseAndNoStrangersLabel) {
  add_family();
  Collection& collection = open();
  collection.name(kFirst, "Åda");
  EXPECT_THAT([&] { collection.name(kSecond, "Unknown 2"); }, FailsWith(Errc::invalid_argument, "stranger"));
  collection.name(kSecond, "åDA");
  EXPECT_THAT(seen(), ElementsAre(Pair("Åda", 11)));
}

TEST_F(Collections, HidingLasts) {
  add_family();
  open().name(kFirst, "Ada");
  collection_->set_hidden(person("Ada"), true);
  collection_->set_hidden(kSecond, true);
  EXPECT_EQ(open().status().hidden, 2);
  EXPECT_THAT(collection_->search({}).items.at(0).lanes, IsEmpty());
  collection_->undo(collection_->set_hidden(kSecond, false).id);
  EXPECT_THAT(collection_->profiles(Shelf::strangers).items, IsEmpty());
}

TEST_F(Collections, QuestionsComeByTheirUseAndAreAskedOnce) {
  gallery_->add(std::array{std::string("Ada")}, ada_);
  const Vector young = view_of(ada_, 0.955F);
  const Vector old = view_of(ada_, 0.955F);
  add_video("young.mp4", {view_of(young, 0.999F)});
  add_video("old.mp4", {view_of(old, 0.999F), view_of(old, 0.999F), view_of(old, 0.999F), view_of(old, 0.999F)});
  const int64_t narrow = add_video("narrow.mp4", {view_of(ada_, 0.972F)});
  Collection& collection = open();
  const auto about_ada = [&] {
    collection.wait();
    std::vector<QuestionId> ids;
    for (const Question& question : collection.questions().items) {
      if (question.other.name == "Ada") ids.push_back(question.id);
    }
    return ids;
  };
  const std::vector<QuestionId> asked = about_ada();
  ASSERT_THAT(asked, SizeIs(3));
  EXPECT_EQ(collection.profile({true, asked[0].stranger}).faces, 4);
  EXPECT_EQ(asked[2].face, narrow);

  collection.answer(asked[2], true);
  undoable([&] { return collection.answer(asked[1], false); });
  EXPECT_THAT(about_ada(), SizeIs(1));
  collection.answer(asked[0], true);
  EXPECT_THAT(about_ada(), IsEmpty());
  EXPECT_THAT(seen(), Contains(Pair("Ada", 5)));
  EXPECT_THAT(Archive(index_, *gallery_, naming_).suggestions(), IsEmpty());
}

TEST_F(Collections, ManyDoubtsAreSettledInOneChange) {
  gallery_->add(std::array{std::string("Ada")}, ada_);
  gallery_->add(std::array{std::string("Bob")}, bob_);
  const Vector young = view_of(ada_, 0.955F);
  add_video("bob.mp4", {view_of(bob_, 0.955F)});
  add_video("ada.mp4", {view_of(young, 0.999F), view_of(young, 0.999F), view_of(young, 0.999F)});
  add_video("sister.mp4", {view_of(ada_, 0.955F)});
  Collection& collection = open();
  const std::vector<Question> asked = collection.doubts().items;
  ASSERT_THAT(asked, SizeIs(3));
  EXPECT_EQ(asked[0].stranger.value_or(Profile{}).faces, 3);
  EXPECT_EQ(asked[2].other.name, "Bob");
  EXPECT_EQ(collection.doubts(person("Ada")).total, 2);
  const Who sister{true, asked[1].id.stranger};
  EXPECT_EQ(collection.likeliest(sister, 2).at(0).name, "Ada");

  const std::array yes{asked[0].id, asked[2].id};
  EXPECT_THROW(collection.settle(yes, yes), Error);
  EXPECT_EQ(undoable([&] { return collection.settle(yes, std::array{asked[1].id}); }).description,
            "Confirmed 4 faces and declined 1 stranger for 2 people");
  collection.wait();
  EXPECT_THAT(seen(), ElementsAre(Pair("Ada", 3), Pair("Bob", 1), Pair(testing::StartsWith("unknown"), 1)));
  EXPECT_EQ(collection.doubts().total, 0);
  EXPECT_THAT(collection.likeliest(sister, 2), ElementsAre(testing::Field(&Profile::name, "Bob")));
}

TEST_F(Collections, ManyStrangersAreChangedTogetherOrNotAtAll) {
  add_family();
  add_video("passer-by.mp4", {direction(3, kDim)});
  Collection& collection = open();
  const std::array all{kFirst, kSecond, collection.profiles(Shelf::seen_once).items.at(0).who};
  EXPECT_EQ(collection.profiles(Shelf::seen_again).total, 2);
  const Counts before = seen();
  EXPECT_THROW(collection.name(std::array{kFirst, Who{true, 9}}, "Ada"), Error);
  EXPECT_EQ(seen(), before);

  const Change hiding = collection.set_hidden(all, true);
  EXPECT_EQ(collection.profiles(Shelf::hidden).total, 3);
  collection.undo(hiding.id);
  const Change merging = collection.merge(all, kSecond);
  EXPECT_THAT(seen(), ElementsAre(Pair("unknown 2", 12)));
  collection.undo(merging.id);
  EXPECT_EQ(undoable([&] { return collection.name(all, "Ada"); }).description, "Named 12 faces Ada");
  EXPECT_THAT(gallery_->templates("Ada"), SizeIs(testing::Le(5)));
  EXPECT_THROW(collection.name(std::array{person("Ada")}, "Bob"), Error);
}

TEST_F(Collections, ACoverHoldsWhileTheFaceIsItsPersons) {
  add_family();
  const int64_t poor = add_video("poor.mp4", {view_of(ada_)}, 0.4F);
  const int64_t bobs = open().faces(kSecond).items.at(0).id;
  EXPECT_THROW(collection_->set_cover(poor), Error);
  collection_->name(kFirst, "Ada");
  collection_->name(kSecond, "Bob");
  const auto cover = [&](const std::string& name) { return collection_->profile(person(name)).best_track; };
  EXPECT_NE(cover("Ada"), poor);
  collection_->set_cover(bobs);
  collection_->set_cover(poor);
  open();
  EXPECT_EQ(cover("Ada"), poor);

  collection_->move(std::array{poor}, "Bob");
  EXPECT_NE(cover("Ada"), poor);
  EXPECT_EQ(cover("Bob"), bobs);
}

/// With the default options, by which a face by itself needs a cosine of 0.936.
class NamedGroups : public Collections {
 protected:
  NamedGroups() { naming_ = {}; }

  std::vector<Vector> views_of(const Vector& face, size_t count) {
    std::vector<Vector> views(count);
    std::ranges::generate(views, [&] { return view_of(face, 0.98F); });
    return views;
  }
};

TEST_F(NamedGroups, TakeANameAsAWholeOrAreOffered) {
  add_video("ada.mp4", views_of(ada_, 6));
  add_video("bob.mp4", views_of(bob_, 4));
  gallery_->add(std::array{std::string("Ada")}, view_of(ada_, 0.953F));
  gallery_->add(std::array{std::string("Bob")}, view_of(bob_, 0.945F));
  Collection& collection = open();
  const Profile doubtful = collection.profiles(Shelf::strangers).items.at(0);
  EXPECT_THAT(seen(), ElementsAre(Pair("Ada", 6), Pair("Bob", 0), Pair(doubtful.label(), 4)));
  EXPECT_EQ(doubtful.maybe, "Bob");
  EXPECT_THAT(Archive(index_, *gallery_).appearances({.person = "Bob", .maybe = true}), SizeIs(4));
  EXPECT_THAT(collection.count_to_forget(person("Bob")).stores.at(0),
              testing::FieldsAre(index_, false, 0, IsEmpty(), testing::_, 1));

  const QuestionId question{doubtful.unknown, 0, person("Bob")};
  collection.undo(collection.answer(question, true).id);
  collection.answer(question, false);
  EXPECT_EQ(collection.profile(doubtful.who).maybe, std::nullopt);
}

TEST_F(NamedGroups, LearnFromAConfirmedFaceAndFromARejectedOne) {
  gallery_->add(std::array{std::string("Ada")}, bob_);  // Her portrait is of no help.
  const int64_t first = add_video("ada.mp4", views_of(ada_, 6));
  Collection& collection = open();
  undoable([&] { return collection.move(std::array{first}, "Ada"); });
  EXPECT_THAT(seen(), ElementsAre(Pair("Ada", 6)));

  const Vector sister = view_of(ada_, 0.975F);
  const int64_t hers = add_video("sister.mp4", {view_of(sister, 0.999F)});
  collection.wait();
  ASSERT_THAT(seen(), ElementsAre(Pair("Ada", 7)));
  collection.reject(std::array{hers});
  add_video("sister again.mp4", {view_of(sister, 0.999F)});
  collection.wait();
  EXPECT_THAT(seen(), ElementsAre(Pair("Ada", 6), Pair(testing::StartsWith("unknown"), 2)));
}

TEST_F(NamedGroups, DoNotFollowAnOddFaceThatIsMovedOut) {
  gallery_->add(std::array{std::string("Bea")}, bob_);
  add_video("ada.mp4", views_of(ada_, 6));
  const int64_t odd = add_video("sister.mp4", {view_of(ada_, 0.96F)});
  Collection& collection = open();
  ASSERT_THAT(seen(), ElementsAre(Pair("Bea", 0), Pair("unknown 1", 7)));
  undoable([&] { return collection.move(std::array{odd}, "Bea"); });
  EXPECT_THAT(seen(), ElementsAre(Pair("Bea", 1), Pair("unknown 1", 6)));
}

TEST_F(Collections, SearchesByPeopleFacePathAndDay) {
  using namespace std::chrono;
  add_family();
  open();
  EXPECT_THAT(files_of({.subjects = {kFirst, kSecond}}), ElementsAre("beach"));
  EXPECT_THAT(files_of({.subjects = {kFirst, kSecond}, .needs_all = false}), SizeIs(3));
  EXPECT_THAT(files_of({.face = view_of(bob_)}), UnorderedElementsAre("beach", "party"));
  EXPECT_THAT(files_of({.face = direction(9, kDim)}), IsEmpty());
  EXPECT_THAT(files_of({.path = "2019/ZURICH"}), ElementsAre("Zürich"));
  EXPECT_THAT(files_of({.is_photo = true}), IsEmpty());
  const sys_days day = collection_->search({}).items.back().day;
  EXPECT_THAT(files_of({.first_day = day}), SizeIs(3));
  EXPECT_THAT(files_of({.last_day = day - days(1)}), IsEmpty());

  const Timeline beach = collection_->search({.subjects = {kSecond}, .path = "beach"}).items.at(0);
  ASSERT_THAT(beach.lanes, SizeIs(1));
  EXPECT_EQ(beach.lanes[0].segments.at(0).from, 20);
  EXPECT_EQ(collection_->folders("2019").items.at(0).files, 2);
  folder_.write("2019/beach.mp4", "another film");
  EXPECT_THAT([&] { collection_->path_of(beach.file); }, FailsWith(Errc::not_found, "has changed"));
}

TEST_F(Collections, PeopleWhoTakeTurnsAreNotTogether) {
  add_family();
  open();
  EXPECT_THAT(files_of({.subjects = {kFirst, kSecond}}), ElementsAre("beach"));
  EXPECT_THAT(files_of({.subjects = {kFirst, kSecond}, .together = true}), IsEmpty());
  EXPECT_THAT(files_of({.subjects = {kSecond}, .together = true}), SizeIs(2));
}

TEST_F(Collections, ForgettingErasesAndEndsUndoing) {
  add_family();
  add_video("faint.mp4", {view_of(ada_, 0.965F)}, 0.1F);
  Collection& collection = open();
  collection.name(kFirst, "Ada");
  EXPECT_EQ(collection.forget(person("Ada")).id, 0);
  EXPECT_FALSE(collection.status().latest);
  EXPECT_THAT(seen(), ElementsAre(Pair("unknown 2", 3)));
  collection.forget(kSecond);
  EXPECT_THAT(seen(), IsEmpty());
}

TEST_F(Collections, UndoingBringsBackNobodyWhoWasForgottenElsewhere) {
  add_family();
  Collection& collection = open();
  collection.name(kFirst, "Ada");
  const Change removed = collection.remove_template(gallery_->templates("Ada").at(0).id);
  GalleryFile(gallery_->file()).forget("Ada");
  EXPECT_THAT([&] { collection.undo(removed.id); }, FailsWith(Errc::invalid_argument, "forgotten"));
  EXPECT_THAT(gallery_->people(), IsEmpty());
}

TEST_F(Collections, FollowsAnIndexThatComesGrowsAndBreaks) {
  Collection& collection = open();
  EXPECT_EQ(collection.status().state, CollectionStatus::State::ready);
  add_family();
  collection.wait();
  EXPECT_EQ(collection.status().faces, 11);
  collection.name(kSecond, "Bob");
  add_video("later.mp4", {view_of(bob_)});
  Archive(index_, *gallery_, naming_).reject("Bob", folder_ / "2019/beach.mp4");
  collection.wait();
  EXPECT_THAT(seen(), ElementsAre(Pair("Bob", 3), Pair("unknown 1", 8), Pair("unknown 3", 1)));
  collection.name({true, 3}, "Eve");
  EXPECT_EQ(collection.faces(person("Eve")).items.back().id, 3);

  std::filesystem::rename(folder_.write("text", "not an index"), index_);
  collection.wait();
  EXPECT_THAT(collection.status().problem, HasSubstr(index_.string()));
  std::filesystem::remove(index_);
  collection.wait();
  EXPECT_THAT(collection.status().problem, IsEmpty());
  EXPECT_EQ(collection.status().files, 0);
}

TEST_F(Collections, AFailedChangeLeavesNothingBehind) {
  add_family();
  open();
  std::filesystem::permissions(index_, std::filesystem::perms::owner_read);
  Collection& collection = open();
  EXPECT_THAT([&] { collection.name(kFirst, "Ada"); }, FailsWith(Errc::io, "read-only"));
  EXPECT_THAT(seen(), Not(Contains(testing::Key("Ada"))));
}

TEST_F(Collections, ConcurrentReadersSeeEveryFaceOnce) {
  add_family();
  Collection& collection = open();
  const std::jthread reader([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      size_t marks = 0;
      for (const Timeline& file : collection.search({.face = ada_}).items) marks += file.lanes.at(0).segments.size();
      ASSERT_EQ(marks, 8);
      ASSERT_EQ(collection.status().faces, 11);
    }
  });
  for (int round = 0; round < 10; ++round) collection.undo(collection.name(kFirst, "Ada").id);
}

}  // namespace
}  // namespace l1face::test
