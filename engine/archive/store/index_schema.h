// The tables of a scan index, as docs/formats.md describes them.
#pragma once

#include <cmath>

#include "engine/gallery/gallery_database.h"
#include "engine/storage/sqlite.h"

namespace l1face {

/// An index keeps times and cosines as whole numbers.
inline constexpr double kMillion = 1e6;
inline int64_t millionths(double value) { return std::llround(value * kMillion); }
inline double from_millionths(int64_t value) { return static_cast<double>(value) / kMillion; }

extern const sqlite::Format kIndexFormat;

void create_index_tables(sqlite::Database& database, const EmbedderId& embedder);

/// The CREATE statements of what version 1 lacked, and of what versions 1 and 2 lacked or had in another form.
extern const char* const kTraitsTable;
extern const char* const kPictureTables;
extern const char* const kGroupsIndex;

void upgrade_index(sqlite::Upgrade& upgrade);

}  // namespace l1face
