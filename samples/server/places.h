// The folders that the page may add: those of the command line, and all within them. Any thread may use them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace l1face::server {

struct Place {
  std::string id;  ///< The root's number, and each name from there on in hexadecimal, since a name may not be text.
  std::filesystem::path path;
};

/// By name. Hidden folders are left out, and so are links, which might lead out of the root.
std::vector<Place> children_of(const Place& parent);

class Places {
 public:
  explicit Places(const std::vector<std::filesystem::path>& roots);

  const std::vector<Place>& roots() const { return roots_; }
  /// Throws a 404 if there is none.
  Place find(const std::string& id) const;

 private:
  std::vector<Place> roots_;
};

}  // namespace l1face::server
