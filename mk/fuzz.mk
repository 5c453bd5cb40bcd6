# SPDX-License-Identifier: LGPL-2.1-or-later
# libFuzzer on the trace reader. The corpus and any failing input stay in build/fuzz/.

FUZZ_SECONDS = 60
FUZZ_CC = clang
FUZZ_SOURCES = tests/unit/libtrace/sample.c tests/unit/libtrace/script.c $(TRACE_SOURCES) $(COMMON_SOURCES)
FUZZ_LIBS = $(call package_libs,glib-2.0 zlib)

build/fuzz/%: override CC = $(FUZZ_CC)
build/fuzz/%: SANITIZE = -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

build/fuzz/obj/%.o: %.c config.mak
	$(compile)

-include $(shell find build/fuzz/obj -name '*.d' 2>/dev/null)

build/fuzz/reader_fuzzer: $(call objects,build/fuzz,tests/fuzz/reader_fuzzer.c $(FUZZ_SOURCES))
	$(call link,$(FUZZ_LIBS))

build/tools/make_seeds: $(call objects,build,tests/fuzz/make_seeds.c $(FUZZ_SOURCES))
	$(call link,$(FUZZ_LIBS))

.PHONY: fuzz
fuzz: build/fuzz/reader_fuzzer build/tools/make_seeds
	@mkdir -p build/fuzz/corpus
	@build/tools/make_seeds build/fuzz/corpus
	build/fuzz/reader_fuzzer -max_total_time=$(FUZZ_SECONDS) -timeout=20 -max_len=4096 \
	    -artifact_prefix=build/fuzz/ build/fuzz/corpus
