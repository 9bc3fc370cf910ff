#include "engine/live/visit_log.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/core/vectors.h"
#include "engine/people/stored_faces.h"

namespace l1face {
namespace {

/// Without a file. They take about 12 MB.
constexpr size_t kVisitsInMemory = 300;
/// Bounds the memory while the file cannot be written, at a third of a megabyte each. The oldest go first.
constexpr size_t kMostWaitingVisits = 200;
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

void add_note(std::vector<VisitNote>& notes, const VisitNote& note) {
  if (const auto earlier = std::ranges::find(notes, note.link, &VisitNote::link); earlier != notes.end()) {
    *earlier = note;
    return;
  }
  notes.push_back(note);
  if (notes.size() <= kMostWaitingVisits) return;
  // One that is in the table stays, or nothing would say that they have left.
  notes.erase(std::ranges::min_element(notes, {}, [](const VisitNote& it) { return it.link->id != 0; }));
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
  if (!file.empty()) days_ = options.days.value_or(file_.days());
  catch_up();
  if (days_ && *days_ != file_.days()) file_.write([&] { file_.set_days(*days_); });
  expire();
  writer_ = std::thread([this] { keep_up(); });
}

VisitLog::~VisitLog() {
  {
    const std::lock_guard lock(notes_mutex_);
    stopping_ = true;
  }
  notes_changed_.notify_all();
  writer_.join();
}

int64_t VisitLog::take(const VisitNote& note) {
  const std::lock_guard lock(notes_mutex_);
  add_note(waiting_, note);
  notes_changed_.notify_all();
  return ++taken_;
}

bool VisitLog::wait(int64_t ticket, std::chrono::steady_clock::time_point deadline) {
  std::unique_lock lock(notes_mutex_);
  return notes_changed_.wait_until(lock, deadline, [&] { return written_ >= ticket; });
}

void VisitLog::keep_up() {
  std::optional<std::string> complaint;
  for (bool is_last = false; !is_last;) {
    {
      std::unique_lock lock(notes_mutex_);
      notes_changed_.wait_for(lock, kUpkeepInterval, [&] { return stopping_ || (!complaint && !waiting_.empty()); });
      is_last = stopping_;
    }
    try {
      const std::lock_guard lock(file_mutex_);
      catch_up();
      expire();
      write_waiting();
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
  const std::shared_ptr<const Roster> roster =
      gallery_.roster();  // First, so that nobody is missing from it unheard of.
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
    const std::map<int64_t, int64_t> editions = file_.editions();
    const std::lock_guard lock(table_mutex_);
    std::erase_if(table_.rows, [&](const auto& entry) { return !editions.contains(entry.first); });
    for (const auto& [id, edition] : editions) {
      const auto known = table_.rows.find(id);
      if (known == table_.rows.end()) {
        table_.rows.emplace(id, VisitTable::Row{file_.visit(id), edition});
      } else if (VisitTable::Row& row = known->second; row.edition != edition) {
        row = {file_.visit(id), edition, row.unknown, row.is_present};
      }
    }
    revision_ = revision;
  });
}

void VisitLog::write_waiting() {
  std::unique_lock lock(notes_mutex_);
  Notes notes = std::exchange(waiting_, {});
  const int64_t ticket = taken_;
  lock.unlock();
  try {
    if (!notes.empty()) write(notes);
  } catch (...) {
    lock.lock();
    for (const VisitNote& later : waiting_) add_note(notes, later);
    waiting_ = std::move(notes);
    throw;
  }
  lock.lock();
  written_ = ticket;
  notes_changed_.notify_all();
}

void VisitLog::write(const Notes& notes) {
  std::vector<std::optional<std::pair<int64_t, VisitTable::Row>>> written;
  file_.write([&] {
    for (const VisitNote& note : notes) written.push_back(write(note));
  });
  const std::lock_guard lock(table_mutex_);
  for (size_t i = 0; i < notes.size(); ++i) {
    VisitNote::Link& link = *notes[i].link;
    auto& entry = written[i];
    link.is_erased = !entry;
    if (!entry) continue;
    table_.rows[entry->first] = std::move(entry->second);
    link.id = entry->first;
    std::tie(link.views, link.name, link.rejected) = std::tie(notes[i].views, notes[i].name, notes[i].rejected);
  }
}

// Returns the visit's id and row, or nothing if it has been erased: it does not come back while the visitor stays.
std::optional<std::pair<int64_t, VisitTable::Row>> VisitLog::write(const VisitNote& note) {
  const VisitNote::Link& link = *note.link;
  const auto before = table_.rows.find(link.id);
  const bool is_new = link.id == 0;
  if (!is_new && before == table_.rows.end()) return std::nullopt;
  VisitTable::Row row{note.visit, 0, note.unknown, note.is_present};
  if (!is_new) {
    row.edition = before->second.edition + 1;
    row.stored.named = before->second.stored.named;
    row.stored.rejected = before->second.stored.rejected;
  }
  const std::shared_ptr<const Roster> roster = gallery_.roster();
  if (note.name != link.name) row.stored.named = roster->lasting_id(person_called(note.name));
  if (note.rejected != link.rejected) row.stored.rejected = roster->lasting_id(person_called(note.rejected));
  const std::vector<FaceSample> views = compressed(note.views == link.views ? VisitNote::Views() : note.views);
  if (is_new) return std::pair(file_.add(row.stored, views), row);
  file_.update(link.id, row.stored, views);
  return std::pair(link.id.load(), row);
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
  const std::lock_guard lock(table_mutex_);
  for (const int64_t id : ids) table_.rows.erase(id);
}

void VisitLog::require(int64_t id) {
  catch_up();
  if (!table_.rows.contains(id)) throw Error(Errc::not_found, fmt::format("there is no visit {}", id));
}

void VisitLog::require_writable() {
  const std::lock_guard lock(file_mutex_);
  file_.write([] {});
}

void VisitLog::set_false_alarm(float share) {
  const std::lock_guard lock(table_mutex_);
  table_.set_false_alarm(share);
}

Visits VisitLog::visits(const VisitQuery& query) {
  try {
    gallery_.refresh();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): as for a watch, which reports it, the known people will do.
  }
  // Whoever has the file has just caught up.
  if (const std::unique_lock lock(file_mutex_, std::try_to_lock); lock) catch_up();
  const int64_t person = query.name ? person_called(canonical_name(*query.name)) : Index::kNoId;
  const std::lock_guard lock(table_mutex_);
  return table_.find(query, *gallery_.roster(), person);
}

std::vector<FaceSample> VisitLog::views(int64_t id) {
  const std::lock_guard lock(file_mutex_);
  require(id);
  return file_.views(id);
}

void VisitLog::erase(int64_t id) {
  const std::lock_guard lock(file_mutex_);
  require(id);
  erase_all({&id, 1});
}

void VisitLog::confirm(int64_t id, const std::string& name) {
  const std::lock_guard lock(file_mutex_);
  const auto found = table_.rows.find(id);
  if (found == table_.rows.end()) return;
  StoredVisit visit = found->second.stored;
  if (visit.rejected == 0 || gallery_.roster()->owner_of(visit.rejected) != person_called(name)) return;
  visit.rejected = 0;
  file_.write([&] { file_.update(id, visit); });
  revision_.reset();
  catch_up();
}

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
