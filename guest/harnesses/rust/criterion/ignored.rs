// SPDX-License-Identifier: LGPL-2.1-or-later
//! What suites say about timing, statistics and plots. It must compile, and has no effect.

use crate::{measurement::Measurement, BenchmarkGroup, Criterion};
use std::{path::Path, time::Duration};

macro_rules! setters {
    (of both: $($name:ident($($argument:ty),*))+) => {
        setters!(of suite: $($name($($argument),*))+);
        setters!(of group: $($name($($argument),*))+);
    };
    (of suite: $($name:ident($($argument:ty),*))+) => {
        impl<M: Measurement> Criterion<M> {
            $(pub fn $name(self, $(_: $argument),*) -> Self { self })+
        }
    };
    (of group: $($name:ident($($argument:ty),*))+) => {
        impl<M: Measurement> BenchmarkGroup<'_, M> {
            $(pub fn $name(&mut self, $(_: $argument),*) -> &mut Self { self })+
        }
    };
}

setters! { of both:
    confidence_level(f64) measurement_time(Duration) noise_threshold(f64) nresamples(usize)
    sample_size(usize) significance_level(f64) warm_up_time(Duration)
}
setters! { of suite:
    output_directory(&Path) plotting_backend(PlottingBackend) profile_time(Option<Duration>)
    retain_baseline(String, bool) save_baseline(String) with_output_color(bool) with_plots()
    without_plots()
}
setters! { of group:
    plot_config(PlotConfiguration) sampling_mode(SamplingMode) throughput(Throughput)
}

impl<M: Measurement> Criterion<M> {
    /// Of any type, since another crate's profiler has the real Criterion's trait.
    pub fn with_profiler<P>(self, _: P) -> Self {
        self
    }

    pub fn final_summary(&self) {}
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BatchSize {
    LargeInput,
    NumBatches(u64),
    NumIterations(u64),
    PerIteration,
    SmallInput,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Throughput {
    Bits(u64),
    Bytes(u64),
    BytesDecimal(u64),
    Elements(u64),
    ElementsAndBytes { elements: u64, bytes: u64 },
}

#[derive(Clone, Copy, Debug)]
pub enum SamplingMode {
    Auto,
    Flat,
    Linear,
}

#[derive(Clone, Copy, Debug)]
pub enum PlottingBackend {
    Gnuplot,
    None,
    Plotters,
}

#[derive(Clone, Copy, Debug)]
pub enum AxisScale {
    Linear,
    Logarithmic,
}

#[derive(Clone, Debug, Default)]
pub struct PlotConfiguration {}

impl PlotConfiguration {
    pub fn summary_scale(self, _: AxisScale) -> Self {
        self
    }
}

pub mod profiler {
    use std::path::Path;

    pub trait Profiler {
        fn start_profiling(&mut self, benchmark: &str, folder: &Path);
        fn stop_profiling(&mut self, benchmark: &str, folder: &Path);
    }
}

pub mod measurement {
    use crate::Throughput;
    use std::time::{Duration, Instant};

    pub trait Measurement {
        type Intermediate;
        type Value;

        fn start(&self) -> Self::Intermediate;
        fn end(&self, start: Self::Intermediate) -> Self::Value;
        fn add(&self, one: &Self::Value, other: &Self::Value) -> Self::Value;
        fn zero(&self) -> Self::Value;
        fn to_f64(&self, value: &Self::Value) -> f64;
        fn formatter(&self) -> &dyn ValueFormatter;
    }

    pub trait ValueFormatter {
        fn format_value(&self, value: f64) -> String {
            value.to_string()
        }
        fn format_throughput(&self, _: &Throughput, value: f64) -> String {
            value.to_string()
        }
        fn scale_values(&self, typical: f64, values: &mut [f64]) -> &'static str;
        fn scale_throughputs(
            &self,
            typical: f64,
            of: &Throughput,
            values: &mut [f64],
        ) -> &'static str;
        fn scale_for_machines(&self, values: &mut [f64]) -> &'static str;
    }

    pub struct WallTime;

    impl Measurement for WallTime {
        type Intermediate = Instant;
        type Value = Duration;

        fn start(&self) -> Instant {
            Instant::now()
        }
        fn end(&self, start: Instant) -> Duration {
            start.elapsed()
        }
        fn add(&self, one: &Duration, other: &Duration) -> Duration {
            *one + *other
        }
        fn zero(&self) -> Duration {
            Duration::ZERO
        }
        fn to_f64(&self, value: &Duration) -> f64 {
            value.as_nanos() as f64
        }
        fn formatter(&self) -> &dyn ValueFormatter {
            unimplemented!("no time is reported when instructions are counted")
        }
    }
}
