// All that the matcher and the tracker need beyond standard C++. A port to another system starts and ends here.
#pragma once

#include <cstdio>
#include <filesystem>

namespace l1face::platform {

/// About so many steps should double an array. Where pages are remapped and not copied, small steps cost nothing, and
/// keep a huge page from reaching far past the end.
#ifdef __linux__
inline constexpr size_t kStepsToDouble = 64;
#else
inline constexpr size_t kStepsToDouble = 2;
#endif

size_t page_size();
/// Returns `wanted` bytes of pages that start with the `had` bytes of `pages`, and go on with zeros. `pages` may be
/// null, and is gone afterwards, unless the result is null.
void* grow_pages(void* pages, size_t had, size_t wanted);
void free_pages(void* pages, size_t bytes);
/// Only a wish. It spares page faults and TLB misses.
void prefer_huge_pages(void* memory, size_t bytes);

/// Has each fork() call these: before it, and then in the parent or in the child.
void around_forks(void (*before)(), void (*in_parent)(), void (*in_child)());

// Where these fail, errno says why.
bool may_read(const std::filesystem::path& file);
/// Creates a file that must not exist, and holds it against is_abandoned() for as long as it is open.
std::FILE* create_file(const std::filesystem::path& file, unsigned mode);
/// Whether no running program has that file from create_file().
bool is_abandoned(const std::filesystem::path& file);
/// Gives `file` the owner, group and mode of `model` if that exists, as far as the system allows.
void copy_access(const std::filesystem::path& model, std::FILE* file);
/// A stream of its own to wherever standard output leads.
std::FILE* open_standard_output();
/// Writes out the buffers of the program and of the system.
bool flush_to_disk(std::FILE* file);

}  // namespace l1face::platform
