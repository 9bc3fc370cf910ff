// Writes the data that report/data.js reads. It is laid out in columns, which are small and quick to parse.
#include "engine/reports/report.h"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "engine/reports/report_boxes.h"
#include "engine/reports/report_pictures.h"
#include "report_page.h"

namespace l1face {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

/// They take about 10 bytes each. The files that come after so many have no boxes.
constexpr size_t kMostPathPoints = 400'000;

std::string base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');  // The terminator that OpenSSL adds lands on the string's own.
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

/// Encodes byte by byte, so that a name in any encoding is found again and none reads as a scheme or a fragment.
std::string percent_encoded(std::string_view path) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
  std::string url;
  for (const char c : path) {
    if (kPlain.find(c) != std::string_view::npos)
      url += c;
    else
      url += fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return url;
}

/// Rounds up, so that a player which seeks there shows the first frame with the face and not the one before it.
int64_t milliseconds_up(double seconds) { return std::llround(std::ceil(std::max(seconds, 0.0) * 1000 - 1e-6)); }

/// Whole numbers in zigzag LEB128: most take one or two bytes.
class PackedNumbers {
 public:
  void add(int64_t number) {
    uint64_t bits = number < 0 ? -2 * number - 1 : 2 * number;
    for (; bits >= 0x80; bits >>= 7) bytes_ += static_cast<char>(bits | 0x80);
    bytes_ += static_cast<char>(bits);
  }
  std::string text() const { return base64(bytes_); }

 private:
  std::string bytes_;
};

json subject_columns(const Findings& findings, const ReportPictures& pictures) {
  json names = json::array();
  PackedNumbers unknown, time, files, photos, picture;
  for (const Profile& subject : findings.subjects) {
    if (subject.name) names.push_back(*subject.name);
    unknown.add(subject.unknown);
    time.add(milliseconds_up(subject.seconds));
    files.add(subject.files);
    photos.add(subject.photos);
    picture.add(pictures.number(subject.best_track));
  }
  return {{"count", findings.subjects.size()},
          {"recognisable", std::ranges::count(findings.subjects, true, &Profile::is_recognisable)},
          {"names", std::move(names)},
          {"unknown", unknown.text()},
          {"time", time.text()},
          {"files", files.text()},
          {"photos", photos.text()},
          {"picture", picture.text()}};
}

json file_columns(const Findings& findings, const fs::path& report_path) {
  // Links are resolved by their text, as browsers do it.
  const fs::path report_folder = fs::absolute(report_path).lexically_normal().parent_path();
  const fs::path here = fs::current_path();
  json folders = json::array(), names = json::array(), damage = json::object();
  std::unordered_map<std::string, size_t> folder_numbers;
  PackedNumbers folder, is_photo, duration, appearances;
  for (const FileFindings& file : findings.files) {
    const fs::path parent = file.path.parent_path() / "";
    const auto [known, is_new] = folder_numbers.try_emplace(parent.native(), folders.size());
    if (is_new) {
      const fs::path link = (here / parent).lexically_normal().lexically_relative(report_folder) / "";
      folders.push_back({{"path", parent.native()}, {"url", percent_encoded(link.native())}});
    }
    if (file.damage) damage[std::to_string(names.size())] = file.damage->what();
    names.push_back(percent_encoded(file.path.filename().native()));
    folder.add(known->second);
    is_photo.add(file.is_photo);
    duration.add(milliseconds_up(file.duration));
    appearances.add(file.segments.size());
  }
  return {{"count", findings.files.size()}, {"folders", std::move(folders)},    {"names", std::move(names)},
          {"damage", std::move(damage)},    {"folder", folder.text()},          {"isPhoto", is_photo.text()},
          {"duration", duration.text()},    {"appearances", appearances.text()}};
}

json appearance_columns(const Findings& findings, const ReportPictures& pictures) {
  PackedNumbers subject, step, length, score, picture;
  size_t count = 0;
  int64_t previous = 0;
  for (const FileFindings& file : findings.files) {
    for (const Segment& appearance : file.segments) {
      const int64_t from = milliseconds_up(appearance.from);
      subject.add(appearance.subject);
      step.add(from - previous);
      length.add(milliseconds_up(appearance.to) - from);
      score.add(std::isfinite(appearance.score) ? std::lround(appearance.score * 100) : 0);
      picture.add(pictures.number(appearance.best_track));
      previous = from;
    }
    count += file.segments.size();
  }
  return {{"count", count},          {"subject", subject.text()}, {"step", step.text()},
          {"length", length.text()}, {"score", score.text()},     {"picture", picture.text()}};
}

/// Returns the table, and gives `files` the column that says how many rows each has.
json point_columns(const Findings& findings, json& files) {
  std::unordered_map<std::string, size_t> places;
  const auto key = [](const auto& who) { return who.name ? '"' + *who.name : std::to_string(who.unknown); };
  PackedNumbers counts, subject, starts_path, time;
  std::array<PackedNumbers, 4> box;
  std::array<int64_t, 5> last{};
  size_t count = 0;
  for (size_t file = 0; file < findings.files.size(); ++file) {
    const std::vector<Segment>& segments = findings.files[file].segments;
    std::vector<PathPoint> points;
    if (findings.replay && !segments.empty() && count < kMostPathPoints) {
      places.clear();
      for (const Segment& seen : segments) places.try_emplace(key(findings.subjects[seen.subject]), seen.subject);
      // The gallery may have changed since the rows were made.
      points = paths_in(findings, file, [&](const TrackedFace& face) {
        return places.try_emplace(key(face), findings.subjects.size()).first->second;
      });
      std::erase_if(points, [&](const PathPoint& point) { return point.subject == findings.subjects.size(); });
    }
    for (const PathPoint& point : points) {
      const std::array<int64_t, 5> now{std::llround(point.box.x), std::llround(point.box.y),
                                       std::llround(point.box.width), std::llround(point.box.height),
                                       milliseconds_up(point.time)};
      subject.add(point.subject);
      starts_path.add(point.starts_path);
      for (size_t i = 0; i < box.size(); ++i) box[i].add(now[i] - last[i]);
      time.add(now.back() - last.back());
      last = now;
    }
    counts.add(points.size());
    count += points.size();
  }
  files["points"] = counts.text();
  return {{"count", count},         {"subject", subject.text()}, {"startsPath", starts_path.text()},
          {"time", time.text()},    {"x", box[0].text()},        {"y", box[1].text()},
          {"width", box[2].text()}, {"height", box[3].text()}};
}

/// Writes JSON that cannot end the script element around it, because it holds no `<`.
std::string as_script(const json& data) {
  std::string escaped;
  for (const char c : data.dump(-1, ' ', false, json::error_handler_t::replace)) {
    if (c == '<')
      escaped += "\\u003c";
    else
      escaped += c;
  }
  return escaped;
}

}  // namespace

void write_report(AtomicFile& out, const fs::path& report_path, const Findings& findings, const fs::path& index) {
  const ReportPictures pictures(findings);
  json data;
  data["subjects"] = subject_columns(findings, pictures);
  data["files"] = file_columns(findings, report_path);
  data["appearances"] = appearance_columns(findings, pictures);
  data["points"] = point_columns(findings, data["files"]);
  data["failures"] = json::array();
  for (const Error& failure : findings.failures) data["failures"].push_back(failure.what());
  data["index"] = index.native();
  data["picturesIncomplete"] = pictures.incomplete();

  constexpr std::string_view kSlot = "{{data}}";
  const size_t slot = kReportPage.find(kSlot);
  out.write(kReportPage.substr(0, slot));
  std::string members = as_script(data);
  members.pop_back();
  out.write(members);
  out.write(R"(,"pictures":[)");
  for (std::string_view opening = "\""; const int64_t track : pictures.tracks()) {  // Singly, to keep memory flat.
    out.write(std::exchange(opening, ",\""));
    out.write(base64(findings.picture(track)) + '"');
  }
  out.write("]}");
  out.write(kReportPage.substr(slot + kSlot.size()));
}

}  // namespace l1face
