#include "samples/server/export_job.h"

#include <fcntl.h>
#include <l1face/scratch_folder.h>
#include <zip.h>

#include <algorithm>

#include <cstdlib>
#include <set>

#include "samples/server/background.h"

namespace l1face::server {
namespace {
namespace fs = std::filesystem;

/// A search's files are fetched so many at a time, since their timelines are large.
constexpr size_t kFilesAPage = 5000;

fs::path scratch_prefix() {
  const char* const place = std::getenv("TMPDIR");  // /tmp may be memory, which a reel could fill.
  return fs::path(place != nullptr && *place != '\0' ? place : "/var/tmp") / "l1face-unfinished-export-";
}

/// The innermost that holds them all.
fs::path folder_of(const std::set<fs::path>& files) {
  fs::path folder;
  const fs::path first = files.begin()->parent_path(), last = files.rbegin()->parent_path();
  for (auto part = first.begin(), end = std::ranges::mismatch(first, last).in1; part != end; ++part) folder /= *part;
  return folder;
}

/// Pictures and videos are compressed already. They keep their folders, so no two have one name.
void write_zip(const fs::path& file, const std::set<fs::path>& members, const ProgressSink& progress) {
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive(zip_open(file.c_str(), ZIP_CREATE, nullptr), zip_discard);
  const auto check = [&](bool succeeded) {
    if (!succeeded)
      throw Error(Errc::io, file, std::string("cannot write: ") + (archive ? zip_strerror(archive.get()) : ""));
  };
  check(archive != nullptr);
  const fs::path folder = folder_of(members);
  for (const fs::path& member : members) {
    zip_source_t* source = zip_source_file(archive.get(), member.c_str(), 0, 0);
    const zip_int64_t place =
        zip_file_add(archive.get(), member.lexically_relative(folder).c_str(), source, ZIP_FL_ENC_GUESS);
    if (place < 0) zip_source_free(source);
    check(place >= 0 && zip_set_file_compression(archive.get(), place, ZIP_CM_STORE, 0) == 0);
  }
  struct Watch {
    const ProgressSink& progress;
    double share = 0;
  } watch{progress};
  const auto note = [](zip_t* /*archive*/, double share, void* it) { static_cast<Watch*>(it)->share = share; };
  const auto is_stopped = [](zip_t* /*archive*/, void* it) {
    try {
      static_cast<Watch*>(it)->progress(static_cast<Watch*>(it)->share);
      return 0;
    } catch (const Error&) {
      return 1;
    }
  };
  zip_register_progress_callback_with_state(archive.get(), 0, note, nullptr, &watch);
  zip_register_cancel_callback_with_state(archive.get(), is_stopped, nullptr, &watch);
  check(zip_close(archive.get()) == 0);
  std::ignore = archive.release();
}

ReportFiles files_for(ExportKind kind, const fs::path& folder) {
  switch (kind) {
    case ExportKind::csv:
      return {.csv = folder / "appearances.csv"};
    case ExportKind::edl:
      return {.edl = folder / "appearances.edl"};
    case ExportKind::reel:
      return {.reel = folder / "reel.mp4"};
    case ExportKind::xmp:
      return {.xmp = true};
    default:
      return {.blurred = BlurredCopies{folder}};
  }
}

/// The one file, or all of them in one, which is made in `folder`.
void keep_result(const std::set<fs::path>& made, const fs::path& folder, const ProgressSink& progress,
                 ExportJob::Status& status) {
  if (made.empty()) return;
  fs::path result = *made.begin();
  if (made.size() > 1)
    write_zip(result = folder / (kExportKindNames.at(static_cast<size_t>(status.kind)) + std::string(".zip")), made,
              progress);
  status.file = std::make_shared<Descriptor>(open(result.c_str(), O_RDONLY | O_CLOEXEC));
  if (status.file->get() < 0) throw system_error(result, "cannot read");
  status.file_name = result.filename();
}

}  // namespace

ExportJob::ExportJob(fs::path index, Gallery gallery, const NamingOptions& naming, int threads,
                     const Collection& collection)
    : index_(std::move(index)),
      gallery_(std::move(gallery)),
      naming_(naming),
      threads_(threads),
      collection_(collection) {
  ScratchFolder::remove_abandoned(scratch_prefix());
}

bool ExportJob::start(ExportKind kind, const Search& search) {
  const std::lock_guard lock(mutex_);
  if (status_ && status_->state == State::running) return false;
  thread_ = std::jthread([this, kind, search](const std::stop_token& stop) { run(stop, kind, search); });
  status_ = Status{kind};
  return true;
}

void ExportJob::stop() {
  const std::lock_guard lock(mutex_);
  thread_.request_stop();
  if (status_ && status_->state != State::running) status_.reset();
}

std::optional<ExportJob::Status> ExportJob::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

// A search by photo is for whoever that face was found to be.
Query ExportJob::query_for(Search search, Status& status) const {
  if (status.kind == ExportKind::edl || status.kind == ExportKind::reel || status.kind == ExportKind::xmp)
    search.is_photo = search.is_photo.value_or(status.kind == ExportKind::xmp);
  // Without lanes, the query is for everyone. With them, it leaves out the hidden as the search does.
  search.most_lanes = collection_.status().hidden > 0 && status.kind != ExportKind::originals ? SIZE_MAX : 0;
  Query query{.together = search.together && search.face.empty() && !search.subjects.empty()};
  std::set<std::string> people;
  for (size_t seen = 0, total = 1; seen < total; seen += kFilesAPage) {
    const Listing<Timeline> found = collection_.search(search, {seen, kFilesAPage});
    total = found.total;
    for (const Timeline& file : found.items) {
      try {
        if (std::error_code ignored; status.kind == ExportKind::originals || fs::exists(file.path, ignored))
          collection_.path_of(file.file);
        query.files.push_back(file.path);
        if (status.kind == ExportKind::xmp)
          query.files.insert(query.files.end(), file.copies.begin(), file.copies.end());
        for (const Lane& lane : file.lanes) people.insert(lane.subject.label());
      } catch (const Error& changed) {
        status.problems.emplace_back(changed.what());
      }
    }
  }
  if (query.files.empty() || (search.most_lanes > 0 && people.empty()))
    throw Error(Errc::not_found, "this search has found nothing for such an export");
  std::ranges::reverse(query.files);  // The oldest first, as a story is told.
  query.people.assign(people.begin(), people.end());
  return query;
}

void ExportJob::run(const std::stop_token& stop, ExportKind kind, const Search& search) {
  yield_to_the_page();
  Status status{kind};
  try {
    const ScratchFolder folder(scratch_prefix());
    ReportFiles files = files_for(kind, folder.path());
    files.threads = threads_;
    files.warn = [&](const std::string& warning) { status.problems.push_back(warning); };
    files.passed_over = [&](const Error& error) { status.problems.emplace_back(error.what()); };
    Query query = query_for(search, status);
    query.progress = [&](double share) {
      if (stop.stop_requested()) throw Error(Errc::cancelled, "stopped");
      const std::lock_guard lock(mutex_);
      status_ = Status{kind, State::running, share};
    };
    if (kind == ExportKind::originals) {
      keep_result({query.files.begin(), query.files.end()}, folder.path(), query.progress, status);
    } else {
      Archive(index_, gallery_, naming_).write(files, query);
      keep_result({fs::directory_iterator(folder.path()), {}}, folder.path(), query.progress, status);
    }
    status.state = State::done;
    status.progress = 1;
  } catch (const std::exception& error) {
    status.state = State::failed;
    status.problems.insert(status.problems.begin(), error.what());
  }
  shorten(status.problems);
  const std::lock_guard lock(mutex_);
  status_ = stop.stop_requested() ? Status{kind, State::stopped} : std::move(status);
}

}  // namespace l1face::server
