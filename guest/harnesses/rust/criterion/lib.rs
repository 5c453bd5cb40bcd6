// SPDX-License-Identifier: LGPL-2.1-or-later
//! Takes Criterion's place in a suite. Each benchmark is warmed up, and then runs as a region
//! under the name that Criterion gives it, for a fixed number of iterations.

pub mod async_executor;
mod bencher;
mod command_line;
mod ignored;

pub use bencher::{AsyncBencher, Bencher};
pub use ignored::*;
pub use trmark::opaque as black_box;

use command_line::{CommandLine, Filter};
use measurement::{Measurement, WallTime};
use std::fmt::Display;
use std::marker::PhantomData;

pub struct Criterion<M: Measurement = WallTime> {
    command_line: CommandLine,
    measurement: PhantomData<M>,
}

impl Default for Criterion {
    fn default() -> Self {
        Criterion { command_line: CommandLine::default(), measurement: PhantomData }
    }
}

impl<M: Measurement> Criterion<M> {
    pub fn with_measurement<Other: Measurement>(self, _: Other) -> Criterion<Other> {
        Criterion { command_line: self.command_line, measurement: PhantomData }
    }

    pub fn with_filter<S: Into<String>>(mut self, pattern: S) -> Self {
        self.command_line.filter = Filter::pattern(&pattern.into());
        self
    }

    pub fn configure_from_args(mut self) -> Self {
        self.command_line.read();
        self
    }

    pub fn benchmark_group<S: Into<String>>(&mut self, name: S) -> BenchmarkGroup<'_, M> {
        BenchmarkGroup { criterion: self, name: name.into() }
    }

    pub fn bench_function<F>(&mut self, name: &str, benchmark: F) -> &mut Self
    where
        F: FnMut(&mut Bencher<'_, M>),
    {
        self.run(name, benchmark);
        self
    }

    pub fn bench_with_input<F, I>(
        &mut self,
        id: BenchmarkId,
        input: &I,
        mut benchmark: F,
    ) -> &mut Self
    where
        F: FnMut(&mut Bencher<'_, M>, &I),
    {
        self.bench_function(&id.0, |bencher| benchmark(bencher, input))
    }

    fn run(&self, name: &str, mut benchmark: impl FnMut(&mut Bencher<'_, M>)) {
        let command_line = &self.command_line;
        if !command_line.filter.takes(name) {
            return;
        }
        if command_line.lists {
            return println!("{name}: benchmark");
        }
        // The first pass pays for what is set up once, so that no count depends on what ran before.
        for region in [None, Some(name)] {
            let mut bencher = Bencher::new(region, command_line.iterations);
            benchmark(&mut bencher);
            assert!(bencher.has_run(), "benchmark {name} called none of Bencher's iter methods");
        }
        println!("{name}");
    }
}

pub struct BenchmarkGroup<'a, M: Measurement> {
    criterion: &'a mut Criterion<M>,
    name: String,
}

impl<M: Measurement> BenchmarkGroup<'_, M> {
    pub fn bench_function<ID: Into<BenchmarkId>, F>(&mut self, id: ID, benchmark: F) -> &mut Self
    where
        F: FnMut(&mut Bencher<'_, M>),
    {
        self.criterion.run(&format!("{}/{}", self.name, id.into().0), benchmark);
        self
    }

    pub fn bench_with_input<ID: Into<BenchmarkId>, F, I>(
        &mut self,
        id: ID,
        input: &I,
        mut benchmark: F,
    ) -> &mut Self
    where
        F: FnMut(&mut Bencher<'_, M>, &I),
        I: ?Sized,
    {
        self.bench_function(id, |bencher| benchmark(bencher, input))
    }

    pub fn finish(self) {}
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct BenchmarkId(String);

impl BenchmarkId {
    pub fn new<S: Into<String>, P: Display>(function: S, parameter: P) -> Self {
        BenchmarkId(format!("{}/{parameter}", function.into()))
    }

    pub fn from_parameter<P: Display>(parameter: P) -> Self {
        BenchmarkId(parameter.to_string())
    }
}

impl<S: Into<String>> From<S> for BenchmarkId {
    fn from(name: S) -> Self {
        BenchmarkId(name.into())
    }
}

#[macro_export]
macro_rules! criterion_group {
    (name = $group:ident; config = $config:expr; targets = $($function:path),+ $(,)*) => {
        pub fn $group() {
            let suite = &mut $crate::Criterion::configure_from_args($config);
            $($function(suite);)+
        }
    };
    ($group:ident, $($function:path),+ $(,)*) => {
        $crate::criterion_group!(name = $group; config = $crate::Criterion::default(); targets = $($function),+);
    };
}

#[macro_export]
macro_rules! criterion_main {
    ($($group:path),+ $(,)*) => {
        fn main() {
            $($group();)+
        }
    };
}
