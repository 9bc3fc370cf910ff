#include "tracking/assignment.h"

#include <algorithm>
#include <cmath>

namespace l1face::tracking {
namespace {

/// The Hungarian method by shortest augmenting paths, in O(rows^2 columns). Requires rows <= columns.
/// Returns each column's row.
template <class Cost>
std::vector<int> cheapest_pairing(int rows, int columns, Cost cost) {
  const int start = columns;  // An extra column, which holds the row being placed.
  std::vector<int> row_of(columns + 1, kUnassigned);
  std::vector<int> came_from(columns + 1);
  std::vector<double> row_price(rows);
  std::vector<double> column_price(columns + 1);
  std::vector<double> slack;
  std::vector<bool> visited;
  for (int row = 0; row < rows; ++row) {
    slack.assign(columns, INFINITY);
    visited.assign(columns + 1, false);
    row_of[start] = row;
    int column = start;
    while (row_of[column] != kUnassigned) {
      visited[column] = true;
      const int holder = row_of[column];
      int nearest = kUnassigned;
      for (int c = 0; c < columns; ++c) {
        if (visited[c]) continue;
        const double reduced = cost(holder, c) - row_price[holder] - column_price[c];
        if (reduced < slack[c]) {
          slack[c] = reduced;
          came_from[c] = column;
        }
        // Most pairs tie at no gain. Taking a free column among them ends the search, so a row explores only its
        // rivals.
        const bool free = row_of[c] == kUnassigned;
        if (nearest == kUnassigned || slack[c] < slack[nearest] || (free && slack[c] == slack[nearest])) nearest = c;
      }
      const double step = slack[nearest];
      for (int c = 0; c <= columns; ++c) {
        if (visited[c]) {
          row_price[row_of[c]] += step;
          column_price[c] -= step;
        } else {
          slack[c] -= step;
        }
      }
      column = nearest;
    }
    for (; column != start; column = came_from[column]) row_of[column] = row_of[came_from[column]];
  }
  row_of.pop_back();
  return row_of;
}

}  // namespace

std::vector<int> assign(std::span<const float> gains, size_t rows, size_t columns) {
  const bool transposed = rows > columns;
  const auto cost = [&](size_t few, size_t many) {
    const float gain = transposed ? gains[many * columns + few] : gains[few * columns + many];
    return gain > 0 ? -gain : 0.0F;
  };
  const std::vector<int> partners =
      cheapest_pairing(static_cast<int>(std::min(rows, columns)), static_cast<int>(std::max(rows, columns)), cost);
  std::vector<int> column_of(rows, kUnassigned);
  for (int many = 0; many < std::ssize(partners); ++many) {
    const int few = partners[many];
    if (few != kUnassigned && cost(few, many) < 0) column_of[transposed ? many : few] = transposed ? few : many;
  }
  return column_of;
}

}  // namespace l1face::tracking
