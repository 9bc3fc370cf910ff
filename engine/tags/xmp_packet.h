// XMP through Exempi. A path starts with its schema's usual prefix, as in "mwg-rs:Regions/mwg-rs:RegionList[1]".
#pragma once

#include <filesystem>
#include <memory>
#include <string>

struct _Xmp;  // NOLINT(bugprone-reserved-identifier): Exempi's name.

namespace l1face {

class XmpPacket {
 public:
  XmpPacket();
  /// Throws if the file is no XMP.
  static XmpPacket from_sidecar(const std::filesystem::path& file);
  /// Empty if the photo has none. Of a JPEG or TIFF, it includes what EXIF and IPTC say.
  static XmpPacket from_photo(const std::filesystem::path& file);

  bool has(const std::string& path) const;
  /// Empty if there is no such property.
  std::string text(const std::string& path) const;

  /// Makes the structures on the way, but no array.
  void set(const std::string& path, const std::string& value);
  /// Adds an empty structure to the array, which is made if need be.
  void append(const std::string& array);
  void erase(const std::string& path);
  /// Copies a property of `source` with all that it holds.
  void copy(const XmpPacket& source, const std::string& from, const std::string& to);
  /// Takes every property of `source`, in place of any of the same name.
  void overlay(const XmpPacket& source);
  std::string serialised() const;

 private:
  struct Free {
    void operator()(_Xmp* packet) const;
  };

  std::unique_ptr<_Xmp, Free> packet_;
};

}  // namespace l1face
