# SPDX-License-Identifier: LGPL-2.1-or-later
# Run in Bochs's build folder: all of Bochs as one object, so that linking it with the module is quick.
include Makefile

CORE = $(BX_OBJS) cpu/libcpu.a memory/libmemory.a
LIBRARIES = iodev/libiodev.a iodev/display/libdisplay.a iodev/hdimage/libhdimage.a gui/libgui.a \
    cpu/avx/libavx.a cpu/cpudb/libcpudb.a cpu/fpu/libfpu.a cpu/softfloat3e/libsoftfloat.a

bochs.o: $(CORE) $(LIBRARIES)
	$(LD) -r --whole-archive $(CORE) --no-whole-archive --start-group $(LIBRARIES) --end-group -o $@
