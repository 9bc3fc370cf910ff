// Says who appears in raw BGRA frames, with the small library. Enrol people with the l1face program, even meanwhile.
//
//   ffmpeg -v error -i party.mp4 -s 640x360 -r 10 -pix_fmt bgra -f rawvideo - | raw_frames 640 360 10
#include <l1face/recognizer.h>

#include <cstdio>
#include <iostream>
#include <set>
#include <string>

int main(int argc, char** argv) try {
  if (argc != 4) {
    std::cerr << "Usage: raw_frames WIDTH HEIGHT FPS < FRAMES\n";
    return 2;
  }
  const int width = std::stoi(argv[1]), height = std::stoi(argv[2]);
  const double fps = std::stod(argv[3]);
  l1face::require_usable_size(width, height);

  l1face::Recognizer recognizer(l1face::Gallery(l1face::Gallery::default_file(), l1face::Models()));
  l1face::Image frame(l1face::PixelFormat::bgra, width, height);
  std::set<std::string> seen;
  for (int number = 0; std::fread(frame.row(0), frame.view().row_bytes(0) * height, 1, stdin) == 1; ++number) {
    const l1face::FrameResult result = recognizer.track(frame.view(), number / fps);
    for (const l1face::TrackedFace& face : result.faces) {
      if (face.name && seen.insert(*face.name).second)
        std::cout << *face.name << " at " << result.time << " s\n" << std::flush;
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
