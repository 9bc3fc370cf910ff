// Answers that need nothing but an Overview. Collection says what each one is.
#pragma once

#include <unordered_set>

#include "engine/archive/questions/overview.h"
#include "engine/archive/store/places.h"

namespace l1face {

/// What `make` gives for the page's part of `all`.
template <class Rows, class Make>
auto listing_of(const Rows& all, const Page& page, Make make) {
  Listing<decltype(make(all[0]))> listing{all.size()};
  for (size_t i = page.offset; i < all.size() && listing.items.size() < page.limit; ++i)
    listing.items.push_back(make(all[i]));
  return listing;
}

Listing<Profile> profiles_on(const Overview& overview, Shelf shelf, std::string_view text, const Page& page);
Listing<FolderCount> folders_with(const Overview& overview, std::string_view text, const Page& page);

/// With the score for its person, if it has one and that is the nearest.
SeenFace seen_face(const Overview& overview, const PlacedFace& face);
/// `likeness` has the cosines of a stranger's faces to their group, by id.
Listing<SeenFace> least_sure_first(const Overview& overview, std::span<const PlacedFace> faces,
                                   const std::unordered_map<int64_t, float>& likeness, const Page& page);

/// `only` has the faces that match Search::face.
Listing<Timeline> search_in(const Overview& overview, const Search& search,
                            const std::optional<std::vector<PlacedFace>>& only, const Page& page);
Timeline timeline_of(const Overview& overview, size_t place);
/// `frames` are those of the file at `place`.
FramedFaces boxes_in(const Overview& overview, size_t place, const FrameSource& frames, Span wanted);

}  // namespace l1face
