// Every build must open, whole, the file of each format version in this folder. They hold synthetic vectors, and are
// never changed. After raising a version, run these with L1FACE_KEEP_FORMATS=1 to add its file.

#include "engine/archive/reading/recorder.h"
#include "engine/archive/store/file_identity.h"
#include "engine/archive/store/scan_index.h"
#include "engine/core/files.h"
#include "engine/gallery/gallery_schema.h"
#include "engine/live/history_file.h"
#include "engine/people/exchange_people.h"
#include "tests/support/support.h"

namespace l1face::test {
namespace {
namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::Pair;

const EmbedderId kEmbedder{"synthetic", std::string(64, '5'), 32};
const StoredCrop kCrop{std::string("\xFF\xD8\0 stands for a JPEG", 21), {{{1, 2}, {3, 4}, {5, 6}, {7, 8}, {9, 10}}}};

std::vector<float> vector_number(size_t number) {
  std::vector<float> vector(kEmbedder.dim);
  vector[number] = 0.6F;
  vector[number + 16] = -0.8F;
  return vector;
}

bool is_the_crop(const std::optional<StoredCrop>& crop) {
  return crop && crop->jpeg == kCrop.jpeg && crop->landmarks[0].x == 1 && crop->landmarks[4].y == 10;
}

/// Has `write` make today's version, and gives `check` a copy of every version's kept file.
void check_each_version(const std::string& name, int version, const std::function<void(const fs::path&)>& write,
                        const std::function<void(const fs::path&)>& check) {
  const auto kept = [&](int number) { return fs::path(L1FACE_FORMATS_DIR) / (name + ".v" + std::to_string(number)); };
  const TempDir folder;
  write(folder / "fresh");
  if (std::getenv("L1FACE_KEEP_FORMATS") != nullptr && !fs::exists(kept(version)))
    fs::copy(folder / "fresh", kept(version));
  check(folder / "fresh");
  for (int number = 1; number <= version; ++number) {
    SCOPED_TRACE(kept(number));
    check(folder.write(kept(number).filename(), read_file(kept(number), 1 << 20)));
  }
}

void write_gallery(const fs::path& file) {
  GalleryDatabase gallery = GalleryDatabase::open_or_create(file, kEmbedder);
  gallery.add("Ada", std::vector<Template>{{vector_number(0), "first", kCrop}, {vector_number(1), "second"}});
  gallery.add("Gone", std::vector<Template>{{vector_number(2), "third"}});
  gallery.add("Zoë 東京", std::vector<Template>{{vector_number(3), "fourth"}});
  gallery.remove_people(std::array{gallery.person("Gone").id});
  gallery.add_person("Ada", checksum_of(vector_number(0)));  // As the upgrade from version 1 does.
}

void check_gallery(const fs::path& file) {
  GalleryDatabase gallery = GalleryDatabase::open_or_create(file, kEmbedder);
  gallery.check();
  EXPECT_THAT(gallery.people(), ElementsAre(FieldsAre(1, "Ada", 2), FieldsAre(testing::_, "Zoë 東京", 1)));
  EXPECT_THAT(gallery.templates("Ada"),
              ElementsAre(FieldsAre(vector_number(0), "first", testing::Truly(is_the_crop), 1),
                          FieldsAre(vector_number(1), "second", testing::Eq(std::nullopt), 2)));
  const Roster roster = gallery.roster();
  EXPECT_EQ(roster.name(roster.index().search_above(vector_number(3), 0.999F).at(0).id), "Zoë 東京");
  EXPECT_EQ(roster.owner_of(checksum_of(vector_number(0))), 1) << "older indexes know her by this";
  EXPECT_EQ(gallery.add("New", std::vector<Template>{{vector_number(4), "fifth"}}), 1);
}

TEST(Formats, EveryGalleryOpensWhole) {
  check_each_version("gallery", kGalleryFormat.version, write_gallery, check_gallery);
}

TEST(Formats, EveryExportIsImportedWhole) {
  const auto write = [](const fs::path& file) {
    write_gallery(file.string() + ".db");
    export_gallery(GalleryDatabase::open(file.string() + ".db").value(), file, {});
  };
  check_each_version("export", kGalleryFormat.version, write, [](const fs::path& file) {
    WatchedGallery imported(file.string() + ".imported");
    import_gallery(imported, file, {});
    check_gallery(file.string() + ".imported");
  });
}

TEST(Formats, EverySavedIndexOpensWhole) {
  const auto write = [](const fs::path& file) {
    Index index(kEmbedder.dim);
    for (size_t number = 0; const int64_t id : {int64_t{7}, INT64_MIN, int64_t{7}})
      index.add({&id, 1}, vector_number(number++));
    index.save(file);
  };
  const TempDir folder;
  write(folder / "index");
  check_each_version("index", read_file(folder / "index", 1 << 20).at(8), write, [](const fs::path& file) {
    const Index index = Index::load(file);
    EXPECT_EQ(index.size(), 3);
    for (size_t number = 0; const int64_t id : {int64_t{7}, INT64_MIN, int64_t{7}})
      EXPECT_THAT(index.search_above(vector_number(number++), 0.9999F), ElementsAre(FieldsAre(id, testing::_)));
  });
}

const std::vector<Span> kSpans{{0, 0.5}, {2, 2.5}};

std::string packed(const StoredFrame& frame) {
  std::string bytes;
  pack_frame(frame, bytes);
  return bytes;
}

const std::string kErasedPlace = packed({3, 1, {{0, {9, 9, 9, 9}}}});

void write_scan_index(const fs::path& file) {
  ScanRecord record{{false, 2.5, "cut short"}};
  record.frames.push_back(record.spool.append(packed({0, 0, {{1, {1, 2, 3, 4}}}})));
  record.frames.push_back(record.spool.append(packed({9, 2, {{0, {5, 6, 7, 8}}, {1, {1, 2, 3, 5}, true}}})));
  const SpooledCrop crop{record.spool.append(kCrop.jpeg), kCrop.landmarks};
  record.tracks.push_back({.number = 1, .spans = kSpans, .vector = vector_number(5), .quality = 0.75F, .crop = crop});
  record.tracks.push_back(
      {.number = 2, .spans = kSpans, .vector = vector_number(6), .traits = {0.25F, false, 1}, .is_doubtful = true});
  ScanIndex::create(file, kEmbedder);
  const auto index = ScanIndex::open(file);
  index->write([&] {
    using enum Decision::Kind;
    const int64_t picture = index->pictures().add(true);
    index->pictures().add_key(picture, Key::fingerprint, "content");
    index->pictures().put({"/clip", "stamp", picture});
    index->add_scan({0, picture, "settings", "scanner"}, record);
    index->add_groups(std::array{GroupedTrack{1, 1, true}}, 2);
    index->decisions().apply({{{1, {is_not_person, checksum_of(vector_number(0))}}, {2, {is_person, 7, {2, 2.5}}}},
                              {{{5, GroupNote::Kind::is_part_of, 1}, true}}});
    index->decisions().add(picture, {.kind = is_erased, .change = index->add_erasure()}, kErasedPlace);
  });
  index->note_naming({.threshold = 0.5F});
}

void check_what_version_2_added(ScanIndex& index, const StoredScan& scan) {
  EXPECT_EQ(scan.scanner, "scanner");
  EXPECT_THAT(index.pictures().at("/clip").value(), FieldsAre("/clip", "stamp", scan.picture, true));
  const TrackRecord brief = index.tracks(scan.id).at(1);
  EXPECT_TRUE(brief.is_doubtful);
  EXPECT_THAT(brief.traits, FieldsAre(0.25F, false, 1));
  EXPECT_THAT(index.decisions().notes(), ElementsAre(FieldsAre(5, GroupNote::Kind::is_part_of, 1)));
  EXPECT_THAT(brief.decisions, ElementsAre(FieldsAre(Decision::Kind::is_person, 7, FieldsAre(2, 2.5), testing::_)));
  std::vector<std::string> erased;
  for (const PlacedDecision& decision : index.decisions().in(scan.picture)) {
    if (decision.kind == Decision::Kind::is_erased) erased.push_back(decision.boxes);
  }
  EXPECT_THAT(erased, ElementsAre(kErasedPlace));
  StoredBox last;
  index.frames(scan.id)([&](const StoredFrame& frame) { last = frame.boxes.back(); });
  EXPECT_THAT(last, FieldsAre(1, testing::_, true));
}

void check_scan_index(ScanIndex& index, bool is_version_1) {
  const StoredScan scan = index.scans_of(index.pictures().with_key(Key::fingerprint, "content").value()).at(0);
  EXPECT_EQ(scan.settings, "settings");
  EXPECT_THAT(scan.summary, FieldsAre(false, 2.5, "cut short"));
  const auto is_the_rejection =
      FieldsAre(Decision::Kind::is_not_person, checksum_of(vector_number(0)), FieldsAre(0, kWholeFile.to), testing::_);
  EXPECT_THAT(index.tracks(scan.id).at(0),
              FieldsAre(1, 1, ElementsAre(FieldsAre(0, 0.5), FieldsAre(2, 2.5)), vector_number(5), 0.75F, TrackTraits(),
                        false, 1, true, testing::_, ElementsAre(is_the_rejection)));
  EXPECT_EQ(index.last_naming().threshold, 0.5F);
  EXPECT_TRUE(is_the_crop(index.crop(1)));
  std::vector<std::pair<int64_t, float>> frames;
  index.frames(scan.id)(
      [&](const StoredFrame& frame) { frames.emplace_back(frame.number, frame.boxes.at(0).box.height); });
  EXPECT_THAT(frames, ElementsAre(Pair(0, 4), Pair(9, 8)));
  EXPECT_EQ(index.last_group(), 1);
  if (!is_version_1) check_what_version_2_added(index, scan);
}

TEST(Formats, EveryScanIndexOpensWholeWhenReadOnlyAndAfterItsUpgrade) {
  check_each_version("scan-index", kIndexFormat.version, write_scan_index, [](const fs::path& file) {
    const bool is_version_1 = file.extension() == ".v1";
    const std::string before = read_file(file, 1 << 20);
    fs::permissions(file, fs::perms::owner_read);
    check_scan_index(*ScanIndex::open(file), is_version_1);
    EXPECT_EQ(read_file(file, 1 << 20), before);

    fs::permissions(file, fs::perms::owner_write, fs::perm_options::add);
    ScanIndex::open(file)->write([] {});
    EXPECT_EQ(read_file(file, 1 << 20).at(63), kIndexFormat.version);  // SQLite's user_version.
    check_scan_index(*ScanIndex::open(file), is_version_1);
  });
}

TEST(Formats, EveryHistoryOpensWhole) {
  using std::chrono::milliseconds;
  const StoredVisit visit{
      "Zoë's door", VisitTime(milliseconds(1000)), VisitTime(milliseconds(2500)), vector_number(0), 0.5F, false, 7};
  const VisitRulings rulings{.rejected = {8}};
  const auto write = [&](const fs::path& file) {
    HistoryFile history(file, kEmbedder);
    history.write([&] {
      history.set_days(9);
      history.add(history.new_id(), visit,
                  std::vector<FaceSample>{{vector_number(1), kCrop, 0.75F, 90, 0.25F}, {vector_number(2)}});
      change_rulings(history.database(), {{1, {}}}, {{1, rulings}});
    });
  };
  check_each_version("history", kHistoryFormat.version, write, [&](const fs::path& file) {
    HistoryFile history(file, kEmbedder);
    EXPECT_EQ(history.days(), 9);
    EXPECT_THAT(history.visit(1),
                FieldsAre(visit.camera, visit.arrived, visit.seen, visit.vector, 0.5F, false, 7, 0, 0, false, rulings));
    EXPECT_EQ(history.new_id(), 2);
    const std::vector<FaceSample> views = history.views(1);
    ASSERT_EQ(views.size(), 2);
    EXPECT_THAT(std::tie(views[0].vector, views[0].crop, views[0].quality, views[0].height, views[0].clarity),
                FieldsAre(vector_number(1), testing::Truly(is_the_crop), 0.75F, 90, 0.25F));
    EXPECT_FALSE(views[1].crop);
  });
}

// An index is found by these, so another spelling would have every archive decoded again.
TEST(Formats, AScansSettingsAndAFilesFingerprintKeepTheirSpelling) {
  EXPECT_EQ(text_of(ScanSettings()), "from=0 to=inf fps=0 quick=false min-face=auto glimpses=false");
  const TempDir folder;
  const fs::path file = folder.write("clip", "abc");
  fs::last_write_time(file, std::chrono::file_clock::from_sys(std::chrono::sys_seconds(std::chrono::seconds(7))));
  EXPECT_EQ(FileSamples(file, 3).fingerprint(stamp_of(file).text),
            "91b3ae0914b1fe9f2550dfdfa69f5525afd678a92261bc06ff73a0066ea00035");
}

}  // namespace
}  // namespace l1face::test
