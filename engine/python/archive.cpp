#include <l1face/archive.h>

#include "engine/python/results.h"

namespace l1face::python {
namespace {

using Paths = std::vector<fs::path>;
using People = std::vector<std::string>;
using Remote = Hinted<"collections.abc.Callable[[bytes, collections.abc.Callable[[], bool]], bytes | str] | None">;
auto find_embedding(Archive& archive, const ArrayLike& row, const py::bytes& label, std::optional<float> threshold,
                    float false_alarm, const Progress& progress, const Warn& warn) {
  const Array<const float> embedding = as_reals(row, "the embedding");
  const FindOptions options{threshold, false_alarm, as_warning_sink(warn), as_progress_sink(progress)};
  const std::string name = label;
  return as_results(released([&] { return appearances_of(archive.find(embedding.values, name, options)); }));
}

void write_files(Archive& archive, const std::map<std::string, fs::path>& files, const ScanSettings& settings,
                 const People& people, bool together, const Paths& sources, const Progress& progress,
                 const Warn& warn) {
  const auto file = [&](const char* kind) { return files.contains(kind) ? files.at(kind) : fs::path(); };
  ReportFiles wanted{file("csv"), file("json_lines"), file("subtitles"), file("page")};
  if (files.contains("video")) wanted.video = {sources.at(0), file("video"), settings, 0, as_warning_sink(warn)};
  if (files.contains("blurred")) wanted.blurred = {file("blurred"), settings};
  wanted.reel = file("reel");
  wanted.edl = file("edl");
  wanted.originals = file("originals");
  wanted.xmp = files.contains("xmp");
  wanted.warn = as_warning_sink(warn);
  wanted.passed_over = [tell = wanted.warn](const Error& error) { tell(error.what()); };
  archive.write(wanted, {"", sources, as_progress_sink(progress), people, together});
}

/// `remote` takes a task, and a function that says whether to stop waiting. It returns the answer, or a str that says
/// why there is none.
RemoteScanner as_remote_scanner(const Remote& remote) {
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

  py::class_<Page>(module, "Page").def(py::init([](int64_t offset, std::optional<int64_t> limit) {
    if (offset < 0 || limit.value_or(0) < 0) throw py::value_error("offset and limit cannot be negative");
    return Page{static_cast<size_t>(offset), limit ? static_cast<size_t>(*limit) : Page().limit};
  }));

  module.def("scan_task", [](const Models& models, const py::bytes& bytes) {
    const std::string task = bytes;
    const Progress none(py::none{});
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
              const Progress& progress, const Remote& remote) {
             const AddOptions options{settings, refresh, threads, as_progress_sink(progress),
                                      as_remote_scanner(remote)};
             return as_result(released([&] { return archive.add(paths, options); }));
           })
      .def("refresh",
           [](Archive& archive, int threads, const Progress& progress) {
             return as_result(released([&] { return archive.refresh(threads, as_progress_sink(progress)); }));
           })
      .def(
          "count_older", [](Archive& archive) { return archive.count_older(raise_pending_signals); }, WithoutGil())
      .def("prune", &Archive::prune, WithoutGil())
      .def("erasures", [](Archive& archive) { return as_results(released([&] { return archive.erasures(); })); })
      .def("lift", &Archive::lift, WithoutGil())
      .def("appearances",
           [](Archive& archive, const People& people, bool together, bool maybe, const Paths& files, const Page& page,
              const Progress& progress) {
             return as_results(released([&] {
               return archive.appearances({"", files, as_progress_sink(progress), people, together, maybe}, page);
             }));
           })
      .def("summary",
           [](Archive& archive, const People& people, bool together, const Paths& files) {
             const Query query{"", files, {}, people, together};
             return as_list(released([&] { return archive.findings(query).subjects; }), as_screen_time);
           })
      .def("strangers",
           [](Archive& archive, const Page& page) {
             return as_list(released([&] { return archive.strangers(page); }), as_stranger);
           })
      .def("suggestions",
           [](Archive& archive, const Page& page) {
             return as_results(released([&] { return archive.suggestions(page); }));
           })
      .def("merge", &Archive::merge, WithoutGil())
      .def("find", find_embedding)
      .def("picture",
           [](Archive& archive, int64_t track) { return py::bytes(released([&] { return archive.picture(track); })); })
      .def("write", write_files, WithoutGil())
      .def("enroll",
           [](Archive& archive, const std::string& name, int64_t unknown, bool crops, const Warn& warn) {
             return as_result(released([&] { return archive.enroll(name, unknown, {crops, as_warning_sink(warn)}); }));
           })
      .def("reject", &Archive::reject, WithoutGil())
      .def("confirm", &Archive::confirm, WithoutGil())
      .def(
          "forget",
          [](Archive& archive, const std::string& name, std::optional<float> threshold, bool only_count,
             const Progress& progress) {
            return (archive.*(only_count ? &Archive::count_to_forget : &Archive::forget))(name, threshold,
                                                                                          as_progress_sink(progress));
          },
          WithoutGil());
}

}  // namespace l1face::python
