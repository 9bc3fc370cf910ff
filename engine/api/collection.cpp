#include <fmt/format.h>
#include <l1face/collection.h>

#include <deque>

#include "engine/api/internals.h"
#include "engine/archive/file_identity.h"
#include "engine/collection/browse.h"
#include "engine/collection/editor.h"
#include "engine/collection/follower.h"
#include "engine/collection/likeness.h"

namespace l1face {
namespace {

constexpr size_t kChangesToUndo = 100;

}  // namespace

struct Collection::State {
  struct Done {
    Change change;
    std::vector<Journal::Inverse> inverses;
  };
  using Edit = std::function<std::string(Editor&)>;

  State(const Gallery& people, const std::filesystem::path& index, const NamingOptions& naming)
      : gallery(people),
        setup{Internals::stills(people.models()), Internals::people(people), index_path(index), naming} {}

  /// If a step fails, those before it are taken back. Needs the turn.
  Change attempt(const Edit& edit, std::vector<Journal::Inverse>& inverses) {
    Editor editor(setup, mirror);
    std::string description;
    try {
      description = edit(editor);
    } catch (...) {
      for (const Journal::Inverse& inverse : editor.journal().inverses()) inverse(editor.journal());
      editor.finish("");
      throw;
    }
    inverses = editor.journal().inverses();
    follower.wake();
    return editor.finish(std::move(description));
  }

  Change make(const Edit& edit) {
    const auto turn = mirror.turn();
    Done next;
    next.change = attempt(edit, next.inverses);
    if (next.inverses.empty()) return next.change;
    next.change.id = ++changes;
    done.push_back(std::move(next));
    if (done.size() > kChangesToUndo) done.pop_front();
    show_latest();
    return done.back().change;
  }

  Change make_for_good(const Edit& edit) {
    std::vector<Journal::Inverse> unused;
    return attempt(edit, unused);
  }

  void show_latest() { latest.set(done.empty() ? std::nullopt : std::optional(done.back().change)); }

  Gallery gallery;
  CollectionSetup setup;
  Mirror mirror{setup};
  SharedReader reader{setup.link()};
  std::deque<Done> done;  ///< This and the next need the mirror's turn.
  int64_t changes = 0;
  Latest<std::optional<Change>> latest;
  Follower follower{setup, mirror};
};

Collection::Collection(const Gallery& gallery, const std::filesystem::path& index, const NamingOptions& naming) {
  naming.check();
  state_ = std::make_unique<State>(gallery, index, naming);
}

Collection::Collection(Collection&&) noexcept = default;
Collection& Collection::operator=(Collection&&) noexcept = default;
Collection::~Collection() = default;

CollectionStatus Collection::status() const {
  const auto results = state_->follower.results();
  const auto overview = state_->mirror.overview();
  const bool awaits_results =
      overview->state == CollectionStatus::State::ready && results->revision != overview->revision;
  return {awaits_results ? CollectionStatus::State::updating : overview->state,
          overview->revision + results->serial,
          results->problem,
          overview->shelf(Shelf::people).size(),
          overview->shelf(Shelf::strangers).size(),
          overview->shelf(Shelf::hidden).size(),
          overview->faces.size(),
          overview->face_count(),
          still_open(results->doubts, *overview).size(),
          *state_->latest.get()};
}

void Collection::wait(const std::stop_token& stop) const { state_->follower.wait(stop); }

Listing<Profile> Collection::profiles(Shelf shelf, std::string_view text, const Page& page) const {
  return profiles_on(*state_->mirror.overview(), shelf, text, page);
}

Profile Collection::profile(Who who) const { return state_->mirror.overview()->profile(who); }

Listing<SeenFace> Collection::faces(Who who, const Page& page) const {
  const auto overview = state_->mirror.overview();
  const std::vector<PlacedFace> faces = overview->faces_of(who);
  if (!who.is_stranger) return least_sure_first(*overview, faces, {}, page);
  return least_sure_first(*overview, faces, likeness_within(faces, state_->reader), page);
}

std::string Collection::face_picture(int64_t face) const {
  std::string jpeg;
  state_->reader.read([&](ScanIndex& index) { jpeg = index.crop(face).value_or(StoredCrop{}).jpeg; });
  return jpeg;
}

Listing<Question> Collection::questions(const Page& page) const {
  const auto overview = state_->mirror.overview();
  const auto results = state_->follower.results();
  return listing_of(still_open(results->doubts, *overview), page,
                    [&](const Doubt* doubt) { return question_for(*doubt, *overview); });
}

Listing<Timeline> Collection::search(const Search& search, const Page& page) const {
  const auto overview = state_->mirror.overview();
  if (search.face.empty()) return search_in(*overview, search, std::nullopt, page);
  const FaceModels& models = state_->setup.stills.models();
  if (search.face.size() != models.dim()) {
    throw Error(Errc::dimension_mismatch,
                fmt::format("got {} values, but an embedding has {}", search.face.size(), models.dim()));
  }
  return search_in(*overview, search,
                   faces_like(search.face, *overview, *state_->follower.exemplars(), models, state_->reader), page);
}

Listing<FolderCount> Collection::folders(std::string_view text, const Page& page) const {
  return folders_with(*state_->mirror.overview(), text, page);
}

Timeline Collection::timeline(int64_t file) const {
  const auto overview = state_->mirror.overview();
  return timeline_of(*overview, overview->place_of(file));
}

std::filesystem::path Collection::path_of(int64_t file) const {
  const auto overview = state_->mirror.overview();
  const FileEntry& entry = overview->files->entries[overview->place_of(file)];
  const FileState state = state_of(entry.path, entry.stamp);
  if (state == FileState::gone)
    throw Error(Errc::not_found, entry.path, "is no longer there; if it has moved, add its new folder");
  // Without a stamp, it was still being recorded when it was read.
  if (state == FileState::changed && !entry.stamp.empty())
    throw Error(Errc::not_found, entry.path, "has changed since it was scanned; add its folder again");
  return entry.path;
}

FramedFaces Collection::boxes(int64_t file, double from, double to) const {
  const auto overview = state_->mirror.overview();
  const size_t place = overview->place_of(file);
  FramedFaces found;
  state_->reader.read([&](ScanIndex& index) { found = boxes_in(*overview, place, index.frames(file), {from, to}); });
  return found;
}

Change Collection::name(Who who, std::string_view name) {
  return state_->make([&](Editor& editor) { return editor.name(who, name); });
}

Change Collection::merge(Who who, Who into) {
  return state_->make([&](Editor& editor) { return editor.merge(who, into); });
}

Change Collection::set_hidden(Who who, bool hidden) {
  return state_->make([&](Editor& editor) { return editor.set_hidden(who, hidden); });
}

Change Collection::reject(std::span<const int64_t> faces) {
  return state_->make([&](Editor& editor) { return editor.reject(faces); });
}

Change Collection::dismiss(std::span<const int64_t> faces) {
  return state_->make([&](Editor& editor) { return editor.dismiss(faces); });
}

Change Collection::move(std::span<const int64_t> faces, Who to) {
  return state_->make([&](Editor& editor) { return editor.move(faces, to); });
}

Change Collection::move(std::span<const int64_t> faces, std::string_view name) {
  return state_->make([&](Editor& editor) { return editor.move(faces, name); });
}

Change Collection::answer(const QuestionId& question, bool same) {
  return state_->make([&](Editor& editor) { return editor.answer(question, same); });
}

Change Collection::enroll(std::string_view name, const std::function<void(const EnrollOptions&)>& enroll) {
  return state_->make([&](Editor& editor) { return editor.enroll(name, enroll); });
}

Change Collection::remove_template(int64_t id) {
  return state_->make([&](Editor& editor) { return editor.remove_template(id); });
}

Change Collection::undo(int64_t change) {
  const auto turn = state_->mirror.turn();
  if (state_->done.empty() || state_->done.back().change.id != change)
    throw Error(Errc::invalid_argument, "only the latest change can be undone");
  Change undone = state_->make_for_good([&](Editor& editor) {
    for (const Journal::Inverse& inverse : state_->done.back().inverses) inverse(editor.journal());
    return "Undone: " + state_->done.back().change.description;
  });
  state_->done.pop_back();
  state_->show_latest();
  return undone;
}

Change Collection::forget(Who who) {
  const auto turn = state_->mirror.turn();
  return state_->make_for_good([&](Editor& editor) {
    profile(who);          // So that a slip costs no undoing.
    state_->done.clear();  // They hold faces.
    state_->show_latest();
    return editor.forget(who);
  });
}

}  // namespace l1face
