// Values that announce their own arrival. Each atomic word holds a tag in its upper half and a
// piece of the value in its lower half, so that neither side needs a fence.
#ifndef SCANFOLD_KERNELS_TAGGED_HPP
#define SCANFOLD_KERNELS_TAGGED_HPP

#include "pack.hpp"

namespace scanfold {

constexpr int kPieceBits = 4 * sizeof(Word);
constexpr Word kPieceMask = (Word(1) << kPieceBits) - 1;

template <class T>
constexpr int kPieces = (8 * sizeof(T) + kPieceBits - 1) / kPieceBits;

template <class T>
SF_DEVICE Word tagged_piece(T value, int piece, u32 tag) {
  return Word(tag) << kPieceBits | (Word(copy_bits<u64>(value) >> (piece * kPieceBits)) & kPieceMask);
}

template <class T>
SF_DEVICE void publish(Word* slot, T value, u32 tag) {
  SF_UNROLL
  for (int i = 0; i < kPieces<T>; ++i) store_relaxed(slot + i, tagged_piece(value, i, tag));
}

template <class T>
SF_DEVICE void publish_to_host(Word* slot, T value, u32 tag) {
  SF_UNROLL
  for (int i = 0; i < kPieces<T>; ++i) store_to_host(slot + i, tagged_piece(value, i, tag));
}

template <class T>
SF_DEVICE T await(const Word* slot, u32 tag) {
  u64 bits;
  bool arrived;
  do {
    bits = 0;
    arrived = true;
    SF_UNROLL
    for (int i = 0; i < kPieces<T>; ++i) {
      const Word word = load_relaxed(slot + i);
      arrived &= word >> kPieceBits == tag;
      bits |= u64(word & kPieceMask) << (i * kPieceBits);
    }
#ifdef SLEEP
    if (!arrived) __nanosleep(SLEEP);
#endif
  } while (!arrived);
  return copy_bits<T>(bits);
}

}  // namespace scanfold

#endif
