# Builds rod against an installed tailloop:  make PKG_CONFIG_PATH=PREFIX/lib/pkgconfig
ask = $(shell PKG_CONFIG_PATH=$(PKG_CONFIG_PATH) pkg-config $(1) tailloop)

NVCC ?= nvcc
CFLAGS ?= -O2
INCLUDES := $(call ask,--cflags)
NVCC_FLAGS := $(call ask,--variable=nvcc_flags)

ifneq ($(NVCC_FLAGS),)
# nvcc links, so that the scheduler and your kernels share one device link.
LINK = $(NVCC) $(NVCC_FLAGS)
COMPILE_GPU_STEPS = $(NVCC) $(NVCC_FLAGS) $(call ask,--variable=gpu_step_flags) -x cu
else
# In a tailloop without CUDA, the C compiler makes an empty GPU half.
LINK = $(CC)
COMPILE_GPU_STEPS = $(CC) -DTL_STEPS_GPU -x c
endif

rod: rod.o steps_cpu.o steps_gpu.o
	$(LINK) $^ $(call ask,--libs) -o $@

rod.o: rod.c rod_steps.h
	$(CC) $(CFLAGS) $(INCLUDES) -c $< -o $@

# The text of the steps, without which plans cannot be compiled at run time.
steps_text.h: rod_steps.h
	cmake -DSTEPS=$< -DOUTPUT=$@ -P $(call ask,--variable=embed_script)

steps_cpu.o: rod_steps.h steps_text.h
	$(CC) $(CFLAGS) $(INCLUDES) $(call ask,--variable=cpu_step_flags) -include steps_text.h -x c -c $< -o $@

steps_gpu.o: rod_steps.h
	$(COMPILE_GPU_STEPS) $(INCLUDES) -c $< -o $@

clean:
	$(RM) rod *.o steps_text.h*

.PHONY: clean
