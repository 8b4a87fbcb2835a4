//! Reductions.

use crate::call::Builtin;
use crate::cpu::Prefix;
use crate::cpu::kernels::Kernels;
use crate::cpu::staged::Feed;
use crate::device::Gpu;
use crate::element::read_bytes;
use crate::gpu::bindings::{SF_F32, SF_F64};
use crate::gpu::{Job, Program};
use crate::mask::with_flags;
use crate::ops::{Associative, Product, Sum};
use crate::placement::{Addresses, Operands};
use crate::reduction::{Reduction, optional};
use crate::{Element, Input, Number, Queue, Result, Selection, op, zip};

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
    fn total_selected<T: Element, S: Selection<Item = T>>(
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
        let pairs = with_flags(input, op!(|value: T, keep: bool| (value, keep)));
        let total = self.total(pairs, init.map(|init| (init, true)), optional(&op))?;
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
            let total = self.total_anywhere(&crate::map(input, Widen), &Sum)?;
            return Ok(total.map(|total| narrow(init.map_or(total, |init| widen(init) + total))));
        }
        let total = match input.as_plain(None).filter(|_| !self.sends_slices) {
            Some(array) if array.gpu().is_none() => {
                self.check_device(array.device)?;
                array
                    .on_host()
                    .filter(|values| !values.is_empty())
                    .map(|values| self.fold(values, &op))
            }
            _ => self.total_anywhere(&input, &op)?,
        };
        Ok(total.map(|total| init.map_or(total, |init| op.apply(init, total))))
    }

    #[inline(always)]
    fn fold<T: Element>(&self, values: &[T], op: &impl Associative<T>) -> T {
        op.cpu_kernels().reduce(self.level, values, |a, b| op.apply(a, b))
    }

    #[inline(never)]
    fn total_anywhere<T: Element, I: Input<Item = T>>(
        &self,
        input: &I,
        op: &impl Associative<T>,
    ) -> Result<Option<T>> {
        let mut operands = Operands::new(self);
        operands.add_source(input)?;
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
            Ok(if const { I::IS_PLAIN } {
                self.fold(std::slice::from_raw_parts(addresses.inputs[0].cast(), len), op)
            } else {
                self.with_feed(
                    input,
                    (addresses, 0),
                    len,
                    || false,
                    |feed| feed.reduce(|block| self.fold(block, op), join),
                )
            })
        };
        // SAFETY: the job has the described kernel, and the listed arrays on its GPU.
        let on_gpu = |gpu: &Gpu, job: Job| unsafe {
            match builtin.filter(|builtin| I::IS_PLAIN && gpu.vendor.takes_scan_or_reduce(*builtin))
            {
                Some(builtin) => {
                    gpu.context.vendor_reduce(job, builtin).map(|bytes| read_bytes(&bytes))
                }
                None => gpu.reduce(job, |total| total, join),
            }
        };
        operands.run(describe, on_cpu, on_gpu)
    }

    /// The pairwise total of the lifted elements, or `None` if there are none.
    pub(crate) fn total_of<I: Input, R: Reduction<I::Item>>(
        &self,
        input: &I,
        reduction: &R,
    ) -> Result<Option<R::Total>> {
        let describe = |program: &mut Program| {
            let input = input.describe_input(program);
            let (op, input) = reduction.describe(program, input);
            program.name(|_| format!("PairwiseReduce, {op}, {input}"))
        };
        // SAFETY: the job has the described kernel, and the listed arrays on its GPU.
        let on_gpu = |gpu: &Gpu, job: Job| unsafe {
            gpu.reduce(job, |total| total, |a, b| reduction.join(a, b))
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
        on_gpu: impl FnOnce(&Gpu, Job) -> Result<R::Total>,
    ) -> Result<Option<R::Total>> {
        let fold = |values: &[I::Item]| reduction.fold(self.level, values);
        if let Some(array) =
            input.as_plain(None).filter(|array| array.device.is_none() && !self.sends_slices)
            && let Some(values) =
                array.on_host().filter(|values| (1..=Feed::<I::Item>::MOST).contains(&values.len()))
        {
            return Ok(Some(fold(values)));
        }
        let mut operands = Operands::new(self);
        operands.add_source(input)?;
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
        operands.run(describe, on_cpu, on_gpu)
    }
}

impl Gpu {
    /// `read` turns what the kernel sends into a total.
    ///
    /// # Safety
    /// As for `Context::reduce`.
    #[inline]
    pub(crate) unsafe fn reduce<Sent: Element, T: Copy>(
        &self,
        job: Job,
        read: impl Fn(Sent) -> T,
        join: impl Fn(T, T) -> T,
    ) -> Result<T> {
        let mut tree = Prefix::new(None);
        // SAFETY: passed on to the caller.
        unsafe {
            self.context.reduce(job, &mut |bytes| _ = tree.push(read(read_bytes(bytes)), &join))
        }?;
        self.fault.take()?;
        Ok(tree.total(join).expect("there is a block"))
    }
}
