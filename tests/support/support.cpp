#include "tests/support/support.h"

#include <cstdlib>
#include <fstream>

namespace l1face::test {
namespace fs = std::filesystem;

/// The user's own choice of models must not reach the tests.
const bool kForgotUsersModels = unsetenv("L1FACE_MODELS") == 0 && unsetenv("L1FACE_PACK") == 0;

TempDir::TempDir() {
  std::string pattern = fs::temp_directory_path() / "l1face-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw Error(Errc::io, "cannot create " + pattern);
  path_ = pattern;
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TempDir::write(const fs::path& name, std::string_view content) const {
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

fs::path shared_data(const fs::path& name) { return fs::path(L1FACE_SOURCE_DIR).parent_path() / "shared/data" / name; }
fs::path test_model(const fs::path& name) { return fs::path(L1FACE_SOURCE_DIR) / "build/test-models" / name; }
fs::path sample_media(const fs::path& name) { return fs::path(L1FACE_SOURCE_DIR) / "build/sample-media" / name; }

}  // namespace l1face::test
