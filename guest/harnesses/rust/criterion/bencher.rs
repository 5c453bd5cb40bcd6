// SPDX-License-Identifier: LGPL-2.1-or-later
//! The loops. A region holds what Criterion's loop of the same name would time.

use crate::async_executor::AsyncExecutor;
use crate::measurement::{Measurement, WallTime};
use crate::BatchSize;
use std::future::Future;
use std::marker::PhantomData;
use trmark::opaque;

pub struct Bencher<'a, M: Measurement = WallTime> {
    region: Option<&'a str>, // none in the warm-up
    iterations: u64,
    has_run: bool,
    measurement: PhantomData<M>,
}

/// A macro, since the work may hold an `await`. The result is dropped outside the region.
macro_rules! counted {
    ($bencher:expr, $work:expr) => {{
        $bencher.has_run = true;
        let region = $bencher.region;
        trmark::fixed_work();
        if let Some(name) = region {
            trmark::push(name);
        }
        let result = opaque($work);
        if region.is_some() {
            trmark::pop();
        }
        result
    }};
}

impl<'a, M: Measurement> Bencher<'a, M> {
    pub(crate) fn new(region: Option<&'a str>, iterations: u64) -> Self {
        Bencher { region, iterations, has_run: false, measurement: PhantomData }
    }

    pub(crate) fn has_run(&self) -> bool {
        self.has_run
    }

    #[inline(never)]
    pub fn iter<O, R: FnMut() -> O>(&mut self, mut routine: R) {
        counted!(
            self,
            for _ in 0..self.iterations {
                opaque(routine());
            }
        )
    }

    #[inline(never)]
    pub fn iter_custom<R: FnMut(u64) -> M::Value>(&mut self, mut routine: R) {
        counted!(self, routine(self.iterations));
    }

    #[inline(never)]
    pub fn iter_batched<I, O, S, R>(&mut self, mut setup: S, mut routine: R, _: BatchSize)
    where
        S: FnMut() -> I,
        R: FnMut(I) -> O,
    {
        for _ in 0..self.iterations {
            let input = opaque(setup());
            counted!(self, routine(input));
        }
    }

    #[inline(never)]
    pub fn iter_batched_ref<I, O, S, R>(&mut self, mut setup: S, mut routine: R, _: BatchSize)
    where
        S: FnMut() -> I,
        R: FnMut(&mut I) -> O,
    {
        for _ in 0..self.iterations {
            let mut input = opaque(setup());
            counted!(self, routine(&mut input));
        }
    }

    pub fn iter_with_setup<I, O, S: FnMut() -> I, R: FnMut(I) -> O>(
        &mut self,
        setup: S,
        routine: R,
    ) {
        self.iter_batched(setup, routine, BatchSize::PerIteration);
    }

    pub fn iter_with_large_setup<I, O, S: FnMut() -> I, R: FnMut(I) -> O>(
        &mut self,
        setup: S,
        routine: R,
    ) {
        self.iter_with_setup(setup, routine);
    }

    pub fn iter_with_large_drop<O, R: FnMut() -> O>(&mut self, mut routine: R) {
        self.iter_with_setup(|| (), |()| routine());
    }

    pub fn to_async<'b, A: AsyncExecutor>(&'b mut self, executor: A) -> AsyncBencher<'a, 'b, A, M> {
        AsyncBencher { bencher: self, executor }
    }
}

/// `block_on` polls in the calling thread, so the region stays that thread's.
pub struct AsyncBencher<'a, 'b, A: AsyncExecutor, M: Measurement = WallTime> {
    bencher: &'b mut Bencher<'a, M>,
    executor: A,
}

impl<A: AsyncExecutor, M: Measurement> AsyncBencher<'_, '_, A, M> {
    pub fn iter<O, R: FnMut() -> F, F: Future<Output = O>>(&mut self, mut routine: R) {
        self.executor.block_on(async {
            counted!(
                self.bencher,
                for _ in 0..self.bencher.iterations {
                    opaque(routine().await);
                }
            )
        });
    }

    pub fn iter_custom<R: FnMut(u64) -> F, F: Future<Output = M::Value>>(
        &mut self,
        mut routine: R,
    ) {
        self.executor
            .block_on(async { counted!(self.bencher, routine(self.bencher.iterations).await) });
    }

    pub fn iter_batched<I, O, S, R, F>(&mut self, mut setup: S, mut routine: R, _: BatchSize)
    where
        S: FnMut() -> I,
        R: FnMut(I) -> F,
        F: Future<Output = O>,
    {
        self.executor.block_on(async {
            for _ in 0..self.bencher.iterations {
                let input = opaque(setup());
                counted!(self.bencher, routine(input).await);
            }
        });
    }

    pub fn iter_batched_ref<I, O, S, R, F>(&mut self, mut setup: S, mut routine: R, _: BatchSize)
    where
        S: FnMut() -> I,
        R: FnMut(&mut I) -> F,
        F: Future<Output = O>,
    {
        self.executor.block_on(async {
            for _ in 0..self.bencher.iterations {
                let mut input = opaque(setup());
                counted!(self.bencher, routine(&mut input).await);
            }
        });
    }

    pub fn iter_with_setup<I, O, S, R, F>(&mut self, setup: S, routine: R)
    where
        S: FnMut() -> I,
        R: FnMut(I) -> F,
        F: Future<Output = O>,
    {
        self.iter_batched(setup, routine, BatchSize::PerIteration);
    }

    pub fn iter_with_large_setup<I, O, S, R, F>(&mut self, setup: S, routine: R)
    where
        S: FnMut() -> I,
        R: FnMut(I) -> F,
        F: Future<Output = O>,
    {
        self.iter_with_setup(setup, routine);
    }

    pub fn iter_with_large_drop<O, R: FnMut() -> F, F: Future<Output = O>>(
        &mut self,
        mut routine: R,
    ) {
        self.iter_with_setup(|| (), |()| routine());
    }
}
