// Makes a stored crop fit to be looked at. The crop itself stays as it is, since embedders read it again.
#pragma once

#include <string>

namespace l1face {

/// A crop is black where it reaches beyond its picture. Here, that edge fades into the mean colour instead. Both are
/// JPEGs, or empty.
std::string without_black_edges(std::string crop);

}  // namespace l1face
