#include <fmt/format.h>
#include <l1face/archive.h>

#include "engine/api/internals.h"
#include "engine/archive/corrections.h"
#include "engine/archive/file_identity.h"
#include "engine/archive/indexer.h"
#include "engine/archive/questions.h"
#include "engine/archive/scan_task.h"
#include "engine/archive/suggestions.h"
#include "engine/core/progress.h"
#include "engine/media/folders.h"
#include "engine/people/embed_photos.h"
#include "engine/people/enroller.h"
#include "engine/people/stored_faces.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

/// Of the progress of add(). Matching and grouping take the rest.
constexpr double kReadingShare = 0.99;

size_t track_count(const TrackSet& tracks) {
  size_t count = 0;
  for (const auto& [scan, numbers] : tracks) count += numbers.size();
  return count;
}

template <class Row>
std::vector<Row> page_from(std::vector<Row> rows, const Page& page) {
  rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(std::min(page.offset, rows.size())));
  rows.resize(std::min(page.limit, rows.size()));
  return rows;
}

size_t require_some(size_t tracks, const fs::path& file, const std::string& who, std::optional<double> at) {
  if (tracks == 0) throw Error(Errc::not_found, file, "nobody there is named " + who + (at ? " at that time" : ""));
  return tracks;
}

}  // namespace

struct Archive::State {
  /// What a question is about.
  struct Scope {
    std::shared_ptr<Catalogue> catalogue;
    Selection wanted{};
    std::vector<ListedFile> files;
  };

  const FaceModels& models() const { return Internals::networks(gallery.models()); }

  ScanIndex& index() {
    if (!opened) opened = ScanIndex::open(file, embedder_of(models()));
    return *opened;
  }

  /// Any face gets a name from the cosine `at_most` on.
  Catalogue catalogue(const NamingOptions& options, float at_most = 1) {
    const std::shared_ptr<const Roster> roster = Internals::fresh_roster(gallery);
    NameThreshold threshold(models().pack(), *roster, options);
    threshold.lower_to(at_most);
    return {index(), models(), roster, threshold, options.search_mode};
  }

  /// Sees the names that the user saw last, and those of this archive's own threshold.
  Catalogue catalogue_for_correcting() {
    return catalogue(naming, naming.threshold ? 1 : std::max(index().last_threshold(), -1.0F));
  }

  int64_t id_of(const Catalogue& seen, std::string_view name) const {
    const std::string stored_name = canonical_name(name);
    const int64_t id = seen.roster().id_of(stored_name);
    if (id != Index::kNoId) return id;
    gallery.templates(stored_name);  // Its refusal suggests a name.
    throw unknown_person(gallery.file(), stored_name);
  }

  Selection selection_of(const Catalogue& seen, const Query& query) {
    Selection wanted{.together = query.together};
    std::vector<std::string> labels = query.people;
    if (!query.person.empty()) labels.push_back(query.person);
    for (const std::string& label : labels) {
      if (stranger_in(label) != 0 && seen.roster().id_of(label) == Index::kNoId) {
        wanted.strangers.insert(index().whole_group(stranger_in(label)));
      } else {
        wanted.people.insert(id_of(seen, label));
      }
    }
    if (wanted.together && labels.empty()) throw Error(Errc::invalid_argument, "say who must be together");
    return wanted;
  }

  /// With `all_files`, those in which they cannot be are listed too.
  Scope scope_of(const Query& query, bool all_files) {
    Scope scope{std::make_shared<Catalogue>(catalogue(naming))};
    scope.wanted = selection_of(*scope.catalogue, query);
    if (!query.files.empty()) {
      scope.files = list_files(index(), added, query.files);
    } else if (const auto possible = all_files ? std::nullopt : fingerprints_with(*scope.catalogue, scope.wanted)) {
      scope.files =
          list_files(index(), added, [&](std::string_view it) { return possible->contains(std::string(it)); });
    } else {
      scope.files = list_files(index(), added);
    }
    if (scope.wanted.needs_groups()) scope.catalogue->group(scan_ids(scope.files), false, query.progress);
    return scope;
  }

  void add(std::span<const fs::path> files, const AddOptions& options, AddResult& result) {
    const ProgressSink reading = part_of(options.progress, 0, kReadingShare);
    // Counted before the gallery is read, so that whoever it still holds is not missed when they are forgotten.
    const size_t forgettings = index().forgettings(0).size();
    // An older scan may not cover what has to be hidden today.
    const IndexingOptions indexing{{options.settings, keep.keep_frames, keep.keep_crops},
                                   options.refresh || options.settings.for_hiding,
                                   options.threads,
                                   reading,
                                   options.remote};
    IndexedFiles indexed =
        index_files(index(), models(), {Internals::fresh_roster(gallery), forgettings}, files, indexing);

    Catalogue seen = catalogue(naming);
    seen.group(scan_ids(indexed.files), indexed.decoded > 0, part_of(options.progress, kReadingShare, 1));
    if (!index().is_last_threshold(seen.threshold()))
      index().write_if_free([&] { index().set_last_threshold(seen.threshold()); });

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

  fs::path file;
  Gallery gallery;
  NamingOptions naming;
  TemporaryOptions keep;
  std::unique_ptr<ScanIndex> opened;
  AddedFiles added;
  std::vector<Error> failures;
};

Archive::Archive(std::shared_ptr<State> state) : state_(std::move(state)) { state_->naming.check(); }

Archive::Archive(const fs::path& index, const Gallery& gallery, const NamingOptions& naming)
    : Archive(std::make_shared<State>(State{index_path(index), gallery, naming, {true, true}})) {
  if (index.empty()) throw Error(Errc::invalid_argument, "an index's file needs a name");
}

// Strangers' faces reach the disk only if the caller has asked for pictures of them.
Archive Archive::temporary(const Gallery& gallery, const NamingOptions& naming, const TemporaryOptions& keep) {
  const sqlite::Scratch place = keep.keep_crops ? sqlite::Scratch::disk : sqlite::Scratch::memory;
  const EmbedderId embedder = embedder_of(Internals::networks(gallery.models()));
  return Archive(std::make_shared<State>(State{{}, gallery, naming, keep, ScanIndex::temporary(embedder, place)}));
}

Archive::Archive(Archive&&) noexcept = default;
Archive& Archive::operator=(Archive&&) noexcept = default;
Archive::~Archive() = default;

std::vector<fs::path> Archive::files_in(const std::vector<fs::path>& paths, const ErrorSink& passed_over,
                                        const FolderOptions& options) {
  std::error_code ignored;
  const bool has_index = state_->opened || fs::exists(state_->file, ignored);
  const auto is_known = [&](const fs::path& file) { return has_index && is_scanned(state_->index(), file); };
  const ErrorSink tell = passed_over ? passed_over : [](const Error& /*ignored*/) {};
  std::vector<fs::path> files;
  for (const fs::path& path : paths) {
    if (!fs::is_directory(path, ignored)) {
      if (options.note && !is_known(path)) note_further_streams(path, options.note);
      files.push_back(path);
      continue;
    }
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
      files_in(paths, [&](const Error& error) { result.passed_over.push_back(error); }, options.folders);
  if (!state_->opened) state_->opened = ScanIndex::open_or_create(state_->file, embedder_of(state_->models()));
  state_->add(files, options, result);
  return result;
}

size_t Archive::count_older() { return state_->index().count_older(scanner_of(state_->models())); }

AddResult Archive::refresh(int threads, const ProgressSink& progress) {
  const std::map<std::string, std::vector<fs::path>> older =
      files_with_older_scans(state_->index(), scanner_of(state_->models()));
  AddResult result;
  const AddedFiles added = state_->added;  // Which scan answers for a file is not this call's business.
  for (double done = 0; const auto& [settings, files] : older) {
    const auto parts = static_cast<double>(older.size());
    state_->add(files, {settings_from(settings), true, threads, part_of(progress, done / parts, (done + 1) / parts)},
                result);
    ++done;
  }
  state_->added = added;
  result.older = count_older();
  return result;
}

std::vector<Appearance> Archive::appearances(const Query& query, const Page& page) {
  const State::Scope scope = state_->scope_of(query, false);
  return appearances_in(*scope.catalogue, scope.files, scope.wanted, page, query.progress);
}

Findings Archive::findings(const Query& query) {
  const State::Scope scope = state_->scope_of(query, true);
  Findings findings = findings_in(*scope.catalogue, scope.files, scope.wanted, query.progress);
  findings.failures = state_->failures;
  findings.is_of_everyone = scope.wanted.size() == 0;
  findings.picture = [state = state_](int64_t track) { return Archive(state).picture(track); };
  findings.replay = [state = state_, catalogue = scope.catalogue, wanted = scope.wanted, scans = scan_ids(scope.files)](
                        size_t file, const std::function<void(const FrameResult&)>& sink) {
    replay_scan(*catalogue, scans.at(file), wanted, sink);
  };
  std::vector<fs::path> paths(scope.files.size());
  std::ranges::transform(scope.files, paths.begin(), &ListedFile::path);
  findings.is_unchanged = [state = state_, paths = std::move(paths)](size_t file) {
    if (is_scanned(state->index(), paths.at(file))) return true;
    // One that grew while this archive read it has no stamp, and has not changed where it was read.
    const std::optional<KnownFile> known = state->index().known_file(paths[file]);
    return known && known->stamp.empty() && state->added.contains(index_path(paths[file]));
  };
  return findings;
}

std::vector<Subject> Archive::strangers(const Page& page) {
  std::vector<Subject> subjects = findings().subjects;
  std::erase_if(subjects, [](const Subject& subject) { return subject.name.has_value(); });
  return page_from(std::move(subjects), page);
}

std::vector<Suggestion> Archive::suggestions(const Page& page) {
  const State::Scope scope = state_->scope_of({}, true);
  return page_from(suggestions_in(*scope.catalogue, scan_ids(scope.files), {}), page);
}

void Archive::merge(int64_t unknown, int64_t into) {
  state_->catalogue(state_->naming).group({}, true, {});
  ScanIndex& index = state_->index();
  index.write([&] {
    const int64_t part = index.whole_group(unknown), whole = index.whole_group(into);
    for (const int64_t number : {part, whole}) {
      if (!index.has_group(number)) throw Error(Errc::not_found, index.file(), "it has no " + label_of({}, number));
    }
    if (part != whole) index.annotations().apply(merging(index, part, whole));
  });
}

Findings Archive::find(std::span<const float> embedding, const std::string& label, const FindOptions& options) {
  if (embedding.size() != state_->models().dim()) {
    throw Error(Errc::dimension_mismatch,
                fmt::format("got {} values, but an embedding has {}", embedding.size(), state_->models().dim()));
  }
  Findings findings = find_face(state_->index(), state_->models().pack(), embedding,
                                state_->models().clarity().of(unit_vector(embedding)), label, options);
  for (FileFindings& file : findings.files) {
    if (const auto spelt = state_->added.find(file.path); spelt != state_->added.end()) file.path = spelt->second.path;
  }
  findings.picture = [state = state_](int64_t track) { return Archive(state).picture(track); };
  return findings;
}

Findings Archive::find(const ImageView& picture, const std::string& label, const FindOptions& options) {
  return find(embed_largest_face(Internals::stills(state_->gallery.models()), picture), label, options);
}

std::string Archive::picture(int64_t track) { return state_->index().crop(track).value_or(StoredCrop{}).jpeg; }

void Archive::write(const ReportFiles& files, const Query& query) {
  ReportFiles wanted = files;
  if (wanted.index.empty()) wanted.index = state_->file;
  Reports reports(wanted, {state_->file, state_->gallery.file()});
  Query narrowed = query;
  if (files.video) {
    narrowed.files = {files.video->source};
    const AddResult added = add(narrowed.files, {.settings = files.video->settings, .progress = query.progress});
    if (!added.failures.empty()) throw Error(added.failures.front());
  }
  if (files.blurred) {
    if (narrowed.files.empty()) throw Error(Errc::invalid_argument, "blurred copies need the files to be named");
    const AddResult added =
        add(narrowed.files, {files.blurred->scan_settings(), false, files.threads, part_of(query.progress, 0, 0.5)});
    for (const Error& failure : added.failures) {
      if (!files.passed_over || added.files.empty()) throw Error(failure);
      files.passed_over(failure);
    }
    if (added.files.empty()) throw Error(added.passed_over.at(0));
    narrowed.files = added.files;
    narrowed.progress = {};
    return reports.write(findings(narrowed), part_of(query.progress, 0.5, 1));
  }
  reports.write(findings(narrowed), query.progress);
}

Enrolment Archive::enroll(std::string_view name, int64_t unknown, const EnrollOptions& options) {
  Catalogue catalogue = state_->catalogue(state_->naming);
  const int64_t person = catalogue.roster().id_of(canonical_name(name));
  catalogue.group({}, false, {});
  const Candidate stranger = stranger_to_enroll(catalogue, state_->index().whole_group(unknown), person);
  try {
    return Enroller(Internals::stills(state_->gallery.models()), Internals::people(state_->gallery), options)
        .enroll(name, {stranger});
  } catch (const Error& error) {
    if (error.code() != Errc::no_usable_face) throw;
    throw Error(error.code(), state_->index().file(),
                fmt::format("every view of {} is too small, blurred, dark or covered to enrol", label_of({}, unknown)));
  }
}

size_t Archive::reject(std::string_view name, const fs::path& file, std::optional<double> at) {
  Catalogue catalogue = state_->catalogue_for_correcting();
  return require_some(reject_appearances(catalogue, state_->id_of(catalogue, name), file, at), file, std::string(name),
                      at);
}

size_t Archive::confirm(std::string_view name, const fs::path& file, std::optional<double> at, int64_t unknown) {
  Catalogue catalogue = unknown == 0 ? state_->catalogue_for_correcting() : state_->catalogue(state_->naming);
  const int64_t person = state_->id_of(catalogue, name);
  catalogue.group({}, false, {});
  return require_some(confirm_appearances(catalogue, person, file, at, state_->index().whole_group(unknown)), file,
                      unknown == 0 ? std::string(name) : label_of({}, unknown), at);
}

size_t Archive::forget(std::string_view name, std::optional<float> threshold, const ProgressSink& progress) {
  Catalogue catalogue = state_->catalogue({.threshold = threshold});
  return track_count(forget_person(catalogue, state_->id_of(catalogue, name), progress));
}

size_t Archive::count_to_forget(std::string_view name, std::optional<float> threshold, const ProgressSink& progress) {
  Catalogue catalogue = state_->catalogue({.threshold = threshold});
  return track_count(tracks_to_forget(catalogue, state_->id_of(catalogue, name), progress));
}

std::string scan_task(const Models& models, std::string_view task, const ProgressSink& progress) {
  return answer_task(task, Internals::networks(models), progress);
}

void for_each_appearance(const Findings& findings, const std::function<void(const Appearance&)>& visit) {
  for (const FileFindings& file : findings.files) {
    for (const Segment& segment : file.segments) visit(appearance_of(file.path, segment, findings.subjects));
  }
}

std::vector<Appearance> appearances_of(const Findings& findings) {
  std::vector<Appearance> rows;
  for_each_appearance(findings, [&](const Appearance& row) { rows.push_back(row); });
  return rows;
}

}  // namespace l1face
