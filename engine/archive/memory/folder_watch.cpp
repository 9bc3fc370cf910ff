#include "engine/archive/memory/folder_watch.h"

#include "engine/archive/questions/file_lists.h"
#include "engine/archive/reading/recorder.h"
#include "engine/archive/store/file_identity.h"
#include "engine/people/stored_faces.h"

namespace l1face {
namespace {
namespace fs = std::filesystem;

/// What has been said of each folder: its settings, or that it is not followed.
using FolderRules = std::map<fs::path, std::optional<ScanSettings>>;

/// So many of a folder's files tell its usual settings.
constexpr size_t kFilesToTellSettings = 100;

fs::path folder_path(const fs::path& folder) { return index_path(folder / "").parent_path(); }

FolderRules folder_rules(ScanIndex& index) {
  FolderRules rules;
  index.database()
      .prepared("SELECT path, settings FROM folders")
      .with()
      .for_each_row([&](const sqlite::Statement& row) {
        const std::string settings(row.text(1));
        rules[row.text(0)] = settings.empty() ? std::nullopt : std::optional(settings_from(settings));
      });
  return rules;
}

void set_folder_rule(ScanIndex& index, const fs::path& folder, const std::optional<ScanSettings>& settings) {
  index.write([&] {
    for (const auto& [inner, earlier] : folder_rules(index)) {
      if (lies_within(inner, folder))
        index.database().prepared("DELETE FROM folders WHERE path = ?").with(sqlite::as_blob(inner.native())).run();
    }
    index.database()
        .prepared("INSERT INTO folders VALUES (?, ?)")
        .with(sqlite::as_blob(folder.native()), settings ? text_of(*settings) : "")
        .run();
  });
}

/// For files that another program has added. A stretch of time that those were scanned for says nothing of new ones.
void follow_as_scanned(ScanIndex& index, const fs::path& root) {
  const std::vector<KnownFile> files = index.pictures().files_below(root);
  if (files.empty()) return;
  fs::path folder = files.front().path.parent_path();
  for (const KnownFile& file : files) {
    while (!lies_within(file.path, folder)) folder = folder.parent_path();
  }
  std::map<std::string, size_t> votes;
  for (size_t i = 0; i < files.size(); i += 1 + files.size() / kFilesToTellSettings) {
    if (const std::vector<StoredScan> scans = index.scans_of(files[i].picture); !scans.empty())
      ++votes[fullest(scans).settings];
  }
  const auto most = std::ranges::max_element(votes, {}, [](const auto& it) { return it.second; });
  const ScanSettings usual = most != votes.end() ? settings_from(most->first) : ScanSettings();
  set_folder_rule(index, folder, ScanSettings{.preset = usual.preset, .fps = usual.fps, .min_face = usual.min_face});
}

/// The rules as they hold within `root`, which takes that of the nearest folder around it.
FolderRules rules_within(const FolderRules& all, const fs::path& root) {
  FolderRules rules;
  for (const auto& [folder, settings] : all) {
    if (lies_within(root, folder)) rules[root] = settings;
    if (lies_within(folder, root)) rules[folder] = settings;
  }
  return rules;
}

}  // namespace

void FolderWatch::say(const fs::path& folder, const std::optional<ScanSettings>& settings) {
  const std::lock_guard lock(mutex_);
  if (!setup_.index.empty()) ScanIndex::create(setup_.index, embedder_of(setup_.stills.models()));
  const std::shared_ptr<ScanIndex> index = link_.current();
  if (!index) throw Error(Errc::not_found, "there is no index");
  set_folder_rule(*index, folder_path(folder), settings);
}

std::vector<FollowedFolder> FolderWatch::followed() {
  const std::lock_guard lock(mutex_);
  const std::shared_ptr<ScanIndex> index = link_.current();
  std::vector<FollowedFolder> folders;
  for (const auto& [folder, settings] : index ? folder_rules(*index) : FolderRules()) {
    if (settings) folders.push_back({folder, *settings});
  }
  return folders;
}

void FolderWatch::keep_up(std::span<const fs::path> roots, const FolderOptions& options, const FolderNewsSink& sink) {
  const std::lock_guard lock(polling_);
  const std::shared_ptr<ScanIndex> index = polling_link_.current();
  if (!index || !index->is_writable()) return;
  if (std::exchange(polled_, index).lock() != index) polls_.clear();
  FolderRules rules;
  for (const fs::path& given : roots) {
    const fs::path root = folder_path(given);
    if (rules_within(folder_rules(*index), root).empty()) follow_as_scanned(*index, root);
    rules.merge(rules_within(folder_rules(*index), root));
  }
  std::erase_if(polls_, [&](const auto& it) { return !rules.contains(it.first) || !rules.at(it.first); });
  for (const auto& [folder, settings] : rules) {
    if (!settings) continue;
    FolderPoll::Paths apart;
    for (const auto& [other, said] : rules) {
      if (other != folder && lies_within(other, folder)) apart.push_back(other);
    }
    FolderPoll& poll = polls_.try_emplace(folder, folder).first->second;
    std::optional<FolderPoll::Paths> files = poll.look(*index, options.exclude, apart);
    if (!files) continue;
    if (!sink(folder, {.settings = *settings, .folders = options, .files = std::move(files)})) return;
    poll.settle();
  }
}

}  // namespace l1face
