/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Makes each benchmark of a Google Benchmark suite a region, with a fixed amount of work. The
 * linker's --wrap, in link-flags, leads the suite's calls of the library here.
 *
 * The library tells a benchmark's full name only in its report, after it has run. So the suite runs
 * twice: a warm-up, which learns the names in order, and then the run that is counted.
 */
#include <benchmark/benchmark.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "trmark.h"

#define START "_ZN9benchmark5State16StartKeepRunningEv"
#define FINISH "_ZN9benchmark5State17FinishKeepRunningEv"
#define RUN "_ZN9benchmark22RunSpecifiedBenchmarksE"
#define COMPLEXITY "_ZN9benchmark8internal9Benchmark10ComplexityE"
#define REPORTER "PNS_17BenchmarkReporterE"

namespace trmark
{
using benchmark::BenchmarkReporter;
using benchmark::State;

void real_start(State *state) __asm__("__real_" START);
void real_finish(State *state) __asm__("__real_" FINISH);
size_t real_run(BenchmarkReporter *display) __asm__("__real_" RUN REPORTER);

void start(State *state) __asm__("__wrap_" START);
void finish(State *state) __asm__("__wrap_" FINISH);
void pause(State *state) __asm__("__wrap__ZN9benchmark5State11PauseTimingEv");
void resume(State *state) __asm__("__wrap__ZN9benchmark5State12ResumeTimingEv");
void *complexity(void *family, benchmark::BigO) __asm__("__wrap_" COMPLEXITY "NS_4BigOE");
void *complexity(void *family, benchmark::BigOFunc *) __asm__("__wrap_" COMPLEXITY "PFdlE");
size_t run() __asm__("__wrap_" RUN "v");
size_t run(BenchmarkReporter *display) __asm__("__wrap_" RUN REPORTER);
size_t run(BenchmarkReporter *display,
           BenchmarkReporter *file) __asm__("__wrap_" RUN REPORTER "S1_");

namespace
{
const char enough[] = "trmark: one trial is enough";

[[noreturn]] void fail(const std::string &message)
{
    std::fprintf(stderr, "trmark: %s\n", message.c_str());
    std::exit(EXIT_FAILURE);
}

/* Release 1.8 renamed the message, and began to take a number of iterations for a time. */
template <typename Run> auto skip_message(const Run &run, int) -> decltype(run.skip_message)
{
    return run.skip_message;
}

template <typename Run> std::string skip_message(const Run &run, long)
{
    return run.error_message;
}

template <typename Run>
auto min_time(const std::string &niterations, int) -> decltype(Run::skip_message)
{
    return niterations + "x";
}

template <typename Run> std::string min_time(const std::string &niterations, long)
{
    if (niterations != "1")
        fail("TRMARK_ITERATIONS needs Google Benchmark 1.8 or later");
    return "0";
}

void set_flags()
{
    const char *chosen = std::getenv("TRMARK_ITERATIONS");
    std::string niterations = chosen ? chosen : "1";
    if (niterations.find_first_not_of("0123456789") != std::string::npos ||
        std::strtoll(niterations.c_str(), nullptr, 10) < 1)
        fail("TRMARK_ITERATIONS must be a number from 1 up, not '" + niterations + "'");
    std::string time = "--benchmark_min_time=" + min_time<BenchmarkReporter::Run>(niterations, 0);
    std::string order = "--benchmark_enable_random_interleaving=false";
    char *argv[] = { const_cast<char *>(BenchmarkReporter::Context::executable_name), &time[0],
                     &order[0], nullptr };
    int argc = 3;
    benchmark::Initialize(&argc, argv);
}

struct Report {
    std::string name, skip_message;
};

class Suite : public BenchmarkReporter
{
  public:
    size_t run_twice()
    {
        size_t nbenchmarks = real_run(this);
        is_counting = true;
        if (!reports.empty())
            real_run(this);
        return nbenchmarks;
    }

    /* Returns the region for this thread's part of a trial, or null. Only the first trial counts.
     */
    const char *begin_trial(State &state)
    {
        if (nstarts++ < state.threads()) {
            first_niterations = state.max_iterations;
            bool counts = is_counting && nreported < reports.size() &&
                          reports[nreported].skip_message.empty();
            return counts ? reports[nreported].name.c_str() : nullptr;
        }
        /* A benchmark's own MinTime or MinWarmUpTime overrides the flag. */
        if (state.max_iterations > first_niterations)
            state.SkipWithError(enough);
        return nullptr;
    }

    bool ReportContext(const Context & /* context */) override
    {
        return true;
    }

    void ReportRuns(const std::vector<Run> &runs) override
    {
        Report report = { runs.front().run_name.str(), skip_message(runs.front(), 0) };
        if (report.skip_message == enough)
            report.skip_message.clear();
        if (is_counting)
            conclude(report);
        else
            reports.push_back(report);
        nstarts = 0;
    }

  private:
    void conclude(const Report &report)
    {
        if (nreported == reports.size() || report.name != reports[nreported].name ||
            report.skip_message.empty() != reports[nreported].skip_message.empty())
            fail(report.name + " did not run as in the warm-up. " + report.skip_message);
        nreported++;
        if (!report.skip_message.empty())
            std::fprintf(stderr, "trmark: %s is not counted: %s\n", report.name.c_str(),
                         report.skip_message.c_str());
        else if (nstarts)
            std::printf("%s\n", report.name.c_str());
    }

    std::vector<Report> reports; /* of the warm-up */
    size_t nreported = 0;        /* since then */
    bool is_counting = false;
    std::atomic<int> nstarts{ 0 }; /* since the last report, by all threads */
    std::atomic<benchmark::IterationCount> first_niterations{ 0 };
};

Suite *suite;
thread_local const char *region;
thread_local bool is_open;

/* Apart, so that little of this file's code lies inside a region. */
__attribute__((noinline)) void prepare(State *state)
{
    if (!suite)
        fail("the benchmarks were started past the adapter; use BENCHMARK_MAIN(), or call "
             "RunSpecifiedBenchmarks with no filter, in code that is linked statically");
    region = suite->begin_trial(*state);
    real_start(state);
    TR_FIXED_WORK();
}
} // namespace

/* The library's timer runs on through a pause: its times mean nothing here. */
void resume(State * /* state */)
{
    if (region && !is_open) {
        is_open = true;
        TR_PUSH(region);
    }
}

void pause(State * /* state */)
{
    if (is_open) {
        TR_POP();
        is_open = false;
    }
}

void start(State *state)
{
    prepare(state);
    resume(state);
}

void finish(State *state)
{
    pause(state);
    region = nullptr;
    real_finish(state);
}

/* No curve is fitted to the times: release 1.7 crashes if the last trial of each was cut short. */
void *complexity(void *family, benchmark::BigO /* curve */)
{
    return family;
}

void *complexity(void *family, benchmark::BigOFunc * /* curve */)
{
    return family;
}

size_t run()
{
    set_flags();
    Suite own;
    suite = &own;
    size_t nbenchmarks = own.run_twice();
    suite = nullptr;
    return nbenchmarks;
}

size_t run(BenchmarkReporter * /* display */)
{
    return run();
}

size_t run(BenchmarkReporter * /* display */, BenchmarkReporter * /* file */)
{
    return run();
}
} // namespace trmark
