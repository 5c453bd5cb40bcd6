# SPDX-License-Identifier: LGPL-2.1-or-later
# libFuzzer on the trace reader. The corpus and any failing input stay in build/fuzz/.

FUZZ_SECONDS = 60
FUZZ_CC = clang
FUZZ_SOURCES = tests/unit/libtrace/sample.c tests/unit/libtrace/script.c $(TRACE_SOURCES) $(COMMON_SOURCES)
FUZZ_LIBS = $(call package_libs,glib-2.0 zlib)

build/fuzz/%: override CC = $(FUZZ_CC)
# The stack's depth varies with ASLR, so as a guide it would keep a run from repeating.
build/fuzz/%: SANITIZE = -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
    -fno-sanitize-coverage=stack-depth

build/fuzz/obj/common/heap.o: TR_CPPFLAGS += -Dpthread_create=run_at_once -Dpthread_join=join_nothing

build/fuzz/obj/%.o: %.c config.mak
	$(compile)

-include $(shell find build/fuzz/obj -name '*.d' 2>/dev/null)

build/fuzz/reader_fuzzer: \
    $(call objects,build/fuzz,$(addprefix tests/fuzz/,reader_fuzzer.c check_cursor.c fixed_hashes.c \
    no_threads.c) \
    $(FUZZ_SOURCES))
	$(call link,$(FUZZ_LIBS))

build/tools/make_seeds: $(call objects,build,tests/fuzz/make_seeds.c $(FUZZ_SOURCES))
	$(call link,$(FUZZ_LIBS))

FUZZER = build/fuzz/reader_fuzzer -timeout=20 -max_len=4096 -artifact_prefix=build/fuzz/
# Nothing writes format 1, so the stored traces are its only seeds.
make_seeds = build/tools/make_seeds $(1) tests/traces/*.gz

.PHONY: fuzz check-fuzz
check fuzz check-fuzz: build/fuzz/reader_fuzzer build/tools/make_seeds

fuzz:
	@mkdir -p build/fuzz/corpus && $(call make_seeds,build/fuzz/corpus)
	$(FUZZER) -max_total_time=$(FUZZ_SECONDS) build/fuzz/corpus

# The same inputs each time. Compared values include pointers, which ASLR moves.
check-fuzz:
	@rm -rf build/fuzz/fresh && mkdir build/fuzz/fresh && $(call make_seeds,build/fuzz/fresh)
	@scripts/quietly build/fuzz/check.log $(FUZZER) -seed=1 -runs=3000 -reload=0 -use_cmp=0 build/fuzz/fresh
	@tail -n 1 build/fuzz/check.log
