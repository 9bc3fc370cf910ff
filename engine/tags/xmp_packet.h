// XMP through Exempi, as far as face regions need it. Paths start within their schema, as in "Regions/mwg-rs:...".
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

struct _Xmp;  // NOLINT(bugprone-reserved-identifier): Exempi's name.

namespace l1face {

class XmpPacket {
 public:
  XmpPacket();
  /// Throws if the file is no XMP.
  static XmpPacket from_sidecar(const std::filesystem::path& file);
  /// Empty if the photo has none.
  static XmpPacket from_photo(const std::filesystem::path& file);

  bool has(const std::string& path) const;
  /// Empty if there is no such property.
  std::string text(const std::string& path) const;
  std::optional<float> number(const std::string& path) const;

  /// Makes the structures on the way, but no array.
  void set(const std::string& path, const std::string& value);
  /// Adds an empty structure to the array, which is made if need be.
  void append(const std::string& array);
  void erase(const std::string& path);
  std::string serialised() const;

 private:
  struct Free {
    void operator()(_Xmp* packet) const;
  };

  std::unique_ptr<_Xmp, Free> packet_;
};

}  // namespace l1face
