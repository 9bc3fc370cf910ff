#include "engine/api/collection_state.h"
#include "engine/api/upkeep.h"
#include "engine/archive/questions/browse.h"
#include "engine/archive/questions/cover_picture.h"
#include "engine/archive/questions/likeliest.h"
#include "engine/archive/store/file_identity.h"

namespace l1face {
namespace {

constexpr size_t kChangesToUndo = 100;

}  // namespace

Collection::State::State(const Gallery& people, const std::filesystem::path& index, const NamingOptions& naming)
    : gallery(people),
      setup{Internals::stills(people.models()), Internals::people(people), index_path(index), naming} {}

Deed Collection::State::apply(const Edit& edit, const std::vector<Who>& subjects) {
  for (const Who who : subjects) {
    if (who.is_stranger) mirror.overview()->tally(who);
  }
  const Mirror::Clock::time_point start = Mirror::Clock::now();
  Editor editor(setup, mirror.fresh_catalogue());
  Deed deed = edit(editor);
  mirror.show(deed, start, subjects.empty() ? std::nullopt : std::optional(subjects.front()));
  follower.wake();
  if (deed.change.subject && !mirror.overview()->has(*deed.change.subject)) deed.change.subject.reset();
  return deed;
}

Change Collection::State::make(const Edit& edit, const std::vector<Who>& subjects) {
  const auto turn = mirror.turn();
  Deed deed = apply(edit, subjects);
  if (!deed.can_be_undone()) return deed.change;
  deed.change.id = ++last_change;
  done.push_back(std::move(deed));
  if (done.size() > kChangesToUndo) done.pop_front();
  show_latest();
  return done.back().change;
}

Forgetting Collection::State::forget(Who who, Erasing erasing) {
  const Profile profile = mirror.overview()->profile(who);
  if (erasing == Erasing::for_good) {
    done.clear();  // They hold faces.
    show_latest();
  }
  Catalogue* catalogue = mirror.fresh_catalogue();
  if (!who.is_stranger) return forget_person(gallery, setup.gallery.person(*profile.name), erasing, {});
  if (catalogue == nullptr) throw no_such_subject(who);
  return forget_stranger(gallery, *catalogue, who.id, erasing);
}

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
          overview->revision + results->serial + state_->tags.serial(),
          results->problem,
          overview->shelf(Shelf::people).size(),
          overview->shelf(Shelf::strangers).size(),
          overview->shelf(Shelf::hidden).size(),
          overview->faces.size(),
          overview->face_count(),
          still_open(results->questions, *overview).size(),
          *state_->latest.get(),
          overview->new_faces().size()};
}

void Collection::wait(const std::stop_token& stop) const { state_->follower.wait(stop); }

Listing<Profile> Collection::profiles(Shelf shelf, std::string_view text, const Page& page) const {
  return profiles_on(*state_->mirror.overview(), shelf, text, page);
}

Profile Collection::profile(Who who) const { return state_->mirror.overview()->profile(who); }

std::vector<Profile> Collection::likeliest(Who stranger, size_t count) const {
  if (!stranger.is_stranger) throw Error(Errc::invalid_argument, "that takes a stranger");
  const auto overview = state_->mirror.overview();
  overview->tally(stranger);
  std::vector<Profile> people;
  state_->reader.read([&](ScanIndex& index) {
    for (const Who who : likeliest_people(*overview, stranger, count, state_->setup.stills.models().pack(), index))
      people.push_back(overview->profile(who));
  });
  return people;
}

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

std::string Collection::cover_picture(int64_t face) const { return without_black_edges(face_picture(face)); }

Listing<Question> Collection::questions(const Page& page) const {
  const auto overview = state_->mirror.overview();
  const auto results = state_->follower.results();
  return listing_of(still_open(results->questions, *overview), page,
                    [&](const OpenQuestion* open) { return question_for(*open, *overview); });
}

Listing<Question> Collection::doubts(std::optional<Who> person, const Page& page) const {
  const auto overview = state_->mirror.overview();
  const auto results = state_->follower.results();
  if (person) overview->tally(*person);
  return listing_of(doubts_among(still_open(results->questions, *overview), person), page,
                    [&](const OpenQuestion* open) { return question_for(*open, *overview); });
}

Listing<SeenFace> Collection::new_faces(const Page& page) const {
  const auto overview = state_->mirror.overview();
  return listing_of(overview->new_faces(), page, [&](const PlacedFace& face) { return seen_face(*overview, face); });
}

Listing<Timeline> Collection::search(const Search& search, const Page& page) const {
  const auto overview = state_->mirror.overview();
  if (search.face.empty()) return search_in(*overview, search, std::nullopt, page);
  const FaceModels& models = state_->setup.stills.models();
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
  return state_->make(
      [&](Editor& editor) {
        return who.is_stranger ? editor.name_stranger(who.id, name) : editor.rename(who.id, name);
      },
      {who});
}

Change Collection::merge(Who who, Who into) {
  return state_->make([&](Editor& editor) { return editor.merge(who, into); }, {who, into});
}

Change Collection::set_hidden(Who who, bool hidden) { return set_hidden(std::span(&who, 1), hidden); }

Change Collection::name(std::span<const Who> strangers, std::string_view name) {
  const std::vector<Who> all(strangers.begin(), strangers.end());
  return state_->make([&](Editor& editor) { return editor.name_strangers({all.begin(), all.end()}, name); }, all);
}

Change Collection::merge(std::span<const Who> strangers, Who into) {
  std::vector<Who> all(strangers.begin(), strangers.end());
  all.push_back(into);
  return state_->make([&](Editor& editor) { return editor.merge_strangers({all.begin(), all.end()}, into); }, all);
}

Change Collection::set_hidden(std::span<const Who> subjects, bool hidden) {
  const std::vector<Who> all(subjects.begin(), subjects.end());
  return state_->make([&](Editor& editor) { return editor.set_hidden({all.begin(), all.end()}, hidden); }, all);
}

Change Collection::set_cover(int64_t face) {
  return state_->make([&](Editor& editor) { return editor.set_cover(editor.faces().pick({&face, 1})); });
}

Change Collection::reject(std::span<const int64_t> faces) {
  return state_->make([&](Editor& editor) { return editor.reject(editor.faces().pick(faces)); });
}

Change Collection::dismiss(std::span<const int64_t> faces) {
  return state_->make([&](Editor& editor) { return editor.dismiss(editor.faces().pick(faces)); });
}

Change Collection::move(std::span<const int64_t> faces, Who to) {
  return state_->make([&](Editor& editor) { return editor.move(editor.faces().pick(faces), to); }, {to});
}

Change Collection::move(std::span<const int64_t> faces, std::string_view name) {
  return state_->make([&](Editor& editor) { return editor.move(editor.faces().pick(faces), name); });
}

Change Collection::answer(const QuestionId& question, bool same) {
  const Who asked = question.face == 0 ? Who{true, question.stranger} : question.other;
  return state_->make([&](Editor& editor) { return editor.answer(question, same); }, {asked, question.other});
}

Change Collection::settle(std::span<const QuestionId> yes, std::span<const QuestionId> no) {
  std::vector<Who> strangers;
  for (const auto& questions : {yes, no}) {
    for (const QuestionId& question : questions) {
      if (question.face == 0) strangers.push_back({true, question.stranger});
    }
  }
  return state_->make([&](Editor& editor) { return editor.settle(yes, no); }, strangers);
}

Change Collection::enroll(std::string_view name, const std::function<void(const EnrollOptions&)>& enroll) {
  return state_->make([&](Editor& editor) { return editor.enroll(name, enroll); });
}

Change Collection::remove_template(int64_t id) {
  return state_->make([&](Editor& editor) { return editor.remove_template(id); });
}

Change Collection::undo(int64_t change) {
  const auto turn = state_->mirror.turn();
  std::deque<Deed>& done = state_->done;
  const auto deed = std::ranges::find(done, change, [](const Deed& it) { return it.change.id; });
  if (deed == done.end()) throw Error(Errc::invalid_argument, "that change cannot be undone any more");
  const auto drop = [&] {
    done.erase(deed);
    state_->show_latest();
  };
  try {
    Change undone = state_->apply([&](Editor& editor) { return editor.undo(*deed); }).change;
    drop();
    return undone;
  } catch (const Error& error) {
    // Or it would stand in the way of those before it for good.
    if (error.code() == Errc::invalid_argument && deed + 1 == done.end()) drop();
    throw;
  }
}

Forgetting Collection::count_to_forget(Who who) const {
  const auto turn = state_->mirror.turn();
  return state_->forget(who, Erasing::only_count);
}

Change Collection::forget(Who who) {
  const auto turn = state_->mirror.turn();
  const std::shared_ptr<const Overview> before = state_->mirror.overview();
  Deed deed{{.description = "Forgot " + before->profile(who).label()}};
  deed.applied.regroups = true;
  for (const uint32_t place : before->tally(who).places)
    deed.applied.scans.insert(before->files->entries[place].scan.id);
  for (const StoreReport& store : state_->forget(who, Erasing::for_good).stores) {
    if (store.problem) deed.change.warnings.push_back(std::string("Not reached: ") + store.problem->what());
  }
  state_->mirror.show(deed, Mirror::Clock::now());
  state_->follower.wake();
  return deed.change;
}

void Collection::follow(const std::filesystem::path& folder, const ScanSettings& settings) {
  settings.check();
  state_->folders.say(folder, settings);
}

void Collection::unfollow(const std::filesystem::path& folder) { state_->folders.say(folder, std::nullopt); }

std::vector<FollowedFolder> Collection::followed_folders() const { return state_->folders.followed(); }

void Collection::keep_up(std::span<const std::filesystem::path> roots, const FolderOptions& options,
                         const FolderNewsSink& sink) {
  state_->folders.keep_up(roots, options, sink);
}

}  // namespace l1face
