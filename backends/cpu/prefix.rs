//! The pairwise tree of docs/float-order.md, built one total at a time.

use arrayvec::ArrayVec;

/// Holds the aligned power-of-two blocks that cover the totals so far, the largest first.
pub struct Prefix<T> {
    start: Option<T>,
    blocks: ArrayVec<Block<T>, { usize::BITS as usize }>,
    count: usize,
}

struct Block<T> {
    total: T,
    /// The start, with this block and those before it applied in turn.
    through: T,
}

impl<T: Copy> Prefix<T> {
    #[inline(always)]
    pub fn new(start: Option<T>) -> Self {
        Self { start, blocks: ArrayVec::new(), count: 0 }
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }

    /// The carry into whatever comes next.
    #[inline(always)]
    pub fn carry(&self) -> Option<T> {
        self.blocks.last().map(|block| block.through).or(self.start)
    }

    /// Returns the new carry.
    #[inline(always)]
    pub fn push(&mut self, mut total: T, op: impl Fn(T, T) -> T) -> T {
        self.count += 1;
        for _ in 0..self.count.trailing_zeros() {
            total =
                op(self.blocks.pop().expect("each set bit of the count has a block").total, total);
        }
        let through = self.carry().map_or(total, |carry| op(carry, total));
        self.blocks.push(Block { total, through });
        through
    }

    /// The pairwise total of one or more totals.
    #[inline]
    pub fn join(totals: impl Iterator<Item = T>, op: impl Fn(T, T) -> T) -> T {
        let (mut tree, mut last) = (Self::new(None), None);
        for total in totals {
            if let Some(earlier) = last.replace(total) {
                tree.push(earlier, &op);
            }
        }
        tree.total_with(last.expect("there is a total"), op)
    }

    /// The pairwise total that there would be after pushing `last`.
    #[inline(always)]
    pub fn total_with(&self, last: T, op: impl Fn(T, T) -> T) -> T {
        self.blocks.iter().rev().fold(last, |right, block| op(block.total, right))
    }

    /// The pairwise total, without the start.
    #[inline(always)]
    pub fn total(&self, op: impl Fn(T, T) -> T) -> Option<T> {
        self.blocks.iter().rev().map(|block| block.total).reduce(|right, left| op(left, right))
    }
}
