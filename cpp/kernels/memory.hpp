// Loads and stores of any size, in the widest units that the address allows.
#ifndef SCANFOLD_KERNELS_MEMORY_HPP
#define SCANFOLD_KERNELS_MEMORY_HPP

#include "args.h"
#include "pack.hpp"

namespace scanfold {

SF_DEVICE void* after_header(const sf_args& args) {
  return static_cast<char*>(args.scratch) + SF_HEADER_BYTES;
}

// The widest unit that divides a size.
template <int Bytes>
constexpr u32 kUnit = kClamp<kLowestBit<Bytes>, 1, kVectorBytes>;

template <u32 Unit>
using Unsigned = typename Either<Unit == 1, u8, typename Either<Unit == 2, u16, u32>::Type>::Type;

template <u32 Unit>
SF_DEVICE bool is_aligned(const void* address) {
  return reinterpret_cast<u64>(address) % Unit == 0;
}

// A scalar is aligned to its size, and a record perhaps to nothing.
template <class T>
constexpr bool kIsWordAligned = !__is_class(T) && sizeof(T) >= 4;

template <int Bytes, u32 Unit>
SF_DEVICE Words<(Bytes + 3) / 4> load_units(const char* from) {
  Words<(Bytes + 3) / 4> bits{};
  SF_UNROLL
  for (u32 at = 0; at < Bytes; at += Unit) {
    if constexpr (Unit == 16) {
      insert(bits.word, at, load_vector(reinterpret_cast<const Vector*>(from + at)));
    } else if constexpr (Unit == 8) {
      insert(bits.word, at, *reinterpret_cast<const u64*>(from + at));
    } else {
      insert(bits.word, at, *reinterpret_cast<const Unsigned<Unit>*>(from + at));
    }
  }
  return bits;
}

// So many bytes from any address, as the aligned words that span them: up to three bytes more on
// each side. Loading and shifting are apart, so that no load waits for the one before.
template <int Bytes>
struct Spanned {
  static constexpr int kCount = (Bytes + 3) / 4;
  u32 word[kCount + 1];

  SF_DEVICE void load(const char* from, bool is_wanted) {
    const u32 shift = reinterpret_cast<u64>(from) % 4;
    const u32* words = reinterpret_cast<const u32*>(from - shift);
    SF_UNROLL
    for (int i = 0; i <= kCount; ++i) {
      word[i] = 0;
      if (is_wanted & (i < kCount || shift + Bytes > 4 * kCount)) word[i] = words[i];
    }
  }

  SF_DEVICE Words<kCount> shifted(const char* from) const {
    Words<kCount> bits;
    SF_UNROLL
    for (int i = 0; i < kCount; ++i)
      bits.word[i] = u32((u64(word[i + 1]) << 32 | word[i]) >> reinterpret_cast<u64>(from) % 4 * 8);
    return bits;
  }
};

template <class T>
SF_DEVICE T load_element(const void* array, u64 index) {
  constexpr u32 kSize = kBytes<T>, kWide = kUnit<kSize>, kNarrow = kClamp<kWide, 1, 4>;
  const char* from = static_cast<const char*>(array) + index * kSize;
  Words<kWords<T>> bits;
  if (!__is_class(T) || is_aligned<kWide>(array)) {
    bits = load_units<kSize, kWide>(from);
  } else if (is_aligned<kNarrow>(array)) {
    bits = load_units<kSize, kNarrow>(from);
  } else {
    bits = load_units<kSize, 1>(from);
  }
  return extract<T>(bits.word, 0);
}

// Prefetches about `count` elements from `first` on, if an array of `len` has them and more.
template <class T>
SF_DEVICE void prefetch(const void* array, u64 len, u64 first, u32 count) {
  if (first < kVectorBytes || first + count + kVectorBytes > len) return;
  const char* from = static_cast<const char*>(array) + first * kBytes<T>;
  prefetch_vectors(
      reinterpret_cast<const Vector*>(from - reinterpret_cast<u64>(from) % kVectorBytes),
      (count * kBytes<T> + kVectorBytes - 1) / kVectorBytes);
}

// The init of a call on a whole array.
template <class T>
SF_DEVICE T start_of(const sf_args& args) {
  if (args.start) return load_element<T>(args.start, 0);
  return extract<T>(args.init, 0);
}

template <int Bytes, u32 Unit>
SF_DEVICE void store_units(char* to, const u32* words) {
  SF_UNROLL
  for (u32 at = 0; at < Bytes; at += Unit) {
    if constexpr (Unit == 16) {
      store_vector(reinterpret_cast<Vector*>(to + at), extract<Vector>(words, at));
    } else if constexpr (Unit == 8) {
      *reinterpret_cast<u64*>(to + at) = extract<u64>(words, at);
    } else {
      *reinterpret_cast<Unsigned<Unit>*>(to + at) = extract<Unsigned<Unit>>(words, at);
    }
  }
}

// To any address, in the aligned pieces that make up so many words there.
template <int Count>
SF_DEVICE void store_shifted(char* to, Words<Count> bits) {
  const u32 head = u32(0 - reinterpret_cast<u64>(to)) % 4;
  if (head & 1) *to = char(bits.word[0]);
  if (head & 2) *reinterpret_cast<u16*>(to + (head & 1)) = u16(bits.word[0] >> 8 * (head & 1));
  u32* words = reinterpret_cast<u32*>(to + head);
  SF_UNROLL
  for (int i = 0; i + 1 < Count; ++i)
    words[i] = u32((u64(bits.word[i + 1]) << 32 | bits.word[i]) >> 8 * head);
  const u32 last = bits.word[Count - 1];
  if (head == 0) words[Count - 1] = last;
  if (head - 1 < 2) *reinterpret_cast<u16*>(words + Count - 1) = u16(last >> 8 * head);
  if (head & 1) to[4 * Count - 1] = char(last >> 24);
}

template <class T>
SF_DEVICE void store_element(void* array, u64 index, T value) {
  constexpr u32 kSize = kBytes<T>, kWide = kUnit<kSize>, kNarrow = kClamp<kWide, 1, 4>;
  char* to = static_cast<char*>(array) + index * kSize;
  const Words<kWords<T>> bits = copy_bits<Words<kWords<T>>>(value);
  if (!__is_class(T) || is_aligned<kWide>(array)) {
    store_units<kSize, kWide>(to, bits.word);
  } else if (is_aligned<kNarrow>(array)) {
    store_units<kSize, kNarrow>(to, bits.word);
  } else {
    store_units<kSize, 1>(to, bits.word);
  }
}

}  // namespace scanfold

#endif
