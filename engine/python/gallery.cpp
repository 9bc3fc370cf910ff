#include <l1face/gallery.h>

#include "engine/python/conversions.h"

namespace l1face::python {
namespace {

py::tuple as_pair(const Additions& additions) { return py::make_tuple(additions.added, additions.repeated); }

py::dict people_of(const GalleryFile& gallery) {
  py::dict people;
  for (const Person& person : released([&] { return gallery.people(); }))
    people[py::str(person.name)] = person.templates;
  return people;
}

py::list templates_of(const GalleryFile& gallery, const std::string& name) {
  return as_list(released([&] { return gallery.templates(name); }), [](const PersonTemplate& face) {
    return py::make_tuple(face.id, face.source, as_numpy(face.vector, {std::ssize(face.vector)}), py::bytes(face.jpeg));
  });
}

void bind_gallery_file(py::module_& module) {
  py::class_<GalleryFile>(module, "GalleryFile")
      .def(py::init([](const fs::path& file) { return released([&] { return GalleryFile(file); }); }))
      .def_static("default_file", &GalleryFile::default_file)
      .def("pack", &GalleryFile::pack, WithoutGil())
      .def("people", people_of)
      .def("templates", templates_of)
      .def("rename", &GalleryFile::rename, WithoutGil())
      .def("merge", &GalleryFile::merge, WithoutGil())
      .def("forget", &GalleryFile::forget, WithoutGil())
      .def("remove_template", &GalleryFile::remove_template, WithoutGil())
      .def("compact", &GalleryFile::compact, WithoutGil())
      .def(
          "check",
          [](const GalleryFile& gallery, const py::object& progress) {
            return gallery.check(as_progress_sink(progress));
          },
          WithoutGil())
      .def(
          "export_to",
          [](const GalleryFile& gallery, const fs::path& file, const std::optional<fs::path>& names,
             const py::object& progress) {
            return names ? gallery.export_vectors(file, *names, as_progress_sink(progress))
                         : gallery.export_to(file, as_progress_sink(progress));
          },
          WithoutGil())
      .def("import_from", [](GalleryFile& gallery, const fs::path& file, const py::object& progress) {
        return as_pair(released([&] { return gallery.import_from(file, as_progress_sink(progress)); }));
      });
  module.def(
      "migrate",
      [](const fs::path& file, const Models& models, bool drop_cropless, int threads, const py::object& progress) {
        return migrate(file, models, {drop_cropless, threads, as_progress_sink(progress)});
      },
      WithoutGil());
}

template <class Source>
size_t enroll_one(Gallery& gallery, const std::string& name, const Source& source, bool crops,
                  const py::function& warn) {
  return released([&] { return gallery.enroll(name, source, {crops, as_warning_sink(warn), raise_pending_signals}); });
}

py::list enroll_folder(Gallery& gallery, const fs::path& folder, bool from_tags, bool crops, int threads,
                       const py::object& progress, const py::function& warn) {
  const EnrollOptions options{crops, as_warning_sink(warn), as_progress_sink(progress), threads};
  const ErrorSink passed_over = [&](const Error& error) { options.warn(error.what()); };
  const auto people = [&] { return from_tags ? people_tagged_in({folder}, passed_over) : people_in(folder); };
  return as_list(released([&] { return gallery.enroll(people(), options); }),
                 [](const Enrolment& done) { return as_tuple(done); });
}

py::list search_people(const Gallery& gallery, const py::object& rows, size_t k, const NamingOptions& naming) {
  const Array<const float> vectors = as_rows(rows, gallery.models().dim(), "vectors");
  return as_list(
      released([&] { return gallery.search(vectors.values, k, naming); }), [](const std::vector<NamedMatch>& row) {
        return as_list(row,
                       [](const NamedMatch& match) { return py::make_tuple(match.name, match.score, match.matched); });
      });
}

py::tuple doubts_about(const Gallery& gallery, const py::object& progress) {
  const Doubts doubts = released([&] { return gallery.find_doubts(as_progress_sink(progress)); });
  return py::make_tuple(
      as_list(doubts.lookalikes, [](const Lookalikes& it) { return py::make_tuple(it.first, it.second, it.cosine); }),
      as_list(doubts.strays, [](const Stray& it) { return py::make_tuple(it.name, it.id, it.cosine); }));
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
      .def("enroll_picture",
           [](Gallery& gallery, const std::string& name, const py::tuple& picture, bool crops,
              const py::function& warn) { return enroll_one(gallery, name, view_of(picture), crops, warn); })
      .def("enroll_folder", enroll_folder)
      .def("add",
           [](Gallery& gallery, const std::vector<std::string>& names, const py::object& rows) {
             const Array<const float> vectors = as_rows(rows, gallery.models().dim(), "vectors");
             return released([&] { return gallery.add(names, vectors.values); });
           })
      .def("import_vectors",
           [](Gallery& gallery, const fs::path& file, const fs::path& names, const py::object& progress,
              const py::function& warn) {
             return as_pair(released([&] {
               return gallery.import_vectors(file, names, as_warning_sink(warn), as_progress_sink(progress));
             }));
           })
      .def("vectors",
           [](const Gallery& gallery) {
             const NamedVectors all = released([&] { return gallery.vectors(); });
             return py::make_tuple(all.names, as_rows_of(all.vectors, gallery.models().dim()));
           })
      .def("search", search_people)
      .def("find_doubts", doubts_about)
      .def(
          "try_int8",
          [](const Gallery& gallery, const std::vector<fs::path>& photos) { return gallery.try_int8(photos); },
          WithoutGil())
      .def("threshold", &Gallery::threshold, WithoutGil())
      .def("refresh", &Gallery::refresh, WithoutGil());
}

}  // namespace l1face::python
