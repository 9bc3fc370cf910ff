#include <l1face/archive.h>

#include "engine/python/conversions.h"

namespace l1face::python {
namespace {

using Paths = std::vector<fs::path>;
using People = std::vector<std::string>;
using Limit = std::optional<size_t>;

py::tuple result_tuple(const AddResult& result) {
  const auto exceptions = [](const std::vector<Error>& errors) { return py::tuple(as_list(errors, as_exception)); };
  return py::make_tuple(result.files.size(), result.decoded, result.older, exceptions(result.damaged),
                        exceptions(result.failures), exceptions(result.passed_over));
}

std::optional<int64_t> unless_zero(int64_t number) { return number != 0 ? std::optional(number) : std::nullopt; }

py::list rows_of(const std::vector<Appearance>& rows) {
  return as_list(rows, [](const Appearance& row) {
    return py::make_tuple(as_text(row.file.native()), as_text(row.person()), row.start, row.end, row.score,
                          row.name ? py::object(as_text(*row.name)) : py::none(), unless_zero(row.unknown), row.track);
  });
}

Page page_of(size_t offset, Limit limit) { return {offset, limit.value_or(Page().limit)}; }

py::list find_embedding(Archive& archive, const py::object& row, const std::string& label,
                        std::optional<float> threshold, float false_alarm, const py::object& progress,
                        const py::function& warn) {
  const Array<const float> embedding = as_reals(row, "the embedding");
  const FindOptions options{threshold, false_alarm, as_warning_sink(warn), as_progress_sink(progress)};
  return rows_of(released([&] { return appearances_of(archive.find(embedding.values, label, options)); }));
}

void write_files(Archive& archive, const std::map<std::string, fs::path>& files, const ScanSettings& settings,
                 const People& people, bool together, const Paths& sources, const py::object& progress,
                 const py::function& warn) {
  const auto file = [&](const char* kind) { return files.contains(kind) ? files.at(kind) : fs::path(); };
  ReportFiles wanted{file("csv"), file("json_lines"), file("subtitles"), file("page")};
  if (files.contains("video")) wanted.video = {sources.at(0), file("video"), settings, 0, as_warning_sink(warn)};
  if (files.contains("blurred")) wanted.blurred = {file("blurred"), settings};
  wanted.reel = file("reel");
  wanted.edl = file("edl");
  wanted.xmp = files.contains("xmp");
  wanted.warn = as_warning_sink(warn);
  wanted.passed_over = [tell = wanted.warn](const Error& error) { tell(error.what()); };
  archive.write(wanted, {"", sources, as_progress_sink(progress), people, together});
}

/// `remote` takes a task, and a function that says whether to stop waiting. It returns the answer, or a str that says
/// why there is none.
RemoteScanner as_remote_scanner(const py::object& remote) {
  if (remote.is_none()) return {};
  return [&remote](const std::string& task, const ProgressSink& progress) {
    const py::gil_scoped_acquire held;
    std::exception_ptr stop;
    const py::object answer = remote(py::bytes(task), py::cpp_function([&] {
                                       try {
                                         progress(0);
                                       } catch (const Error&) {
                                         stop = std::current_exception();
                                       }
                                       return stop != nullptr;
                                     }));
    if (stop) std::rethrow_exception(stop);
    if (py::isinstance<py::str>(answer)) throw Error(Errc::io, answer.cast<std::string>());
    return answer.cast<std::string>();
  };
}

}  // namespace

void bind_archive(py::module_& module) {
  py::class_<ScanSettings>(module, "ScanSettings")
      .def(py::init([](bool fast, double from, double to, double fps, std::optional<float> min_face, bool for_hiding) {
        const ScanSettings settings{fast ? Preset::fast : Preset::full, from, to, fps, min_face, for_hiding};
        settings.check();
        return settings;
      }));

  module.def("scan_task", [](const Models& models, const std::string& task) {
    const py::object none = py::none();
    return py::bytes(released([&] { return scan_task(models, task, as_progress_sink(none)); }));
  });

  py::class_<Archive>(module, "Archive")
      .def(py::init<const fs::path&, const Gallery&, const NamingOptions&>())
      .def_static("temporary",
                  [](const Gallery& gallery, const NamingOptions& naming, bool keep_crops) {
                    return Archive::temporary(gallery, naming, {.keep_crops = keep_crops});
                  })
      .def("add",
           [](Archive& archive, const Paths& paths, const ScanSettings& settings, bool refresh, int threads,
              const py::object& progress, const py::object& remote) {
             const AddOptions options{settings, refresh, threads, as_progress_sink(progress),
                                      as_remote_scanner(remote)};
             return result_tuple(released([&] { return archive.add(paths, options); }));
           })
      .def("refresh",
           [](Archive& archive, int threads, const py::object& progress) {
             return result_tuple(released([&] { return archive.refresh(threads, as_progress_sink(progress)); }));
           })
      .def("count_older", &Archive::count_older, WithoutGil())
      .def("appearances",
           [](Archive& archive, const People& people, bool together, const Paths& files, size_t offset, Limit limit,
              const py::object& progress) {
             return rows_of(released([&] {
               return archive.appearances({"", files, as_progress_sink(progress), people, together},
                                          page_of(offset, limit));
             }));
           })
      .def("summary",
           [](Archive& archive, const People& people, bool together, const Paths& files) {
             const Query query{"", files, {}, people, together};
             return as_list(released([&] { return archive.findings(query).subjects; }), [](const Subject& it) {
               return py::make_tuple(as_text(it.label()), it.seconds, it.files - it.photos, it.photos);
             });
           })
      .def("strangers",
           [](Archive& archive, size_t offset, Limit limit) {
             return as_list(released([&] { return archive.strangers(page_of(offset, limit)); }), [](const Subject& it) {
               return py::make_tuple(it.unknown, it.seconds, it.files, it.best_track, it.is_recognisable);
             });
           })
      .def("suggestions",
           [](Archive& archive, size_t offset, Limit limit) {
             return as_list(released([&] { return archive.suggestions(page_of(offset, limit)); }),
                            [](const Suggestion& it) {
                              return py::make_tuple(it.unknown, it.name, unless_zero(it.other_unknown), it.score,
                                                    it.track, unless_zero(it.other_track));
                            });
           })
      .def("merge", &Archive::merge, WithoutGil())
      .def("find", find_embedding)
      .def("picture",
           [](Archive& archive, int64_t track) { return py::bytes(released([&] { return archive.picture(track); })); })
      .def("write", write_files, WithoutGil())
      .def(
          "enroll",
          [](Archive& archive, const std::string& name, int64_t unknown, bool crops, const py::function& warn) {
            return archive.enroll(name, unknown, {crops, as_warning_sink(warn)}).added;
          },
          WithoutGil())
      .def("reject", &Archive::reject, WithoutGil())
      .def("confirm", &Archive::confirm, WithoutGil())
      .def(
          "forget",
          [](Archive& archive, const std::string& name, std::optional<float> threshold, bool only_count,
             const py::object& progress) {
            return (archive.*(only_count ? &Archive::count_to_forget : &Archive::forget))(name, threshold,
                                                                                          as_progress_sink(progress));
          },
          WithoutGil());
}

}  // namespace l1face::python
