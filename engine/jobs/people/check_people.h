// Looks through a gallery for what would make it name the wrong person, or lose someone in a migration.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/gallery/gallery_file.h"
#include "models/pack.h"

namespace l1face {

/// Two people, one of whose templates a scan could give the other's name.
struct Lookalikes {
  std::string first;
  std::string second;
  float cosine = 0;
};

/// A template that matches none of its person's others.
struct Stray {
  std::string name;
  std::string source;
  float cosine = 0;  ///< To the nearest of them.
};

struct Doubts {
  std::vector<Lookalikes> lookalikes;  ///< The most alike first.
  std::vector<Stray> strays;
};

/// `pack` must be the gallery's. Both functions call `progress` once a template, and stop if it throws.
Doubts find_doubts(const GalleryFile& gallery, const Pack& pack, const std::function<void()>& progress);
/// The name of the owner of each crop that cannot be decoded.
std::vector<std::string> find_damaged_crops(const GalleryFile& gallery, const std::function<void()>& progress);

}  // namespace l1face
