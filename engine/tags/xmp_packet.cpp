#include "engine/tags/xmp_packet.h"

#include <exempi/xmp.h>
#include <fmt/format.h>

#include "engine/core/files.h"
#include "engine/media/media_kind.h"
#include "engine/media/photo/photo_codecs.h"
#include "engine/tags/face_tags.h"

namespace l1face {
namespace {

/// Edit histories and brush strokes make sidecars of some megabytes.
constexpr uintmax_t kMaxSidecarBytes = 64 << 20;

void start_exempi() {
  [[maybe_unused]] static const bool done = [] {
    xmp_init();
    for (const auto& [prefix, schema] : {std::pair{"mwg-rs", "http://www.metadataworkinggroup.com/schemas/regions/"},
                                         {"stArea", "http://ns.adobe.com/xmp/sType/Area#"},
                                         {"MP", "http://ns.microsoft.com/photo/1.2/"},
                                         {"MPRI", "http://ns.microsoft.com/photo/1.2/t/RegionInfo#"},
                                         {"MPReg", "http://ns.microsoft.com/photo/1.2/t/Region#"},
                                         {"l1face", "urn:l1face:xmp:1/"}})
      xmp_register_namespace(schema, prefix, nullptr);
    return true;
  }();
}

auto xmp_string() { return owned(xmp_string_new(), xmp_string_free); }

void check_xmp(bool succeeded) {
  if (!succeeded) throw Error(Errc::bad_format, fmt::format("its metadata is unusual (XMP error {})", xmp_get_error()));
}

std::string schema_of(const std::string& path) {
  const auto schema = xmp_string();
  check_xmp(xmp_prefix_namespace_uri(path.substr(0, path.find(':')).c_str(), schema.get()));
  return xmp_string_cstr(schema.get());
}

/// Gives `visit` the path, value and form of the property at `root` and of all within it, or without one of all.
template <class Visit>
void walk_xmp(XmpPtr packet, const std::string& root, Visit visit) {
  const auto walker =
      owned(xmp_iterator_new(packet, root.empty() ? "" : schema_of(root).c_str(), root.c_str(), XMP_ITER_PROPERTIES),
            xmp_iterator_free);
  const auto path = xmp_string(), value = xmp_string();
  for (uint32_t form = 0; walker && xmp_iterator_next(walker.get(), nullptr, path.get(), value.get(), &form);) {
    if (xmp_string_len(path.get()) > 0) visit(xmp_string_cstr(path.get()), xmp_string_cstr(value.get()), form);
  }
}

}  // namespace

void require_face_tags() {}

void XmpPacket::Free::operator()(_Xmp* packet) const { xmp_free(packet); }

XmpPacket::XmpPacket() {
  start_exempi();
  packet_.reset(xmp_new_empty());
}

XmpPacket XmpPacket::from_sidecar(const std::filesystem::path& file) {
  XmpPacket packet;
  if (std::error_code ignored; std::filesystem::file_size(file, ignored) == 0) return packet;
  const std::string bytes = read_file(file, kMaxSidecarBytes);
  // Exempi takes any other XML for an empty packet.
  if (bytes.find("22-rdf-syntax-ns#") == std::string::npos ||
      !xmp_parse(packet.packet_.get(), bytes.data(), bytes.size()))
    throw Error(Errc::bad_format, file, "is damaged or no XMP sidecar, and is left as it is");
  return packet;
}

XmpPacket XmpPacket::from_photo(const std::filesystem::path& file) {
  XmpPacket packet;
  // Exempi misses a WebP's packet, and would take any in a HEIF, such as a depth map's.
  if (const PhotoFormat format = photo_format_of(file); format == PhotoFormat::heif || format == PhotoFormat::webp) {
    const std::string bytes =
        about_file(file, [&] { return format == PhotoFormat::heif ? xmp_in_heif(file) : xmp_in_webp(file); });
    xmp_parse(packet.packet_.get(), bytes.c_str(), std::string_view(bytes.c_str()).size());
    return packet;
  }
  // Exempi fails on a relative path.
  const auto photo = owned(xmp_files_open_new(std::filesystem::absolute(file).c_str(), XMP_OPEN_READ), xmp_files_free);
  if (photo) xmp_files_get_xmp(photo.get(), packet.packet_.get());
  return packet;
}

bool XmpPacket::has(const std::string& path) const {
  return xmp_has_property(packet_.get(), schema_of(path).c_str(), path.c_str());
}

std::string XmpPacket::text(const std::string& path) const {
  const auto value = xmp_string();
  return xmp_get_property(packet_.get(), schema_of(path).c_str(), path.c_str(), value.get(), nullptr)
             ? xmp_string_cstr(value.get())
             : "";
}

void XmpPacket::set(const std::string& path, const std::string& value) {
  check_xmp(xmp_set_property(packet_.get(), schema_of(path).c_str(), path.c_str(), value.c_str(), 0));
}

void XmpPacket::append(const std::string& array) {
  check_xmp(xmp_append_array_item(packet_.get(), schema_of(array).c_str(), array.c_str(),
                                  has(array) ? 0 : XMP_PROP_VALUE_IS_ARRAY, nullptr, XMP_PROP_VALUE_IS_STRUCT));
}

void XmpPacket::erase(const std::string& path) {
  check_xmp(xmp_delete_property(packet_.get(), schema_of(path).c_str(), path.c_str()));
}

void XmpPacket::copy(const XmpPacket& source, const std::string& from, const std::string& to) {
  const std::string schema = schema_of(to);
  walk_xmp(source.packet_.get(), from, [&](const std::string& path, const char* value, uint32_t form) {
    check_xmp(xmp_set_property(packet_.get(), schema.c_str(), (to + path.substr(from.size())).c_str(), value,
                               form & (XMP_PROP_COMPOSITE_MASK | XMP_PROP_VALUE_IS_URI)));
  });
}

void XmpPacket::overlay(const XmpPacket& source) {
  walk_xmp(source.packet_.get(), "", [&](const std::string& path, const char* /*value*/, uint32_t /*form*/) {
    if (path.find_first_of("/[") != std::string::npos) return;
    erase(path);
    copy(source, path, path);
  });
}

std::string XmpPacket::serialised() const {
  const auto bytes = xmp_string();
  check_xmp(xmp_serialize(packet_.get(), bytes.get(), XMP_SERIAL_OMITPACKETWRAPPER, 0));
  return xmp_string_cstr(bytes.get());
}

}  // namespace l1face
