#include "engine/jobs/people/embed_photos.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include "engine/core/files.h"
#include "engine/io/photo.h"
#include "engine/vision/detector.h"

namespace l1face {
namespace {

const Face& choose(const std::vector<Face>& faces, const Image& photo, FaceChoice choice) {
  const Point centre{photo.width() / 2.0F, photo.height() / 2.0F};
  return *std::ranges::min_element(faces, {}, [&](const Face& face) {
    return choice == FaceChoice::largest ? -face.box.area() : distance(face.box.centre(), centre);
  });
}

class Worker {
 public:
  explicit Worker(const FaceModels& models) : detector_(models), embedder_(models) {}

  PhotoEmbedding embed(const std::filesystem::path& file, FaceChoice choice) {
    Image photo;
    std::vector<Face> faces;
    try {
      photo = read_photo(file);
      faces = about_file(file, [&] { return detector_.detect(photo.view()); });
    } catch (const Error& error) {
      return {.error = error};
    }
    if (faces.empty()) return {};
    return {embedder_.embed(photo.view(), choose(faces, photo, choice).landmarks), faces.size()};
  }

 private:
  Detector detector_;
  Embedder embedder_;
};

}  // namespace

void embed_photos(std::span<const std::filesystem::path> photos, const FaceModels& models, FaceChoice choice,
                  int threads, const std::function<void(size_t, const PhotoEmbedding&)>& sink) {
  std::vector<std::promise<PhotoEmbedding>> results(photos.size());
  std::atomic<size_t> next = 0;
  const auto work = [&](const std::stop_token& stop) {
    std::optional<Worker> worker;
    for (size_t i = next++; i < photos.size() && !stop.stop_requested(); i = next++) {
      try {
        if (!worker) worker.emplace(models);
        results[i].set_value(worker->embed(photos[i], choice));
      } catch (...) {
        results[i].set_exception(std::current_exception());
      }
    }
  };
  std::vector<std::jthread> workers(std::min<size_t>(std::max(threads, 1), photos.size()));
  for (std::jthread& worker : workers) worker = std::jthread(work);
  for (size_t i = 0; i < photos.size(); ++i) sink(i, results[i].get_future().get());
}

}  // namespace l1face
