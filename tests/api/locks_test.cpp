// A process loses its locks on a database as soon as it closes any descriptor of that file.
#include <fcntl.h>
#include <l1face/archive.h>
#include <l1face/descriptor.h>
#include <l1face/outputs.h>
#include <l1face/preview.h>
#include <l1face/scan.h>
#include <sqlite3.h>

#include <fstream>

#include "tests/support/support.h"

namespace l1face::test {
namespace {

/// An index in the middle of a write, in a folder that is scanned. It has the name that the test is given.
class Locks : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    SKIP_WITHOUT(test_model(kSFaceFile));
    SKIP_WITHOUT(sample_media("photos/simm.jpg"));
    gallery_ = Gallery::in_memory(Models({.folder = test_model("")}));
    std::filesystem::copy(sample_media("photos/simm.jpg"), folder_.path());
    Archive(index_, *gallery_).add({folder_ / "simm.jpg"});
    witness_ = Descriptor(open(index_.c_str(), O_RDWR | O_CLOEXEC));
    sqlite3_open(index_.c_str(), &writer_);
    ASSERT_EQ(sqlite3_exec(writer_, "BEGIN IMMEDIATE", nullptr, nullptr, nullptr), SQLITE_OK);
  }
  void TearDown() override { sqlite3_close(writer_); }

  /// As another program would find it.
  bool is_locked() const {
    struct flock wanted{.l_type = F_WRLCK};
    return fcntl(witness_.get(), F_OFD_GETLK, &wanted) == 0 && wanted.l_type != F_UNLCK;
  }

  TempDir folder_;
  std::filesystem::path index_ = folder_ / GetParam();
  std::optional<Gallery> gallery_;
  Descriptor witness_;
  sqlite3* writer_ = nullptr;
};

TEST_P(Locks, OutlastAnotherConnectionAndAWalkOfTheFolder) {
  EXPECT_EQ(Archive(index_, *gallery_).appearances().size(), 1);
  EXPECT_TRUE(is_locked());
  EXPECT_EQ(Archive::temporary(*gallery_).add({folder_.path()}).files.size(), 1);
  EXPECT_TRUE(is_locked());
  list_photos(folder_.path());
  people_in(folder_.path());
  EXPECT_TRUE(is_locked());

  std::ifstream(index_).close();
  EXPECT_FALSE(is_locked());
}

TEST_P(Locks, OutlastItsBeingNamedAsAnInputOrAnOutput) {
  const auto refused = FailsWith(Errc::bad_format, "is a database");
  EXPECT_THAT([&] { load_photo(index_); }, refused);
  EXPECT_THAT([&] { is_photo(index_); }, refused);
  EXPECT_THAT([&] { preview_picture(index_, 64, 0); }, refused);
  EXPECT_THAT([&] { gallery_->enroll("Ada", index_); }, refused);
  EXPECT_FALSE(day_taken(index_));
  EXPECT_EQ(Archive::temporary(*gallery_).add({index_}).failures.size(), 1);
  EXPECT_THAT([&] { refuse_to_destroy(index_, Output::csv); }, FailsWith(Errc::invalid_argument, "database"));
  EXPECT_TRUE(is_locked());
}

INSTANTIATE_TEST_SUITE_P(Index, Locks, testing::Values("videos.l1x", "misnamed.jpg", "misnamed.mp4"));

}  // namespace
}  // namespace l1face::test
