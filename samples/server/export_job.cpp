#include "samples/server/export_job.h"

#include <fcntl.h>
#include <l1face/scratch_folder.h>
#include <zip.h>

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

/// Pictures and videos are compressed already.
void write_zip(const fs::path& file, const std::set<fs::path>& members) {
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive(zip_open(file.c_str(), ZIP_CREATE, nullptr), zip_discard);
  const auto check = [&](bool succeeded) {
    if (!succeeded)
      throw Error(Errc::io, file, std::string("cannot write: ") + (archive ? zip_strerror(archive.get()) : ""));
  };
  check(archive != nullptr);
  for (const fs::path& member : members) {
    zip_source_t* source = zip_source_file(archive.get(), member.c_str(), 0, 0);
    const zip_int64_t place = zip_file_add(archive.get(), member.filename().c_str(), source, ZIP_FL_ENC_GUESS);
    if (place < 0) zip_source_free(source);
    check(place >= 0 && zip_set_file_compression(archive.get(), place, ZIP_CM_STORE, 0) == 0);
  }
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
    case ExportKind::blurred:
      break;
  }
  return {.blurred = BlurredCopies{folder}};
}

/// The folder's one file, or all of them in one.
void keep_result(const fs::path& folder, ExportJob::Status& status) {
  const std::set<fs::path> made{fs::directory_iterator(folder), {}};
  if (made.empty()) return;
  fs::path result = *made.begin();
  if (made.size() > 1)
    write_zip(result = folder / (kExportKindNames.at(static_cast<size_t>(status.kind)) + std::string(".zip")), made);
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
  if (status.kind != ExportKind::csv && status.kind != ExportKind::blurred)
    search.is_photo = search.is_photo.value_or(status.kind == ExportKind::xmp);
  // Without lanes, the query is for everyone. With them, it leaves out the hidden as the search does.
  search.most_lanes = collection_.status().hidden > 0 ? SIZE_MAX : 0;
  Query query{.together = search.together && search.face.empty() && !search.subjects.empty()};
  std::set<std::string> people;
  for (size_t seen = 0, total = 1; seen < total; seen += kFilesAPage) {
    const Listing<Timeline> found = collection_.search(search, {seen, kFilesAPage});
    total = found.total;
    for (const Timeline& file : found.items) {
      try {
        if (std::error_code ignored; fs::exists(file.path, ignored)) collection_.path_of(file.file);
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
    Archive(index_, gallery_, naming_).write(files, query);
    keep_result(folder.path(), status);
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
