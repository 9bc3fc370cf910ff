// synthetic_report APPEARANCES OUT.html FACE.jpg...: writes the report of a made-up archive, and prints the seconds
// that took. A tenth of the appearances are photos, and the rest come 100 to a video. One in five shows a stranger who
// is seen nowhere else, and the others show 40 people.
#include <chrono>
#include <iostream>
#include <random>

#include "engine/jobs/report.h"

namespace {

using namespace l1face;

constexpr size_t kPeople = 40;

Findings made_up_archive(int64_t appearances) {
  Findings findings;
  for (size_t person = 1; person <= kPeople; ++person)
    findings.subjects.push_back({.name = "Person " + std::to_string(person), .best_track = int64_t(person)});

  std::mt19937 random(1);
  std::exponential_distribution<double> seconds(0.2);
  for (int64_t track = 0; track < appearances;) {
    const size_t number = findings.files.size();
    FileFindings& file = findings.files.emplace_back();
    file.is_photo = number % 12 != 0;
    file.path = "archive/" + std::to_string(2000 + number / 500) + "/IMG_" + std::to_string(number) +
                (file.is_photo ? ".jpg" : ".mp4");
    std::vector<bool> in_file(kPeople);
    for (int left = file.is_photo ? 1 : 100; left > 0 && track < appearances; --left, ++track) {
      size_t who = (number + random() % 4) % kPeople;
      if (random() % 5 == 0) {
        who = findings.subjects.size();
        findings.subjects.push_back({.unknown = int64_t(who - kPeople + 1), .files = 1, .best_track = track});
      } else if (!in_file[who]) {
        in_file[who] = true;
        ++findings.subjects[who].files;
      }
      const double from = file.is_photo ? 0 : file.duration + seconds(random);
      if (!file.is_photo) file.duration = from + seconds(random);
      file.appearances.push_back({who, from, file.duration, 0.6F, track});
      findings.subjects[who].seconds += file.is_photo ? 1 : file.duration - from;
    }
  }
  return findings;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 4) throw std::invalid_argument("usage: synthetic_report APPEARANCES OUT.html FACE.jpg...");
  Findings findings = made_up_archive(std::stoll(argv[1]));
  findings.picture = [&](int64_t track) { return read_file(argv[3 + track % (argc - 3)], 1 << 20); };

  const auto start = std::chrono::steady_clock::now();
  AtomicFile out(argv[2]);
  write_report(out, argv[2], findings);
  out.commit();
  std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
