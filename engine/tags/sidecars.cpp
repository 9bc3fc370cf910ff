#include "engine/tags/sidecars.h"

#include <algorithm>

#include "engine/core/addresses.h"
#include "engine/media/media_kind.h"
#include "engine/tags/face_tags.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

bool has_raw_twin(const fs::path& file) {
  return std::ranges::any_of(kRawExtensions, [&](std::string extension) {
    std::error_code ignored;
    if (fs::exists(fs::path(file).replace_extension(extension), ignored)) return true;
    for (char& letter : extension) letter = static_cast<char>(std::toupper(letter));
    return fs::exists(fs::path(file).replace_extension(extension), ignored);
  });
}

/// Lightroom's name for a sidecar leaves out the extension, so several files may seem to share one.
bool is_for_another(const fs::path& file, const XmpSource& sidecar) {
  if (sidecar.file.stem() == file.filename()) return false;
  const std::string extension = sidecar.packet.text("photoshop:SidecarForExtension");
  const std::string name = sidecar.packet.text("crs:RawFileName");
  if (extension.empty() && name.empty()) return has_raw_twin(file);
  const std::string stated = extension.empty() ? fs::path(name).extension().native() : "." + extension;
  return lower_case(stated) != lower_case(file.extension().native());
}

}  // namespace

std::string XmpSource::stated(const std::string& property) const {
  std::string value = packet.text(property);
  return value == packet.text(copy_note(property)) ? "" : value;
}

std::string copy_note(const std::string& property) { return "l1face:Copied" + property.substr(property.find(':') + 1); }

std::array<fs::path, 4> sidecar_paths(const fs::path& photo) {
  return {sidecar_of(photo), fs::path(photo) += ".XMP", fs::path(photo).replace_extension(".xmp"),
          fs::path(photo).replace_extension(".XMP")};
}

std::vector<XmpSource> read_sidecars(const fs::path& file, const ErrorSink& passed_over) {
  std::vector<XmpSource> sidecars;
  for (const fs::path& path : sidecar_paths(file)) {
    std::error_code ignored;
    const auto is_same = [&](const XmpSource& earlier) { return fs::equivalent(earlier.file, path, ignored); };
    if (!fs::exists(path, ignored) || std::ranges::any_of(sidecars, is_same)) continue;
    try {
      XmpSource& sidecar =
          sidecars.emplace_back(XmpSource{XmpSource::Kind::sidecar, XmpPacket::from_sidecar(path), path});
      if (is_for_another(file, sidecar)) sidecar.kind = XmpSource::Kind::anothers;
    } catch (const Error& error) {
      if (!passed_over) throw;
      passed_over(error);
    }
  }
  return sidecars;
}

std::vector<XmpSource> read_xmp_sources(const fs::path& photo) {
  std::vector<XmpSource> sources;
  sources.push_back({XmpSource::Kind::photo, XmpPacket::from_photo(photo), photo});
  for (XmpSource& sidecar : read_sidecars(photo))
    sources.insert(std::ranges::upper_bound(sources, sidecar.kind, {}, &XmpSource::kind), std::move(sidecar));
  return sources;
}

}  // namespace l1face
