#include "engine/archive/memory/folder_poll.h"

#include "engine/archive/store/file_identity.h"
#include "engine/media/folders.h"

namespace l1face {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// While nothing changes, a glance at the folders and a walk over all files each take one part of the time in so many.
constexpr int kIdleFactor = 1000;
constexpr std::chrono::steady_clock::duration kLongestWithoutGlance = 10s;
constexpr std::chrono::steady_clock::duration kLongestWithoutWalk = 1h;
/// The same for the walks while files keep changing.
constexpr int kBusyFactor = 3;
/// A file that stays the same for so long is taken to be whole.
constexpr std::chrono::steady_clock::duration kTimeToSettle = 900ms;
/// While more files keep coming, the first wait for so long at most. Faces are grouped best when they come together.
constexpr std::chrono::steady_clock::duration kLongestHoldingBack = 30s;
/// FAT rounds times to so many seconds.
constexpr std::time_t kCoarsestFileTime = 2;

template <class Statuses>
bool lists(const Statuses& statuses, const fs::path& file, const std::optional<FileStatus>& status) {
  const auto found = statuses.find(file);
  return found != statuses.end() && found->second == status;
}

}  // namespace

bool FolderPoll::is_due() {
  const Clock::time_point start = Clock::now();
  if (start < rests_until_) return false;
  if (start >= walks_at_ || !restless_.empty() || !offered_.empty()) return true;
  if (start < glances_at_) return false;
  if (std::ranges::any_of(folders_, [](const auto& it) { return status_of(it.first) != it.second; })) return true;
  glances_at_ = start + std::min(kIdleFactor * (Clock::now() - start), kLongestWithoutGlance);
  return false;
}

std::optional<FolderPoll::Paths> FolderPoll::look(ScanIndex& index, std::span<const std::string> exclude,
                                                  const Paths& apart) {
  if (!is_due()) return std::nullopt;
  const Clock::time_point start = Clock::now();
  if (offered_.empty()) holds_back_until_ = start + kLongestHoldingBack;
  std::optional<Paths> news = walk(index, exclude, apart);
  const Clock::duration took = Clock::now() - start;
  walks_at_ = start + std::min(kIdleFactor * took, kLongestWithoutWalk);
  rests_until_ = Clock::now() + std::clamp(kBusyFactor * took, kTimeToSettle, kLongestWithoutGlance);
  return restless_.empty() || start >= holds_back_until_ ? news : std::nullopt;
}

std::optional<FolderPoll::Paths> FolderPoll::walk(ScanIndex& index, std::span<const std::string> exclude,
                                                  const Paths& apart) {
  const std::time_t start = std::time(nullptr);
  Statuses folders = folders_;
  for (auto& [folder, status] : folders) status = status_of(folder);
  std::unordered_map<std::string, std::string> stamps;  // Of the index's files that the walk has not met yet.
  for (KnownFile& file : index.pictures().files_below(folder_)) stamps.emplace(file.path, std::move(file.stamp));

  Statuses restless, offered, settled;
  const auto is_news = [&](const fs::path& file) {
    if (std::ranges::any_of(apart, [&](const fs::path& other) { return lies_within(file, other); })) return false;
    const std::optional<FileStatus> status = status_of(file);
    const bool is_steady = lists(restless_, file, status) || lists(offered_, file, status);
    (is_steady ? offered : lists(settled_, file, status) ? settled : restless).emplace(file, status);
    return is_steady;
  };
  std::set<fs::path> holders;
  const auto is_no_news = [&](const fs::path& file) {
    holders.insert(file.parent_path());
    const auto known = stamps.extract(file);
    return (known && state_of(file, known.mapped()) == FileState::unchanged) || !is_news(file);
  };
  Paths files;
  std::error_code unreadable;
  if (const fs::directory_iterator first(folder_, unreadable); !unreadable)
    files = find_media(folder_, {.exclude = exclude, .passed_over = [](const Error&) {}, .is_known = is_no_news});
  std::erase_if(files, [&](const fs::path& file) { return !offered.contains(file); });
  bool has_losses = false;
  for (const auto& [file, stamp] : stamps) has_losses = is_news(file) || has_losses;

  std::tie(restless_, offered_, settled_) = std::tuple(std::move(restless), std::move(offered), std::move(settled));
  watch_folders(holders, folders, start);
  if (has_losses || !files.empty()) return files;
  settle();  // They are no media.
  return std::nullopt;
}

// Those on the way to a file, and those directly in them. A new one counts as changed if it may have been so
// during the walk.
void FolderPoll::watch_folders(const std::set<fs::path>& holders, const Statuses& before, std::time_t start) {
  std::set<fs::path> ways{folder_};
  for (fs::path holder : holders) {
    while (ways.insert(holder).second) holder = holder.parent_path();
  }
  folders_.clear();
  const auto watch = [&](const fs::path& folder) {
    const auto known = before.find(folder);
    const std::optional<FileStatus> now = status_of(folder);
    const bool is_old = now && now->modified.first < start - kCoarsestFileTime;
    folders_.emplace(folder, known != before.end() ? known->second : is_old ? now : std::nullopt);
  };
  for (const fs::path& way : ways) {
    watch(way);
    std::error_code failure;
    for (fs::directory_iterator entry(way, failure); !failure && entry != end(entry); entry.increment(failure)) {
      if (std::error_code ignored; entry->is_directory(ignored)) watch(entry->path());
    }
  }
}

}  // namespace l1face
