#include "engine/archive/reading/folder_rules.h"

#include <sstream>

#include "engine/archive/reading/recorder.h"
#include "engine/archive/store/file_identity.h"

namespace l1face {
namespace fs = std::filesystem;

fs::path folder_path(const fs::path& folder) { return index_path(folder / "").parent_path(); }

bool lies_within(const fs::path& path, const fs::path& folder) {
  return (path / "").native().starts_with((folder / "").native());
}

FolderRules folder_rules(ScanIndex& index) {
  FolderRules rules;
  index.database().prepared("SELECT * FROM folders").with().for_each_row([&](const sqlite::Statement& row) {
    FolderRule& rule = rules[row.text(0)];
    if (!row.text(1).empty()) rule.settings = settings_from(std::string(row.text(1)));
    std::istringstream patterns{std::string(row.text(2))};
    for (std::string pattern; std::getline(patterns, pattern, '\0');) rule.exclude.push_back(pattern);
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
        .prepared("INSERT INTO folders VALUES (?, ?, NULL)")
        .with(sqlite::as_blob(folder.native()), settings ? text_of(*settings) : "")
        .run();
  });
}

// The part of its videos that was read says nothing of new ones.
void note_scanned_folder(ScanIndex& index, const fs::path& folder, const AddOptions& options) {
  const fs::path path = folder_path(folder);
  const FolderRules rules = folder_rules(index);
  if (rules.contains(path) && rules.at(path).exclude == options.folders.exclude) return;
  std::string patterns;
  for (const std::string& pattern : options.folders.exclude) patterns += pattern + '\0';
  const ScanSettings& used = options.settings;
  const std::string settings = text_of({.preset = used.preset, .fps = used.fps, .min_face = used.min_face});
  index.write([&] {
    index.database()
        .prepared("INSERT INTO folders VALUES (?1, ?2, ?3) ON CONFLICT (path) DO UPDATE SET exclude = ?3")
        .with(sqlite::as_blob(path.native()), settings, sqlite::as_blob(patterns))
        .run();
  });
}

}  // namespace l1face
