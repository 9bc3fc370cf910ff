#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <utility>

#include "engine/core/files.h"
#include "engine/media/video/source_clock.h"
#include "engine/reports/exports.h"
#include "engine/reports/valid_utf8.h"

namespace l1face {
namespace {

constexpr int kMostEvents = 999;

class EditList {
 public:
  /// The programme's own timecode starts at one hour, as is the custom.
  EditList(const std::filesystem::path& file, const SourceClock& like)
      : clock_(like),
        frame_(std::llround(3600 * (like.drops_frames ? like.rate() : std::round(like.rate())))),
        text_(fmt::format("TITLE: {} ({:.5g} fps, l1face)\r\n", one_line(file.stem().native()), like.rate())) {}

  bool takes(const SourceClock& source) const { return source.rate() == clock_.rate() && events_ < kMostEvents; }
  double rate() const { return clock_.rate(); }
  const std::string& text() const { return text_; }

  void add(const NamedCut& cut, const SourceClock& source) {
    if (std::exchange(drops_frames_, source.drops_frames) != source.drops_frames)
      text_ += source.drops_frames ? "FCM: DROP FRAME\r\n" : "FCM: NON-DROP FRAME\r\n";
    const int64_t in = source.frame_at(cut.from), out = std::max(source.frame_at(cut.to), in + 1);
    const int64_t start = std::exchange(frame_, frame_ + out - in);
    text_ +=
        fmt::format("\r\n{:03}  AX       {:5} C        {} {} {} {}\r\n", ++events_, source.has_sound ? "AA/V" : "V",
                    source.timecode(in), source.timecode(out), clock_.timecode(start), clock_.timecode(frame_));
    text_ += fmt::format("* FROM CLIP NAME: {}\r\n* FROM FILE: {}\r\n* COMMENT: {}\r\n",
                         one_line(cut.file.filename().native()),
                         one_line(std::filesystem::absolute(cut.file).lexically_normal().native()),
                         one_line(fmt::to_string(fmt::join(cut.names, ", "))));
  }

 private:
  SourceClock clock_;
  int64_t frame_;
  std::string text_;
  int events_ = 0;
  std::optional<bool> drops_frames_;
};

std::filesystem::path further_list(const std::filesystem::path& file, size_t number) {
  if (file == AtomicFile::kStandardOutput)
    throw Error(Errc::invalid_argument, "these appearances need several edit lists, so give a file's name");
  return file.parent_path() / fmt::format("{}-{}{}", file.stem().native(), number, file.extension().native());
}

/// The user did not name this file, so only a list of ours may be in its place.
void refuse_foreign_list(const std::filesystem::path& file) {
  std::string title;
  if (std::getline(std::ifstream(file), title) && !title.ends_with(" fps, l1face)\r"))
    throw Error(Errc::invalid_argument, file, "is in the way of a further edit list; move it, or choose another name");
}

}  // namespace

void write_edl(AtomicFile& out, const std::filesystem::path& file, std::span<const NamedCut> cuts,
               const WarningSink& warn) {
  std::vector<std::pair<std::filesystem::path, EditList>> lists;
  SourceClock source;
  for (const NamedCut& cut : cuts) {
    if (&cut == cuts.data() || cut.file != (&cut - 1)->file) source = source_clock(cut.file);
    auto list = std::ranges::find_if(lists, [&](const auto& entry) { return entry.second.takes(source); });
    if (list == lists.end()) {
      const std::filesystem::path name = lists.empty() ? file : further_list(file, lists.size() + 1);
      if (!lists.empty()) refuse_foreign_list(name);
      list = lists.emplace(list, name, EditList(name, source));
    }
    list->second.add(cut, source);
  }
  out.write(lists.front().second.text());
  for (const auto& [name, list] : std::span(lists).subspan(1)) {
    write_file(name, list.text());
    if (warn) {
      warn(fmt::format("{}: has further events, at {:.5g} frames a second, since a list takes one rate and {} events",
                       name.native(), list.rate(), kMostEvents));
    }
  }
}

}  // namespace l1face
