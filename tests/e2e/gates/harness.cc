/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Google Benchmark runs the first two for a fixed time, and the sweep for fixed iterations. */
#include <benchmark/benchmark.h>

#include "tests/workloads/stacks/burn.h"

static void burn_times(int64_t times)
{
    while (times--)
        burn();
}

static void sets_up(benchmark::State &state)
{
    burn_times(1000);
    while (state.KeepRunning())
        burn();
}
BENCHMARK(sets_up);

static void pauses(benchmark::State &state)
{
    while (state.KeepRunning()) {
        state.PauseTiming();
        burn_times(10);
        state.ResumeTiming();
        burn_times(10);
    }
}
BENCHMARK(pauses);

static void sweep(benchmark::State &state)
{
    while (state.KeepRunning())
        burn_times(state.range(0));
}
BENCHMARK(sweep)->RangeMultiplier(2)->Range(1, 512)->Iterations(10);
BENCHMARK(sweep)->RangeMultiplier(10)->Range(1, 5000)->Iterations(2);

BENCHMARK_MAIN();
