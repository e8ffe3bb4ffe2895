#!/usr/bin/env bash
# complex.sh COMPILER FLAG...  checks what a C compiler for x86-64 makes of complex numbers in steps.
set -euo pipefail

code=$("$@" -DTL_STEPS_CPU -DTL_AVX2_ONLY -x c -S -o - "$(dirname "$0")/complex_steps.h")
if grep -E '\bvfn?m(add|sub)' <<<"$code"; then
    echo "the instructions above round differently from a GPU"
    exit 1
fi
for step in stencil by_hand; do
    if ! grep -qE 'vmulp[sd].*%ymm' <<<"$(sed -n "/^tl_avx2_${step}[.:]/,/\.cfi_endproc/p" <<<"$code")"; then
        echo "the step $step is not vectorised"
        exit 1
    fi
done

reduce() {
    "${@:2}" -x c -S -o - - 2>&1 <<<"#include <tailloop/step.h>
        void give(tl_term *tl_term_sum, $1 value) { TL_REDUCE(sum, value); }"
}
if [[ $(reduce 'double _Complex' "$@") != *'warning'*'imaginary part'* || $(reduce double "$@") == *warning* ]]; then
    echo "TL_REDUCE should warn of a _Complex, and of nothing else"
    exit 1
fi
