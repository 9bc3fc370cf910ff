#include "models/locate.h"

#include "engine/core/files.h"
#include "engine/core/sha256.h"
#include "models/pack_file.h"
#include "models/user_settings.h"
#include "tests/models/loopback_server.h"
#include "tests/support/support.h"

namespace l1face::test {
namespace {
namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kAddress = "/lab/faces/resolve/v1/embedder.onnx";

void locate(Pack& pack, LocateOptions options = {}) {
  options.get = http_get;
  locate_files(pack, options);
}

/// A pack whose detector lies beside it and whose embedder is on a loopback hub.
class Locate : public testing::Test {
 protected:
  Locate() {
    setenv("XDG_CACHE_HOME", (dir / "cache").c_str(), 1);
    setenv("HF_ENDPOINT", (hub.url() + "/").c_str(), 1);
    setenv("no_proxy", "127.0.0.1", 1);
    for (const char* name : {"HF_HUB_OFFLINE", "HF_HUB_CACHE", "HF_HOME", "HF_TOKEN"}) unsetenv(name);
    dir.write("pack/detector.onnx", "abc");
    pack.folder = dir / "pack";
    pack.detector.name = "detector.onnx";
    pack.embedder.file = {.name = "embedder.onnx",
                          .sha256 = sha256_of_bytes(weights),
                          .bytes = weights.size(),
                          .hub_repository = "lab/faces",
                          .hub_revision = "v1"};
  }

  std::vector<fs::path> cached() const {
    std::error_code ignored;
    return {fs::directory_iterator(dir / "cache/l1face/models", ignored), fs::directory_iterator()};
  }
  void expect_download() {
    locate(pack);
    EXPECT_EQ(cached(), std::vector{dir / "cache/l1face/models/embedder.onnx"});
    EXPECT_TRUE(read_file(pack.embedder.file.path, weights.size()) == weights);
  }
  void expect_failure(const std::string& reply, const std::string& cause) {
    hub.serve(kAddress, reply);
    EXPECT_THAT([&] { locate(pack); }, FailsWith(Errc::not_found, cause));
    EXPECT_THAT(cached(), IsEmpty());
  }

  const std::string weights = std::string(200'000, 'w');
  TempDir dir;
  LoopbackServer hub;
  Pack pack;
};

TEST_F(Locate, LooksBesideThePackThenInTheFolderThenInTheCacheAndOpensNoConnection) {
  const std::vector places{dir.write("pack/embedder.onnx", weights), dir.write("mine/embedder.onnx", weights),
                           dir.write("cache/l1face/models/embedder.onnx", weights)};
  for (const fs::path& place : places) {
    locate(pack, {.models_dir = dir / "mine"});
    EXPECT_EQ(pack.embedder.file.path, place);
    fs::remove(place);
  }
  EXPECT_EQ(hub.connections(), 0);
  EXPECT_EQ(pack.detector.sha256, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST_F(Locate, DownloadsOnceAndReportsProgress) {
  hub.serve(kAddress, response(200, weights));
  std::vector<uint64_t> steps;
  const auto progress = [&](const std::string& file, uint64_t done, uint64_t total) {
    EXPECT_FALSE(fs::exists(download_dir() / file));
    EXPECT_EQ(total, weights.size());
    steps.push_back(done);
  };
  locate(pack, {.progress = progress});
  ASSERT_GT(steps.size(), 1);
  EXPECT_EQ(steps.back(), weights.size());
  expect_download();
  EXPECT_EQ(hub.connections(), 1);
}

TEST_F(Locate, FollowsRelativeAndAbsoluteRedirects) {
  LoopbackServer storage;
  hub.serve(kAddress, redirect("/api/cache?etag=1"));
  hub.serve("/api/cache?etag=1", redirect(storage.url() + "/blob"));
  storage.serve("/blob", response(200, weights));
  expect_download();
}

TEST_F(Locate, ResumesADownloadThatWasCutOff) {
  const std::string whole = response(200, weights);
  hub.interject(whole.substr(0, whole.size() - 50'000));
  hub.serve(kAddress, response(206, weights.substr(150'000), "Content-Range: bytes 150000-199999/200000\r\n"));
  expect_download();
  EXPECT_THAT(hub.requests().at(1), HasSubstr("Range: bytes=150000-"));
}

TEST_F(Locate, ResumesFromAServerThatIgnoresRanges) {
  hub.interject(response(200, weights).substr(0, 99'999));
  hub.serve(kAddress, response(200, weights));
  expect_download();
}

TEST_F(Locate, WaitsAsLongAsABusyServerAsks) {
  hub.interject(response(429, "", "Retry-After: 1\r\n"));
  hub.serve(kAddress, response(200, weights));
  const auto began = std::chrono::steady_clock::now();
  expect_download();
  EXPECT_GE(std::chrono::steady_clock::now() - began, std::chrono::seconds(1));
}

TEST_F(Locate, WaitsUntilTheHubsRateLimitEnds) {
  hub.interject(response(429, "", "RateLimit: \"resolvers\";r=0;t=1\r\n"));
  hub.serve(kAddress, response(200, weights));
  const auto began = std::chrono::steady_clock::now();
  expect_download();
  EXPECT_GE(std::chrono::steady_clock::now() - began, std::chrono::seconds(1));
}

TEST_F(Locate, DoesNotWaitForHours) {
  expect_failure(response(429, "", "ratelimit: \"resolvers\"; r=0; t=7200\r\n"), "HTTP 429");
  expect_failure(response(503, "", "Retry-After: 7200\r\n"), "HTTP 503");
  EXPECT_EQ(hub.connections(), 2);
}

TEST_F(Locate, TheTokenGoesOnlyToTheHub) {
  setenv("HF_TOKEN", "hf_secret", 1);
  LoopbackServer storage;
  hub.serve(kAddress, redirect(storage.url() + "/blob"));
  storage.serve("/blob", response(200, weights));
  expect_download();
  EXPECT_THAT(hub.requests().at(0), HasSubstr("Authorization: Bearer hf_secret"));
  EXPECT_THAT(storage.requests().at(0), testing::Not(HasSubstr("hf_secret")));
}

TEST_F(Locate, AMirrorMayHaveOnlyTheMainBranch) {
  hub.serve("/lab/faces/resolve/main/embedder.onnx", response(200, weights));
  expect_download();
}

TEST_F(Locate, UsesTheRightFileInHuggingFacesCache) {
  const std::string snapshots = "cache/huggingface/hub/models--lab--faces/snapshots/";
  dir.write(snapshots + "older/embedder.onnx", "other weights");
  const fs::path right = dir.write(snapshots + "newer/embedder.onnx", weights);
  locate(pack);
  EXPECT_EQ(pack.embedder.file.path, right);
  EXPECT_EQ(hub.connections(), 0);
}

class LocateEither : public Locate {
 protected:
  LocateEither() {
    ModelFile other = pack.embedder.file;
    other.name = "floats.onnx";
    other.sha256 = sha256_of_bytes(floats);
    other.bytes = floats.size();
    pack.embedder.file.alternatives = {other};
    hub.serve("/lab/faces/resolve/v1/floats.onnx", response(200, floats));
  }

  const std::string floats = "the same model in floats";
};

TEST_F(LocateEither, DownloadsTheFirstFileFromAnyRevision) {
  hub.serve("/lab/faces/resolve/main/embedder.onnx", response(200, weights));
  expect_download();
}

TEST_F(LocateEither, TakesTheOtherIfTheHubLacksTheFirst) {
  locate(pack);
  EXPECT_EQ(cached(), std::vector{dir / "cache/l1face/models/floats.onnx"});
  EXPECT_EQ(pack.embedder.file.sha256, sha256_of_bytes(floats));
}

TEST_F(LocateEither, DownloadsNothingForSomeoneWhoHasTheOther) {
  for (const char* folder : {"mine", "cache/l1face/models", "cache/huggingface/hub/models--lab--faces/snapshots/a"}) {
    const fs::path file = dir.write(fs::path(folder) / "floats.onnx", floats);
    Pack found = pack;
    locate(found, {.models_dir = dir / "mine"});
    EXPECT_EQ(found.embedder.file.path, file);
    fs::remove(file);
  }
  EXPECT_EQ(hub.connections(), 0);
}

TEST_F(Locate, GivesUpOnALoopOfRedirects) { expect_failure(redirect(kAddress), "redirects"); }
TEST_F(Locate, DoesNotFollowARedirectToAFile) {
  expect_failure(redirect("file://" + dir.write("local", weights).string()), "cannot be downloaded");
}
TEST_F(Locate, KeepsNothingOfACutOffDownload) { expect_failure(response(200, weights).substr(0, 99'999), "cut short"); }
TEST_F(Locate, KeepsNothingOfWrongBytes) { expect_failure(response(200, "x" + weights.substr(1)), "wrong SHA-256"); }
TEST_F(Locate, KeepsNothingOfAnEmptyAnswer) { expect_failure(response(200, ""), "wrong SHA-256"); }
TEST_F(Locate, StopsAnOverlongDownload) { expect_failure(response(200, weights + "w"), "more bytes"); }

TEST_F(Locate, ARefusalLeavesNoTrace) {
  expect_failure(response(403, "Forbidden"), "HTTP 403");
  EXPECT_FALSE(fs::exists(dir / "cache"));
  EXPECT_EQ(hub.connections(), 1);
}

TEST_F(Locate, StaysOfflineWhenAsked) {
  setenv("HF_HUB_OFFLINE", "True", 1);
  expect_failure(response(200, weights), "HF_HUB_OFFLINE");
  EXPECT_EQ(hub.connections(), 0);
  setenv("HF_HUB_OFFLINE", "0", 1);
  expect_download();
}

TEST_F(Locate, TheCallerCanCancel) {
  hub.serve(kAddress, response(200, weights));
  const auto cancel = [](const std::string&, uint64_t, uint64_t) { throw Error(Errc::cancelled, "enough"); };
  EXPECT_THAT([&] { locate(pack, {.progress = cancel}); }, FailsWith(Errc::cancelled));
  EXPECT_THAT(cached(), IsEmpty());
}

TEST_F(Locate, ReplacesADamagedCopyInTheCache) {
  dir.write("cache/l1face/models/embedder.onnx", "stump");
  hub.serve(kAddress, response(200, weights));
  expect_download();
}

TEST_F(Locate, ReportsABadFileOfTheUsersAndDownloadsNothing) {
  for (const auto& [content, cause] : std::map<std::string, std::string>{
           {"", "the file is empty"}, {"ww", "is cut short"}, {"x" + weights.substr(1), "is damaged"}}) {
    const fs::path file = dir.write("pack/embedder.onnx", content);
    EXPECT_THAT([&] { locate(pack); }, FailsWith(Errc::bad_format, file.string() + ": " + cause));
  }
  EXPECT_THAT([&] { locate(pack, {.models_dir = dir / "typo"}); }, FailsWith(Errc::not_found, "typo: no such"));
  EXPECT_EQ(hub.connections(), 0);
}

TEST_F(Locate, NeverDownloadsToAnotherFolder) {
  for (const std::string& name : {std::string("../escaped.onnx"), (dir / "escaped.onnx").string()}) {
    pack.embedder.file.name = name;
    EXPECT_THAT([&] { locate(pack); }, FailsWith(Errc::invalid_argument, "plain file name"));
  }
  EXPECT_EQ(hub.connections(), 0);
}

TEST_F(Locate, OneErrorListsEveryMissingFile) {
  for (Pack missing : builtin_packs()) {
    for (const ModelFile& file : {missing.detector, missing.embedder.file}) {
      EXPECT_THAT([&] { locate(missing); }, testing::ThrowsMessage<Error>(testing::AllOf(
                                                HasSubstr(file.name + ": "), HasSubstr(file.sha256),
                                                HasSubstr(file.publisher_urls.back()), HasSubstr("$L1FACE_MODELS"))));
    }
  }
}

}  // namespace
}  // namespace l1face::test
