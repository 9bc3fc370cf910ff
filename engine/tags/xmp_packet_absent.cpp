// In a build without Exempi, every packet is empty.
#include <l1face/error.h>

#include "engine/tags/face_tags.h"
#include "engine/tags/xmp_packet.h"

namespace l1face {

void require_face_tags() {
  throw Error(Errc::unsupported, "this build cannot read or write XMP; install libexempi-dev, and build it again");
}

// NOLINTBEGIN(readability-convert-member-functions-to-static)
void XmpPacket::Free::operator()(_Xmp* /*packet*/) const {}
XmpPacket::XmpPacket() = default;
XmpPacket XmpPacket::from_sidecar(const std::filesystem::path& /*file*/) { return {}; }
XmpPacket XmpPacket::from_photo(const std::filesystem::path& /*file*/) { return {}; }
bool XmpPacket::has(const std::string& /*path*/) const { return false; }
std::string XmpPacket::text(const std::string& /*path*/) const { return {}; }
void XmpPacket::set(const std::string& /*path*/, const std::string& /*value*/) { require_face_tags(); }
void XmpPacket::append(const std::string& /*array*/) { require_face_tags(); }
void XmpPacket::erase(const std::string& /*path*/) {}
void XmpPacket::copy(const XmpPacket& /*source*/, const std::string& /*from*/, const std::string& /*to*/) {}
void XmpPacket::overlay(const XmpPacket& /*source*/) {}
std::string XmpPacket::serialised() const { return {}; }
// NOLINTEND(readability-convert-member-functions-to-static)

}  // namespace l1face
