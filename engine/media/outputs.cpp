#include <l1face/outputs.h>

#include <fstream>

#include "engine/core/addresses.h"
#include "engine/core/files.h"
#include "engine/media/media_kind.h"
#include "engine/media/photo/photo.h"
#include "engine/media/seal.h"
#include "engine/storage/is_database.h"
#include "engine/storage/npy_forms.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code failure;
  if (fs::exists(a, failure)) return fs::equivalent(a, b, failure);
  const auto resolved = [&](const fs::path& file) {
    return fs::weakly_canonical(fs::absolute(file, failure), failure);
  };
  return a.filename() == b.filename() && resolved(a) == resolved(b);
}

struct TextKind {
  Output kind;
  const char* noun;
  std::string_view extension;
  std::string_view start;
};

constexpr std::array<TextKind, 6> kTextKinds{{
    {Output::csv, "table", ".csv", "file,person,"},
    {Output::json_lines, "JSON Lines file", ".jsonl", R"({"source":)"},
    {Output::subtitles, "subtitle file", ".vtt", "WEBVTT"},
    {Output::page, "page", ".html", "<!doctype html>"},
    {Output::edit_list, "edit list", ".edl", "TITLE: "},
    {Output::chart, "chart", ".svg", "<svg "},
}};

/// What `output` is, if a copy of that kind may not replace it.
std::string loss_by_copy(const fs::path& output, Output kind) {
  const std::optional<Seal> seal = seal_of(output);
  if (!seal || !is_unedited(output)) return "not a copy just as l1face wrote it";
  return seal->hides_faces && kind != Output::hiding_copy ? "a copy that hides faces" : "";
}

/// The same for the other kinds.
std::string loss_by_data(const fs::path& output, Output kind) {
  constexpr size_t kStartBytes = 128;
  std::string start(kStartBytes, '\0');
  std::ifstream(output, std::ios::binary).read(start.data(), kStartBytes);
  const std::string extension = lower_case(output.extension().native());
  if (start.starts_with(kNpyMagic))
    return kind == Output::vectors && is_replaceable_npy(start) ? "" : "an export or another NumPy file";
  const auto* const text = std::ranges::find(kTextKinds, kind, &TextKind::kind);
  if (text != kTextKinds.end() && start.starts_with(text->start)) return "";
  if (media_kind(output) != MediaKind::other) return "a photo or a video";
  if (text == kTextKinds.end()) return extension == ".npy" ? "" : "no NumPy file";
  return extension == text->extension ? "" : std::string("no ") + text->noun;
}

}  // namespace

void refuse_to_overwrite(const fs::path& output, std::span<const fs::path> others) {
  for (const fs::path& other : others) {
    if (same_file(output, other)) {
      throw Error(Errc::invalid_argument, output, "this run uses that file already; choose another output");
    }
  }
}

void refuse_to_destroy(const fs::path& output, Output kind) {
  std::error_code failure;
  if (!fs::is_regular_file(output, failure) || fs::is_empty(output, failure)) return;
  const bool is_copy = kind == Output::sharp_copy || kind == Output::hiding_copy;
  const std::string loss = sqlite::is_database(output) ? "a gallery, an index or another database"
                           : is_copy                   ? loss_by_copy(output, kind)
                                                       : loss_by_data(output, kind);
  if (loss.empty()) return;
  throw Error(Errc::invalid_argument, output,
              "is " + loss + ", and would be lost; choose another output, or remove it");
}

void save_screenshot(const fs::path& file, const ImageView& picture, Output kind) {
  AtomicFile output(file);
  output.write(encode_photo_for(file, picture));
  commit_sealed(output, {.hides_faces = kind == Output::hiding_copy});
}

}  // namespace l1face
