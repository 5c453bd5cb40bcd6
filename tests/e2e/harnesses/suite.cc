/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each kind of benchmark, with 1,000 nops for each unit of its argument. None has a mark. */
#include <benchmark/benchmark.h>

using benchmark::State;

/* Takes 1,002 instructions a time. */
static inline __attribute__((always_inline)) void work(int64_t times)
{
    __asm__ __volatile__("1: .fill 1000, 1, 0x90; dec %0; jnz 1b" : "+r"(times) : : "cc");
}

static void plain(State &state)
{
    int64_t times = state.range(0);
    work(100 * times);
    for (auto _ : state)
        work(times);
    work(100 * times);
    state.SetComplexityN(times);
}
BENCHMARK(plain)->Arg(1)->Arg(10)->Complexity();
BENCHMARK(plain)->Arg(2)->MinTime(5)->Complexity();
BENCHMARK(plain)->Arg(3)->Repetitions(3);
BENCHMARK(plain)->Arg(4)->Threads(2);
BENCHMARK(plain)->Arg(5)->Iterations(7);
BENCHMARK(plain)->Arg(6)->MinTime(1)->MinWarmUpTime(9)->UseRealTime();

static void pauses(State &state)
{
    while (state.KeepRunning()) {
        state.PauseTiming();
        work(100);
        state.ResumeTiming();
        work(8);
    }
}
BENCHMARK(pauses)->MinTime(5)->Complexity([](benchmark::IterationCount) { return 1.0; });

static void fails(State &state)
{
    for (auto _ : state) {
        state.SkipWithError("no input");
        break;
    }
}
BENCHMARK(fails);

static void sets_up_once(State &state)
{
    static int64_t times = 500;
    for (auto _ : state)
        work(times);
    times = 9;
}
BENCHMARK(sets_up_once);

/* These sizes grow as the trials of a fixed time do. */
static void sweep(State &state)
{
    for (auto _ : state)
        work(state.range(0));
}
BENCHMARK(sweep)->RangeMultiplier(10)->Range(10, 70000);
