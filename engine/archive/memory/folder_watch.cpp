#include "engine/archive/memory/folder_watch.h"

#include "engine/enrolment/stored_faces.h"

namespace l1face {
namespace {
namespace fs = std::filesystem;

/// The rules as they hold within `root`, which takes that of the nearest folder around it. That one's patterns
/// start from there, and may leave out the root itself, so with any it is not followed.
FolderRules rules_within(const FolderRules& all, const fs::path& root) {
  FolderRules rules;
  for (const auto& [folder, rule] : all) {
    if (lies_within(root, folder)) rules[root] = rule.exclude.empty() ? rule : FolderRule();
    if (lies_within(folder, root)) rules[folder] = rule;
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
  for (const auto& [folder, rule] : index ? folder_rules(*index) : FolderRules()) {
    if (rule.settings) folders.push_back({folder, *rule.settings});
  }
  return folders;
}

void FolderWatch::keep_up(std::span<const fs::path> roots, const FolderOptions& options, const FolderNewsSink& sink) {
  const std::lock_guard lock(polling_);
  const std::shared_ptr<ScanIndex> index = polling_link_.current();
  if (!index || !index->is_writable()) return;
  if (std::exchange(polled_, index).lock() != index) polls_.clear();
  FolderRules rules;
  for (const fs::path& root : roots) rules.merge(rules_within(folder_rules(*index), folder_path(root)));
  std::erase_if(polls_, [&](const auto& it) { return !rules.contains(it.first) || !rules.at(it.first).settings; });
  for (const auto& [folder, rule] : rules) {
    if (!rule.settings) continue;
    FolderOptions own{rule.exclude, options.note};
    std::ranges::copy_if(options.exclude, std::back_inserter(own.exclude),
                         [&kept = rule.exclude](const std::string& it) { return std::ranges::count(kept, it) == 0; });
    FolderPoll::Paths apart;
    for (const auto& [other, said] : rules) {
      if (other != folder && lies_within(other, folder)) apart.push_back(other);
    }
    FolderPoll& poll = polls_.try_emplace(folder, folder).first->second;
    std::optional<FolderPoll::Paths> files = poll.look(*index, own.exclude, apart);
    if (!files) continue;
    if (!sink(folder, {.settings = *rule.settings, .folders = own, .files = std::move(files)})) return;
    poll.settle();
  }
}

}  // namespace l1face
