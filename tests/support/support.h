// What every GoogleTest folder shares: scratch folders, the places of test data, and a check for errors.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <l1face/error.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace l1face::test {

/// A fresh folder, removed with all that it holds at the end of the scope.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }
  /// Creates the file `name`, and its folders, and returns its path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

/// A file of the optional data sets in ../shared/data.
std::filesystem::path shared_data(const std::filesystem::path& name);
inline constexpr const char* kSFaceFile = "face_recognition_sface_2021dec_int8bq.onnx";
/// A file that `./run test` put in build/test-models.
std::filesystem::path test_model(const std::filesystem::path& name);
/// A file that `./run test` put in build/sample-media.
std::filesystem::path sample_media(const std::filesystem::path& name);

/// Matches a callable that throws an Error with this code and with `text` in its message.
inline auto FailsWith(Errc code, const std::string& text = "") {
  return testing::Throws<Error>(
      testing::AllOf(testing::Property(&Error::code, code), testing::Property(&Error::what, testing::HasSubstr(text))));
}

}  // namespace l1face::test

#define SKIP_WITHOUT(path) \
  if (!std::filesystem::exists(path)) GTEST_SKIP() << "needs " << (path)
