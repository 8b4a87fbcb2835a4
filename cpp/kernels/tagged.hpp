// Values that announce their own arrival. Each atomic word holds a tag in its upper half and a
// piece of the value in its lower half, so that neither side needs a fence.
#ifndef SCANFOLD_KERNELS_TAGGED_HPP
#define SCANFOLD_KERNELS_TAGGED_HPP

#include "words.hpp"

namespace scanfold {

constexpr int kPieceBits = 4 * sizeof(Word);
constexpr Word kPieceMask = (Word(1) << kPieceBits) - 1;

template <class T>
constexpr int kPieces = (8 * kBytes<T> + kPieceBits - 1) / kPieceBits;

template <class T>
SF_DEVICE Word tagged_piece(T value, int piece, u32 tag) {
  const u32 word = copy_bits<Words<kWords<T>>>(value).word[piece * kPieceBits / 32];
  return Word(tag) << kPieceBits | (word >> (piece * kPieceBits % 32) & kPieceMask);
}

// A slot for `publish` and `await` starts at an even word.
template <class T>
constexpr int kSlotWords = kPieces<T> + kPieces<T> % 2;

template <class T>
SF_DEVICE void publish(Word* slot, T value, u32 tag) {
  SF_UNROLL
  for (int i = 1; i < kPieces<T>; i += 2)
    store_pair(slot + i - 1, tagged_piece(value, i - 1, tag), tagged_piece(value, i, tag));
  constexpr int kLast = kPieces<T> - 1;
  if constexpr (kLast % 2 == 0) store_relaxed(slot + kLast, tagged_piece(value, kLast, tag));
}

template <class T>
SF_DEVICE void publish_to_host(Word* slot, T value, u32 tag) {
  SF_UNROLL
  for (int i = 0; i < kPieces<T>; ++i) store_to_host(slot + i, tagged_piece(value, i, tag));
}

// Waits for a whole value whose tag is `tag` or `tag | option`, and tells whether it has `option`.
template <class T>
SF_DEVICE bool await(const Word* slot, u32 tag, u32 option, T& value) {
  for (;;) {
    Word words[kPieces<T>];
    SF_UNROLL
    for (int i = 1; i < kPieces<T>; i += 2) load_pair(slot + i - 1, words[i - 1], words[i]);
    if constexpr (kPieces<T> % 2 == 1) words[kPieces<T> - 1] = load_relaxed(slot + kPieces<T> - 1);
    const u32 found = u32(words[0] >> kPieceBits);
    bool whole = (found & ~option) == tag;
    Words<kWords<T>> bits{};
    SF_UNROLL
    for (int i = 0; i < kPieces<T>; ++i) {
      whole &= words[i] >> kPieceBits == found;
      bits.word[i * kPieceBits / 32] |= u32(words[i] & kPieceMask) << (i * kPieceBits % 32);
    }
    if (whole) {
      value = copy_bits<T>(bits);
      return found & option;
    }
  }
}

}  // namespace scanfold

#endif
