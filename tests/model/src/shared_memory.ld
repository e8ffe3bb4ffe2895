/* Gathers the variables that cuda_runtime.h tags as __shared__. It adds to the linker's own script. */
SECTIONS
{
    .block_shared (NOLOAD) : ALIGN(64)
    {
        HIDDEN(device_model_shared_begin = .);
        *(.bss.*B12block_shared*)
        . = ALIGN(64);
        HIDDEN(device_model_shared_end = .);
    }
}
INSERT BEFORE .bss;
