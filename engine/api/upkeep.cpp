// What is done to a gallery and all its stores together: forgetting, migrating and backing up.
#include "engine/api/upkeep.h"

#include <fmt/format.h>
#include <l1face/scratch_folder.h>

#include "engine/api/internals.h"
#include "engine/archive/changes/index_store.h"
#include "engine/core/files.h"
#include "engine/core/progress.h"
#include "engine/live/visit_log.h"
#include "engine/people/migrate.h"
#include "models/pack_file.h"
#include "models/user_settings.h"

namespace l1face {
namespace {

namespace fs = std::filesystem;

/// So many of a stranger's exemplars stand for them in other stores. More find more of them, and more lookalikes.
constexpr size_t kFacesOfAStranger = 8;

std::shared_ptr<FaceStore> open_store(const fs::path& file, bool is_history) {
  if (!is_history) return std::make_shared<IndexStore>(ScanIndex::open(file));
  struct Opened {
    explicit Opened(const fs::path& path) : history(path) {}
    HistoryFile history;
    HistoryStore store{history};
  };
  const auto opened = std::make_shared<Opened>(file);
  return {opened, &opened->store};
}

struct LinkedStore {
  StoreLink link;
  std::shared_ptr<FaceStore> store{};  ///< Null if it is out of reach,
  std::optional<Error> problem{};      ///< for this reason.

  StoreReport report(StoreReport done = {}) const {
    return {link.file, link.is_history, done.faces, std::move(done.pictures), problem, done.maybe};
  }
};

/// `require` throws if a store does not suit the job.
std::vector<LinkedStore> open_stores(WatchedGallery& gallery, const std::function<void(LinkedStore&)>& require) {
  std::vector<LinkedStore> stores;
  gallery.read([&](const GalleryDatabase& file) {
    for (StoreLink& link : file.links().all()) stores.push_back({std::move(link)});
  });
  for (LinkedStore& linked : stores) {
    const StoreLink& link = linked.link;
    try {
      if (link.is_from_elsewhere) throw Error(Errc::not_found, link.file, "was last used before the gallery was moved");
      linked.store = open_store(link.file, link.is_history);
      if (link.id != 0 && header_of(linked.store->database()).id != link.id)
        throw Error(Errc::not_found, link.file, "another file has taken its place");
      require(linked);
    } catch (const Error& error) {
      linked.store.reset();
      linked.problem = error.file() == link.file ? error : Error(error.code(), link.file, error.what());
    }
    if (linked.store) catch_up_on_forgetting(*linked.store, gallery);
  }
  return stores;
}

/// Its numbers, without its models.
Pack pack_of(const StoreLink& link) {
  Pack pack = load_pack(link.pack);
  if (pack.embedder.file.sha256.empty()) pack.embedder.file.sha256 = link.embedder;
  adopt_user_calibration(pack, {});
  return pack;
}

/// Of a forgetting.
struct Target {
  std::function<std::shared_ptr<const Roster>()> roster;  ///< It is called only if there is any store to search.
  int64_t person = 0;
  int64_t event = 0;  ///< 0 for a stranger.
  fs::path done{};    ///< A store that is passed over.
};

std::vector<StoreReport> erase_from_stores(const GalleryFile& gallery, const Target& target, Erasing erasing,
                                           const ForgetOptions& options) {
  const NamingOptions naming{.threshold = options.threshold};
  naming.check();
  std::vector<std::shared_ptr<VisitLog>> logs = Internals::histories(gallery).all();
  std::map<fs::path, Pack> packs;
  std::shared_ptr<const Roster> roster;
  const auto sought = [&](const Pack& pack) {
    return Sought{pack, roster ? roster : roster = target.roster(), target.person, naming};
  };
  const std::string embedder = gallery.embedder_hash();
  const std::vector<LinkedStore> stores = open_stores(Internals::people(gallery), [&](LinkedStore& linked) {
    linked.store->database().require_writable();
    if (gallery.template_count() > 0 && header_of(linked.store->database()).embedder.sha256 != embedder)
      throw Error(Errc::wrong_model, linked.link.file, "has another pack than the gallery");
    packs.emplace(linked.link.file, pack_of(linked.link));
  });

  std::vector<StoreReport> reports;
  for (const LinkedStore& linked : stores) {
    if (linked.link.file == target.done) continue;
    if (!linked.store) {
      reports.push_back(linked.report());
      continue;
    }
    const auto share = [&](size_t more) {
      return static_cast<double>(reports.size() + more) / static_cast<double>(stores.size());
    };
    const auto log = std::ranges::find(logs, linked.link.file, &VisitLog::file);
    const Sought wanted = sought(packs.at(linked.link.file));
    reports.push_back(linked.report(
        log != logs.end() ? (*log)->erase(wanted, erasing)
                          : linked.store->erase(wanted, erasing, part_of(options.progress, share(0), share(1)))));
    if (log != logs.end()) logs.erase(log);
    if (erasing == Erasing::for_good && target.event != 0) note_caught_up(*linked.store, target.event);
  }
  for (const std::shared_ptr<VisitLog>& log : logs) {
    if (std::ranges::count(reports, log->file(), &StoreReport::file) > 0 && !log->file().empty()) continue;
    reports.emplace_back(log->erase(sought(log->pack()), erasing)).file = log->file();
    if (log->file().empty() && reports.back().faces == 0) reports.pop_back();
  }
  return reports;
}

std::shared_ptr<Roster> read_roster(WatchedGallery& gallery, size_t dim_if_none) {
  auto roster = std::make_shared<Roster>(dim_if_none);
  gallery.read([&](const GalleryDatabase& file) { roster = std::make_shared<Roster>(file.roster()); });
  return roster;
}

fs::path free_name(const fs::path& folder, const fs::path& name) {
  fs::path file = folder / name;
  for (int copy = 2; fs::exists(file) || file.filename() == "gallery.db" || file.filename() == "calibrations"; ++copy)
    file = folder / fmt::format("{}-{}{}", name.stem().native(), copy, name.extension().native());
  return file;
}

}  // namespace

// The gallery comes last, since it takes the person's templates to find their faces. A call that is stopped can
// therefore be made again.
Forgetting forget_person(const GalleryFile& gallery, const Person& person, Erasing erasing,
                         const ForgetOptions& options) {
  WatchedGallery& people = Internals::people(gallery);
  if (erasing == Erasing::for_good)
    people.annotate([](GalleryDatabase& file) { file.write([] {}); });  // It may refuse.
  const auto roster = [&]() -> std::shared_ptr<const Roster> {
    people.refresh();
    return people.roster() ? people.roster() : read_roster(people, Index::kMinDim);
  };
  const Target target{roster, person.id, new_lasting_id()};
  Forgetting forgetting{person.templates, erase_from_stores(gallery, target, erasing, options)};
  if (erasing == Erasing::only_count) return forgetting;
  people.edit([&](GalleryDatabase& file) { file.forget(person, target.event); });
  return forgetting;
}

// Their own index comes last, since it alone has their faces.
Forgetting forget_stranger(const GalleryFile& gallery, Catalogue& catalogue, int64_t number, Erasing erasing) {
  const std::shared_ptr<ScanIndex>& index = catalogue.shared_index();
  index->database().require_writable();
  constexpr int64_t kStandIn = INT64_MAX;
  std::vector<float> vectors;
  const size_t dim = index->embedder().dim;
  for (const int64_t scan : index->scans_with(catalogue.names().groups.parts(number))) {
    if (vectors.size() >= kFacesOfAStranger * dim) break;
    const FileFaces file = catalogue.faces(scan);
    std::vector<PlacedFace> theirs;
    for (const KeptFace& face : file.faces) {
      if (face.is_comparable() && catalogue.names().who_is(face) == Who{true, number}) theirs.push_back({0, &face});
    }
    for (const PlacedFace& face : best_of(theirs, 1))
      std::ranges::copy(index->vector_of(face->id), std::back_inserter(vectors));
  }
  const auto roster = [&] {
    std::shared_ptr<Roster> with_them = read_roster(Internals::people(gallery), dim);
    with_them->add_person(kStandIn, label_of({}, number));
    with_them->add(std::vector(vectors.size() / dim, kStandIn), vectors);
    return with_them;
  };
  const fs::path own = linked_path(index->database());
  Forgetting forgetting{0, erase_from_stores(gallery, {roster, kStandIn, 0, own}, erasing, {})};
  forgetting.stores.insert(forgetting.stores.begin(), IndexStore(index).erase_stranger(catalogue, number, erasing))
      ->file = own;
  return forgetting;
}

Forgetting GalleryFile::forget(std::string_view name, const ForgetOptions& options) {
  return forget_person(*this, people_->person(name), Erasing::for_good, options);
}

Forgetting GalleryFile::count_to_forget(std::string_view name, const ForgetOptions& options) const {
  return forget_person(*this, people_->person(name), Erasing::only_count, options);
}

size_t migrate(const fs::path& file, const Models& models, const MigrateOptions& options) {
  WatchedGallery gallery(fs::absolute(file));
  Stills& stills = Internals::stills(models);
  std::vector<StoreLink> further;
  further.reserve(options.indexes.size() + options.histories.size());
  for (const fs::path& index : options.indexes) further.push_back(link_to(*open_store(index, false), stills.models()));
  for (const fs::path& history : options.histories)
    further.push_back(link_to(*open_store(history, true), stills.models()));
  const auto link = [&](const StoreLink& store) {
    gallery.annotate([&](GalleryDatabase& database) { database.write([&] { database.links().add(store); }); });
  };

  size_t templates = 0;
  const bool exists = gallery.edit([&](GalleryDatabase& database) {
    database.write([] {});  // One that is damaged or read-only says so before any store has moved.
    templates = database.template_count();
    if (database.embedder().sha256 != models.embedder_hash()) templates = migrate_gallery(database, stills, options);
  });
  if (!exists) throw no_gallery(file);
  std::ranges::for_each(further, link);
  for (const LinkedStore& linked :
       open_stores(gallery, [&](LinkedStore& it) { it.store->database().require_writable(); })) {
    StoreReport done;
    if (linked.store) {
      if (header_of(linked.store->database()).embedder.sha256 == models.embedder_hash()) continue;
      done.faces = linked.store->migrate(stills, options.threads, options.progress);
      link(link_to(*linked.store, stills.models()));
    }
    if (options.report) options.report(linked.report(done));
  }
  return templates;
}

// The gallery comes last, so that it knows everyone whom the stores speak of.
std::vector<StoreReport> GalleryFile::back_up(const fs::path& folder, const ProgressSink& progress) const {
  if (!exists()) throw no_gallery(file());
  const fs::path target = (fs::absolute(folder) / "").lexically_normal().parent_path();
  std::error_code failure;
  if (fs::exists(target, failure) && !(fs::is_directory(target, failure) && fs::is_empty(target, failure)))
    throw Error(Errc::io, folder, "exists already; choose a new or empty folder");
  if (fs::create_directories(target.parent_path(), failure); failure)
    throw Error(Errc::io, folder, "cannot create the folder: " + failure.message());
  const ScratchFolder scratch(target.parent_path() / ".l1face-unfinished-backup-");
  const fs::path draft = scratch.path() / "backup";
  fs::create_directory(draft, scratch.path());

  const std::vector<LinkedStore> stores = open_stores(*people_, [](LinkedStore& /*any*/) {});
  std::vector<StoreReport> reports;
  for (Steps step(progress, stores.size() + 1); const LinkedStore& linked : stores) {
    step();
    reports.push_back(linked.report());
    if (!linked.store) continue;
    const fs::path copy = free_name(draft, linked.link.file.filename());
    linked.store->database().copy_to(copy);
    reports.back().file = folder / copy.filename();
  }
  people_->read([&](const GalleryDatabase& database) { database.database().copy_to(draft / "gallery.db"); });
  Pack pack;
  pack.embedder.file.sha256 = embedder_hash();
  if (const fs::path calibration = user_calibration_file(pack); fs::exists(calibration, failure)) {
    fs::create_directory(draft / "calibrations");
    write_file(draft / "calibrations" / calibration.filename(), read_file(calibration, UINT32_MAX));
  }
  if (fs::rename(draft, target, failure); failure)
    throw Error(Errc::io, folder, "cannot create the folder: " + failure.message());
  return reports;
}

}  // namespace l1face
