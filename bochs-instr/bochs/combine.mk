# SPDX-License-Identifier: LGPL-2.1-or-later
# Run in Bochs's build folder: all of Bochs as one object, optimised as a whole, so that linking
# it with the module is quick.
include Makefile

# The interpreter's core. Only it is worth compiling a second time with a profile.
HOT_PARTS = $(BX_OBJS) cpu/libcpu.a memory/libmemory.a
COLD_PARTS = iodev/libiodev.a iodev/display/libdisplay.a iodev/hdimage/libhdimage.a gui/libgui.a \
    cpu/avx/libavx.a cpu/cpudb/libcpudb.a cpu/fpu/libfpu.a cpu/softfloat3e/libsoftfloat.a

.PHONY: cold-parts
cold-parts: $(COLD_PARTS)

# In two steps: mixed with ordinary objects, link-time optimisation loses inline functions.
bochs.o: $(HOT_PARTS)
	+$(CXX) $(CXXFLAGS) -r -flinker-output=nolto-rel -Wl,--whole-archive $(HOT_PARTS) -o hot.o
	$(LD) -r hot.o --start-group $(COLD_PARTS) --end-group -o $@
