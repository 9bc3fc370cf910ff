#include <l1face/archive.h>

#include "engine/capi/handles.h"

using namespace l1face;
using namespace l1face::capi;

struct l1face_archive {
  Archive archive;
  std::string picture{};  ///< The last one that was asked for.
};

namespace {

Archive& archive_in(l1face_archive* handle) { return given(handle, "archive")->archive; }
std::optional<double> time_if_given(double at) { return at < 0 ? std::nullopt : std::optional(at); }
Page page_of(size_t offset, size_t limit) { return {offset, limit == 0 ? Page().limit : limit}; }

void visit_rows(const std::vector<Appearance>& appearances, l1face_appearance_visitor* visit, void* context) {
  given(visit, "visit");
  for (const Appearance& seen : appearances) {
    const l1face_appearance row{seen.file.c_str(), c_name(seen.name), seen.unknown, seen.start,
                                seen.end,          seen.score,        seen.track,   c_name(seen.maybe)};
    visit(context, &row);
  }
}

ProgressSink progress_of(const l1face_add_options& options) {
  if (options.progress == nullptr) return {};
  return [&options](double share) {
    if (options.progress(options.context, share) != 0) throw Error(Errc::cancelled, "the scan was stopped");
  };
}

template <class Add>
l1face_status add_with(const l1face_add_options* given_options, size_t* decoded, Add add) noexcept {
  return guarded([&] {
    const l1face_add_options options = given_options != nullptr ? *given_options : l1face_add_options{};
    const AddResult result = add(options);
    for (const std::vector<Error>* problems : {&result.away, &result.passed_over, &result.damaged, &result.failures}) {
      for (const Error& problem : *problems) {
        if (options.problem != nullptr)
          options.problem(options.context, static_cast<l1face_status>(problem.code()), problem.file().c_str(),
                          problem.cause());
      }
    }
    set_if_wanted(decoded, result.decoded);
  });
}

}  // namespace

l1face_status l1face_archive_open(const char* file, const l1face_gallery* gallery, const l1face_naming* naming,
                                  l1face_archive** archive) {
  return create(archive, [&] {
    const Gallery& people = given(gallery, "gallery")->gallery;
    return file != nullptr ? Archive(file, people, naming_of(naming)) : Archive::temporary(people, naming_of(naming));
  });
}

void l1face_archive_destroy(l1face_archive* archive) { delete archive; }

l1face_status l1face_archive_add(l1face_archive* archive, const char* const* paths, size_t count,
                                 const l1face_add_options* options, size_t* decoded) {
  return add_with(options, decoded, [&](const l1face_add_options& it) {
    ScanSettings settings{it.fast != 0 ? Preset::fast : Preset::full, it.from};
    if (it.to != 0) settings.to = it.to;
    settings.fps = it.fps;
    if (it.min_face != 0) settings.min_face = it.min_face;
    return archive_in(archive).add(texts<std::filesystem::path>(paths, count, "paths"),
                                   {settings, it.refresh != 0, it.threads, progress_of(it)});
  });
}

l1face_status l1face_archive_refresh(l1face_archive* archive, const l1face_add_options* options, size_t* decoded) {
  return add_with(options, decoded, [&](const l1face_add_options& it) {
    return archive_in(archive).refresh(it.threads, progress_of(it));
  });
}

l1face_status l1face_archive_count_older(l1face_archive* archive, size_t* scans) {
  return guarded([&] { *given(scans, "scans") = archive_in(archive).count_older(); });
}

l1face_status l1face_archive_appearances(l1face_archive* archive, const char* person, size_t offset, size_t limit,
                                         l1face_appearance_visitor* visit, void* context) {
  return guarded([&] {
    visit_rows(archive_in(archive).appearances({person != nullptr ? person : ""}, page_of(offset, limit)), visit,
               context);
  });
}

l1face_status l1face_archive_strangers(l1face_archive* archive, size_t offset, size_t limit,
                                       l1face_stranger_visitor* visit, void* context) {
  return guarded([&] {
    given(visit, "visit");
    for (const Profile& it : archive_in(archive).strangers(page_of(offset, limit)))
      visit(context, it.unknown, it.seconds, it.files, it.best_track);
  });
}

l1face_status l1face_archive_suggestions(l1face_archive* archive, size_t offset, size_t limit,
                                         l1face_suggestion_visitor* visit, void* context) {
  return guarded([&] {
    given(visit, "visit");
    for (const Suggestion& it : archive_in(archive).suggestions(page_of(offset, limit))) {
      const l1face_suggestion row{it.unknown, it.track, c_name(it.name), it.other_unknown, it.other_track, it.score};
      visit(context, &row);
    }
  });
}

l1face_status l1face_archive_merge(l1face_archive* archive, int64_t unknown, int64_t into) {
  return guarded([&] { archive_in(archive).merge(unknown, into); });
}

l1face_status l1face_archive_find(l1face_archive* archive, const l1face_image* picture,
                                  l1face_appearance_visitor* visit, void* context) {
  return guarded(
      [&] { visit_rows(appearances_of(archive_in(archive).find(view_of(picture), "found")), visit, context); });
}

l1face_status l1face_archive_picture(l1face_archive* archive, int64_t track, const void** jpeg, size_t* size) {
  return guarded([&] {
    given(archive, "archive")->picture = archive_in(archive).picture(track);
    *given(jpeg, "jpeg") = archive->picture.data();
    *given(size, "size") = archive->picture.size();
  });
}

l1face_status l1face_archive_write(l1face_archive* archive, l1face_report kind, const char* file, const char* person) {
  return guarded([&] {
    constexpr std::array kKinds{&ReportFiles::csv, &ReportFiles::json_lines, &ReportFiles::page, &ReportFiles::reel,
                                &ReportFiles::edl};
    ReportFiles files;
    files.*kKinds[one_of(number_in(kind), L1FACE_REPORT_EDL, "report")] = given(file, "file");
    archive_in(archive).write(files, {person != nullptr ? person : ""});
  });
}

l1face_status l1face_archive_enroll(l1face_archive* archive, const char* name, int64_t unknown, unsigned flags,
                                    size_t* added) {
  return guarded([&] {
    set_if_wanted(added, archive_in(archive).enroll(given(name, "name"), unknown, enroll_options(flags)).added);
  });
}

l1face_status l1face_archive_reject(l1face_archive* archive, const char* name, const char* file, double at,
                                    size_t* tracks) {
  return guarded([&] {
    set_if_wanted(tracks, archive_in(archive).reject(given(name, "name"), given(file, "file"), time_if_given(at)));
  });
}

l1face_status l1face_archive_confirm(l1face_archive* archive, const char* name, const char* file, double at,
                                     int64_t unknown, size_t* tracks) {
  return guarded([&] {
    set_if_wanted(tracks,
                  archive_in(archive).confirm(given(name, "name"), given(file, "file"), time_if_given(at), unknown));
  });
}

l1face_status l1face_archive_forget(l1face_archive* archive, const char* name, size_t* tracks) {
  return guarded([&] { set_if_wanted(tracks, archive_in(archive).forget(given(name, "name"))); });
}
