#include <fmt/format.h>
#include <l1face/archive.h>

#include "engine/api/internals.h"
#include "engine/archive/changes/editor.h"
#include "engine/archive/changes/index_store.h"
#include "engine/archive/changes/pruning.h"
#include "engine/archive/questions/findings.h"
#include "engine/archive/questions/replay.h"
#include "engine/archive/questions/similar_faces.h"
#include "engine/archive/questions/suggestions.h"
#include "engine/archive/reading/folder_rules.h"
#include "engine/archive/reading/folder_sweep.h"
#include "engine/archive/reading/indexer.h"
#include "engine/archive/reading/scan_task.h"
#include "engine/archive/store/file_identity.h"
#include "engine/core/files.h"
#include "engine/core/progress.h"
#include "engine/enrolment/stored_faces.h"
#include "engine/media/folders.h"
#include "engine/people/embed_photos.h"

namespace l1face {

namespace fs = std::filesystem;

namespace {

/// Of the progress of add(). Matching and grouping take the rest.
constexpr double kReadingShare = 0.99;

template <class Item>
std::vector<Item> page_from(std::vector<Item> items, const Page& page) {
  items.erase(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(std::min(page.offset, items.size())));
  items.resize(std::min(page.limit, items.size()));
  return items;
}

std::string picture_in(ScanIndex& index, int64_t track) { return index.crop(track).value_or(StoredCrop{}).jpeg; }

}  // namespace

struct Archive::State {
  /// What a question is about.
  struct Scope {
    std::shared_ptr<Catalogue> catalogue;
    Selection wanted{};
    std::vector<ListedFile> files;
  };

  /// While one lasts, scans are added for the sake of one call, and do not change which scan answers later ones.
  struct Aside {
    ~Aside() { state.added = std::move(before); }

    State& state;
    AddedFiles before = state.added;
  };

  State(const fs::path& file, const Gallery& people, const NamingOptions& naming, const TemporaryOptions& kept)
      : gallery(people),
        setup{Internals::stills(people.models()), Internals::people(people), file, naming},
        keep(kept) {
    naming.check();
  }

  const FaceModels& models() const { return setup.stills.models(); }

  /// Null while there is no file.
  std::shared_ptr<ScanIndex> index_if_any() { return temporary ? temporary : link.current(); }

  /// As it is, whatever it has to catch up on.
  std::shared_ptr<ScanIndex> bare_index() {
    std::shared_ptr<ScanIndex> opened = index_if_any();
    return opened ? opened : ScanIndex::open(setup.index);
  }

  std::shared_ptr<ScanIndex> index(const ProgressSink& progress = {}) {
    std::shared_ptr<ScanIndex> opened = bare_index();
    setup.attend(opened, progress);
    return opened;
  }

  /// With every track in a group, if the index can keep that, and the groups named. With `as_last_seen`, it gives the
  /// names of the last scan too, which may have had looser options.
  Catalogue grouped_catalogue(bool as_last_seen = false) {
    const std::shared_ptr<ScanIndex> opened = bare_index();
    std::shared_ptr<const Roster> roster = setup.attend(opened);
    const NamingOptions last = as_last_seen ? opened->last_naming() : NamingOptions{setup.naming.false_alarm};
    NamingOptions naming = setup.naming;
    naming.false_alarm = std::max(naming.false_alarm, last.false_alarm);
    Catalogue catalogue(opened, models().pack(), std::move(roster), naming, last.threshold.value_or(1));
    catalogue.group({}, opened->is_writable(), {});
    catalogue.name_groups();
    return catalogue;
  }

  Selection selection_of(const Catalogue& seen, const Query& query) {
    Selection wanted{.together = query.together, .maybe = query.maybe};
    std::vector<std::string> labels = query.people;
    if (!query.person.empty()) labels.push_back(query.person);
    for (const std::string& label : labels) {
      const bool is_stranger = stranger_in(label) != 0 && !setup.gallery.find(label);
      wanted.subjects.insert(
          {is_stranger, is_stranger ? seen.names().groups.whole(stranger_in(label)) : setup.gallery.person(label).id});
    }
    if (wanted.together && labels.empty()) throw Error(Errc::invalid_argument, "say who must be together");
    return wanted;
  }

  /// With `all_files`, those in which they cannot be are listed too.
  Scope scope_of(const Query& query, bool all_files) {
    Scope scope{std::make_shared<Catalogue>(setup.catalogue(bare_index(), query.progress))};
    ScanIndex& opened = scope.catalogue->index();
    scope.wanted = selection_of(*scope.catalogue, query);
    if (!query.files.empty()) scope.files = list_files(opened, added, query.files);
    if (opened.last_track() > opened.last_grouped_track())
      scope.catalogue->group(scan_ids(query.files.empty() ? list_files(opened, added) : scope.files), false,
                             query.progress);
    scope.catalogue->name_groups(query.progress);
    if (!query.files.empty()) return scope;
    if (const auto possible = all_files ? std::nullopt : pictures_with(*scope.catalogue, scope.wanted)) {
      scope.files = list_files(opened, added, [&](int64_t picture) { return possible->contains(picture); });
    } else {
      scope.files = list_files(opened, added);
    }
    return scope;
  }

  /// Makes the change to the appearances of `name`, or else of that stranger, and returns the number of their tracks.
  size_t correct(std::string_view name, const fs::path& file, std::optional<double> at, int64_t unknown,
                 const std::function<Deed(Editor&, const PickedFaces&)>& change) {
    Catalogue catalogue = grouped_catalogue(unknown == 0 && !setup.naming.threshold);
    const int64_t person = setup.gallery.person(name).id;
    const Who who{unknown != 0, unknown != 0 ? catalogue.names().groups.whole(unknown) : person};
    Editor editor(setup, &catalogue);
    const PickedFaces faces = editor.faces().pick(who, scans_at(catalogue.index(), file), at);
    if (faces.empty()) {
      throw Error(Errc::not_found, file,
                  fmt::format("nobody there is named {}{}", unknown == 0 ? name : label_of({}, unknown),
                              at ? " at that time" : ""));
    }
    std::set<int64_t> tracks;
    for (const PickedFace& face : faces) tracks.insert(face->id);
    change(editor, faces);
    return tracks.size();
  }

  size_t erase(std::string_view name, std::optional<float> threshold, Erasing erasing, const ProgressSink& progress) {
    const NamingOptions naming{.threshold = threshold};
    naming.check();
    const std::shared_ptr<ScanIndex> opened = bare_index();
    const Sought sought{models().pack(), setup.attend(opened, progress), setup.gallery.person(name).id, naming};
    return IndexStore(opened).erase(sought, erasing, progress).faces;
  }

  void add(std::span<const fs::path> files, const AddOptions& options, AddResult& result) {
    const ProgressSink reading = part_of(options.progress, 0, kReadingShare);
    const std::shared_ptr<ScanIndex> opened = index(options.progress);
    // Taken before the gallery is read, so that whoever it still holds is not missed when they are forgotten.
    const int64_t last_erasure = opened->last_erasure();
    // An older scan may not cover what has to be hidden today.
    const IndexingOptions indexing{{options.settings, keep.keep_frames, keep.keep_crops},
                                   options.refresh || options.settings.for_hiding,
                                   options.threads,
                                   reading,
                                   options.remote};
    IndexedFiles indexed =
        index_files(*opened, models(), {Internals::fresh_roster(gallery), last_erasure}, files, indexing);
    Catalogue seen = setup.catalogue(opened);
    seen.group(scan_ids(indexed.files), indexed.decoded > 0, part_of(options.progress, kReadingShare, 1));
    seen.name_groups();
    opened->note_naming(setup.naming);

    const std::string scanner = scanner_of(models());
    for (ListedFile& listed : indexed.files) {
      result.files.push_back(listed.path);
      result.older += listed.scan.scanner != scanner ? 1 : 0;
      if (!listed.scan.summary.damage.empty())
        result.damaged.emplace_back(Errc::bad_format, listed.path, listed.scan.summary.damage);
      added.insert_or_assign(index_path(result.files.back()), std::move(listed));
    }
    result.decoded += indexed.decoded;
    std::ranges::move(indexed.failures, std::back_inserter(result.failures));
    failures = result.failures;
  }

  void follow_folders(std::span<const fs::path> paths, std::span<const fs::path> files, const FolderOptions& options,
                      AddResult& result) {
    const std::shared_ptr<ScanIndex> opened = bare_index();
    std::unordered_set<std::string> found;
    for (const fs::path& file : files) found.insert(index_path(file));
    for (const fs::path& path : paths) {
      if (found.contains(index_path(path))) continue;
      for (const AwayFolder& folder : sweep_folder(*opened, path, found, options.exclude)) {
        result.away.push_back(folder.notice);
        for (const KnownFile& file : folder.files) {
          const std::vector<StoredScan> scans = opened->scans_of(file.picture);
          if (scans.empty()) continue;
          result.files.push_back(file.path);
          added.try_emplace(index_path(file.path), file.path, file.stamp, fullest(scans));
        }
      }
    }
    if (opened->is_writable()) l1face::prune(setup, opened, kGracePeriod);
  }

  Gallery gallery;
  ArchiveSetup setup;
  TemporaryOptions keep;
  IndexLink link{setup.index};
  std::shared_ptr<ScanIndex> temporary;
  AddedFiles added;
  std::vector<Error> failures;
};

Archive::Archive(std::shared_ptr<State> state) : state_(std::move(state)) {}

Archive::Archive(const fs::path& index, const Gallery& gallery, const NamingOptions& naming)
    : Archive(std::make_shared<State>(index_path(index), gallery, naming, TemporaryOptions{true, true})) {
  if (index.empty()) throw Error(Errc::invalid_argument, "an index's file needs a name");
}

// Strangers' faces reach the disk only if the caller has asked for pictures of them.
Archive Archive::temporary(const Gallery& gallery, const NamingOptions& naming, const TemporaryOptions& keep) {
  auto state = std::make_shared<State>("", gallery, naming, keep);
  state->temporary = ScanIndex::temporary(embedder_of(state->models()),
                                          keep.keep_crops ? sqlite::Scratch::disk : sqlite::Scratch::memory);
  return Archive(std::move(state));
}

Archive::Archive(Archive&&) noexcept = default;
Archive& Archive::operator=(Archive&&) noexcept = default;
Archive::~Archive() = default;

// What is wrong with a folder that the index has files of, add() says.
std::vector<fs::path> Archive::files_in(const std::vector<fs::path>& paths, const ErrorSink& passed_over,
                                        const FolderOptions& options) {
  const std::shared_ptr<ScanIndex> index = state_->index_if_any();
  const auto is_known = [&](const fs::path& file) { return index && known_picture(*index, file); };
  const auto is_away = [&](const fs::path& folder) { return index && !index->pictures().files_below(folder).empty(); };
  const ErrorSink tell = [&](const Error& error) {
    if (passed_over && (error.code() == Errc::unsupported || !is_away(error.file()))) passed_over(error);
  };
  std::vector<fs::path> files;
  for (const fs::path& path : paths) {
    std::error_code unreadable;
    if (!fs::is_directory(path, unreadable)) {
      if (unreadable && is_away(path)) continue;
      if (options.note && !is_known(path)) note_further_streams(path, options.note);
      files.push_back(path);
      continue;
    }
    if (const fs::directory_iterator first(path, unreadable); unreadable && is_away(path)) continue;
    const std::vector<fs::path> found = find_media(path, {options.exclude, tell, options.note, is_known});
    if (found.empty()) tell({Errc::not_found, path, "holds no video or photo"});
    files.insert(files.end(), found.begin(), found.end());
  }
  return files;
}

AddResult Archive::add(const std::vector<fs::path>& paths, const AddOptions& options) {
  options.settings.check();
  AddResult result;
  const std::vector<fs::path> files =
      options.files
          ? *options.files
          : files_in(paths, [&](const Error& error) { result.passed_over.push_back(error); }, options.folders);
  if (!state_->temporary) {
    ScanIndex::create(state_->setup.index, embedder_of(state_->models()));
    state_->index(options.progress);  // One that is refused leaves no gallery behind.
    create_for_linking(state_->setup.gallery);
  }
  state_->add(files, options, result);
  state_->follow_folders(paths, files, options.folders, result);
  const std::shared_ptr<ScanIndex> index = state_->bare_index();
  for (const fs::path& path : paths) {
    if (std::error_code ignored;
        !options.settings.for_hiding && index->is_writable() && fs::is_directory(path, ignored))
      note_scanned_folder(*index, path, options);
  }
  return result;
}

size_t Archive::count_older(const ProgressSink& progress) {
  return state_->index(progress)->count_older(scanner_of(state_->models()));
}

AddResult Archive::refresh(int threads, const ProgressSink& progress) {
  const std::map<std::string, std::vector<fs::path>> older =
      files_with_older_scans(*state_->index(progress), scanner_of(state_->models()));
  AddResult result;
  const State::Aside aside{*state_};
  for (double done = 0; const auto& [settings, files] : older) {
    const auto parts = static_cast<double>(older.size());
    state_->add(files, {settings_from(settings), true, threads, part_of(progress, done / parts, (done + 1) / parts)},
                result);
    ++done;
  }
  result.older = count_older();
  return result;
}

size_t Archive::prune(const std::vector<fs::path>& folders) {
  const std::shared_ptr<ScanIndex> index = state_->index();
  index->database().require_writable();
  for (const fs::path& folder : folders) give_up_folder(*index, folder);
  return l1face::prune(state_->setup, index, {});
}

std::vector<Appearance> Archive::appearances(const Query& query, const Page& page) {
  const State::Scope scope = state_->scope_of(query, false);
  return appearances_in(*scope.catalogue, scope.files, scope.wanted, page, query.progress);
}

Findings Archive::findings(const Query& query) {
  const auto scope = std::make_shared<State::Scope>(state_->scope_of(query, true));
  Findings findings = findings_in(*scope->catalogue, scope->files, scope->wanted, query.progress);
  findings.failures = state_->failures;
  findings.is_of_everyone = scope->wanted.subjects.empty();
  findings.picture = [scope](int64_t track) { return picture_in(scope->catalogue->index(), track); };
  findings.replay = [state = state_, scope](size_t file, const std::function<void(const FrameResult&)>& sink) {
    Replay(*scope->catalogue, scope->files.at(file).scan, scope->wanted).play(sink);
  };
  findings.is_unchanged = [state = state_, scope](size_t file) {
    const ListedFile& listed = scope->files.at(file);
    const std::optional<KnownFile> known = scope->catalogue->index().pictures().at(listed.path);
    if (!known || known->picture != listed.scan.picture) return false;
    // One that grew while this archive read it has no stamp, and has not changed where it was read.
    return known->stamp.empty() ? state->added.contains(known->path)
                                : state_of(known->path, known->stamp) == FileState::unchanged;
  };
  return findings;
}

std::vector<Profile> Archive::strangers(const Page& page) {
  std::vector<Profile> subjects = findings().subjects;
  std::erase_if(subjects, [](const Profile& subject) { return !subject.who.is_stranger; });
  return page_from(std::move(subjects), page);
}

std::vector<Suggestion> Archive::suggestions(const Page& page) {
  const State::Scope scope = state_->scope_of({}, true);
  OverviewParts parts{.names = scope.catalogue->names()};
  scope.catalogue->for_each_scan(scan_ids(scope.files), {}, [&](size_t /*place*/, FileFaces faces) {
    parts.faces.push_back(std::make_shared<FileFaces>(std::move(faces)));
    return true;
  });
  const Overview overview(std::move(parts));
  std::vector<Suggestion> found;
  for (const auto& [stranger, other, score, margin] : page_from(near_misses(overview, *scope.catalogue), page)) {
    found.push_back({stranger, overview.tally({true, stranger}).best_track, overview.names.name_of(other),
                     other.is_stranger ? other.id : 0, other.is_stranger ? overview.tally(other).best_track : 0,
                     score});
  }
  return found;
}

Findings Archive::find(std::span<const float> embedding, const std::string& label, const FindOptions& options) {
  const std::shared_ptr<ScanIndex> index = state_->index(options.progress);
  Findings findings =
      find_face(*index, state_->added, {embedding, state_->models(), index->track_count(), options}, label, options);
  findings.picture = [index](int64_t track) { return picture_in(*index, track); };
  return findings;
}

Findings Archive::find(const ImageView& picture, const std::string& label, const FindOptions& options) {
  return find(embed_largest_face(state_->setup.stills, picture), label, options);
}

std::string Archive::picture(int64_t track) { return picture_in(*state_->index(), track); }

void Archive::write(const ReportFiles& files, const Query& query) {
  ReportFiles wanted = files;
  if (wanted.index.empty()) wanted.index = state_->setup.index;
  Reports reports(wanted, {state_->setup.index, state_->gallery.file()});
  Query narrowed = query;
  const State::Aside aside{*state_};
  if (files.video) {
    narrowed.files = {files.video->source};
    const AddResult added = add(narrowed.files, {.settings = files.video->settings, .progress = query.progress});
    if (!added.failures.empty()) throw Error(added.failures.front());
  }
  if (files.blurred) {
    if (narrowed.files.empty()) throw Error(Errc::invalid_argument, "blurred copies need the files to be named");
    ScanSettings settings = files.blurred->settings;
    settings.for_hiding = true;
    const AddResult added = add(narrowed.files, {settings, false, files.threads, part_of(query.progress, 0, 0.5)});
    for (const Error& failure : added.failures) {
      if (!files.passed_over || added.files.empty()) throw Error(failure);
      files.passed_over(failure);
    }
    if (added.files.empty()) throw Error(added.passed_over.empty() ? added.away.at(0) : added.passed_over.front());
    narrowed.files = added.files;
    narrowed.progress = {};
    return reports.write(findings(narrowed), part_of(query.progress, 0.5, 1));
  }
  reports.write(findings(narrowed), query.progress);
}

Enrolment Archive::enroll(std::string_view name, int64_t unknown, const EnrollOptions& options) try {
  Catalogue catalogue = state_->grouped_catalogue();
  return Editor(state_->setup, &catalogue).name_stranger(unknown, name, options, true).enrolment;
} catch (const Error& error) {
  if (!error.file().empty() || (error.code() != Errc::no_usable_face && error.code() != Errc::not_found)) throw;
  throw Error(
      error.code(), state_->bare_index()->file(),
      error.code() == Errc::not_found
          ? error.cause()
          : fmt::format("every view of {} is too small, blurred, dark or covered to enrol", label_of({}, unknown)));
}

void Archive::merge(int64_t unknown, int64_t into) {
  Catalogue catalogue = state_->grouped_catalogue();
  if (unknown != into)
    about_file(catalogue.index().file(),
               [&] { return Editor(state_->setup, &catalogue).merge({true, unknown}, {true, into}); });
}

size_t Archive::reject(std::string_view name, const fs::path& file, std::optional<double> at) {
  return state_->correct(name, file, at, 0, &Editor::reject);
}

size_t Archive::confirm(std::string_view name, const fs::path& file, std::optional<double> at, int64_t unknown) {
  return state_->correct(name, file, at, unknown,
                         [&](Editor& editor, const PickedFaces& faces) { return editor.move(faces, name); });
}

size_t Archive::forget(std::string_view name, std::optional<float> threshold, const ProgressSink& progress) {
  return state_->erase(name, threshold, Erasing::for_good, progress);
}

size_t Archive::count_to_forget(std::string_view name, std::optional<float> threshold, const ProgressSink& progress) {
  return state_->erase(name, threshold, Erasing::only_count, progress);
}

std::vector<Erasure> Archive::erasures() { return IndexStore(state_->index()).erasures(); }

size_t Archive::lift(int64_t erasure, const std::vector<fs::path>& files) {
  const std::shared_ptr<ScanIndex> index = state_->index();
  std::vector<int64_t> pictures;
  pictures.reserve(files.size());
  for (const fs::path& file : files) pictures.push_back(scans_at(*index, file).front().picture);
  const size_t lifted = IndexStore(index).lift(erasure, pictures);
  if (lifted > 0) return lifted;
  throw Error(Errc::not_found, index->file(),
              fmt::format("it has no erasure {}{}", erasure, files.empty() ? "" : " in those files"));
}

std::string scan_task(const Models& models, std::string_view task, const ProgressSink& progress) {
  return answer_task(task, Internals::networks(models), progress);
}

void for_each_appearance(const Findings& findings, const std::function<void(const Appearance&)>& visit) {
  for (const FileFindings& file : findings.files) {
    for (const auto& [place, from, to, score, track] : file.segments) {
      const Profile& subject = findings.subjects[place];
      visit({file.path, subject.name, subject.unknown, from, to, score, track, subject.maybe});
    }
  }
}

std::vector<Appearance> appearances_of(const Findings& findings) {
  std::vector<Appearance> rows;
  for_each_appearance(findings, [&](const Appearance& row) { rows.push_back(row); });
  return rows;
}

}  // namespace l1face
