//! Reductions.

use crate::call::Builtin;
use crate::cpu::Prefix;
use crate::cpu::kernels::Kernels;
use crate::cpu::staged::Feed;
use crate::device::Gpu;
use crate::element::read_bytes;
use crate::ends::{Ends, Total};
use crate::gpu::Program;
use crate::gpu::bindings::{SF_F32, SF_F64};
use crate::mask::flagged;
use crate::ops::{Associative, Product, Sum};
use crate::placement::{Addresses, Operands};
use crate::reduction::{Reduction, optional};
use crate::staging::Parts;
use crate::windows::Reach;
use crate::{Element, Input, Number, Queue, Result, Selection, zip};

impl Queue {
    /// Combines `init` with every element, and waits for the result. An empty input gives `init`.
    ///
    /// ```
    /// use scanfold::{Queue, ops::Min};
    ///
    /// let q = Queue::auto()?;
    /// assert_eq!(q.reduce(&[2.0, f64::NAN, 5.0], f64::INFINITY, Min)?, 2.0);
    /// assert_eq!(q.reduce(&[2, 3, 4], 1, |a: u32, b: u32| a * b)?, 24);
    /// # Ok::<(), scanfold::Error>(())
    /// ```
    ///
    /// # Errors
    /// The buffer is on another device, scratch memory cannot be had, or the device failed.
    #[inline]
    #[doc(alias = "fold", alias = "accumulate")]
    pub fn reduce<T: Element>(
        &self,
        input: impl Selection<Item = T>,
        init: T,
        op: impl Associative<T>,
    ) -> Result<T> {
        Ok(self.total_selected(&input, Some(init), op)?.unwrap_or(init))
    }

    /// The sum of the elements, or zero if there are none.
    ///
    /// # Errors
    /// As for [`reduce`](Self::reduce).
    #[inline]
    pub fn sum<T: Number>(&self, input: impl Selection<Item = T>) -> Result<T> {
        Ok(self.total_selected(&input, None, Sum)?.unwrap_or_default())
    }

    /// The sum of the products of two inputs: [`sum`](Self::sum) of [`zip`] with [`Product`].
    ///
    /// # Errors
    /// The lengths differ, or as for [`reduce`](Self::reduce).
    #[inline]
    #[doc(alias = "inner_product")]
    pub fn dot<T: Number>(
        &self,
        left: impl Input<Item = T>,
        right: impl Input<Item = T>,
    ) -> Result<T> {
        self.sum(zip(left, right, Product))
    }

    /// What a mask leaves out becomes the identity, if the operator has one.
    #[inline(always)]
    pub(crate) fn total_selected<T: Element, S: Selection<Item = T>>(
        &self,
        input: &S,
        init: Option<T>,
        op: impl Associative<T>,
    ) -> Result<Option<T>> {
        if const { !S::IS_MASKED } {
            return self.total(input.all_values(), init, op);
        } else if let Some(identity) = op.identity() {
            return self.total(input.filled_with(identity), init, op);
        }
        let total = self.total(flagged(input), init.map(|init| (init, true)), optional(&op))?;
        Ok(total.and_then(|(total, any)| any.then_some(total)))
    }

    /// `None` if there are no elements.
    #[inline(always)]
    pub(crate) fn total<T: Element>(
        &self,
        input: impl Input<Item = T>,
        init: Option<T>,
        op: impl Associative<T>,
    ) -> Result<Option<T>> {
        #[cfg(feature = "half")]
        if const { crate::widening::is_half::<T>() } && op.is_sum() {
            use crate::widening::{Widen, narrow, widen};
            let total = self
                .total_anywhere(&crate::map(input, Widen), None, &Sum)?
                .and_then(Total::on_host);
            return Ok(total.map(|total| narrow(init.map_or(total, |init| widen(init) + total))));
        }
        let total = match self.values_on_host(&input)? {
            Some([]) => None,
            Some(values) => Some(self.fold(values, &op)),
            None => self.total_anywhere(&input, None, &op)?.and_then(Total::on_host),
        };
        Ok(total.map(|total| init.map_or(total, |init| op.apply(init, total))))
    }

    /// The elements of a plain array that the CPU will take, which spares a short call its placement.
    #[inline(always)]
    fn values_on_host<'a, I: Input>(&self, input: &'a I) -> Result<Option<&'a [I::Item]>> {
        match input.as_plain(None).filter(|_| !self.sends_slices) {
            Some(array) if array.home.is_host_memory() => {
                self.check_home(array.home).map(|()| array.on_host())
            }
            _ => Ok(None),
        }
    }

    #[inline(always)]
    fn fold<T: Element>(&self, values: &[T], op: &impl Associative<T>) -> T {
        op.cpu_kernels().reduce(self.level, values, |a, b| op.apply(a, b))
    }

    /// `None` if there are no elements. A total on the host has no init.
    #[inline(never)]
    pub(crate) fn total_anywhere<T: Element, I: Input<Item = T>>(
        &self,
        input: &I,
        ends: Option<&Ends<'_, T>>,
        op: &impl Associative<T>,
    ) -> Result<Option<Total<T>>> {
        let mut operands = Operands::new(self);
        operands.add_fed(input)?;
        let (len, join) = (operands.len(), |a: T, b: T| op.apply(a, b));
        // Integers from a lazy input are read faster in pairwise pages, whose size follows the input's.
        let builtin = op.builtin().filter(Builtin::is_associative);
        let builtin =
            builtin.filter(|builtin| I::IS_PLAIN || matches!(builtin.scalar, SF_F32 | SF_F64));

        let describe = |program: &mut Program| {
            program.admit::<T>();
            let input = input.describe_input(program);
            if let Some(builtin) = builtin {
                let (op, input) = program.builtin(builtin, input, I::IS_PLAIN);
                return program.name(|_| format!("Reduce, {op}, {input}"));
            }
            let op = program.custom(op);
            program.name(|_| format!("PairwiseReduce, {op}, {input}"))
        };
        // SAFETY: these are the listed arrays, on the host, and of that length.
        let on_cpu = |addresses: &Addresses| unsafe {
            let staged = || {
                let total = |feed: Feed<'_, T>| feed.reduce(|block| self.fold(block, op), join);
                self.with_feed(input, (addresses, 0), len, || false, total)
            };
            Ok(Total::OnHost(if const { !I::IS_PLAIN && !I::IS_PACKED } {
                let element = addresses.elements_of(input, 0, len, || false);
                op.cpu_kernels().reduce_lazy(self.level, len, element, staged)
            } else if const { I::IS_PACKED }
                || (const { I::MAY_HAVE_GAPS } && operands.feeds_past_gaps)
            {
                staged()
            } else {
                self.fold(std::slice::from_raw_parts(addresses.inputs[0].cast(), len), op)
            }))
        };
        // SAFETY: the parts have the described kernel, and the listed arrays and the ends on their GPU.
        let on_gpu = |gpu: &Gpu, parts: Parts<'_>| unsafe {
            let for_vendor =
                builtin.filter(|builtin| I::IS_PLAIN && gpu.vendor.takes_scan_or_reduce(*builtin));
            match (ends, for_vendor) {
                (Some(ends), _) if parts.is_whole() => {
                    let mut job = parts.into_whole();
                    ends.give_to(&mut job);
                    gpu.context.reduce_on_device(job).map(|()| Total::OnDevice)
                }
                (None, Some(builtin)) if parts.is_whole() => {
                    let total = gpu.context.vendor_reduce(parts.into_whole(), builtin)?;
                    Ok(Total::OnHost(read_bytes(&total)))
                }
                _ => gpu.reduce(parts, |total, _| total, join).map(Total::OnHost),
            }
        };
        operands.run_in_parts(self.windows_for(Reach::Own), describe, on_cpu, on_gpu)
    }

    /// The pairwise total of the lifted elements, or `None` if there are none.
    pub(crate) fn total_of<I: Input, R: Reduction<I::Item>>(
        &self,
        input: &I,
        reduction: &R,
    ) -> Result<Option<R::Total>> {
        let describe = |program: &mut Program| {
            let input = input.describe_input(program);
            describe_pairwise(program, reduction, input)
        };
        // SAFETY: the parts have the described kernel, and the listed arrays on their GPU.
        let on_gpu = |gpu: &Gpu, parts: Parts<'_>| unsafe {
            gpu.reduce(parts, |total, _| total, |a, b| reduction.join(a, b))
        };
        self.total_with(input, reduction, describe, on_gpu)
    }

    /// The same, with another kernel for a GPU.
    #[inline]
    pub(crate) fn total_with<I: Input, R: Reduction<I::Item>>(
        &self,
        input: &I,
        reduction: &R,
        describe: impl Fn(&mut Program) -> String,
        on_gpu: impl FnOnce(&Gpu, Parts<'_>) -> Result<R::Total>,
    ) -> Result<Option<R::Total>> {
        let fold = |values: &[I::Item]| reduction.fold(self.level, values);
        if let Some(values) = self.values_on_host(input)?
            && (1..=Feed::<I::Item>::MOST).contains(&values.len())
        {
            return Ok(Some(fold(values)));
        }
        let mut operands = Operands::new(self);
        operands.add_fed(input)?;
        // SAFETY: these are the listed arrays, on the host, and of that length.
        let on_cpu = |addresses: &Addresses| unsafe {
            Ok(self.with_feed(
                input,
                (addresses, 0),
                operands.len(),
                || false,
                |feed| feed.reduce(fold, |a, b| reduction.join(a, b)),
            ))
        };
        operands.run_in_parts(Some(Reach::Own), describe, on_cpu, on_gpu)
    }
}

pub(crate) fn describe_pairwise<V: Element>(
    program: &mut Program,
    reduction: &impl Reduction<V>,
    input: String,
) -> String {
    let (op, input) = reduction.describe(program, input);
    program.name(|_| format!("PairwiseReduce, {op}, {input}"))
}

impl Gpu {
    /// `read` turns what the kernel sends, and the number of elements before its part, into a total.
    ///
    /// # Safety
    /// As for `Context::reduce`.
    #[inline]
    pub(crate) unsafe fn reduce<Sent: Element, T: Copy>(
        &self,
        parts: Parts<'_>,
        read: impl Fn(Sent, usize) -> T,
        join: impl Fn(T, T) -> T,
    ) -> Result<T> {
        let mut windows = Prefix::new(None);
        // SAFETY: passed on to the caller. A reduce has no output.
        unsafe {
            parts.for_each(&mut |job| {
                let (mut blocks, before) = (Prefix::new(None), job.args.outside[0] as usize);
                self.context.reduce(job, &mut |bytes| {
                    _ = blocks.push(read(read_bytes(bytes), before), &join)
                })?;
                windows.push(blocks.total(&join).expect("there is a block"), &join);
                Ok(())
            })
        }?;
        self.fault.take()?;
        Ok(windows.total(join).expect("there is a part"))
    }
}
