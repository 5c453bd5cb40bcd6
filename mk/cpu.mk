# SPDX-License-Identifier: LGPL-2.1-or-later
# The comparison of the guest's instructions with hardware's. Its programs use fixed addresses
# and catch every fault, so they are built without the sanitizers.

CPU_TOOLS = $(addprefix build/cpu/,dependences generate run tabulate)
CPU_MODELS = sapphire-rapids tigerlake icelake skylake-x haswell sandybridge penryn ryzen
cpu_objects = $(call objects,build,$(addprefix tests/cpu/,$(1)))

build/cpu/generate: $(call cpu_objects,describe draft encoding forms rules values)
build/cpu/dependences: $(call cpu_objects,encoding forms rules) \
    $(call objects,build,filter/reports/study/registers.c filter/names/traits.c)
build/cpu/run: $(call cpu_objects,encoding inputs outcome processor show values) \
    $(call objects,build,$(wildcard tests/cpu/manual/*.c))
$(CPU_TOOLS): build/cpu/%: $(call cpu_objects,% extensions)
	$(call link,-pie $(call package_libs,glib-2.0) -lZydis -lm)

# A probe may leave the FS base, where the stack protector looks, pointing nowhere.
build/obj/tests/cpu/%: TR_CFLAGS += -fPIE -fno-stack-protector -Wno-missing-field-initializers

check check-e2e: $(CPU_TOOLS)

.PHONY: check-cpu cpu-hashes
check-cpu: all $(CPU_TOOLS)
	@TRFILTER_CACHE='$(CURDIR)/build/test-cache' tests/cpu/compare whole manual $(CPU_MODELS)

cpu-hashes: $(CPU_TOOLS)
	@tests/cpu/compare quick store && tests/cpu/compare whole store
