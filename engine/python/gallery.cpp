#include <l1face/gallery.h>

#include "engine/python/results.h"

namespace l1face::python {
namespace {

auto people_of(const GalleryFile& gallery) {
  py::typing::Dict<py::str, size_t> people;
  for (const Person& person : released([&] { return gallery.people(); }))
    people[py::str(person.name)] = person.templates;
  return people;
}

auto templates_of(const GalleryFile& gallery, const std::string& name) {
  return as_results(released([&] { return gallery.templates(name); }));
}

auto forget(GalleryFile& gallery, const std::string& name, std::optional<float> threshold, bool only_count,
            const Progress& progress) {
  const ForgetOptions options{threshold, as_progress_sink(progress)};
  return as_result(
      released([&] { return only_count ? gallery.count_to_forget(name, options) : gallery.forget(name, options); }));
}

auto back_up(const GalleryFile& gallery, const fs::path& folder, const Progress& progress) {
  return as_results(released([&] { return gallery.back_up(folder, as_progress_sink(progress)); }));
}

size_t migrate_file(const fs::path& file, const Models& models, bool drop_cropless, int threads,
                    const std::vector<fs::path>& indexes, const std::vector<fs::path>& histories,
                    const Progress& progress, const Warn& warn) {
  const auto report = [tell = as_error_sink(warn)](const StoreReport& store) {
    if (store.problem) tell(*store.problem);
  };
  return migrate(file, models, {drop_cropless, threads, as_progress_sink(progress), indexes, histories, report});
}

void bind_gallery_file(py::module_& module) {
  py::class_<GalleryFile>(module, "GalleryFile")
      .def(py::init([](const fs::path& file) { return released([&] { return GalleryFile(file); }); }))
      .def_static("default_file", &GalleryFile::default_file)
      .def("file", [](const GalleryFile& gallery) { return as_path(gallery.file()); })
      .def("pack", &GalleryFile::pack, WithoutGil())
      .def("people", people_of)
      .def("templates", templates_of)
      .def("rename", &GalleryFile::rename, WithoutGil())
      .def("merge", &GalleryFile::merge, WithoutGil())
      .def("forget", forget)
      .def("back_up", back_up)
      .def("remove_template", &GalleryFile::remove_template, WithoutGil())
      .def("compact", &GalleryFile::compact, WithoutGil())
      .def(
          "check",
          [](const GalleryFile& gallery, const Progress& progress) {
            return gallery.check(as_progress_sink(progress));
          },
          WithoutGil())
      .def(
          "export_to",
          [](const GalleryFile& gallery, const fs::path& file, const std::optional<fs::path>& names,
             const Progress& progress) {
            return names ? gallery.export_vectors(file, *names, as_progress_sink(progress))
                         : gallery.export_to(file, as_progress_sink(progress));
          },
          WithoutGil())
      .def("import_from", [](GalleryFile& gallery, const fs::path& file, const Progress& progress) {
        return released([&] { return gallery.import_from(file, as_progress_sink(progress)).added; });
      });
  module.def("migrate", migrate_file, WithoutGil());
}

template <class Source>
auto enroll_one(Gallery& gallery, const std::string& name, const Source& source, bool crops, const Warn& warn) {
  Enrolment done;
  const EnrollOptions options{crops, as_warning_sink(warn), raise_pending_signals, 0,
                              [&](const Enrolment& it) { done = it; }};
  released([&] { return gallery.enroll(name, source, options); });
  return as_result(done);
}

template <class Source>
auto verify_one(const Gallery& gallery, const std::string& name, const Source& source, const NamingOptions& naming) {
  return as_result(released([&] { return gallery.verify(name, source, naming); }));
}

auto enroll_folder(Gallery& gallery, const fs::path& folder, bool from_tags, bool crops, int threads,
                   const Progress& progress, const Warn& warn) {
  const EnrollOptions options{crops, as_warning_sink(warn), as_progress_sink(progress), threads};
  const ErrorSink passed_over = [&](const Error& error) { options.warn(error.what()); };
  const auto people = [&] { return from_tags ? people_tagged_in({folder}, passed_over) : people_in(folder); };
  return as_results(released([&] { return gallery.enroll(people(), options); }));
}

/// Where there are fewer than `k` people, the rest has no name and scores minus infinity.
Hinted<"l1face._results.Matches"> search_people(const Gallery& gallery, const ArrayLike& rows, size_t k,
                                                const NamingOptions& naming) {
  const Array<const float> vectors = as_rows(rows, gallery.models().dim(), "vectors");
  const auto found = released([&] { return gallery.search(vectors.values, k, naming); });
  const auto scores = new_array<float>({std::ssize(found), static_cast<Py_ssize_t>(k)});
  const auto matched = new_array<uint8_t>({std::ssize(found), static_cast<Py_ssize_t>(k)});
  py::list names;
  for (size_t cell = 0; const std::vector<NamedMatch>& matches : found) {
    py::list row;
    for (size_t place = 0; place < k; ++place, ++cell) {
      const bool is_filled = place < matches.size();
      row.append(is_filled ? py::object(as_text(matches[place].name)) : py::none());
      scores.values[cell] = is_filled ? matches[place].score : -std::numeric_limits<float>::infinity();
      matched.values[cell] = is_filled && matches[place].matched ? 1 : 0;
    }
    names.append(row);
  }
  return py::module_::import("l1face._results").attr("Matches")(names, scores.object, matched.object.attr("view")("?"));
}

auto doubts_about(const Gallery& gallery, const Progress& progress) {
  return as_result(released([&] { return gallery.find_doubts(as_progress_sink(progress)); }));
}

}  // namespace

void bind_gallery(py::module_& module) {
  module.attr("DEFAULT_FALSE_ALARM") = as_decimal(kDefaultFalseAlarm);
  py::class_<NamingOptions>(module, "Naming")
      .def(py::init([](float false_alarm, std::optional<float> threshold, bool fast) {
        const NamingOptions naming{false_alarm, threshold, fast ? SearchMode::fast : SearchMode::exact};
        naming.check();
        return naming;
      }));
  bind_gallery_file(module);
  py::class_<Gallery, GalleryFile>(module, "Gallery")
      .def(py::init(
          [](const fs::path& file, const Models& models) { return released([&] { return Gallery(file, models); }); }))
      .def_static("in_memory", &Gallery::in_memory)
      .def("enroll_file", enroll_one<fs::path>)
      .def("enroll_picture", [](Gallery& gallery, const std::string& name, const py::tuple& picture, bool crops,
                                const Warn& warn) { return enroll_one(gallery, name, view_of(picture), crops, warn); })
      .def("verify_file", verify_one<fs::path>)
      .def("verify_picture",
           [](const Gallery& gallery, const std::string& name, const py::tuple& picture, const NamingOptions& naming) {
             return verify_one(gallery, name, view_of(picture), naming);
           })
      .def("enroll_folder", enroll_folder)
      .def("add",
           [](Gallery& gallery, const std::vector<std::string>& names, const ArrayLike& rows) {
             const Array<const float> vectors = as_rows(rows, gallery.models().dim(), "vectors");
             return released([&] { return gallery.add(names, vectors.values); });
           })
      .def("import_vectors",
           [](Gallery& gallery, const fs::path& file, const fs::path& names, const Progress& progress,
              const Warn& warn) {
             return released([&] {
               return gallery.import_vectors(file, names, as_warning_sink(warn), as_progress_sink(progress)).added;
             });
           })
      .def("vectors",
           [](const Gallery& gallery) {
             const NamedVectors all = released([&] { return gallery.vectors(); });
             return std::pair(all.names, as_rows_of(all.vectors, gallery.models().dim()));
           })
      .def("search", search_people)
      .def("find_doubts", doubts_about)
      .def("try_int8", try_int8<Gallery>)
      .def("threshold", &Gallery::threshold, WithoutGil())
      .def("refresh", &Gallery::refresh, WithoutGil());
}

}  // namespace l1face::python
