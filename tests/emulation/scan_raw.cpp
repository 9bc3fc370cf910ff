// scan_raw MODELS_DIR FRAMES.i420 WIDTH HEIGHT NAME...: enrols a frame for each name, scans the frames after those
// with the default pack, and prints each one's faces from left to right: a name, and every bit of its place and its
// embedding's sum.
#include <algorithm>
#include <fstream>
#include <iostream>
#include <numeric>

#include "engine/identity/named_stream.h"
#include "engine/vision/stills.h"
#include "models/pack_file.h"

int main(int argc, char** argv) try {
  using namespace l1face;
  if (argc < 5) return 2;
  Pack pack = builtin_packs().front();
  for (ModelFile* file : {&pack.detector, &pack.embedder.file})
    file->path = std::filesystem::path(argv[1]) / file->name;
  const FaceModels models(pack, {.precision = Precision::int8});
  Image frame(PixelFormat::i420, std::stoi(argv[3]), std::stoi(argv[4]));
  std::ifstream frames(argv[2], std::ios::binary);
  const auto next = [&] {
    return !frames.read(reinterpret_cast<char*>(frame.row(0)), frame.width() * frame.height() * 3 / 2).fail();
  };

  const auto roster = std::make_shared<Roster>(models.dim());
  for (int64_t id = 5; id < argc && next(); ++id) {
    roster->add({&id, 1}, Embedder(models).embed(frame.view(), Stills(models).detect(frame.view()).at(0).landmarks));
    roster->add_person(id, argv[id]);
  }
  NamedStream stream(models, roster, {}, {}, [](FrameResult result) {
    std::ranges::sort(result.faces, {}, [](const TrackedFace& face) { return face.box.x; });
    for (const TrackedFace& face : result.faces) {
      std::cout << face.name.value_or("?") << '=' << std::hexfloat << face.box.x << ' '
                << std::accumulate(face.embedding.begin(), face.embedding.end(), 0.0) << ';';
    }
    std::cout << '\n';
  });
  for (int count = 0; next(); ++count) stream.pipeline().push(frame.view(), count / 25.0);
  stream.finish();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
