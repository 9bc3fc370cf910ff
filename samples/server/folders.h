// The folders that the page may add: those of the command line, and all within them. Any thread may use them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace l1face::server {

struct Folder {
  std::string id;  ///< The root's number, and each name from there on in hexadecimal, since a name may not be text.
  std::filesystem::path path;
};

/// By name. Hidden folders are left out, and so are links, which might lead out of the root.
std::vector<Folder> children_of(const Folder& parent);

class Folders {
 public:
  explicit Folders(const std::vector<std::filesystem::path>& roots);

  const std::vector<Folder>& roots() const { return roots_; }
  /// Throws a 404 if there is none.
  Folder find(const std::string& id) const;

 private:
  std::vector<Folder> roots_;
};

}  // namespace l1face::server
