// Someone who is enrolled.
//
//   for (const l1face::Person& person : gallery.people()) std::puts(person.name.c_str());
//
// Threads: this is a plain value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace l1face {

struct Person {
  int64_t id = 0;  ///< Never given to anyone else in that gallery.
  std::string name;
  size_t templates = 0;
};

}  // namespace l1face
