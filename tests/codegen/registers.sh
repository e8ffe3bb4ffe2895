#!/usr/bin/env bash
# registers.sh NVCC OBJECT...  device-links the benchmark's steps for sm_90, since only the linker knows a kernel's
# final resources. A spill would show as stack.
set -euo pipefail
nvcc=$1
shift

output=$(mktemp --suffix=.o)
trap 'rm -f "$output"' EXIT
"$nvcc" -dlink -arch=sm_90 -Xnvlink -v "$@" -o "$output" 2>&1 | awk '
    /error|fatal/ { print }
    /Function properties/ { kernel = $NF }
    / used / && kernel ~ /tl_fused.*bench_/ {
        sub(/.*: used /, "")
        good = $1 <= 64 && / 0 stack/ && / 0 bytes lmem/
        print good ? "ok:" : "TOO MUCH:", kernel, $0
        bad += !good
        modules += kernel ~ /tl_steps_bench_(slabs|jacobi)/
    }
    END {
        if (modules != 2)
            print "the fused kernels of slabs and jacobi were not both found"
        exit bad > 0 || modules != 2
    }'
