#include "engine/people/exchange_people.h"

#include <fmt/format.h>
#include <l1face/npy.h>
#include <l1face/outputs.h>
#include <l1face/upkeep.h>

#include <cmath>

#include "engine/core/files.h"
#include "engine/core/progress.h"
#include "engine/core/vectors.h"
#include "engine/enrolment/stored_faces.h"
#include "engine/gallery/name_list.h"
#include "engine/storage/npy_forms.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

/// Whether these are of the size and length that dlib's network gives. SFace's have 128 values too, but are longer.
bool look_like_dlib_encodings(const NpyMatrix& vectors) {
  if (vectors.columns() != 128) return false;
  size_t alike = 0;
  for (size_t i = 0; i < vectors.rows(); ++i) {
    const double length = length_of(vectors.row(i));
    if (length > 1.05 && length < 1.9) ++alike;
  }
  return 2 * alike > vectors.rows();
}

void refuse_foreign(const NpyMatrix& vectors, std::string_view pack) {
  if (pack == "sface" && look_like_dlib_encodings(vectors)) {
    throw Error(
        Errc::wrong_model, vectors.file(),
        "these look like face_recognition's encodings, so choose the pack dlib; if they are SFace's, scale them to "
        "length 1");
  }
}

Error exists_already(const fs::path& output) {
  return {Errc::io, output, "exists already; remove it, or choose another name"};
}

/// SQLite would take a file with its journal's name for one, and delete it.
void require_free(const fs::path& output, const GalleryDatabase& gallery) {
  const fs::path journal = fs::weakly_canonical(gallery.file()) += "-journal";
  refuse_to_overwrite(output, std::array{gallery.file(), journal});
  if (std::error_code ignored; fs::exists(fs::symlink_status(output, ignored))) throw exists_already(output);
}

GalleryDatabase::Feed templates_of(const GalleryDatabase& gallery, const ProgressSink& progress) {
  return [&](const GalleryDatabase::Visitor& add) {
    Steps step(progress, gallery.template_count());
    gallery.for_each_template([&](const std::string& name, const Template& face) {
      step();
      add(name, face);
    });
  };
}

}  // namespace

size_t export_gallery(const GalleryDatabase& gallery, const fs::path& file, const ProgressSink& progress) {
  require_free(file, gallery);
  gallery.check();
  const auto written =
      GalleryDatabase::create_if_absent(file, gallery.embedder(), templates_of(gallery, progress), &gallery);
  if (!written) throw exists_already(file);
  return written->added;
}

size_t export_vectors(const GalleryDatabase& gallery, const fs::path& npy_file, const fs::path& names_file,
                      const ProgressSink& progress) {
  require_free(npy_file, gallery);
  require_free(names_file, gallery);
  refuse_to_overwrite(names_file, std::array{npy_file});
  AtomicFile npy(npy_file, AtomicFile::kOwnerOnly);
  AtomicFile list(names_file, AtomicFile::kOwnerOnly);
  std::string values;
  std::string names;
  size_t rows = 0;
  templates_of(gallery, progress)([&](const std::string& name, const Template& face) {
    values += npy_row(face.vector);
    names += name + '\n';
    ++rows;
  });
  npy.write(lasting_npy_header(rows, gallery.embedder().dim));
  npy.write(values);
  list.write(names);
  npy.commit();
  list.commit();
  return rows;
}

Additions import_gallery(WatchedGallery& gallery, const fs::path& file, const ProgressSink& progress) {
  require_file(file);
  if (std::error_code ignored; fs::equivalent(file, gallery.path(), ignored)) {
    throw Error(Errc::invalid_argument, file, "is the gallery itself");
  }
  const GalleryDatabase exported = GalleryDatabase::open(file, sqlite::Access::read).value();
  gallery.read([&](const GalleryDatabase& own) {
    if (own.embedder().sha256 == exported.embedder().sha256 || own.template_count() == 0) return;
    throw Error(Errc::wrong_model, file,
                fmt::format("was made with the pack {}, and the gallery with {}; migrate a copy of it, and import that",
                            exported.embedder().name, own.embedder().name));
  });
  exported.check();
  return gallery.add(exported.embedder(), templates_of(exported, progress), &exported);
}

void check_vectors(const std::filesystem::path& npy_file, std::string_view pack) {
  refuse_foreign(NpyMatrix(npy_file), pack);
}

Additions import_vectors(WatchedGallery& gallery, const EmbedderId& embedder, const NpyMatrix& vectors,
                         const fs::path& names_file, const WarningSink& warn, const ProgressSink& progress) {
  if (vectors.columns() != embedder.dim) {
    throw Error(Errc::dimension_mismatch, vectors.file(),
                fmt::format("its rows have {} values, but the vectors of the pack {} have {}", vectors.columns(),
                            embedder.name, embedder.dim));
  }
  refuse_foreign(vectors, embedder.name);
  const std::vector<std::string> names = read_name_list(names_file);
  if (names.size() != vectors.rows()) {
    throw Error(Errc::bad_format, names_file,
                fmt::format("needs a name a line for each row of {}, which makes {}, but has {}",
                            vectors.file().string(), vectors.rows(), names.size()));
  }
  return gallery.add(embedder, [&](const GalleryDatabase::Visitor& add) {
    Steps step(progress, names.size());
    size_t usable = 0;
    for (size_t i = 0; i < names.size(); ++i) {
      step();
      const auto about_row = [&](std::string_view fault) {
        return Error(Errc::bad_format, vectors.file(), fmt::format("vector {} ({}) {}", i + 1, names[i], fault));
      };
      const std::vector<double> row = vectors.row(i);
      const double length = length_of(row);
      if (!std::isfinite(length)) throw about_row("has values that are not finite");
      if (length == 0) {
        if (warn) warn(about_row("is all zeros, and is left out").what());
        continue;
      }
      add(names[i], template_from(unit_vector(row)));
      ++usable;
    }
    if (usable == 0) throw Error(Errc::bad_format, vectors.file(), "it holds nothing but zeros");
  });
}

}  // namespace l1face
