#include "engine/archive/memory/mirror.h"

namespace l1face {
namespace {

/// Faces and files that are read between two looks at the clock. More flush the disk less often, and overrun further.
constexpr size_t kRowsAStep = 10'000;
/// Until a change has taken so long, it waits for the other files. That is enough for all of some 50,000 faces.
constexpr std::chrono::milliseconds kPatience{300};
/// In a larger index, a change shows in other groups only once the follower has judged them.
constexpr int64_t kTracksJudgedAtOnce = 100'000;
/// What a file that has not been read yet is taken to hold.
constexpr double kFacesASecond = 0.2;

}  // namespace

Mirror::Mirror(const ArchiveSetup& setup) : setup_(setup), link_(setup.index) {
  look();
  publish();
}

void Mirror::look() {
  setup_.gallery.refresh();
  const int64_t serial = setup_.gallery.serial();
  const std::shared_ptr<ScanIndex> index = link_.current();
  if (serial == gallery_serial_ && index == index_) return;

  if (std::exchange(gallery_digest_, setup_.gallery.roster()->digest()) != gallery_digest_) make_stale();
  std::vector<PersonCard> cards;
  setup_.gallery.read([&](const GalleryDatabase& file) { cards = file.cards(); });
  contents_.people = std::make_shared<PeopleList>(std::move(cards));
  Catalogue::Judgement judgement = catalogue_ && index == index_ ? catalogue_->judgement() : Catalogue::Judgement();
  catalogue_.reset();
  if (std::exchange(index_, index) != index) {
    set_files(std::make_shared<FileList>(), true);
    index_revision_.reset();
    has_files_ = false;
  }
  gallery_serial_.reset();  // If the rest throws, it is tried again.
  if (index_) catalogue_.emplace(setup_.catalogue(index_)).adopt(std::move(judgement));
  gallery_serial_ = serial;
  has_changed_ = true;
}

Catalogue& Mirror::catalogue() {
  if (!catalogue_) throw Error(Errc::not_found, "there is no index");
  return *catalogue_;
}

bool Mirror::take_news_of_index() {
  if (!index_) return false;
  const int64_t revision = index_->revision();
  return std::exchange(index_revision_, revision) != revision;
}

void Mirror::adopt(Catalogue::Judgement judgement, Clock::duration took) {
  if (!catalogue_) return;
  catalogue_->update_names();
  catalogue_->adopt(std::move(judgement));
  has_changed_ = true;
  // Reading verdicts that were kept says nothing of how long making them takes.
  is_quick_to_judge_ = took < kPatience && index_->last_track() < kTracksJudgedAtOnce;
}

void Mirror::judge_if_quick() {
  if (!is_quick_to_judge_ || !awaits_judgement()) return;
  const Clock::time_point start = Clock::now();
  Catalogue::Judgement judgement = catalogue().judge({});
  adopt(std::move(judgement), Clock::now() - start);
}

void Mirror::set_files(std::shared_ptr<const FileList> files, bool is_news) {
  const std::shared_ptr<const FileList> before = std::exchange(contents_.files, std::move(files));
  has_changed_ = true;
  if (!is_news) return;
  const auto none = std::make_shared<const FileFaces>();
  std::vector<std::shared_ptr<const FileFaces>> faces;
  for (const FileEntry& file : contents_.files->entries) {
    const std::optional<size_t> place = before->place_of(file.scan.id);
    faces.push_back(place ? contents_.faces[*place] : none);
  }
  contents_.faces = std::move(faces);
  has_files_ = true;
  make_stale();
  if (catalogue_) catalogue_->update_names();
  ++grouping_;
}

Catalogue* Mirror::fresh_catalogue() {
  look();
  if (!catalogue_) return nullptr;
  catalogue_->update_names();
  return &*catalogue_;
}

void Mirror::show(const Deed& deed, Clock::time_point start, std::optional<Who> subject) {
  const std::shared_ptr<const Overview> before = overview();
  fresh_catalogue();
  judge_if_quick();
  grouping_ += deed.applied.regroups ? 1 : 0;
  has_changed_ = true;
  std::set<int64_t> scans = deed.applied.scans;
  const auto scans_of = [&](Who who) {
    std::vector<int64_t> found;
    for (const uint32_t place : before->has(who) ? before->tally(who).places : std::vector<uint32_t>())
      found.push_back(before->files->entries[place].scan.id);
    return found;
  };
  for (const auto& [person, earlier] : deed.before) {
    const auto later = deed.after.find(person);
    if (later == deed.after.end() || later->second.templates.size() < earlier.templates.size())
      std::ranges::copy(scans_of({false, person}), std::inserter(scans, scans.end()));
  }
  const auto places_of_scans = [&](const auto& ids) {
    std::vector<size_t> places;
    for (const int64_t scan : ids) {
      if (const std::optional<size_t> place = contents_.files->place_of(scan)) places.push_back(*place);
    }
    return places;
  };
  read(places_of_scans(scans));
  catch_up(start + kPatience, places_of_scans(subject ? scans_of(*subject) : std::vector<int64_t>()));
  publish();
}

void Mirror::make_stale() {
  stale_count_ = contents_.faces.size();
  stale_.assign(stale_count_, true);
}

void Mirror::read(std::span<const size_t> places) {
  if (places.empty()) return;
  std::vector<int64_t> scans;
  for (const size_t place : places) scans.push_back(contents_.files->entries[place].scan.id);
  catalogue().for_each_scan(scans, {}, [&](size_t i, FileFaces faces) {
    contents_.faces[places[i]] = std::make_shared<FileFaces>(std::move(faces));
    stale_count_ -= stale_[places[i]] ? 1 : 0;
    stale_[places[i]] = false;
    return has_changed_ = true;
  });
}

void Mirror::catch_up(Clock::time_point until, std::span<const size_t> first) {
  for (bool has_time = true; has_time && is_stale(); has_time = Clock::now() < until) {
    std::set<size_t> step;
    for (size_t rows = 0; rows < kRowsAStep && step.size() < stale_count_;) {
      const size_t place = first.empty() ? next_++ % stale_.size() : first.front();
      if (!first.empty()) first = first.subspan(1);
      if (!stale_[place] || !step.insert(place).second) continue;
      const size_t known = contents_.faces[place]->faces.size();
      const double guess = kFacesASecond * contents_.files->entries[place].scan.summary.duration;
      rows += 1 + (known > 0 ? known : static_cast<size_t>(std::clamp<double>(guess, 0, kRowsAStep)));
    }
    read(std::vector(step.begin(), step.end()));
  }
}

void Mirror::publish() {
  using enum CollectionStatus::State;
  if (!std::exchange(has_changed_, false)) return;
  const bool is_whole = !is_stale() && !awaits_judgement() && (has_files_ || !index_);
  contents_.state = is_whole ? ready : contents_.state == loading ? loading : updating;
  contents_.names = catalogue_ ? catalogue_->names() : Names{setup_.gallery.roster()};
  contents_.covers = catalogue_ ? index_->decisions().covers() : std::vector<Cover>();
  ++contents_.revision;
  overview_.set(Overview(contents_));
}

}  // namespace l1face
