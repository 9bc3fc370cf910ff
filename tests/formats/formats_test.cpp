// Every build must open, whole, the file of each format version in this folder. They hold synthetic vectors, and are
// never changed. After raising a version, run these with L1FACE_KEEP_FORMATS=1 to add its file.

#include "engine/core/files.h"
#include "engine/jobs/people/exchange_people.h"
#include "engine/jobs/scan/recorder.h"
#include "engine/jobs/scan/scan_index.h"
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
  GalleryFile gallery = GalleryFile::open_or_create(file, kEmbedder);
  gallery.add("Ada", std::vector<Template>{{vector_number(0), "first", kCrop}, {vector_number(1), "second"}});
  gallery.add("Gone", std::vector<Template>{{vector_number(2), "third"}});
  gallery.add("Zoë 東京", std::vector<Template>{{vector_number(3), "fourth"}});
  gallery.forget("Gone");
}

void check_gallery(const fs::path& file) {
  GalleryFile gallery = GalleryFile::open_or_create(file, kEmbedder);
  gallery.check();
  EXPECT_THAT(gallery.people(), ElementsAre(FieldsAre(1, "Ada", 2), FieldsAre(testing::_, "Zoë 東京", 1)));
  EXPECT_THAT(gallery.templates("Ada"), ElementsAre(FieldsAre(vector_number(0), "first", testing::Truly(is_the_crop)),
                                                    FieldsAre(vector_number(1), "second", testing::Eq(std::nullopt))));
  const Roster roster = gallery.roster();
  EXPECT_EQ(roster.name(roster.index().search_above(vector_number(3), 0.999F).at(0).id), "Zoë 東京");
  EXPECT_EQ(gallery.add("New", std::vector<Template>{{vector_number(4), "fifth"}}), 1);
}

TEST(Formats, EveryGalleryOpensWhole) {
  check_each_version("gallery", GalleryFile::kFormatVersion, write_gallery, check_gallery);
}

TEST(Formats, EveryExportIsImportedWhole) {
  const auto write = [](const fs::path& file) {
    write_gallery(file.string() + ".db");
    export_gallery(GalleryFile::open(file.string() + ".db").value(), file, [] {});
  };
  check_each_version("export", GalleryFile::kFormatVersion, write, [](const fs::path& file) {
    import_gallery(file.string() + ".imported", file, [] {});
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

void write_scan_index(const fs::path& file) {
  ScanRecord record{{false, 2.5, "cut short"}};
  for (const FrameResult& frame : {FrameResult{0, 0, {{1, {1, 2, 3, 4}}}}, FrameResult{9, 2, {}, {{5, 6, 7, 8}}}}) {
    std::string run;
    pack_frame(frame, run);
    record.frames.push_back(record.spool.append(run));
  }
  const SpooledCrop crop{record.spool.append(kCrop.jpeg), kCrop.landmarks};
  record.tracks.push_back({0, 1, {{0, 0.5}, {2, 2.5}}, vector_number(5), 0.75F, 0, crop});
  ScanIndex index = ScanIndex::open_or_create(file, kEmbedder);
  const int64_t track = index.tracks(index.add_scan("content", "settings", record)).at(0).id;
  index.set_stranger(track, index.take_stranger_numbers(1), true);
  index.reject(track, Roster::mark_of(vector_number(0)));
  index.set_last_threshold(0.5F);
}

TEST(Formats, EveryScanIndexOpensWhole) {
  check_each_version("scan-index", ScanIndex::kFormatVersion, write_scan_index, [](const fs::path& file) {
    ScanIndex index = ScanIndex::open(file, kEmbedder);
    const int64_t scan = index.find_scan("content", "settings").value();
    EXPECT_THAT(index.summary(scan), FieldsAre(false, 2.5, "cut short"));
    EXPECT_THAT(index.tracks(scan),
                ElementsAre(FieldsAre(1, 1, ElementsAre(FieldsAre(0, 0.5), FieldsAre(2, 2.5)), vector_number(5), 0.75F,
                                      1, testing::_, ElementsAre(Roster::mark_of(vector_number(0))))));
    EXPECT_EQ(index.last_threshold(), 0.5F);
    EXPECT_TRUE(is_the_crop(index.crop(1)));
    std::vector<std::pair<int64_t, float>> frames;
    index.replay(scan, [&](FrameResult& frame) {
      frames.emplace_back(frame.frame, frame.time == 0 ? frame.faces.at(0).box.height : frame.glimpses.at(0).height);
    });
    EXPECT_THAT(frames, ElementsAre(Pair(0, 4), Pair(9, 8)));
    EXPECT_EQ(index.take_stranger_numbers(1), 2);
  });
}

// An index is found by these, so another spelling would have every archive decoded again.
TEST(Formats, AScansSettingsAndAFilesFingerprintKeepTheirSpelling) {
  EXPECT_EQ(RecordOptions().settings(), "from=0 to=inf fps=0 quick=false min-face=auto glimpses=false");
  const TempDir folder;
  const fs::path file = folder.write("clip", "abc");
  fs::last_write_time(file, std::chrono::file_clock::from_sys(std::chrono::sys_seconds(std::chrono::seconds(7))));
  EXPECT_EQ(ScanIndex::temporary(kEmbedder, sqlite::Scratch::memory).fingerprint(file),
            "91b3ae0914b1fe9f2550dfdfa69f5525afd678a92261bc06ff73a0066ea00035");
}

}  // namespace
}  // namespace l1face::test
