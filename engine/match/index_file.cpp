#include "engine/match/index_file.h"

#include <l1face/index.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "engine/match/checksum.h"
#include "simd/dispatch.h"

namespace l1face::match {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::array kMagic{'l', '1', 'f', 'i', 'n', 'd', 'e', 'x'};
constexpr uint32_t kVersion = 2;
/// What has been read is checked while it is in L2.
constexpr size_t kPieceBytes = size_t{256} << 10;

struct Header {
  std::array<char, 8> magic;
  uint32_t version;
  uint32_t dim;
  uint64_t count;
};

struct CodesHeader {
  uint64_t layout;
  uint64_t bytes;
};

template <class Values>
std::string_view chars_of(const Values& values) {
  const std::span bytes = std::as_bytes(std::span(values));
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

void require_fitting_size(bool fits) {
  if (!fits) throw Error(Errc::bad_format, "the index is cut short or damaged: its size does not fit its header");
}

void require_sound(bool is_sound) {
  if (!is_sound) throw Error(Errc::bad_format, "the index is damaged: its contents fail their check");
}

bool is_sound(const Store& store, size_t face) {
  const float* vector = store.vector(face);
  return store.id(face) != Index::kNoId && std::abs(store.kernels().dot(vector, vector, store.width()) - 1) < 1e-5F;
}

}  // namespace

class IndexFile::Reader {
 public:
  Reader(const Source& source, uintmax_t size, const Header& header)
      : source_(source), left_(size - sizeof header - sizeof(uint64_t)), checksum_(header.version) {
    checksum_.extend(chars_of(std::span(&header, 1)));
  }

  /// Before the checksum.
  uintmax_t left() const { return left_; }

  template <class Values>
  void read(Values&& values) {
    std::span<std::byte> bytes = std::as_writable_bytes(std::span(values));
    require_fitting_size(bytes.size() <= left_);
    left_ -= bytes.size();
    while (!bytes.empty()) {
      const std::span piece(reinterpret_cast<char*>(bytes.data()), std::min(kPieceBytes, bytes.size()));
      source_(piece);
      checksum_.extend(chars_of(piece));
      bytes = bytes.subspan(piece.size());
    }
  }

  template <class Value>
  Value next() {
    Value value{};
    read(std::span(&value, 1));
    return value;
  }

  void finish() {
    require_fitting_size(left_ == 0);
    std::array<char, sizeof(uint64_t)> stored{};
    source_(stored);
    require_sound(std::bit_cast<uint64_t>(stored) == checksum_.value());
  }

 private:
  const Source& source_;
  uintmax_t left_;
  Checksum checksum_;
};

void IndexFile::write_codes(const Store& store, const Sink& sink) {
  const Fit fit = store.basis().fit();
  for (const std::string_view part :
       {chars_of(store.sum_), chars_of(fit.centre), chars_of(fit.variances), chars_of(fit.directions)})
    sink(part);
  Codes::each_part(
      store.codes(), [&](const auto& array) { sink(chars_of(array.bytes(store.size()))); },
      [&](float number) { sink(chars_of(std::array<double, 1>{number})); });
}

// The checksum guards against damage. These checks keep a file that was made to pass it from causing worse than wrong
// results.
void IndexFile::read_codes(Reader& reader, Store& store) {
  const auto read_within = [&](auto&& values, double lowest, double highest) {
    reader.read(values);
    require_sound(std::ranges::all_of(values, [&](double value) { return value >= lowest && value <= highest; }));
  };
  Fit fit = Fit::settled(store.width());
  const auto faces = static_cast<double>(store.size());
  read_within(store.sum_, -2 * faces, 2 * faces);
  read_within(fit.centre, -2, 2);
  read_within(fit.variances, 0, 4);
  read_within(fit.directions, -2, 2);
  store.codes_ = std::make_unique<Codes>(store.kernels_, std::move(fit));
  store.codes_->reserve(store.size());
  Codes::each_part(
      *store.codes_, [&](auto& array) { reader.read(array.bytes(store.size())); },
      [&](float& number) {
        std::array<double, 1> stored{};
        read_within(stored, 0, 1e4);
        number = static_cast<float>(stored[0]);
      });
  store.fitted_size_ = store.size();
}

void IndexFile::write(const Store& store, const Sink& sink) {
  Checksum checksum(kVersion);
  const Sink put = [&](std::string_view bytes) {
    checksum.extend(bytes);
    sink(bytes);
  };
  // A small gallery is encoded in no time, and its centre can be the very face of someone who has been removed.
  const bool keeps_codes = store.fitted_size_ >= kSettledSize;
  CodesHeader codes{};
  if (keeps_codes) {
    codes.layout = kCodeLayout;
    write_codes(store, [&](std::string_view bytes) { codes.bytes += bytes.size(); });
  }
  put(chars_of(std::array{Header{kMagic, kVersion, static_cast<uint32_t>(store.dim()), store.size()}}));
  put(chars_of(std::array{codes}));
  put(chars_of(store.ids()));
  put(chars_of(store.vectors_.bytes(store.size())));
  if (keeps_codes) write_codes(store, put);
  sink(chars_of(std::array{checksum.value()}));
}

void IndexFile::read_version_1(Reader& reader, Store& store, size_t count) {
  const size_t record = sizeof(int64_t) + store.dim() * sizeof(float);
  require_fitting_size(reader.left() % record == 0 && reader.left() / record == count);
  store.reserve(count);
  for (size_t face = 0; face < count; ++face) {
    *store.ids_.at(face) = reader.next<int64_t>();
    reader.read(std::span(store.vectors_.at(face), store.dim()));
    require_sound(is_sound(store, face));
  }
  reader.finish();
  store.admit(count);
}

void IndexFile::read_version_2(Reader& reader, Store& store, size_t count) {
  const auto codes = reader.next<CodesHeader>();
  const size_t row_bytes = store.width() * sizeof(float);
  const size_t record = sizeof(int64_t) + row_bytes;
  require_fitting_size(count <= reader.left() / record && reader.left() - count * record == codes.bytes &&
                       codes.bytes % sizeof(uint64_t) == 0);
  store.reserve(count);
  reader.read(store.ids_.bytes(count));
  for (size_t first = 0, end = 0; first < count; first = end) {
    end = std::min(first + kPieceBytes / row_bytes, count);
    reader.read(std::span(store.vectors_.at(first), store.vectors_.at(end)));
    for (size_t face = first; face < end; ++face) require_sound(is_sound(store, face));
  }
  if (codes.layout == kCodeLayout) {
    store.size_ = count;
    read_codes(reader, store);
    return reader.finish();
  }
  while (reader.left() != 0) reader.next<uint64_t>();
  reader.finish();
  store.admit(count);
}

Store IndexFile::read(const Source& source, uintmax_t size) {
  std::array<char, sizeof(Header)> start{};
  if (size >= sizeof(Header) + sizeof(uint64_t)) source(start);
  const auto header = std::bit_cast<Header>(start);
  if (header.magic != kMagic) throw Error(Errc::bad_format, "not a saved l1face index");
  if (header.version > kVersion) {
    throw Error(Errc::unsupported, "saved in format " + std::to_string(header.version) +
                                       " by a newer l1face; this one reads up to format " + std::to_string(kVersion));
  }
  require_fitting_size(header.version != 0 && header.dim >= Index::kMinDim && header.dim <= Index::kMaxDim);
  Store store(header.dim, simd::active_kernels());
  Reader reader(source, size, header);
  (header.version == 1 ? read_version_1 : read_version_2)(reader, store, header.count);
  return store;
}

}  // namespace l1face::match
