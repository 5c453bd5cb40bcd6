# SPDX-License-Identifier: LGPL-2.1-or-later
# Run in Bochs's build folder: all of Bochs as one object, optimised as a whole, so that linking
# it with the module is quick.
include Makefile

ARCHIVES = iodev/libiodev.a iodev/display/libdisplay.a iodev/hdimage/libhdimage.a cpu/libcpu.a \
    cpu/avx/libavx.a cpu/cpudb/libcpudb.a memory/libmemory.a gui/libgui.a cpu/fpu/libfpu.a \
    cpu/softfloat3e/libsoftfloat.a

bochs.o: $(BX_OBJS) $(ARCHIVES)
	+$(CXX) $(CXXFLAGS) -r -flinker-output=nolto-rel $(BX_OBJS) \
	    -Wl,--start-group $(ARCHIVES) -Wl,--end-group -o $@
