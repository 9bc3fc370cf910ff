// soak MODELS FRAMES HISTORY PHOTO...: sends small frames through all that lies behind a camera, with the photos' faces
// coming and going, and prints the speed and memory of each tenth. The first photo's person is enrolled. HISTORY is a
// new file, or "-" for one in memory. It fails if the heap grows by more than what is remembered on purpose.
#include <fmt/format.h>
#include <l1face/history.h>
#include <malloc.h>
#include <sqlite3.h>

#include <ctime>
#include <fstream>
#include <opencv2/imgproc.hpp>

#include "engine/api/internals.h"
#include "engine/identity/thresholds.h"
#include "engine/live/lookout.h"
#include "engine/media/photo/photo.h"
#include "engine/pipeline/surroundings.h"

namespace {
using namespace l1face;

constexpr int kSide = 64;
constexpr double kFps = 15;
constexpr int kVisitFrames = 20;
constexpr int kFramesToNextVisit = 100;
constexpr int64_t kBytesARememberedTrack = 2048;
constexpr int64_t kBytesARememberedPlace = 16 << 10;
constexpr int64_t kBytesAKeptVisit = 1024;
/// SQLite holds a cache of a file, or all of a history in memory.
constexpr int64_t kMostCacheBytes = 3 << 20;
constexpr int64_t kMostHistoryBytes = 12 << 20;
constexpr int64_t kNoiseBytes = 256 << 10;

int64_t heap_bytes() { return static_cast<int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd); }

double resident_megabytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * 4096 / 1e6;
}

cv::Mat small_face(const char* file) {
  Image photo = read_photo(file);
  cv::Mat face;
  cv::resize(cv::Mat(photo.height(), photo.width(), CV_8UC3, photo.row(0)), face, {kSide, kSide}, 0, 0, cv::INTER_AREA);
  return face;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 5) throw std::invalid_argument("usage: soak MODELS FRAMES HISTORY PHOTO...");
  Gallery gallery = Gallery::in_memory(Models({"sface", argv[1]}));
  gallery.enroll("Enrolled", argv[4]);
  std::vector<cv::Mat> faces;
  std::transform(argv + 4, argv + argc, std::back_inserter(faces), small_face);

  const History history = argv[3] == std::string("-") ? History::in_memory(gallery) : History(gallery, argv[3]);
  Lookout lookout("soak", kDefaultLeaveAfter, Internals::networks(gallery.models()), {.min_face = 32},
                  Internals::fresh_roster(gallery), *Internals::log(history));
  int64_t tracks = 0;
  int64_t visits = 0;

  fmt::print("| Frames | Tracks | Visits | Frames a CPU second | Heap | Resident |\n|---|---|---|---|---|---|\n");
  cv::Mat frame(kSide, kSide + 32, CV_8UC3);
  const int64_t tenth = std::stoll(argv[2]) / 10;
  int64_t least_unexplained = INT64_MAX;
  for (int64_t number = 0; number < 10 * tenth;) {
    const std::clock_t start = std::clock();
    for (const int64_t end = number + tenth; number < end; ++number) {
      frame = cv::Scalar::all(100);
      if (const auto step = static_cast<int>(number % kFramesToNextVisit); step < kVisitFrames)
        faces[number / kFramesToNextVisit % faces.size()].copyTo(frame(cv::Rect(step, 0, kSide, kSide)));
      const auto shown = std::make_shared<LiveFrame>(
          LiveFrame{Image(ImageView::packed(PixelFormat::bgr, frame.data, frame.cols, frame.rows))});
      lookout.see(shown, static_cast<double>(number) / kFps, std::chrono::system_clock::now());
      for (const TrackedFace& face : shown->result.faces) tracks = std::max(tracks, face.track);
      visits += std::ranges::count(lookout.take_events(true), Event::Kind::arrive, &Event::kind);
    }
    const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    const Visits kept = history.visits({.limit = 1});
    history.scene(kept.items.at(0).id);  // It waits for the one that is being developed.
    fmt::print("| {} | {} | {} | {:.0f} | {:.2f} MB | {:.1f} MB |\n", number, tracks, visits,
               static_cast<double>(tenth) / seconds, static_cast<double>(heap_bytes()) / 1e6, resident_megabytes());
    const int64_t unexplained =
        heap_bytes() - std::min<int64_t>(tracks, kRememberedTracks) * kBytesARememberedTrack -
        std::min<int64_t>(tracks, Surroundings::kRemembered) * kBytesARememberedPlace -
        static_cast<int64_t>(kept.total) * kBytesAKeptVisit -
        std::min<int64_t>(sqlite3_memory_used(), history.days() ? kMostCacheBytes : kMostHistoryBytes);
    if (unexplained - kNoiseBytes > least_unexplained) throw std::runtime_error("the heap grows");
    least_unexplained = std::min(least_unexplained, unexplained);
  }
  if (visits < 10 * tenth / kFramesToNextVisit / 2) throw std::runtime_error("the faces were not found");
} catch (const std::exception& error) {
  std::fprintf(stderr, "soak: %s\n", error.what());
  return 1;
}
