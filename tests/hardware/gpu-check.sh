#!/usr/bin/env bash
# gpu-check.sh DIR [GOOGLETEST_SOURCES]  builds for this machine's GPU, tests it, and writes DIR/report.md.
# It uses no network. Each part has a time limit, the whole has one too, and a part that fails stops nothing else.
set -uo pipefail

source=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "$1" || exit 2
out=$(cd "$1" && pwd)
googletest=${2:+$(realpath "$2")}
total_seconds=${GPU_CHECK_SECONDS:-465}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
build=$work/build
jobs=$(nproc)
failures=0

record() {
    printf '| %s | %s | %s |\n' "$@" >>"$work/summary"
    printf '%-28s %s\n' "$1" "$2"
}

skip() {
    record "$1" "skipped: $2" ""
}

# part NAME SECONDS COMMAND...  runs a command into NAME.log. Status 77 means that it had nothing to test.
part() {
    local name=$1 limit=$2 started=$SECONDS status verdict log=$out/$1.log
    shift 2
    ((limit <= total_seconds - SECONDS)) || limit=$((total_seconds - SECONDS))
    if ((limit <= 0)); then
        failures=$((failures + 1))
        record "$name" "**not run: out of time**" ""
        return 1
    fi
    timeout --kill-after=2 "$limit" "$@" >"$log" 2>&1 </dev/null
    status=$?
    case $status in
    0) verdict=passed ;;
    77) verdict="skipped: see below" ;;
    124 | 137) verdict="**stopped after $limit s**" ;;
    *) verdict="**failed** with status $status" ;;
    esac
    ((status == 0 || status == 77)) || failures=$((failures + 1))
    record "$name" "$verdict" $((SECONDS - started))
    {
        printf '\n## %s\n\n' "$name"
        if [[ $name == probes* ]]; then cat "$log"; else printf '%s\n' '```' "$(tail -n 200 "$log")" '```'; fi
    } >>"$work/details"
    return "$status"
}

# gpu_part NAME SECONDS PROGRAM ARGUMENT...  is a part that needs a card and that program.
gpu_part() {
    if ! command -v "$3" >/dev/null; then
        skip "$1" "$(basename "$3") is missing"
    elif ! $has_gpu; then
        skip "$1" "no usable GPU"
    else
        part "$@"
    fi
}

describe_machine() {
    date -u +'%Y-%m-%d %H:%M UTC'
    git -C "$source" describe --always --dirty
    uname -srm
    echo "$jobs cores:$(sed -n '/^model name/{s/[^:]*://p;q}' /proc/cpuinfo)"
    timeout 5 nvidia-smi --query-gpu=name,compute_cap,memory.total,driver_version --format=csv 2>/dev/null ||
        echo "nvidia-smi finds no GPU"
    "${CUDACXX:-nvcc}" --version | tail -n 2
}

run_parts() {
    local probe=$build/tests/hardware/probe command=$build/bin/tailloop generator="Unix Makefiles" keep_going=-k
    ! command -v ninja >/dev/null || generator=Ninja keep_going=-k0
    part configure 60 cmake -S "$source" -B "$build" -G "$generator" -DCMAKE_BUILD_TYPE=Release \
        -DTAILLOOP_CUDA=ON -DTAILLOOP_GOOGLETEST_SOURCE="$googletest" || return

    part build-probes 90 cmake --build "$build" --parallel "$jobs" --target probe
    has_gpu=true
    timeout 30 "$probe" pointer_kinds >/dev/null 2>&1
    (($? != 77)) || has_gpu=false
    gpu_part probes 120 "$probe"

    part build $((total_seconds / 2)) cmake --build "$build" --parallel "$jobs" --target real_programs -- "$keep_going"
    gpu_part info 20 "$command" info
    gpu_part tests 100 ctest --test-dir "$build" --label-regex '^gpu$' --parallel 4 --timeout 60 \
        --output-on-failure --no-tests=error

    local engine solve=("$command" solve --size 67x45 --rhs 1 --engine)
    for engine in cdp graph persistent host; do
        gpu_part "memcheck-$engine" 15 compute-sanitizer --tool memcheck --error-exitcode 9 "${solve[@]}" "$engine"
    done
    gpu_part bench 120 "$command" bench --only gpu
    # Nsight Systems is reported to show only the parent of device launches.
    gpu_part nsight 30 nsys profile --trace cuda --stats true --output "$work/trace" "${solve[@]}" cdp
}

PATH=$PATH:/usr/local/cuda/bin
touch "$work/summary" "$work/details"
run_parts
{
    printf '%s\n' '# tailloop GPU check' '' '```' "$(describe_machine 2>&1)" '```' ''
    printf '%s\n' '| Part | Result | Seconds |' '|---|---|---|'
    cat "$work/summary" "$work/details"
} >"$out/report.md"
echo "The report is $out/report.md"
((failures == 0))
