// The tables of a scan index, as docs/formats.md describes them, and the way from each version to the next.
#pragma once

#include <cmath>

#include "engine/gallery/gallery_database.h"
#include "engine/storage/sqlite.h"

namespace l1face {

/// An index keeps times and cosines as whole numbers.
inline constexpr double kMillion = 1e6;
inline int64_t millionths(double value) { return std::llround(value * kMillion); }
inline double from_millionths(int64_t value) { return static_cast<double>(value) / kMillion; }

inline constexpr sqlite::Format kIndexFormat{"scan index", 0x4c314658 /* "L1FX" */, 2};

void create_index_tables(sqlite::Database& database, const EmbedderId& embedder);
bool is_outdated(sqlite::Database& database);
/// Brings the file to today's version. Call it within a transaction that writes.
void upgrade_index(sqlite::Database& database);
/// Lets an outdated file be read as it is, by giving this connection the tables that it lacks.
void add_stand_in_tables(sqlite::Database& database);
void drop_stand_in_tables(sqlite::Database& database);

}  // namespace l1face
