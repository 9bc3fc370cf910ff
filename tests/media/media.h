// Test media, made with the ffmpeg program.
#pragma once

#include <cmath>
#include <cstdlib>

#include "engine/core/files.h"
#include "engine/media/scaler.h"
#include "tests/support/support.h"

namespace l1face::test {

class MediaTest : public testing::Test {
 protected:
  /// Runs ffmpeg in the scratch folder, and returns the path of its output.
  std::filesystem::path ffmpeg(const std::string& arguments, const std::string& output) const {
    const std::string command =
        "cd '" + dir.path().string() + "' && ffmpeg -nostdin -y -v error " + arguments + " " + output;
    EXPECT_EQ(std::system(command.c_str()), 0) << command;
    return dir / output;
  }

  /// A copy of an MP4 with a tag that turns it to the left. FFmpeg's versions share no option that writes one.
  std::filesystem::path turned(const std::filesystem::path& file, int quarters) const {
    constexpr size_t kMatrixOffset = 44;
    constexpr std::array<uint16_t, 4> kCosines{1, 0, 0xFFFF, 0};
    std::string bytes = bytes_of(file);
    const size_t matrix = bytes.find("tkhd") + kMatrixOffset;
    for (const auto& [offset, phase] : {std::pair{0, 0}, {4, 1}, {12, 3}, {16, 0}}) {
      const uint16_t value = kCosines[(quarters + phase) % 4];
      bytes.replace(matrix + offset, 2, {static_cast<char>(value >> 8), static_cast<char>(value)});
    }
    return dir.write("turned.mp4", bytes);
  }

  static std::string bytes_of(const std::filesystem::path& file) { return read_file(file, 1 << 26); }

  std::filesystem::path first_half_of(const std::filesystem::path& file) const {
    const std::string bytes = bytes_of(file);
    return dir.write("cut-" + file.filename().string(), bytes.substr(0, bytes.size() / 2));
  }

  TempDir dir;
};

/// The mean difference between the red, green and blue samples of two pictures. Infinite if their sizes differ.
inline double difference(const ImageView& a, const ImageView& b) {
  if (a.width != b.width || a.height != b.height) return INFINITY;
  Image first = convert_image(a, PixelFormat::bgr);
  Image second = convert_image(b, PixelFormat::bgr);
  double total = 0;
  for (int y = 0; y < a.height; ++y) {
    for (int x = 0; x < 3 * a.width; ++x) total += std::abs(first.row(y)[x] - second.row(y)[x]);
  }
  return total / (3.0 * a.width * a.height);
}

/// An ffmpeg input of 160x96 pixels at 10 frames a second that no turn or mirror leaves alike.
inline const std::string kRamps = "-f lavfi -i 'color=s=160x96:r=10:d=1,format=gbrp,geq=r=X*1.5:g=Y*2.5:b=200-X' ";

}  // namespace l1face::test
