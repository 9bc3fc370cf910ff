#include "engine/tags/xmp_packet.h"

#include <exempi/xmp.h>
#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "engine/core/files.h"

namespace l1face {
namespace {

constexpr const char* kRegionSchema = "http://www.metadataworkinggroup.com/schemas/regions/";
/// Edit histories and brush strokes make sidecars of some megabytes.
constexpr uintmax_t kMaxSidecarBytes = 64 << 20;

void start_exempi() {
  [[maybe_unused]] static const bool done =
      xmp_init() && xmp_register_namespace(kRegionSchema, "mwg-rs", nullptr) &&
      xmp_register_namespace("http://ns.adobe.com/xmp/sType/Area#", "stArea", nullptr);
}

auto xmp_string() { return std::unique_ptr<_XmpString, decltype(&xmp_string_free)>(xmp_string_new(), xmp_string_free); }

void check_xmp(bool succeeded) {
  if (!succeeded)
    throw Error(Errc::bad_format, fmt::format("its face regions are unusual (XMP error {})", xmp_get_error()));
}

}  // namespace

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
  // Exempi fails on a relative path.
  const auto options = static_cast<XmpOpenFileOptions>(XMP_OPEN_READ | XMP_OPEN_ONLYXMP);
  const std::unique_ptr<_XmpFile, decltype(&xmp_files_free)> photo(
      xmp_files_open_new(std::filesystem::absolute(file).c_str(), options), xmp_files_free);
  if (photo) xmp_files_get_xmp(photo.get(), packet.packet_.get());
  return packet;
}

bool XmpPacket::has(const std::string& path) const {
  return xmp_has_property(packet_.get(), kRegionSchema, path.c_str());
}

std::string XmpPacket::text(const std::string& path) const {
  const auto value = xmp_string();
  return xmp_get_property(packet_.get(), kRegionSchema, path.c_str(), value.get(), nullptr)
             ? xmp_string_cstr(value.get())
             : "";
}

std::optional<float> XmpPacket::number(const std::string& path) const {
  const std::string digits = text(path);
  float value = NAN;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

void XmpPacket::set(const std::string& path, const std::string& value) {
  check_xmp(xmp_set_property(packet_.get(), kRegionSchema, path.c_str(), value.c_str(), 0));
}

void XmpPacket::append(const std::string& array) {
  check_xmp(xmp_append_array_item(packet_.get(), kRegionSchema, array.c_str(), has(array) ? 0 : XMP_PROP_VALUE_IS_ARRAY,
                                  nullptr, XMP_PROP_VALUE_IS_STRUCT));
}

void XmpPacket::erase(const std::string& path) {
  check_xmp(xmp_delete_property(packet_.get(), kRegionSchema, path.c_str()));
}

std::string XmpPacket::serialised() const {
  const auto bytes = xmp_string();
  check_xmp(xmp_serialize(packet_.get(), bytes.get(), XMP_SERIAL_OMITPACKETWRAPPER, 0));
  return xmp_string_cstr(bytes.get());
}

}  // namespace l1face
