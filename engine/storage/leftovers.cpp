#include "engine/storage/leftovers.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace l1face::sqlite {
namespace {

constexpr size_t kFileHeaderBytes = 100;
/// The page that holds this byte is kept for locks, and is part of nothing.
constexpr int64_t kLockByte = int64_t{1} << 30;
/// A page's number, or the start of a free block. No cell is smaller.
constexpr size_t kLinkBytes = 4;

struct Unaccounted {};

void expect(bool holds) {
  if (!holds) throw Unaccounted();
}

/// Big-endian.
uint32_t number_at(std::span<const uint8_t> bytes, size_t at, size_t size) {
  expect(at + size <= bytes.size());
  uint32_t value = 0;
  for (size_t i = 0; i < size; ++i) value = value << 8 | bytes[at + i];
  return value;
}

/// In two bytes, 65,536 is written as 0 or 1.
size_t size_at(std::span<const uint8_t> bytes, size_t at) {
  const uint32_t size = number_at(bytes, at, 2);
  return size > 1 ? size : 1 << 16;
}

uint64_t take_varint(std::span<const uint8_t> bytes, size_t& at) {
  uint64_t value = 0;
  for (int i = 0; i < 8; ++i) {
    const uint32_t byte = number_at(bytes, at++, 1);
    value = value << 7 | (byte & 0x7F);
    if (byte < 0x80) return value;
  }
  return value << 8 | number_at(bytes, at++, 1);
}

class PageWalk {
 public:
  PageWalk(const ReadBytes& read, size_t page_bytes, uint32_t pages)
      : read_(read), page_(page_bytes), is_seen_(size_t{pages} + 1) {}

  void walk_tree(int64_t root) {
    for (std::vector<int64_t> waiting{root}; !waiting.empty();) {
      load(waiting.back());
      waiting.pop_back();
      const Links links = look_at_node();
      waiting.insert(waiting.end(), links.children.rbegin(), links.children.rend());
      for (const Overflow& chain : links.chains) walk_overflow(chain);
    }
  }

  void walk_free_list(uint32_t trunk) {
    while (trunk != 0) {
      load(trunk);
      trunk = link_at(0);
      std::vector<uint32_t> leaves;
      for (size_t i = 0, count = link_at(kLinkBytes); i < count; ++i) leaves.push_back(link_at((2 + i) * kLinkBytes));
      note_unused((2 + leaves.size()) * kLinkBytes, page_.size());
      for (const uint32_t leaf : leaves) {
        load(leaf);
        note_unused(0, page_.size());
      }
    }
  }

  std::vector<Extent> finish() {
    if (const size_t locks = kLockByte / page_.size() + 1; locks < is_seen_.size()) load(static_cast<int64_t>(locks));
    expect(std::ranges::count(is_seen_, false) == 1);  // There is no page 0.
    return std::move(found_);
  }

 private:
  struct Overflow {
    uint32_t page;
    uint64_t bytes;
  };
  struct Links {
    std::vector<uint32_t> children;
    std::vector<Overflow> chains;
  };

  uint32_t link_at(size_t at) const { return number_at(page_, at, kLinkBytes); }

  void load(int64_t page) {
    expect(page > 0 && page < std::ssize(is_seen_) && !is_seen_[page]);
    is_seen_[page] = true;
    offset_ = (page - 1) * std::ssize(page_);
    read_(offset_, page_);
  }

  void note_unused(size_t from, size_t to) {
    expect(from <= to && to <= page_.size());
    if (from == to) return;
    const uint8_t* bytes = &page_[from];
    if (bytes[0] != 0 || std::memcmp(bytes, bytes + 1, to - from - 1) != 0)
      found_.push_back({offset_ + static_cast<int64_t>(from), to - from});
  }

  /// How much of a row stays in its cell.
  size_t local_part(uint64_t bytes, bool is_table) const {
    const size_t most = is_table ? page_.size() - 35 : (page_.size() - 12) * 64 / 255 - 23;
    if (bytes <= most) return bytes;
    const size_t least = (page_.size() - 12) * 32 / 255 - 23;
    const size_t surplus = least + (bytes - least) % (page_.size() - kLinkBytes);
    return surplus <= most ? surplus : least;
  }

  /// Returns where it ends.
  size_t look_at_cell(size_t start, bool is_table, bool is_leaf, Links& links) const {
    size_t at = start;
    if (!is_leaf) links.children.push_back(link_at(std::exchange(at, at + kLinkBytes)));
    const uint64_t bytes = is_leaf || !is_table ? take_varint(page_, at) : 0;
    if (is_table) take_varint(page_, at);
    const size_t local = local_part(bytes, is_table);
    at += local;
    if (local < bytes) links.chains.push_back({link_at(std::exchange(at, at + kLinkBytes)), bytes - local});
    return std::max(at, start + kLinkBytes);
  }

  // Fragments, of three bytes at most, are left alone. They are the remains of free blocks, which deleting has zeroed.
  Links look_at_node() {
    const size_t header = offset_ == 0 ? kFileHeaderBytes : 0;
    const uint8_t kind = page_[header];
    const bool is_table = kind == 5 || kind == 13, is_leaf = kind == 10 || kind == 13;
    expect(is_table || is_leaf || kind == 2);
    const size_t pointers = header + (is_leaf ? 8 : 12), cells = number_at(page_, header + 3, 2);
    const size_t content = size_at(page_, header + 5);
    note_unused(pointers + 2 * cells, content);

    size_t accounted = content + page_[header + 7];
    std::vector<std::pair<size_t, size_t>> free_blocks;
    for (size_t at = number_at(page_, header + 1, 2); at != 0; at = number_at(page_, at, 2)) {
      expect(at >= (free_blocks.empty() ? content : free_blocks.back().second));
      const size_t end = free_blocks.emplace_back(at, at + number_at(page_, at + 2, 2)).second;
      note_unused(at + kLinkBytes, end);
      accounted += end - at;
    }
    Links links;
    for (size_t i = 0; i < cells; ++i) {
      const size_t start = number_at(page_, pointers + 2 * i, 2), end = look_at_cell(start, is_table, is_leaf, links);
      expect(start >= content && end <= page_.size());
      for (const auto& [from, to] : free_blocks) expect(end <= from || start >= to);
      accounted += end - start;
    }
    expect(accounted == page_.size());
    if (!is_leaf) links.children.push_back(link_at(header + 8));
    return links;
  }

  void walk_overflow(Overflow rest) {
    const size_t room = page_.size() - kLinkBytes;
    for (load(rest.page); rest.bytes > room; rest.bytes -= room) load(link_at(0));
    note_unused(kLinkBytes + rest.bytes, page_.size());
  }

  const ReadBytes& read_;
  std::vector<uint8_t> page_;
  int64_t offset_ = 0;  ///< Of that page.
  std::vector<bool> is_seen_;
  std::vector<Extent> found_;
};

}  // namespace

std::optional<std::vector<Extent>> find_leftovers(const ReadBytes& read, uint32_t pages,
                                                  std::span<const int64_t> roots) try {
  std::array<uint8_t, kFileHeaderBytes> header{};
  read(0, header);
  const size_t page_bytes = size_at(header, 16);
  const bool has_log = header[18] != 1, reserves_bytes = header[20] != 0;
  expect(page_bytes >= 512 && !has_log && !reserves_bytes);
  PageWalk walk(read, page_bytes, pages);
  for (const int64_t root : roots) walk.walk_tree(root);
  walk.walk_free_list(number_at(header, 32, kLinkBytes));
  return walk.finish();
} catch (const Unaccounted&) {
  return std::nullopt;
}

}  // namespace l1face::sqlite
