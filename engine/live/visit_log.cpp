#include "engine/live/visit_log.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/core/vectors.h"
#include "engine/enrolment/stored_faces.h"

namespace l1face {
namespace {

/// Without a file. They take about 12 MB.
constexpr size_t kVisitsInMemory = 300;
/// Bounds the memory when visits come faster than their scenes are developed. The oldest lose theirs.
constexpr size_t kMostUndevelopedScenes = 32;
/// So many visits that have lost their name get a number before new visits have their turn.
constexpr size_t kStrangersARound = 64;
/// How soon a failed write is tried again, and how late a visit may expire. Each round walks the table.
constexpr std::chrono::seconds kUpkeepInterval{2};
/// Lower makes a history smaller, and leaves less of a face for a later embedder.
constexpr int kVisitJpegQuality = 88;

HistoryOptions& checked(HistoryOptions& options) {
  options.naming.check();
  if (const bool is_in_range = options.days > 0 && options.days <= kMostHistoryDays; options.days && !is_in_range) {
    throw Error(Errc::invalid_argument,
                fmt::format("a history's days must be above 0, and {} at most", kMostHistoryDays));
  }
  return options;
}

std::vector<FaceSample> compressed(const VisitNote::Views& views) {
  std::vector<FaceSample> samples;
  for (const auto& view : views) samples.emplace_back(view->sample).crop = stored_crop(view->crop, kVisitJpegQuality);
  return samples;
}

}  // namespace

VisitLog::VisitLog(const std::filesystem::path& file, Stills& stills, WatchedGallery& gallery, HistoryOptions options)
    : stills_(stills),
      gallery_(gallery),
      warn_(checked(options).warn),
      file_(file, embedder_of(stills.models())),
      table_(stills.models().pack(), options.naming) {
  if (!file.empty()) create_for_linking(gallery);
  HistoryStore store(file_);
  attend(store, gallery, stills);
  if (file.empty()) file_.count_ids_from(options.first_visit);
  if (!file.empty()) days_ = options.days.value_or(file_.days());
  lasting_id_ = header_of(file_.database()).id;
  catch_up();
  if (days_ && *days_ != file_.days()) file_.write([&] { file_.set_days(*days_); });
  expire();
  writer_ = std::thread([this] { keep_up(); });
}

VisitLog::~VisitLog() {
  notes_.close();
  writer_.join();
}

// The file cannot say which ids are taken, so the clock gives one that is far above them, after a restart too.
void VisitLog::hurry(VisitNote::Link& link) {
  const int64_t now = std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
  for (int64_t last = last_hurried_; last < now && !last_hurried_.compare_exchange_weak(last, now);) continue;
  if (int64_t none = 0; link.id == 0) link.id.compare_exchange_strong(none, ++last_hurried_);
  if (int64_t none = 0; link.stranger == 0) link.stranger.compare_exchange_strong(none, ++last_stranger_);
}

std::shared_ptr<const Lessons> VisitLog::lessons() const {
  const std::lock_guard lock(lessons_mutex_);
  return lessons_;
}

void VisitLog::edit_table(const std::function<void()>& edit) {
  const std::lock_guard table_lock(table_mutex_);
  edit();
  const std::lock_guard lock(lessons_mutex_);
  lessons_ = table_.lessons();
}

// A round does little besides the notes, since events wait for those.
void VisitLog::keep_up() {
  std::optional<std::string> complaint;
  for (bool is_open = true, is_busy = true; is_open || is_busy;) {
    is_open = notes_.rest(std::exchange(is_busy, false) ? std::chrono::seconds(0) : kUpkeepInterval, !complaint);
    try {
      const std::lock_guard lock(file_mutex_);
      catch_up();
      expire();
      write_waiting();
      if (!scenes_.empty()) write_scene(scenes_.begin()->first);
      is_busy = (is_open && number_some_strangers()) || !scenes_.empty();
      complaint.reset();
      follow_gallery();
    } catch (const std::exception& error) {
      if (std::exchange(complaint, error.what()) != error.what() && warn_)
        warn_(*complaint + "; new visits wait in memory until they can be written");
    }
  }
}

void VisitLog::follow_gallery() {
  if (const int64_t serial = gallery_.serial(); !days_ || std::exchange(gallery_serial_, serial) == serial) return;
  // First, so that nobody is missing from it unheard of.
  const std::shared_ptr<const Roster> roster = gallery_.roster();
  try {
    HistoryStore store(file_);
    attend(store, gallery_, stills_);
    store.note_people(stills_.models().pack(), *roster);
  } catch (const Error&) {
    gallery_serial_.reset();  // Visits are written all the same, and a watch reports what is wrong with the gallery.
  }
  revision_.reset();
}

void VisitLog::catch_up() {
  if (file_.revision() == revision_) return;
  file_.read([&] {
    const int64_t revision = file_.revision();
    edit_table([&] { table_.read(file_); });
    if (const int64_t last = file_.last_stranger(); last > last_stranger_) last_stranger_ = last;
    revision_ = revision;
  });
}

// One at a time, so that a stranger who reaches two cameras at once gets one number.
void VisitLog::write_waiting() {
  notes_.write_all([&](const NoteQueue::Notes& notes) {
    for (const VisitNote& note : notes) write(note);
  });
}

// Empty if the visit has been erased: it does not come back while the visitor stays.
std::optional<VisitTable::Row> VisitLog::row_for(const VisitNote& note) {
  const VisitNote::Link& link = *note.link;
  VisitTable::Row row{note.visit, 0, note.is_present};
  StoredVisit& visit = row.stored;
  if (link.is_written) {
    const auto before = table_.rows.find(link.id);
    if (before == table_.rows.end()) return std::nullopt;
    const StoredVisit& was = before->second.stored;
    row.edition = before->second.edition + 1;
    std::tie(visit.named, visit.maybe, visit.stranger, visit.rulings) =
        std::tie(was.named, was.maybe, was.stranger, was.rulings);
  }
  if (note.arrivals == link.arrivals) return row;
  const int64_t person = person_called(note.name), maybe = person_called(note.maybe);
  const std::shared_ptr<const Roster> roster = gallery_.roster();
  // The camera repeats what the user has said, and that must not outlast an undo.
  if (!note.name || person != roster->owner_of(visit.rulings.confirmed)) visit.named = roster->lasting_id(person);
  visit.maybe = roster->lasting_id(maybe);
  if (note.name) return row;
  const std::lock_guard lock(table_mutex_);
  if (const int64_t known = table_.stranger_like(link.id, visit, *roster); known != 0) visit.stranger = known;
  if (visit.stranger == 0) visit.stranger = link.stranger;
  return row;
}

int64_t VisitLog::new_stranger() {
  for (int64_t last = last_stranger_, kept = file_.last_stranger();;) {
    if (const int64_t next = std::max(last, kept) + 1; last_stranger_.compare_exchange_weak(last, next)) return next;
  }
}

void VisitLog::write(const VisitNote& note) {
  VisitNote::Link& link = *note.link;
  std::optional<VisitTable::Row> row = row_for(note);
  link.is_erased = !row;
  if (!row) return;
  StoredVisit& visit = row->stored;
  const std::vector<FaceSample> views = compressed(note.views == link.views ? VisitNote::Views() : note.views);
  int64_t id = link.id;
  file_.write([&] {
    if (link.misfiled_as != 0) file_.erase(link.misfiled_as);
    if (visit.stranger == 0 && !note.name) visit.stranger = new_stranger();
    if (id == 0) id = file_.new_id();
    link.is_written ? file_.update(id, visit, views) : file_.add(id, visit, views);
    if (note.scene && (!days_ || !link.is_written)) file_.set_scene(id, note.scene->visitor, "");
  });
  if (int64_t none = 0; !link.id.compare_exchange_strong(none, id) && link.id != id) {
    link.misfiled_as = id;
    return write(note);
  }
  link.stranger = visit.stranger;
  link.is_written = true;
  std::tie(link.views, link.arrivals) = std::tie(note.views, note.arrivals);
  edit_table([&] {
    const VisitTable::Row& kept = table_.rows[id] = std::move(*row);
    if (VisitTable::teaches(kept.stored)) table_.learn(file_);
  });
  if (note.scene && note.scene->picture) scenes_[id] = *note.scene;
  if (scenes_.size() > kMostUndevelopedScenes) scenes_.erase(scenes_.begin());
}

void VisitLog::write_scene(int64_t id) {
  auto waiting = scenes_.extract(id);
  if (!waiting || !table_.rows.contains(id)) return;
  const std::string jpeg = developed(waiting.mapped(), stills_.models());
  try {
    file_.write([&] { file_.set_scene(id, waiting.mapped().visitor, jpeg); });
  } catch (const Error&) {
    scenes_.insert(std::move(waiting));
    throw;
  }
}

bool VisitLog::number_some_strangers() {
  if (!file_.is_writable()) return false;
  const std::shared_ptr<const Roster> roster = gallery_.roster();
  std::vector<int64_t> ids;
  edit_table([&] {
    table_.name_all(*roster);
    for (const auto& [id, row] : table_.rows) {
      if (row.is_unnamed() && row.stored.stranger == 0 && ids.size() < kStrangersARound) ids.push_back(id);
    }
  });
  if (ids.empty()) return false;
  revision_.reset();  // If the write fails, the rows' editions say that they have to be read again.
  file_.write([&] {
    for (const int64_t id : ids) {
      const std::lock_guard lock(table_mutex_);
      VisitTable::Row& row = table_.rows.at(id);
      const int64_t known = table_.stranger_like(id, row.stored, *roster);
      row.stored.stranger = known != 0 ? known : new_stranger();
      ++row.edition;
      file_.set_stranger(id, row.stored.stranger);
    }
  });
  return ids.size() == kStrangersARound;
}

int64_t VisitLog::person_called(const std::optional<std::string>& name) try {
  const std::optional<Person> person = name ? gallery_.find(*name) : std::nullopt;
  return person ? person->id : Index::kNoId;
} catch (const Error&) {
  return Index::kNoId;  // The watch reports what is wrong with the gallery, and the visit's own score can name it.
}

void VisitLog::expire() {
  if (!file_.is_writable()) return;
  using Days = std::chrono::duration<double, std::chrono::days::period>;
  const auto now = std::chrono::time_point_cast<VisitTime::duration>(std::chrono::system_clock::now());
  const VisitTime oldest = days_ ? now - std::chrono::round<VisitTime::duration>(Days(*days_)) : VisitTime::min();
  std::vector<int64_t> expired;
  for (const auto& [id, row] : table_.rows) {
    const bool is_spare = !days_ && table_.rows.size() - expired.size() > kVisitsInMemory;
    if (!row.is_present && (is_spare || row.stored.seen < oldest)) expired.push_back(id);
  }
  erase_all(expired);
}

void VisitLog::erase_all(std::span<const int64_t> ids) {
  if (ids.empty()) return;
  file_.write([&] {
    for (const int64_t id : ids) file_.erase(id);
  });
  edit_table([&] {
    for (const int64_t id : ids) table_.rows.erase(id);
    table_.learn(file_);
  });
}

const VisitTable::Row& VisitLog::require(int64_t id, bool must_be_face) {
  catch_up();
  const auto found = table_.rows.find(id);
  if (found == table_.rows.end() || (must_be_face && found->second.stored.rulings.is_no_face))
    throw Error(Errc::not_found, fmt::format("there is no visit {}", id));
  return found->second;
}

void VisitLog::require_writable() {
  const std::lock_guard lock(file_mutex_);
  file_.write([] {});
}

void VisitLog::set_false_alarm(float share) {
  const std::lock_guard lock(table_mutex_);
  table_.set_false_alarm(share);
}

std::shared_ptr<const Roster> VisitLog::fresh_roster() {
  try {
    gallery_.refresh();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): as for a watch, which reports it, the known people will do.
  }
  // Whoever has the file has just caught up.
  if (const std::unique_lock lock(file_mutex_, std::try_to_lock); lock) catch_up();
  return gallery_.roster();
}

Visits VisitLog::visits(const VisitQuery& query) {
  const int64_t person = query.name ? person_called(canonical_name(*query.name)) : Index::kNoId;
  const std::shared_ptr<const Roster> roster = fresh_roster();
  const std::lock_guard lock(table_mutex_);
  return table_.find(query, *roster, person);
}

std::vector<Visitor> VisitLog::visitors() {
  const std::shared_ptr<const Roster> roster = fresh_roster();
  const std::lock_guard lock(table_mutex_);
  return table_.visitors(*roster);
}

Visit VisitLog::visit(int64_t id) {
  const std::shared_ptr<const Roster> roster = fresh_roster();
  const std::lock_guard file_lock(file_mutex_);
  require(id);
  const std::lock_guard lock(table_mutex_);
  return table_.visit(id, *roster);
}

StoredVisit VisitLog::stored(int64_t id) {
  const std::lock_guard lock(file_mutex_);
  return require(id).stored;
}

std::vector<int64_t> VisitLog::likeliest(int64_t id, size_t count, const std::function<bool(int64_t)>& is_wanted) {
  const std::shared_ptr<const Roster> roster = fresh_roster();
  const std::lock_guard file_lock(file_mutex_);
  require(id);
  const std::lock_guard lock(table_mutex_);
  return table_.likeliest(id, count, is_wanted, *roster);
}

std::string VisitLog::scene(int64_t id) {
  const std::lock_guard lock(file_mutex_);
  require(id);
  write_scene(id);
  return file_.scene(id);
}

std::vector<FaceSample> VisitLog::views(int64_t id) {
  const std::lock_guard lock(file_mutex_);
  require(id);
  return file_.views(id);
}

void VisitLog::erase(int64_t id) {
  const std::lock_guard lock(file_mutex_);
  require(id, false);
  erase_all({&id, 1});
}

void VisitLog::amend(const std::function<void(HistoryFile&)>& change) {
  const std::lock_guard lock(file_mutex_);
  revision_.reset();
  change(file_);
  catch_up();
  try {
    number_some_strangers();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the change is made, and the writer tries this again.
  }
}

std::string VisitLog::mark_of(int64_t id) const { return fmt::format("@{:x}-{}", lasting_id_, id); }

StoreReport VisitLog::erase(const Sought& sought, Erasing erasing) {
  const std::lock_guard lock(file_mutex_);
  catch_up();
  write_waiting();
  StoreReport report = HistoryStore(file_).erase(sought, erasing, {});
  revision_.reset();
  catch_up();
  return report;
}

}  // namespace l1face
