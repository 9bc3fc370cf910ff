// The C library.
#include <l1face.h>

#include <cmath>
#include <thread>

#include "engine/core/files.h"
#include "tests/support/support.h"

namespace l1face::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

MATCHER_P2(Fails, status, text, "") {
  *result_listener << "with the message: " << l1face_last_error();
  return arg == status && std::string_view(l1face_last_error()).find(text) != std::string_view::npos;
}

TEST(CIndex, AddsSearchesRemovesAndSaves) {
  l1face_index* index = nullptr;
  ASSERT_EQ(l1face_index_create(32, &index), L1FACE_OK);
  const float faces[3][32] = {{1}, {0, 1}, {1, 1}};
  const int64_t ids[] = {10, 20, 30};
  ASSERT_EQ(l1face_index_add(index, ids, faces[0], 3), L1FACE_OK);
  size_t count = 0;
  ASSERT_EQ(l1face_index_remove(index, &ids[1], 1, &count), L1FACE_OK);
  EXPECT_EQ(count, 1);
  const TempDir folder;
  ASSERT_EQ(l1face_index_save(index, (folder / "index").c_str()), L1FACE_OK);
  l1face_index_destroy(index);

  ASSERT_EQ(l1face_index_load((folder / "index").c_str(), &index), L1FACE_OK);
  EXPECT_EQ(l1face_index_dim(index) * l1face_index_size(index), 64);
  float scores[3];
  int64_t found[3];
  ASSERT_EQ(l1face_index_search(index, faces[0], 1, 3, L1FACE_SEARCH_FAST, scores, found), L1FACE_OK);
  EXPECT_THAT(found, ElementsAre(10, 30, L1FACE_NO_ID));
  EXPECT_NEAR(scores[1], std::sqrt(0.5), 1e-6);
  ASSERT_EQ(l1face_index_search_above(index, faces[2], 0.5F, 1, scores, &found[2], &count), L1FACE_OK);
  EXPECT_THAT(std::pair(count, found[2]), Pair(2, 30));
  l1face_index_destroy(index);
}

TEST(CIndex, ListsReplacesFiltersAndTravelsAsBytes) {
  l1face_index* index = nullptr;
  ASSERT_EQ(l1face_index_create(32, &index), L1FACE_OK);
  const float faces[3][32] = {{1}, {0, 1}, {0, 0, 1}};
  int64_t ids[] = {30, 20, 10};
  ASSERT_EQ(l1face_index_add(index, ids, faces[0], 3), L1FACE_OK);
  size_t count = 0;
  ASSERT_EQ(l1face_index_replace(index, 10, faces[1], 2, &count), L1FACE_OK);
  EXPECT_EQ(count, 1);
  ASSERT_EQ(l1face_index_to_bytes(index, 0, nullptr, &count), L1FACE_OK);
  std::string saved(count, ' ');
  ASSERT_EQ(l1face_index_to_bytes(index, saved.size(), saved.data(), &count), L1FACE_OK);
  l1face_index_destroy(index);

  ASSERT_EQ(l1face_index_from_bytes(saved.data(), saved.size(), &index), L1FACE_OK);
  ASSERT_EQ(l1face_index_ids(index, 2, ids, &count), L1FACE_OK);
  EXPECT_THAT(std::tuple(count, ids[0], ids[1]), testing::FieldsAre(3, 10, 20));
  float vector[32];
  ASSERT_EQ(l1face_index_vectors(index, 10, 1, vector, &count), L1FACE_OK);
  EXPECT_THAT(std::pair(count, vector[1] + vector[2]), Pair(2, 1));
  float scores[2];
  int64_t found[2];
  ASSERT_EQ(l1face_index_search_among(index, faces[0], 1, 2, L1FACE_SEARCH_EXACT, &ids[1], 1, scores, found),
            L1FACE_OK);
  EXPECT_THAT(found, ElementsAre(20, L1FACE_NO_ID));
  l1face_index_destroy(index);
}

TEST(CIndex, ConcurrentFailuresEachKeepTheirMessage) {
  l1face_index* index = nullptr;
  EXPECT_THAT(l1face_index_load("/no/such/index", &index), Fails(L1FACE_NOT_FOUND, "/no/such/index"));
  std::jthread([&] { EXPECT_THAT(l1face_index_create(3, &index), Fails(L1FACE_INVALID_ARGUMENT, "not 3")); }).join();
  EXPECT_THAT(l1face_last_error(), HasSubstr("/no/such/index"));
  EXPECT_EQ(index, nullptr);
  EXPECT_THAT(l1face_index_add(nullptr, nullptr, nullptr, 0), Fails(L1FACE_INVALID_ARGUMENT, "index is NULL"));

  ASSERT_EQ(l1face_index_create(32, &index), L1FACE_OK);
  const int64_t id = 1;
  const float zeros[32] = {};
  EXPECT_THAT(l1face_index_add(index, &id, nullptr, 1), Fails(L1FACE_INVALID_ARGUMENT, "vectors is NULL"));
  EXPECT_THAT(l1face_index_add(index, &id, zeros, 1), Fails(L1FACE_INVALID_ARGUMENT, "zero"));
  EXPECT_THAT(l1face_index_add(index, &id, zeros, SIZE_MAX), Fails(L1FACE_LIMIT_EXCEEDED, "memory"));
  EXPECT_STREQ(l1face_status_text(L1FACE_LIMIT_EXCEEDED), "over a limit");
  l1face_index_destroy(index);
}

std::map<std::string, size_t> people_in(const l1face_gallery* gallery) {
  using People = std::map<std::string, size_t>;
  People people;
  const auto note = [](void* all, const char* name, size_t templates) {
    (*static_cast<People*>(all))[name] = templates;
  };
  EXPECT_EQ(l1face_gallery_list(gallery, note, &people), L1FACE_OK);
  return people;
}

TEST(CRecognizer, NamesWhomItsGalleryHolds) {
  SKIP_WITHOUT(test_model(kSFaceFile));
  SKIP_WITHOUT(sample_media("photos/simm.jpg"));
  const TempDir folder;
  const std::string convert = "ffmpeg -v error -i '" + sample_media("photos/simm.jpg").string() +
                              "' -s 200x200 -pix_fmt nv12 -f rawvideo " + (folder / "raw").string();
  ASSERT_EQ(std::system(convert.c_str()), 0);
  const std::string raw = read_file(folder / "raw", 1 << 20);
  const auto* luma = reinterpret_cast<const uint8_t*>(raw.data());
  l1face_image frame{L1FACE_NV12, 200, 200, {luma, luma + 200 * 200}};

  l1face_models* models = nullptr;
  l1face_gallery* gallery = nullptr;
  l1face_recognizer* recognizer = nullptr;
  EXPECT_THAT(l1face_models_load("sface", nullptr, 64, &models), Fails(L1FACE_INVALID_ARGUMENT, "flags"));
  ASSERT_EQ(l1face_models_load("sface", test_model("").c_str(), L1FACE_FORCE_FP32, &models), L1FACE_OK);
  EXPECT_EQ(l1face_models_dim(models), 128);
  ASSERT_EQ(l1face_gallery_open((folder / "people.db").c_str(), models, &gallery), L1FACE_OK);
  ASSERT_EQ(l1face_recognizer_create(gallery, &recognizer), L1FACE_OK);
  l1face_models_destroy(models);

  const l1face_face* faces = nullptr;
  size_t count = 0;
  ASSERT_EQ(l1face_recognizer_identify(recognizer, &frame, &faces, &count), L1FACE_OK);
  ASSERT_EQ(count, 1);
  EXPECT_EQ(faces->name, nullptr);
  EXPECT_LT(faces->landmarks[0], faces->landmarks[2]);
  ASSERT_EQ(l1face_gallery_add(gallery, "A", faces->embedding, 1, nullptr), L1FACE_OK);
  const auto check = [](void* calls, const l1face_enrolment* done) {
    ++*static_cast<int*>(calls);
    ASSERT_THAT(std::vector(done->templates, done->templates + done->added), ElementsAre(2));
    ASSERT_EQ(done->doubt_count, 1);
    EXPECT_EQ(done->doubts->kind, L1FACE_LOOKALIKE);
    EXPECT_EQ(done->doubts->template_id, 2);
    EXPECT_STREQ(done->doubts->other, "A");
  };
  int calls = 0, same = 0;
  ASSERT_EQ(l1face_gallery_enroll_and_report(gallery, "B", &frame, L1FACE_NO_CROPS, check, &calls), L1FACE_OK);
  EXPECT_THAT(l1face_gallery_enroll_file_and_report(gallery, "B", "gone.jpg", 0, check, &calls),
              Fails(L1FACE_NOT_FOUND, "gone.jpg"));
  EXPECT_EQ(calls, 1);
  ASSERT_EQ(l1face_gallery_enroll(gallery, "B", &frame, 0, &count), L1FACE_OK);
  EXPECT_EQ(count, 0);
  ASSERT_EQ(l1face_gallery_verify(gallery, "A", &frame, nullptr, nullptr, &same), L1FACE_OK);
  EXPECT_TRUE(same);
  ASSERT_EQ(l1face_gallery_merge(gallery, "A", "B"), L1FACE_OK);
  ASSERT_EQ(l1face_gallery_rename(gallery, "B", "Zoë"), L1FACE_OK);
  EXPECT_THAT(people_in(gallery), ElementsAre(Pair("Zoë", 2)));

  ASSERT_EQ(l1face_recognizer_track(recognizer, &frame, 0, &faces, &count), L1FACE_OK);
  ASSERT_EQ(count, 1);
  EXPECT_STREQ(faces->name, "Zoë");
  EXPECT_EQ(faces->track, 1);
  EXPECT_THAT(l1face_recognizer_set(recognizer, L1FACE_OPTION_MIN_FACE, 1),
              Fails(L1FACE_INVALID_ARGUMENT, "10 pixels"));
  ASSERT_EQ(l1face_recognizer_set(recognizer, L1FACE_OPTION_THRESHOLD, 1), L1FACE_OK);
  frame.full_range = 1;
  ASSERT_EQ(l1face_recognizer_identify(recognizer, &frame, &faces, &count), L1FACE_OK);
  EXPECT_EQ(faces->name, nullptr);

  frame.format = static_cast<l1face_pixel_format>(7);
  EXPECT_THAT(l1face_recognizer_track(recognizer, &frame, 1, &faces, &count), Fails(L1FACE_INVALID_ARGUMENT, "format"));
  EXPECT_EQ(count, 0);
  EXPECT_THAT(l1face_gallery_forget(gallery, "B"), Fails(L1FACE_UNKNOWN_PERSON, "\"B\""));
  EXPECT_EQ(l1face_gallery_forget(gallery, "Zoë"), L1FACE_OK);
  EXPECT_THAT(people_in(gallery), IsEmpty());
  l1face_gallery_destroy(gallery);
  l1face_recognizer_destroy(recognizer);
}

class CLibrary : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT(test_model(kSFaceFile));
    SKIP_WITHOUT(sample_media("meeting.mp4"));
    ASSERT_EQ(l1face_models_load("sface", test_model("").c_str(), 0, &models), L1FACE_OK);
    ASSERT_EQ(l1face_gallery_open_in_memory(models, &gallery), L1FACE_OK);
    const std::string bytes = read_file(sample_media("photos/simm.jpg"), 1 << 20);
    ASSERT_EQ(l1face_photo_decode(bytes.data(), bytes.size(), &photo), L1FACE_OK);
    ASSERT_EQ(l1face_gallery_enroll(gallery, "Simm", l1face_photo_image(photo), 0, nullptr), L1FACE_OK);
  }
  void TearDown() override {
    l1face_photo_destroy(photo);
    l1face_gallery_destroy(gallery);
    l1face_models_destroy(models);
  }

  l1face_models* models = nullptr;
  l1face_gallery* gallery = nullptr;
  l1face_photo* photo = nullptr;
};

using Names = std::vector<std::string>;

TEST_F(CLibrary, DetectsEmbedsSearchesAndVerifies) {
  const l1face_image* image = l1face_photo_image(photo);
  l1face_face face{};
  const auto keep = [](void* kept, const l1face_face* found) { *static_cast<l1face_face*>(kept) = *found; };
  ASSERT_EQ(l1face_models_detect(models, image, keep, &face), L1FACE_OK);
  EXPECT_GT(face.quality, 0.15);
  const float box[] = {face.x, face.y, face.width, face.height};
  std::vector<float> vector(l1face_models_dim(models));
  ASSERT_EQ(l1face_models_embed_boxes(models, image, box, 1, vector.data()), L1FACE_OK);
  Names names;
  const auto note = [](void* all, size_t /*row*/, const char* name, float /*score*/, int matched) {
    if (matched != 0) static_cast<Names*>(all)->emplace_back(name);
  };
  ASSERT_EQ(l1face_gallery_search(gallery, vector.data(), 1, 5, nullptr, note, &names), L1FACE_OK);
  EXPECT_THAT(names, ElementsAre("Simm"));

  l1face_photo* other = nullptr;
  EXPECT_EQ(l1face_photo_load("/no/such: photo", &other), L1FACE_NOT_FOUND);
  EXPECT_STREQ(l1face_last_error_file(), "/no/such: photo");
  ASSERT_EQ(l1face_photo_load(sample_media("photos/salley.jpg").c_str(), &other), L1FACE_OK);
  float score = 0;
  int same = 1;
  EXPECT_EQ(l1face_models_verify(models, image, l1face_photo_image(other), &score, &same), L1FACE_OK);
  EXPECT_EQ(same, 0);
  l1face_photo_destroy(other);

  int64_t id = 0;
  const auto keep_id = [](void* kept, int64_t found, const float* /*vector*/, const void* /*jpeg*/, size_t /*size*/) {
    *static_cast<int64_t*>(kept) = found;
  };
  ASSERT_EQ(l1face_gallery_templates(gallery, "Simm", keep_id, &id), L1FACE_OK);
  EXPECT_EQ(l1face_gallery_remove_template(gallery, id), L1FACE_OK);
  EXPECT_THAT(people_in(gallery), ElementsAre(testing::Pair("Simm", 0)));
}

TEST_F(CLibrary, AnArchiveAnswersAndIsCorrected) {
  const TempDir folder;
  l1face_archive* archive = nullptr;
  ASSERT_EQ(l1face_archive_open((folder / "index").c_str(), gallery, nullptr, &archive), L1FACE_OK);
  const std::string video = sample_media("meeting.mp4");
  const char* paths[] = {video.c_str(), "/no/such.mp4"};
  Names problems;
  const l1face_add_options options{
      .problem = [](void* all, l1face_status /*status*/, const char* file,
                    const char* /*cause*/) { static_cast<Names*>(all)->emplace_back(file); },
      .context = &problems};
  size_t count = 0;
  ASSERT_EQ(l1face_archive_add(archive, paths, 2, &options, &count), L1FACE_OK);
  EXPECT_EQ(count, 1);
  EXPECT_THAT(problems, ElementsAre("/no/such.mp4"));

  const auto who = [&](const char* person) {
    Names names;
    const auto note = [](void* all, const l1face_appearance* row) {
      static_cast<Names*>(all)->emplace_back(row->name != nullptr ? row->name : "?");
    };
    EXPECT_EQ(l1face_archive_appearances(archive, person, 0, 0, note, &names), L1FACE_OK);
    return names;
  };
  EXPECT_THAT(who("Simm"), ElementsAre("Simm"));
  ASSERT_EQ(l1face_archive_enroll(archive, "Obama", 1, 0, &count), L1FACE_OK);
  ASSERT_EQ(l1face_archive_reject(archive, "Simm", video.c_str(), 3, &count), L1FACE_OK);
  EXPECT_THAT(who(nullptr), ElementsAre("Obama", "?", "?", "?", "?"));
  const auto add_up = [](void* sum, const char* /*file*/, size_t faces, const char* /*problem*/) {
    *static_cast<size_t*>(sum) += faces;
  };
  EXPECT_THAT(l1face_gallery_count_to_forget(gallery, "Eve", add_up, &count), Fails(L1FACE_UNKNOWN_PERSON, "Eve"));
  size_t to_forget = 0;
  ASSERT_EQ(l1face_gallery_count_to_forget(gallery, "Obama", add_up, &to_forget), L1FACE_OK);
  ASSERT_EQ(l1face_archive_forget(archive, "Obama", &count), L1FACE_OK);
  EXPECT_EQ(to_forget, count);
  EXPECT_THAT(who(nullptr), ElementsAre("?", "?", "?", "?"));

  std::vector<int64_t> numbers;
  const auto list = [&] {
    const auto note = [](void* all, int64_t unknown, double, size_t, int64_t) {
      static_cast<std::vector<int64_t>*>(all)->push_back(unknown);
    };
    numbers.clear();
    EXPECT_EQ(l1face_archive_strangers(archive, 0, 0, note, &numbers), L1FACE_OK);
    return numbers.size();
  };
  const size_t before = list();
  ASSERT_EQ(l1face_archive_merge(archive, numbers.at(1), numbers.at(0)), L1FACE_OK);
  EXPECT_EQ(list(), before - 1);
  // Simm's face was rejected, and the rest are all different people.
  const auto offer = [](void* all, const l1face_suggestion* it) {
    static_cast<Names*>(all)->emplace_back(it->name != nullptr ? it->name : "?");
  };
  Names offered;
  ASSERT_EQ(l1face_archive_suggestions(archive, 0, 0, offer, &offered), L1FACE_OK);
  EXPECT_THAT(offered, testing::Not(testing::Contains("Simm")));
  l1face_archive_destroy(archive);
}

TEST_F(CLibrary, AWatchTellsWhoComesAndGoes) {
  const std::string video = sample_media("meeting.mp4");
  const char* source = video.c_str();
  l1face_watch* watch = nullptr;
  ASSERT_EQ(l1face_watch_start(&source, 1, gallery, nullptr, nullptr, nullptr, &watch), L1FACE_OK);
  std::vector<l1face_event_kind> kinds;
  for (const l1face_event* event = nullptr; l1face_watch_next(watch, -1, &event) == L1FACE_OK && event != nullptr;) {
    if (event->name != nullptr) kinds.push_back(event->kind);
  }
  EXPECT_THAT(kinds, ElementsAre(L1FACE_ARRIVE, L1FACE_LEAVE));
  EXPECT_NE(l1face_watch_ended(watch), 0);
  l1face_watch_destroy(watch);
}

}  // namespace
}  // namespace l1face::test
