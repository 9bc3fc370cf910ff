#include "engine/match/index_file.h"

#include <l1face/index.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "engine/core/files.h"

namespace l1face::match {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::array kMagic{'l', '1', 'f', 'i', 'n', 'd', 'e', 'x'};
constexpr uint32_t kVersion = 1;

struct Header {
  std::array<char, 8> magic;
  uint32_t version;
  uint32_t dim;
  uint64_t count;
};

/// Each step is one-to-one, so a change to any one 32-bit word changes the result.
uint64_t extend_checksum(uint64_t sum, const void* bytes, size_t count) {
  for (size_t i = 0; i < count; i += sizeof(uint32_t)) {
    uint32_t word = 0;
    std::memcpy(&word, static_cast<const char*>(bytes) + i, sizeof word);
    sum = (sum ^ word) * 0x100000001B3;
  }
  return sum;
}

}  // namespace

void write_index_file(const std::filesystem::path& file, const Store& store) {
  AtomicFile output(file, AtomicFile::kOwnerOnly);
  std::string pending;
  uint64_t checksum = 0;
  const auto put = [&](const void* bytes, size_t count) {
    pending.append(static_cast<const char*>(bytes), count);
    checksum = extend_checksum(checksum, bytes, count);
    if (pending.size() < size_t{1} << 20) return;
    output.write(pending);
    pending.clear();
  };
  const Header header{kMagic, kVersion, static_cast<uint32_t>(store.dim()), store.size()};
  put(&header, sizeof header);
  for (size_t face = 0; face < store.size(); ++face) {
    const int64_t id = store.id(face);
    put(&id, sizeof id);
    put(store.vector(face), store.dim() * sizeof(float));
  }
  const uint64_t total = checksum;
  put(&total, sizeof total);
  output.write(pending);
  output.commit();
}

IndexFileReader::IndexFileReader(std::filesystem::path file) : file_(std::move(file)) {
  const uintmax_t size = require_file(file_);
  stream_.open(file_, std::ios::binary);
  Header header{};
  if (size >= sizeof header + sizeof checksum_) read(&header, sizeof header);
  if (header.magic != kMagic) throw Error(Errc::bad_format, file_, "not a saved l1face index");
  if (header.version > kVersion) {
    throw Error(Errc::unsupported, file_,
                "saved in format " + std::to_string(header.version) + " by a newer l1face; this one reads format 1");
  }
  dim_ = header.dim;
  count_ = header.count;
  const uintmax_t body = size - sizeof header - sizeof checksum_;
  const size_t record = sizeof(int64_t) + dim_ * sizeof(float);
  if (dim_ < Index::kMinDim || dim_ > Index::kMaxDim || body % record != 0 || body / record != count_) {
    throw Error(Errc::bad_format, file_, "the index is cut short or damaged: its size does not fit its header");
  }
}

void IndexFileReader::read(void* bytes, size_t count) {
  if (!stream_.read(static_cast<char*>(bytes), static_cast<std::streamsize>(count)))
    throw system_error(file_, "cannot read");
  checksum_ = extend_checksum(checksum_, bytes, count);
}

void IndexFileReader::read_into(Store& store) {
  store.restore(count_, [&](int64_t* ids, float* vectors) {
    bool sound = true;
    for (size_t face = 0; face < count_; ++face, vectors += store.width()) {
      read(ids + face, sizeof *ids);
      read(vectors, dim_ * sizeof(float));
      std::fill(vectors + dim_, vectors + store.width(), 0.0F);
      sound = sound && ids[face] != Index::kNoId &&
              std::abs(store.kernels().dot(vectors, vectors, store.width()) - 1) < 1e-5F;
    }
    const uint64_t expected = checksum_;
    uint64_t stored = 0;
    read(&stored, sizeof stored);
    if (stored != expected || !sound)
      throw Error(Errc::bad_format, file_, "the index is damaged: its contents fail their check");
  });
}

}  // namespace l1face::match
