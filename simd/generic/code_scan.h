// The kernel of fast search. Costs add up in saturating bytes: only low costs matter, so they are never widened.
#pragma once

#include "simd/generic/vectors.h"

namespace l1face::simd {
namespace {

/// Scans `Vectors` vectors of faces at a time for `Queries` queries, which share the work of splitting the bytes.
template <class Isa, size_t Queries, size_t Vectors>
void scan_code_group(const CodeScan& scan, size_t first, Prefetch next) {
  using B = Bytes<Isa>;
  constexpr size_t kStep = 4;
  const size_t code_bytes = scan.code_bytes;
  const size_t faces = scan.block_count * kCodeBlockFaces;
  const size_t query_bytes = code_bytes * 2 * kTableBytes;
  const uint8_t* const blocks = scan.blocks;
  const uint8_t* const tables = scan.tables + first * query_bytes;
  const uint8_t* const limits = scan.limits + first;
  uint8_t* const all_costs = scan.costs + first * faces;
  auto* const hits = reinterpret_cast<uint8_t*>(scan.hits) + first * faces / 8;
  Prefetcher prefetcher(next, faces / (Vectors * B::size) * (code_bytes / kStep), blocks);

  for (size_t face = 0; face < faces; face += Vectors * B::size) {
    const uint8_t* codes = blocks + face / kCodeBlockFaces * kCodeBlockFaces * code_bytes + face % kCodeBlockFaces;
    B costs[Queries][Vectors];
    L1FACE_UNROLL for (size_t q = 0; q < Queries; ++q) {
      L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) costs[q][v] = B(uint8_t{0});
    }
    // With a step of its own, or GCC takes the unrolling below for this loop's, and makes 32 copies of it.
    for (const uint8_t* step = tables; step < tables + query_bytes; step += kStep * 2 * kTableBytes) {
      const uint8_t* table = step;
      if constexpr (Queries > 1) {
        prefetcher.step();
      } else if (face % kCodeBlockFaces == 0) {
        read_ahead<kStep * kCodeBlockFaces>(codes);
      }
      L1FACE_UNROLL for (size_t i = 0; i < kStep; ++i, codes += kCodeBlockFaces, table += 2 * kTableBytes) {
        L1FACE_UNROLL for (size_t half = 0; half < 2; ++half) {
          B halves[Vectors];
          L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) {
            const auto words = __builtin_bit_cast(Words<Isa>, B::load_aligned(codes + v * B::size));
            halves[v] = __builtin_bit_cast(B, half == 0 ? words : words >> 4) & B(uint8_t{15});
          }
          L1FACE_UNROLL for (size_t q = 0; q < Queries; ++q) {
            const B entries = Isa::table(table + q * query_bytes + half * kTableBytes);
            L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) {
              costs[q][v] = in_register(xsimd::sadd(costs[q][v], Isa::look_up(entries, halves[v])));
            }
          }
        }
      }
    }
    L1FACE_UNROLL for (size_t q = 0; q < Queries; ++q) {
      L1FACE_UNROLL for (size_t v = 0; v < Vectors; ++v) {
        costs[q][v].store_aligned(all_costs + q * faces + face + v * B::size);
        const uint64_t bits = Isa::at_most(costs[q][v], B(limits[q]));
        __builtin_memcpy(hits + (q * faces + face) / 8 + v * B::size / 8, &bits, B::size / 8);
      }
    }
  }
}

template <class Isa>
void scan_codes(const CodeScan& scan) noexcept {
  constexpr size_t kMany = Isa::kRegisters / 4;
  Prefetch next = scan.next;
  for (size_t q = 0; q < scan.query_count; next.bytes = 0) {
    if (scan.query_count - q >= kMany) {
      scan_code_group<Isa, kMany, 2>(scan, q, next);
      q += kMany;
    } else if (scan.query_count - q >= 2) {
      scan_code_group<Isa, 2, 2>(scan, q, next);
      q += 2;
    } else {
      scan_code_group<Isa, 1, lesser(kCodeBlockFaces / Bytes<Isa>::size, 4)>(scan, q, next);
      q += 1;
    }
  }
}

}  // namespace
}  // namespace l1face::simd
