// Tells of long waits for a gallery, an index or a history that another program has locked.
//
//   l1face::set_wait_notice([](const std::filesystem::path& file) noexcept { show("waiting for", file); });
//
// Threads: any thread may call this. The notice comes on the thread that waits, and must not call the library.
#pragma once

#include <filesystem>

namespace l1face {

using WaitNotice = void (*)(const std::filesystem::path& file) noexcept;

/// It is called once a wait has lasted three seconds. It holds for the whole process, and null ends it.
void set_wait_notice(WaitNotice notice);

}  // namespace l1face
