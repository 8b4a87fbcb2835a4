// Inputs: arrays, and the lazy forms that nest around them. Each has
//   Value, kReadBytes      its element, and the bytes of memory behind one
//   at(args, index)        one element, which must exist
//   load(args, walk, packs)    R packs of K elements; those that do not exist get any value
#ifndef SCANFOLD_KERNELS_INPUT_HPP
#define SCANFOLD_KERNELS_INPUT_HPP

#include "args.h"
#include "memory.hpp"

namespace scanfold {

// Pack r starts at element first + r * stride. Only the first `packs` are wanted.
struct Walk {
  i64 first;
  i64 stride;
  int packs;

  SF_DEVICE i64 start(int r) const { return first + r * stride; }
};

// Packs that start between words take a register more each, until they are shifted.
constexpr int kShiftedAtOnce = 8;

template <class T, int Slot>
struct Array {
  using Value = T;
  static constexpr int kReadBytes = kBytes<T>;

  static SF_DEVICE T at(const sf_args& args, u64 index) {
    return load_element<T>(args.arrays[Slot], index);
  }

  template <int K, int R>
  static SF_DEVICE void load(const sf_args& args, Walk walk, Pack<T, K> (&packs)[R]) {
    constexpr int kSize = K * kBytes<T>;
    const char* array = static_cast<const char*>(args.arrays[Slot]);
    const i64 total = args.count * kBytes<T>, step = walk.stride * kBytes<T>;
    const i64 first = walk.first * kBytes<T>, last = first + (walk.packs - 1) * step;
    const bool aligned = (K == 1 && !__is_class(T)) ||
                         (reinterpret_cast<u64>(array + first) | step) % kUnit<kSize> == 0;
    const int margin = aligned || kIsWordAligned<T> ? 0 : 3;
    const auto is_inside = [&](i64 at) { return at >= margin && at + kSize + margin <= total; };

    // Nearly every lane takes one of the two plain loops. No load is used before the last is sent.
    u32 inside = (1u << walk.packs) - 1;
    const bool at_edge = !is_inside(first) || !is_inside(last);
    if (at_edge) {
      SF_NO_UNROLL
      for (int r = 0; r < walk.packs; ++r) inside ^= u32(!is_inside(first + r * step)) << r;
    }
    SF_UNROLL
    for (int r = 0; r < R; ++r) packs[r] = {};
    if (aligned) {
      load_in<kUnit<kSize>>(array + first, step, inside, packs);
    } else if constexpr (kIsWordAligned<T>) {
      load_in<kUnit<kBytes<T>>>(array + first, step, inside, packs);
    } else {
      load_shifted(array + first, step, inside, packs);
    }
    if (at_edge) load_edges(array, total, first, step, inside ^ ((1u << walk.packs) - 1), packs);
  }

 private:
  // Each of these loads the packs whose bits are set in `wanted`.
  template <u32 Unit, int K, int R>
  static SF_DEVICE void load_in(const char* from, i64 step, u32 wanted, Pack<T, K> (&packs)[R]) {
    SF_UNROLL
    for (int r = 0; r < R; ++r) {
      if (wanted >> r & 1) packs[r].bits = load_units<K * kBytes<T>, Unit>(from + r * step);
    }
  }

  template <int K, int R>
  static SF_DEVICE void load_shifted(const char* from, i64 step, u32 wanted,
                                     Pack<T, K> (&packs)[R]) {
    SF_UNROLL
    for (int first = 0; first < R; first += kShiftedAtOnce) {
      Spanned<K * kBytes<T>> spans[kShiftedAtOnce];
      SF_UNROLL
      for (int r = first; r < smaller(R, first + kShiftedAtOnce); ++r)
        spans[r - first].load(from + r * step, wanted >> r & 1);
      SF_UNROLL
      for (int r = first; r < smaller(R, first + kShiftedAtOnce); ++r)
        packs[r].bits = spans[r - first].shifted(from + r * step);
    }
  }

  // Byte by byte.
  template <int K, int R>
  static SF_DEVICE void load_edges(const char* array, i64 total, i64 first, i64 step, u32 wanted,
                                   Pack<T, K> (&packs)[R]) {
    constexpr int kCount = Pack<T, K>::kWordCount;
    SF_NO_UNROLL
    for (int r = 0; wanted >> r; ++r, first += step) {
      if (!(wanted >> r & 1) || first >= total || first + 4 * kCount <= 0) continue;
      SF_NO_UNROLL
      for (int index = 0; index < kCount; ++index) {
        u32 word = 0;
        SF_UNROLL
        for (int byte = 0; byte < 4; ++byte) {
          const u64 at = first + 4 * index + byte;
          if (at < u64(total)) word |= u32(u8(array[at])) << 8 * byte;
        }
        SF_UNROLL
        for (int i = 0; i < R * kCount; ++i) {
          u32& held = packs[i / kCount].bits.word[i % kCount];
          held = choose(i == r * kCount + index, word, held);
        }
      }
    }
  }
};

template <class In>
constexpr bool kIsArray = kSame<In, Array<typename In::Value, 0>>;

// Each element is its own position in the whole input, which is `Mirrored` if it is read reversed.
template <bool Mirrored>
struct Position {
  using Value = u64;
  static constexpr int kReadBytes = 0;

  static SF_DEVICE u64 at(const sf_args& args, u64 index) { return args.outside[Mirrored] + index; }

  template <int K, int R>
  static SF_DEVICE void load(const sf_args& args, Walk walk, Pack<u64, K> (&packs)[R]) {
    SF_UNROLL
    for (int r = 0; r < R; ++r)
      packs[r] = Pack<u64, K>::generate([&](int i) { return at(args, walk.start(r) + i); });
  }
};

template <class Function, class In>
struct Map {
  using Value = decltype(Function::call(sf_args{}, typename In::Value{}));
  static constexpr int kReadBytes = In::kReadBytes;

  static SF_DEVICE Value at(const sf_args& args, u64 index) {
    return Function::call(args, In::at(args, index));
  }

  template <int K, int R>
  static SF_DEVICE void load(const sf_args& args, Walk walk, Pack<Value, K> (&packs)[R]) {
    Pack<typename In::Value, K> values[R];
    In::load(args, walk, values);
    SF_UNROLL
    for (int r = 0; r < R; ++r) {
      packs[r] =
          Pack<Value, K>::generate([&](int i) { return Function::call(args, values[r].get(i)); });
    }
  }
};

template <class Function, class Left, class Right>
struct Zip {
  using Value =
      decltype(Function::call(sf_args{}, typename Left::Value{}, typename Right::Value{}));
  static constexpr int kReadBytes = Left::kReadBytes + Right::kReadBytes;

  static SF_DEVICE Value at(const sf_args& args, u64 index) {
    return Function::call(args, Left::at(args, index), Right::at(args, index));
  }

  template <int K, int R>
  static SF_DEVICE void load(const sf_args& args, Walk walk, Pack<Value, K> (&packs)[R]) {
    Pack<typename Left::Value, K> left[R];
    Pack<typename Right::Value, K> right[R];
    Left::load(args, walk, left);
    Right::load(args, walk, right);
    SF_UNROLL
    for (int r = 0; r < R; ++r) {
      packs[r] = Pack<Value, K>::generate(
          [&](int i) { return Function::call(args, left[r].get(i), right[r].get(i)); });
    }
  }
};

template <class In>
struct Reversed {
  using Value = typename In::Value;
  static constexpr int kReadBytes = In::kReadBytes;

  static SF_DEVICE Value at(const sf_args& args, u64 index) {
    return In::at(args, args.count - 1 - index);
  }

  template <int K, int R>
  static SF_DEVICE void load(const sf_args& args, Walk walk, Pack<Value, K> (&packs)[R]) {
    In::load(args, {i64(args.count) - walk.first - K, -walk.stride, walk.packs}, packs);
    SF_UNROLL
    for (int r = 0; r < R; ++r) packs[r] = packs[r].reversed();
  }
};

// Elements of an array by index. Its last index is captured at byte `Last`, and larger ones mean
// it.
template <class T, int Slot, int Last, class Indices>
struct Gather {
  using Value = T;
  static constexpr int kReadBytes = kBytes<T> + Indices::kReadBytes;

  static SF_DEVICE T at(const sf_args& args, u64 index) {
    return fetch(args, u64(Indices::at(args, index)));
  }

  template <int K, int R>
  static SF_DEVICE void load(const sf_args& args, Walk walk, Pack<T, K> (&packs)[R]) {
    Pack<typename Indices::Value, K> indices[R];
    Indices::load(args, walk, indices);
    SF_UNROLL
    for (int r = 0; r < R; ++r)
      packs[r] = Pack<T, K>::generate([&](int i) { return fetch(args, u64(indices[r].get(i))); });
  }

 private:
  static SF_DEVICE T fetch(const sf_args& args, u64 index) {
    return Array<T, Slot>::at(args, smaller(index, extract<u64>(args.captured, Last)));
  }
};

// The bits of an array as bools, the lowest of each byte first. The index of its last byte is
// captured at byte `Last`.
template <int Slot, int Last, class Positions>
struct Bitmap {
  using Value = bool;
  static constexpr int kReadBytes = 0;

  static SF_DEVICE bool at(const sf_args& args, u64 index) { return bits_from<1>(args, index) & 1; }

  template <int K, int R>
  static SF_DEVICE void load(const sf_args& args, Walk walk, Pack<bool, K> (&packs)[R]) {
    static_assert(K <= 16);
    SF_UNROLL
    for (int r = 0; r < R; ++r) {
      const u32 bits = bits_from<K>(args, walk.start(r));
      // The product has a copy of each of four bits at the bottom of a byte.
      SF_UNROLL
      for (int i = 0; i < Pack<bool, K>::kWordCount; ++i)
        packs[r].bits.word[i] = (bits >> 4 * i & 15) * 0x00204081 & 0x01010101;
    }
  }

 private:
  // A reversed pack may start before the array, and end within it.
  template <int K>
  static SF_DEVICE u32 bits_from(const sf_args& args, u64 index) {
    const i64 first = Positions::at(args, index);
    u32 bits = 0;
    SF_UNROLL
    for (int i = 0; i < (K + 14) / 8; ++i) {
      const u64 byte = smaller(u64((first >> 3) + i), extract<u64>(args.captured, Last));
      bits |= u32(Array<u8, Slot>::at(args, byte)) << 8 * i;
    }
    return bits >> (first & 7);
  }
};

// Has a kernel hold an input's elements as they are.
template <class In>
struct AsItIs {
  using Input = In;
  static SF_DEVICE typename In::Value finish(const sf_args&, typename In::Value value) {
    return value;
  }
};

// Or, if it is a map that does not narrow them, map them only as it uses them.
template <class In>
struct MappedLate : AsItIs<In> {};

template <class Function, class In>
struct LateMap {
  using Input = typename MappedLate<In>::Input;
  static SF_DEVICE auto finish(const sf_args& args, typename Input::Value value) {
    return Function::call(args, MappedLate<In>::finish(args, value));
  }
};

template <class Function, class In>
struct MappedLate<Map<Function, In>>
    : Either<kBytes<typename In::Value> <= kBytes<typename Map<Function, In>::Value>,
             LateMap<Function, In>, AsItIs<Map<Function, In>>>::Type {};

// How many packs of K elements a lane loads at once: a power of two that reads about `Bytes`. A
// sub-group on an Intel GPU has registers for few.
template <class In, int K, int Bytes, int Most>
constexpr int kBatch = kHighestBit<kClamp<Bytes / (K * kClamp<In::kReadBytes, 1, 1024>), 1,
                                          kClamp<Most, 1, SF_LANGUAGE_SYCL ? 2 : 16>>>;

// The length of the packs to fold: enough to read whole vectors, unless the elements that they
// become would fill the registers.
template <class In, int Most = 16>
constexpr int kFoldCount =
    kHighestBit<kClamp<kVectorBytes / kLowestBit<kClamp<In::kReadBytes, 1, 1024>>, 1,
                       kClamp<8 * Most / kBytes<typename In::Value>, 1, Most>>>;

}  // namespace scanfold

#endif
