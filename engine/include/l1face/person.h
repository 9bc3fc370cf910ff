// Who is enrolled, and from what.
//
//   for (const l1face::Person& person : gallery.people()) std::puts(person.name.c_str());
//
// Threads: these are plain values, and any thread may call the function.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace l1face {

struct Person {
  int64_t id = 0;  ///< Never given to anyone else in that gallery.
  std::string name;
  size_t templates = 0;
};

/// One enrolled face.
struct PersonTemplate {
  int64_t id = 0;      ///< Never given to another in that gallery.
  std::string source;  ///< Identifies what it was made from, such as the SHA-256 of a photo.
  std::vector<float> vector;
  std::string jpeg;  ///< The face, 192 pixels square. Empty if no crop was kept.
};

struct TemplateOwner {
  int64_t id = 0;  ///< The template's.
  std::string name;
};

struct Additions {
  size_t added = 0;
  size_t repeated = 0;         ///< Templates whose source their person had already.
  std::vector<int64_t> ids{};  ///< For each template that was offered, in order. 0 for one that is repeated.
};

inline constexpr size_t kMaxNameLength = 200;  ///< In code points.

/// The form in which a name is stored: composed (Unicode NFC), without white space or a byte order mark around it.
/// So "Zoë" is one person however a keyboard or a file system spelt it.
/// Throws Errc::invalid_argument for a name that is empty, too long, not UTF-8 or not one line of text.
std::string canonical_name(std::string_view name);

}  // namespace l1face
