#include "engine/jobs/people/exchange_people.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/core/files.h"
#include "engine/gallery/name_list.h"
#include "engine/jobs/results/npy.h"
#include "engine/jobs/results/outputs.h"
#include "engine/jobs/stored_faces.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

constexpr unsigned kOwnerOnly = 0600;

std::string_view bytes_of(std::span<const float> vector) {
  return {reinterpret_cast<const char*>(vector.data()), vector.size_bytes()};
}

double length_of(std::span<const double> vector) {
  return std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0));
}

/// SQLite would take a file with its journal's name for one, and delete it.
void require_free(const fs::path& output, const GalleryFile& gallery) {
  const fs::path journal = fs::canonical(gallery.file()) += "-journal";
  refuse_to_overwrite(output, std::array{gallery.file(), journal});
  if (std::error_code ignored; fs::exists(fs::symlink_status(output, ignored))) {
    throw file_error(Errc::io, output, "exists already; remove it, or choose another name");
  }
}

GalleryFile::Feed templates_of(const GalleryFile& gallery, const Checkpoint& checkpoint) {
  return [&](const GalleryFile::Visitor& add) {
    gallery.for_each_template([&](const std::string& name, const Template& face) {
      checkpoint();
      add(name, face);
    });
  };
}

/// A failure leaves no empty gallery behind, which would be tied to `embedder`.
Additions add_to(const fs::path& gallery_file, const EmbedderId& embedder, const GalleryFile::Feed& feed) {
  if (!GalleryFile::open(gallery_file)) return GalleryFile::create(gallery_file, embedder, feed);
  return GalleryFile::open_or_create(gallery_file, embedder).add_all(feed);
}

}  // namespace

size_t export_gallery(const GalleryFile& gallery, const fs::path& file, const Checkpoint& checkpoint) {
  require_free(file, gallery);
  gallery.check();
  return GalleryFile::create(file, gallery.embedder(), templates_of(gallery, checkpoint)).added;
}

size_t export_vectors(const GalleryFile& gallery, const fs::path& npy_file, const fs::path& names_file,
                      const Checkpoint& checkpoint) {
  require_free(npy_file, gallery);
  require_free(names_file, gallery);
  refuse_to_overwrite(names_file, std::array{npy_file});
  AtomicFile npy(npy_file, kOwnerOnly);
  AtomicFile list(names_file, kOwnerOnly);
  std::string values;
  std::string names;
  size_t rows = 0;
  templates_of(gallery, checkpoint)([&](const std::string& name, const Template& face) {
    values += bytes_of(face.vector);
    names += name + '\n';
    ++rows;
  });
  npy.write(npy_header(rows, gallery.embedder().dim));
  npy.write(values);
  list.write(names);
  npy.commit();
  list.commit();
  return rows;
}

Additions import_gallery(const fs::path& gallery_file, const fs::path& file, const Checkpoint& checkpoint) {
  require_file(file);
  if (std::error_code ignored; fs::equivalent(file, gallery_file, ignored)) {
    throw file_error(Errc::invalid_argument, file, "is the gallery itself");
  }
  const GalleryFile exported = GalleryFile::open(file).value();
  if (const std::optional<GalleryFile> gallery = GalleryFile::open(gallery_file);
      gallery && gallery->embedder().sha256 != exported.embedder().sha256) {
    throw file_error(Errc::wrong_model, file,
                     fmt::format("was made with the pack {}, and the gallery with {}; give a copy of it to `l1face "
                                 "people migrate --gallery COPY --pack PACK`, and import that",
                                 exported.embedder().name, gallery->embedder().name));
  }
  exported.check();
  return add_to(gallery_file, exported.embedder(), templates_of(exported, checkpoint));
}

Additions import_vectors(const fs::path& gallery_file, const EmbedderId& embedder, const NpyMatrix& vectors,
                         const fs::path& names_file, const WarningSink& warn, const Checkpoint& checkpoint) {
  if (vectors.columns() != embedder.dim) {
    throw file_error(Errc::dimension_mismatch, vectors.file(),
                     fmt::format("its rows have {} values, but the vectors of the pack {} have {}", vectors.columns(),
                                 embedder.name, embedder.dim));
  }
  const std::vector<std::string> names = read_name_list(names_file);
  if (names.size() != vectors.rows()) {
    throw file_error(Errc::bad_format, names_file,
                     fmt::format("needs a name a line for each row of {}, which makes {}, but has {}",
                                 vectors.file().string(), vectors.rows(), names.size()));
  }
  return add_to(gallery_file, embedder, [&](const GalleryFile::Visitor& add) {
    size_t usable = 0;
    for (size_t i = 0; i < names.size(); ++i) {
      checkpoint();
      const auto about_row = [&](std::string_view fault) {
        return file_error(Errc::bad_format, vectors.file(), fmt::format("vector {} ({}) {}", i + 1, names[i], fault));
      };
      const std::vector<double> row = vectors.row(i);
      const double length = length_of(row);
      if (!std::isfinite(length)) throw about_row("has values that are not finite");
      if (length == 0) {
        if (warn) warn(about_row("is all zeros, and is left out").what());
        continue;
      }
      Template face{std::vector<float>(row.size())};
      std::ranges::transform(row, face.vector.begin(),
                             [&](double value) { return static_cast<float>(value / length); });
      face.source = source_of(face.vector);
      add(names[i], face);
      ++usable;
    }
    if (usable == 0) throw file_error(Errc::bad_format, vectors.file(), "it holds nothing but zeros");
  });
}

bool look_like_dlib_encodings(const NpyMatrix& vectors) {
  if (vectors.columns() != 128) return false;
  size_t alike = 0;
  for (size_t i = 0; i < vectors.rows(); ++i) {
    const double length = length_of(vectors.row(i));
    if (length > 1.05 && length < 1.9) ++alike;
  }
  return 2 * alike > vectors.rows();
}

}  // namespace l1face
