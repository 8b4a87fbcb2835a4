// Totals of stretches that may be empty, or may cross from one line into another.
#ifndef SCANFOLD_KERNELS_PARTIAL_HPP
#define SCANFOLD_KERNELS_PARTIAL_HPP

#include "words.hpp"

namespace scanfold {

// `marks` has bit 0 set unless the stretch is empty. Its other bits are not zero if a line starts
// there, and if they are 64 they count the starts. Words leave the struct no padding.
template <class T, class Marks>
struct Partial {
  u32 word[kWords<T> + kWords<Marks>];

  SF_DEVICE T value() const { return extract<T>(word, 0); }
  SF_DEVICE Marks marks() const { return extract<Marks>(word, 4 * kWords<T>); }
  SF_DEVICE bool is_present() const { return marks() & 1; }
  SF_DEVICE Marks heads() const { return marks() >> 1; }

  static SF_DEVICE Partial of(T value, Marks marks) {
    Partial partial{};
    insert(partial.word, 0, value);
    insert(partial.word, 4 * kWords<T>, marks);
    return partial;
  }
};

// Gives an operator the empty stretch as its identity, and restarts it with each line.
template <class Op, class Marks, bool MayBeEmpty = true>
struct OnPartials {
  using Value = Partial<typename Op::Value, Marks>;
  Op op;

  static SF_DEVICE Value identity() { return {}; }

  SF_DEVICE Value operator()(Value a, Value b) const {
    if constexpr (!MayBeEmpty) {
      return Value::of(choose(b.marks() == 1, op(a.value(), b.value()), b.value()),
                       sizeof(Marks) == 8 ? a.marks() + b.marks() - 1 : a.marks() | b.marks());
    }
    const auto right =
        choose(b.marks() == 1 && a.is_present(), op(a.value(), b.value()), b.value());
    const Marks sum = (a.marks() & ~Marks(1)) + b.marks();
    const Marks marks = sizeof(Marks) == 8 ? sum | (a.marks() & 1) : a.marks() | b.marks();
    return Value::of(choose(b.is_present(), right, a.value()), marks);
  }
};

}  // namespace scanfold

#endif
