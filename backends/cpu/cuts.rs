//! Ways to cut a flat array into lines, in chunks of about equal work.

use super::staged::{Feed, Stage};
use super::team;
use crate::Index;
use crate::expression::cast;
use std::ops::Range;

pub trait Cuts: Sync {
    fn chunks(&self) -> usize;
    /// No more than the size that the cuts were made for. A chunk may have none.
    fn elements(&self, chunk: usize) -> Range<usize>;
    /// Calls `visit` with each position where a line ends in the chunk, in order, and with the line's
    /// number, which is `None` for elements that come before the first.
    fn for_each_end(&self, chunk: usize, visit: impl FnMut(usize, Option<usize>));

    /// The length of every line, if they have one and chunks hold whole ones.
    #[inline(always)]
    fn whole_rows(&self) -> Option<usize> {
        None
    }

    #[inline(always)]
    fn last_end(&self, chunk: usize) -> Option<usize> {
        let mut last = None;
        self.for_each_end(chunk, |end, _| last = Some(end));
        last
    }
}

fn even_chunk(chunk: usize, size: usize, len: usize) -> Range<usize> {
    chunk * size..len.min((chunk + 1) * size)
}

/// Lines of one length, which is not zero.
pub struct Rows {
    len: usize,
    row: usize,
    size: usize,
}

impl Rows {
    pub fn new(len: usize, row: usize, size: usize) -> Self {
        Self { len, row, size: if row <= size { size / row * row } else { size } }
    }
}

impl Cuts for Rows {
    #[inline(always)]
    fn whole_rows(&self) -> Option<usize> {
        (self.row <= self.size).then_some(self.row)
    }

    fn chunks(&self) -> usize {
        self.len.div_ceil(self.size)
    }

    fn elements(&self, chunk: usize) -> Range<usize> {
        even_chunk(chunk, self.size, self.len)
    }

    #[inline(always)]
    fn for_each_end(&self, chunk: usize, mut visit: impl FnMut(usize, Option<usize>)) {
        let elements = self.elements(chunk);
        for line in elements.start / self.row..elements.end / self.row {
            visit((line + 1) * self.row, Some(line));
        }
    }

    fn last_end(&self, chunk: usize) -> Option<usize> {
        let elements = self.elements(chunk);
        Some(elements.end / self.row * self.row).filter(|end| *end > elements.start)
    }
}

/// Segments between valid offsets. A chunk is a stretch of the merged sequence of elements and
/// offsets, so neither long segments nor many empty ones unbalance it.
pub struct Segments<'a, I> {
    pub offsets: &'a [I],
    pub len: usize,
    pub size: usize,
    /// Whether they count from the array's end.
    pub is_mirrored: bool,
}

impl<I: Index> Segments<'_, I> {
    #[inline(always)]
    fn offset(&self, index: usize) -> usize {
        match self.is_mirrored {
            true => self.len - cast::<usize, I>(self.offsets[self.offsets.len() - 1 - index]),
            false => cast(self.offsets[index]),
        }
    }

    /// The elements and the offsets that come before a chunk.
    fn before(&self, chunk: usize) -> (usize, usize) {
        let steps = (chunk * self.size).min(self.len + self.offsets.len());
        let (mut low, mut high) = (steps.saturating_sub(self.len), steps.min(self.offsets.len()));
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if self.offset(middle) < steps - middle {
                (middle + 1, high)
            } else {
                (low, middle)
            };
        }
        (steps - low, low)
    }
}

impl<I: Index> Cuts for Segments<'_, I> {
    fn chunks(&self) -> usize {
        (self.len + self.offsets.len()).div_ceil(self.size)
    }

    fn elements(&self, chunk: usize) -> Range<usize> {
        self.before(chunk).0..self.before(chunk + 1).0
    }

    #[inline(always)]
    fn for_each_end(&self, chunk: usize, mut visit: impl FnMut(usize, Option<usize>)) {
        for index in self.before(chunk).1..self.before(chunk + 1).1 {
            visit(self.offset(index), index.checked_sub(1));
        }
    }

    fn last_end(&self, chunk: usize) -> Option<usize> {
        (self.before(chunk).1..self.before(chunk + 1).1).next_back().map(|index| self.offset(index))
    }
}

/// Runs of equal keys.
pub struct Runs<'a> {
    /// Whether each element is the last of its run.
    ends: Feed<'a, bool>,
    size: usize,
    /// The runs that end before each chunk, and then all of them. Empty unless they were counted.
    before: Vec<usize>,
}

impl<'a> Runs<'a> {
    pub fn new(ends: Feed<'a, bool>, size: usize) -> Self {
        Self { ends, size, before: Vec::new() }
    }

    /// Numbers the runs, and returns their count.
    pub fn count(&mut self) -> usize {
        let count = |chunk: usize| {
            // A sum in bytes has eight times the lanes of a count, and so few flags cannot overflow it.
            let few =
                |ends: &[bool]| ends.iter().map(|end| u8::from(*end)).fold(0, u8::wrapping_add);
            let mut stage = Stage::default();
            let ends = self.ends.view(&mut stage, self.elements(chunk));
            ends.chunks(3 * WORD).map(|ends| usize::from(few(ends))).sum::<usize>()
        };
        let mut total = 0;
        let counts = team::map(self.ends.threads(), self.chunks(), count).chain([0]);
        self.before = counts.map(|count| (total += count, total - count).1).collect();
        total
    }
}

impl Cuts for Runs<'_> {
    fn chunks(&self) -> usize {
        self.ends.len.div_ceil(self.size)
    }

    fn elements(&self, chunk: usize) -> Range<usize> {
        even_chunk(chunk, self.size, self.ends.len)
    }

    #[inline(always)]
    fn for_each_end(&self, chunk: usize, mut visit: impl FnMut(usize, Option<usize>)) {
        let (elements, mut stage) = (self.elements(chunk), Stage::default());
        // A closure could give other keys than when they were counted, and must not overrun them.
        let mut lines = match self.before.get(chunk..=chunk + 1) {
            Some(&[first, end]) if first == end => return,
            Some(&[first, end]) => first..end,
            _ => 0..0,
        };
        for (word, flags) in self.ends.view(&mut stage, elements.clone()).chunks(WORD).enumerate() {
            let mut ends = as_bits(flags);
            while ends != 0 {
                let at = elements.start + WORD * word + ends.trailing_zeros() as usize;
                visit(at + 1, lines.next());
                ends &= ends - 1;
            }
        }
    }
}

const WORD: usize = u64::BITS as usize;

/// Of a word's flags or fewer, from the lowest bit up.
#[inline(always)]
fn as_bits(flags: &[bool]) -> u64 {
    let Some(flags) = flags.first_chunk::<WORD>() else {
        return flags.iter().rfold(0, |bits, flag| bits << 1 | u64::from(*flag));
    };
    // The product gathers each byte's lowest bit in the top byte.
    let gather =
        |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    let bytes: &[u8] = bytemuck::cast_slice(flags);
    bytes.as_chunks().0.iter().rfold(0, |bits, eight| bits << 8 | gather(eight))
}
