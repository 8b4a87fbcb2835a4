//! Calls whose init and total are arrays of one element, so that a chain of them never waits.

use crate::call::Start;
use crate::element::zeroed;
use crate::gpu::Job;
use crate::loan::Loan;
use crate::mask::flagged;
use crate::ops::{Associative, Function, Sum};
use crate::reduction::optional;
use crate::scan::Scan;
use crate::source::{Sink, Source};
use crate::{
    Buffer, Element, Error, InPlace, Input, InputOrInPlace, Number, Output, Queue, Result,
    Selection, Slice, SliceMut, map, op,
};

/// A first value: an element, a buffer or slice of one, or [`InPlace`] for what the total holds now.
pub trait Init<T> {
    #[doc(hidden)]
    fn origin(&self) -> Origin<'_, T>;
}

#[derive(Clone, Copy)]
pub enum Origin<'a, T> {
    Absent,
    Value(T),
    Array(Slice<'a, T>),
    Total,
}

impl<T: Element> Init<T> for T {
    fn origin(&self) -> Origin<'_, T> {
        Origin::Value(*self)
    }
}

impl<T: Element> Init<T> for InPlace {
    fn origin(&self) -> Origin<'_, T> {
        Origin::Total
    }
}

/// Implements `Init` for types that are one array.
macro_rules! array_inits {
    ($($container:ty),*) => {$(
        impl<T: $crate::Element> $crate::Init<T> for $container {
            fn origin(&self) -> $crate::ends::Origin<'_, T> {
                $crate::ends::Origin::Array($crate::source::Source::as_plain(self, None).expect("it is plain"))
            }
        }
    )*};
}
#[cfg(feature = "cudarc")]
pub(crate) use array_inits;
array_inits!(&Buffer<T>, Slice<'_, T>, &[T]);

/// A call's init and total, where the total is in the memory of the queue's stream. So is an init
/// that is an array.
pub struct Ends<'a, T> {
    init: Origin<'a, T>,
    total: SliceMut<'a, T>,
}

/// Where a call has left the total of its elements.
pub enum Total<T> {
    OnHost(T),
    /// In its ends, if it has any.
    OnDevice,
}

impl<T> Total<T> {
    #[inline(always)]
    pub fn on_host(self) -> Option<T> {
        match self {
            Self::OnHost(total) => Some(total),
            Self::OnDevice => None,
        }
    }
}

impl<T: Element> Ends<'_, T> {
    fn init_array(&self) -> Option<Slice<'_, T>> {
        match self.init {
            Origin::Array(array) => Some(array),
            Origin::Total => Some(self.total.shared),
            _ => None,
        }
    }

    pub fn init_on_host(&self) -> Result<Option<T>> {
        match self.init {
            Origin::Value(value) => Ok(Some(value)),
            _ => self.init_array().map(|array| Ok(array.to_vec()?[0])).transpose(),
        }
    }

    pub fn give_to(&self, job: &mut Job) {
        if !matches!(self.init, Origin::Absent) {
            job.set_start(Start::Inclusive(Some(if let Origin::Value(value) = self.init {
                value
            } else {
                zeroed()
            })));
        }
        job.args.start = self.init_array().map_or(std::ptr::null(), |array| array.address.cast());
        job.args.total = self.total.shared.address.cast_mut().cast();
    }
}

impl Queue {
    /// [`reduce`](Self::reduce) into an array of one element. If that is a buffer, it does not wait.
    ///
    /// ```
    /// use scanfold::{InPlace, Queue, ops::Max};
    ///
    /// let q = Queue::auto()?;
    /// let mut peak = q.upload(&[i32::MIN])?;
    /// for batch in [[3, 9], [4, 1]] {
    ///     q.reduce_into(&q.upload(batch)?, &mut peak, InPlace, Max)?;
    /// }
    /// assert_eq!(peak.to_vec()?, [9]);
    /// # Ok::<(), scanfold::Error>(())
    /// ```
    ///
    /// # Errors
    /// `total` or `init` is an array of another length, or as for [`reduce`](Self::reduce).
    pub fn reduce_into<T: Element>(
        &self,
        input: impl Selection<Item = T>,
        mut total: impl Output<Item = T>,
        init: impl Init<T>,
        op: impl Associative<T>,
    ) -> Result<()> {
        self.reduce_between(&input, init.origin(), total.as_sink(), op)
    }

    /// [`sum`](Self::sum) into an array of one element. If that is a buffer, it does not wait.
    ///
    /// # Errors
    /// As for [`reduce_into`](Self::reduce_into).
    pub fn sum_into<T: Number>(
        &self,
        input: impl Selection<Item = T>,
        mut total: impl Output<Item = T>,
    ) -> Result<()> {
        self.reduce_between(&input, Origin::Absent, total.as_sink(), Sum)
    }

    /// [`inclusive_scan_from`](Self::inclusive_scan_from), which in the same pass combines `init` and
    /// every element into `total`, an array of one element. If that is a buffer, it does not wait. For a
    /// variable, pass `std::slice::from_mut(&mut total)`.
    ///
    /// # Errors
    /// `total` or `init` is an array of another length, or as for [`inclusive_scan`](Self::inclusive_scan).
    pub fn inclusive_scan_with_total<T: Element>(
        &self,
        input: impl InputOrInPlace<T>,
        mut output: impl Output<Item = T>,
        mut total: impl Output<Item = T>,
        init: impl Init<T>,
        op: impl Associative<T>,
    ) -> Result<()> {
        self.scan_between(
            (input.into_source(), output.as_sink()),
            false,
            init.origin(),
            total.as_sink(),
            op,
        )
    }

    /// The same for [`exclusive_scan`](Self::exclusive_scan).
    ///
    /// ```
    /// use scanfold::{Queue, ops::Sum};
    ///
    /// let (mut starts, mut size) = ([0; 3], [0]);
    /// Queue::auto()?.exclusive_scan_with_total(&[2, 7, 1], &mut starts, &mut size, 0, Sum)?;
    /// assert_eq!((starts, size), ([0, 2, 9], [10]));
    /// # Ok::<(), scanfold::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`inclusive_scan_with_total`](Self::inclusive_scan_with_total).
    pub fn exclusive_scan_with_total<T: Element>(
        &self,
        input: impl InputOrInPlace<T>,
        mut output: impl Output<Item = T>,
        mut total: impl Output<Item = T>,
        init: impl Init<T>,
        op: impl Associative<T>,
    ) -> Result<()> {
        self.scan_between(
            (input.into_source(), output.as_sink()),
            true,
            init.origin(),
            total.as_sink(),
            op,
        )
    }

    /// Waits for the one element of an array.
    pub(crate) fn read_one<T: Element>(&self, array: Slice<'_, T>) -> Result<T> {
        let mut value = [zeroed()];
        self.copy(array, &mut value).map(|()| value[0])
    }

    fn reduce_between<T: Element, S: Selection<Item = T>>(
        &self,
        input: &S,
        init: Origin<'_, T>,
        mut total: impl Sink<Value = T>,
        op: impl Associative<T>,
    ) -> Result<()> {
        let mut loan = Loan::new(self);
        let mut ends = self.ends(init, &mut total, &mut loan)?;
        if !ends.total.shared.home.is_on_gpu() {
            let init = ends.init_on_host()?;
            let found = self.total_selected(input, init, op)?;
            return self.copy([found.or(init).unwrap_or(zeroed())], &mut ends.total);
        }
        let identity = op.identity();
        if const { S::IS_MASKED } && identity.is_none() {
            let (flag, unflag) = (op!(|value: T| (value, true)), op!(|pair: (T, bool)| pair.0));
            return self.converting(ends, flag, unflag, |ends| {
                self.reduce_on_gpu(flagged(input), ends, optional(&op))
            });
        }
        let input = input.filled_with(identity.unwrap_or(zeroed()));
        #[cfg(feature = "half")]
        if const { crate::widening::is_half::<T>() } && op.is_sum() {
            use crate::widening::{Narrow, Widen};
            return self.converting(ends, Widen, Narrow::new(), |ends| {
                self.reduce_on_gpu(map(input, Widen), ends, Sum)
            });
        }
        self.reduce_on_gpu(input, ends, op)
    }

    fn scan_between<T: Element>(
        &self,
        (source, sink): (impl Source<Value = T>, impl Sink<Value = T>),
        is_exclusive: bool,
        init: Origin<'_, T>,
        mut total: impl Sink<Value = T>,
        op: impl Associative<T>,
    ) -> Result<()> {
        let mut loan = Loan::new(self);
        let mut ends = self.ends(init, &mut total, &mut loan)?;
        if !ends.total.shared.home.is_on_gpu() {
            let init = ends.init_on_host()?.expect("these scans take an init");
            let found =
                self.scan_to_host(source, sink, Start::new(is_exclusive, Some(init)), true, op)?;
            return self.copy([found.unwrap_or(init)], &mut ends.total);
        }
        #[cfg(feature = "half")]
        if const { crate::widening::is_half::<T>() } && op.is_sum() {
            use crate::widening::{Narrow, Widen, narrowing};
            let sides = (map(source, Widen), narrowing(sink));
            return self.converting(ends, Widen, Narrow::new(), |ends| {
                self.scan_on_gpu(sides, is_exclusive, ends, Sum)
            });
        }
        // Every block reads init, and the last may store the total before some have.
        let saved =
            matches!(ends.init, Origin::Total).then(|| self.upload(&ends.total)).transpose()?;
        let init = saved.as_ref().map_or(ends.init, |saved| Origin::Array(saved.view()));
        self.scan_on_gpu(
            (source, sink),
            is_exclusive,
            Ends { init, total: ends.total.reborrow() },
            op,
        )
    }

    /// Checks both. Init stays an array only if it and the total are on the GPU.
    fn ends<'a, T: Element, K: Sink<Value = T>>(
        &'a self,
        init: Origin<'a, T>,
        total: &'a mut K,
        loan: &mut Loan<'a>,
    ) -> Result<Ends<'a, T>> {
        const { assert!(K::IS_PLAIN, "a total is a slice or a buffer") };
        let mut borrow = |array: Slice<'a, T>| {
            self.check_home(array.home)?;
            if array.len() != 1 {
                return Err(Error::NotOne { len: array.len() });
            }
            // SAFETY: the home is checked, and the loan gives the same element.
            unsafe {
                loan.take(array.untyped()).map(|lent| Slice::new(lent.address.cast(), 1, lent.home))
            }
        };
        let mut total = total.as_plain().expect("it is plain");
        total.shared = borrow(total.shared)?;
        let array = match init {
            Origin::Array(array) => borrow(array)?,
            Origin::Total => total.shared,
            _ => return Ok(Ends { init, total }),
        };
        let init = match init {
            _ if !array.home.is_on_gpu() || !total.shared.home.is_on_gpu() => {
                Origin::Value(self.read_one(array)?)
            }
            Origin::Total => init,
            _ => Origin::Array(array),
        };
        Ok(Ends { init, total })
    }

    fn reduce_on_gpu<T: Element>(
        &self,
        input: impl Input<Item = T>,
        ends: Ends<'_, T>,
        op: impl Associative<T>,
    ) -> Result<()> {
        let found = match self.beside_buffers().total_anywhere(&input, Some(&ends), &op)? {
            Some(Total::OnHost(total)) => Some(Total::OnHost(
                ends.init_on_host()?.map_or(total, |init| op.apply(init, total)),
            )),
            found => found,
        };
        self.settle(ends, found)
    }

    fn scan_on_gpu<T: Element>(
        &self,
        (source, sink): (impl Source<Value = T>, impl Sink<Value = T>),
        is_exclusive: bool,
        ends: Ends<'_, T>,
        op: impl Associative<T>,
    ) -> Result<()> {
        let start = Start::new(is_exclusive, Some(zeroed()));
        let scan = Scan { level: self.level, start, wants_total: false, ends: Some(&ends), op };
        let found = self.beside_buffers().rewrite(source, sink, &scan)?;
        self.settle(ends, found)
    }

    /// Stores the total, unless a kernel has: what the host found, or init if there were no elements.
    fn settle<T: Element>(
        &self,
        Ends { init, total }: Ends<'_, T>,
        found: Option<Total<T>>,
    ) -> Result<()> {
        match (found, init) {
            (Some(Total::OnDevice), _) | (None, Origin::Total) => Ok(()),
            (Some(Total::OnHost(found)), _) => self.copy([found], total),
            (None, Origin::Array(init)) => self.copy(init, total),
            (None, Origin::Value(init)) => self.fill(total, init),
            (None, Origin::Absent) => self.fill(total, zeroed()),
        }
    }

    /// Runs a call whose totals are of another type than its ends.
    fn converting<T: Element, U: Element>(
        &self,
        ends: Ends<'_, T>,
        lift: impl Function<(T,), Output = U>,
        lower: impl Function<(U,), Output = T>,
        call: impl FnOnce(Ends<'_, U>) -> Result<()>,
    ) -> Result<()> {
        let (mut total, lifted);
        let init = match (ends.init_array(), ends.init) {
            (Some(array), _) => {
                lifted = self.upload(map(array, lift))?;
                Origin::Array(lifted.view())
            }
            (_, Origin::Value(value)) => Origin::Value(lift.evaluate((value,))),
            _ => Origin::Absent,
        };
        total = self.allocate::<U>(1)?;
        call(Ends { init, total: total.view_mut() })?;
        self.copy(map(&total, lower), ends.total)
    }
}
