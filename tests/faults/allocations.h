/* The C library's allocators and pthread_create, wrapped by the linker so that they can fail and be counted.
 */
#ifndef FAULTS_ALLOCATIONS_H
#define FAULTS_ALLOCATIONS_H

#include <device_model.h>

/* Fails the nth of them from now, counting from 1; 0 turns that off. */
void allocations_fail(uint64_t n, device_model_repeat repeat);
uint64_t allocations_failed(void);
/* Blocks, mappings and threads that exist now. */
int64_t allocations_live(void);
/* The device model maps its memory and stacks, so on GPU engines mmap is left alone. */
void allocations_include_mappings(bool include);

#endif
