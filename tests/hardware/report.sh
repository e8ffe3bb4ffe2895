# shellcheck shell=bash disable=SC2154
# Runs the parts of gpu-check.sh, and keeps its report up to date, so that a check which is cut short leaves one too.
# That script sets source, out, build, on_model and total_seconds.

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
failures=0
touch "$work/summary" "$work/details"
: >"$out/log.txt"

{
    date -u +'%Y-%m-%d %H:%M UTC'
    git -C "$source" describe --always --dirty 2>/dev/null
    uname -srm
    echo "$(nproc) cores:$(sed -n '/^model name/{s/[^:]*://p;q}' /proc/cpuinfo)"
    if $on_model; then
        echo "The device model, not a card: the times mean nothing."
    else
        timeout 5 nvidia-smi --query-gpu=name,compute_cap,memory.total,driver_version --format=csv 2>/dev/null ||
            echo "nvidia-smi finds no GPU"
        PATH=$PATH:/usr/local/cuda/bin "${CUDACXX:-nvcc}" --version | tail -n 2
    fi
} >"$work/machine" 2>&1

# write_report STATE
write_report() {
    printf '%s\n' '# tailloop GPU check' '' "$1" '' '```' "$(cat "$work/machine")" '```' '' \
        '| Part | Result | Seconds |' '|---|---|---|' "$(cat "$work/summary" "$work/details")" >"$out/report.md"
}

# record NAME RESULT [SECONDS]
record() {
    printf '| %s | %s | %s |\n' "$1" "$2" "${3:-}" >>"$work/summary"
    printf '%-28s %s\n' "$1" "$2"
    write_report "Not finished."
}

# fail NAME CAUSE [SECONDS]
fail() {
    failures=$((failures + 1))
    record "$1" "**failed**: $2" "${3:-}"
    return 1
}

# run_part NAME SECONDS COMMAND...  leaves the output in $work/output, and in `cause` why it failed, if it did.
run_part() {
    local name=$1 limit=$2 status
    shift 2
    ((limit <= total_seconds - SECONDS)) || limit=$((total_seconds - SECONDS))
    cause="no time was left"
    : >"$work/output"
    ((limit > 0)) || return
    write_report "Not finished: $name has started, and log.txt has its output so far."
    printf '\n==== %s: %s\n' "$name" "$*" >>"$out/log.txt"
    # shellcheck disable=SC2016 # The limit must also end whatever holds the pipe open.
    timeout --kill-after=2 "$limit" bash -o pipefail -c '"${@:3}" 2>&1 | tee -a "$1" >"$2"' - \
        "$out/log.txt" "$work/output" "$@" </dev/null
    status=$?
    case $status in
    0) cause='' ;;
    77) cause="it had nothing to run on" ;;
    124 | 137) cause="stopped after $limit s" ;;
    *) cause="status $status" ;;
    esac
}

# close_part NAME STARTED  shows the end of the output: always if that is a result, and else after a failure.
close_part() {
    if [[ -n $cause || ! $1 =~ ^(configure|build) ]]; then
        printf '\n## %s\n\n' "$1"
        if [[ $1 =~ ^(probes|crossover) ]]; then
            cat "$work/output"
        else
            printf '%s\n' '```' "$(tail -n 200 "$work/output")" '```'
        fi
    fi >>"$work/details"
    if [[ -n $cause ]]; then fail "$1" "$cause" $((SECONDS - $2)); else record "$1" passed $((SECONDS - $2)); fi
}

# part NAME SECONDS COMMAND...
part() {
    local started=$SECONDS cause
    run_part "$@"
    close_part "$1" "$started"
}

# with_tool NAME SECONDS TOOL ARGUMENT...  is a part for one of NVIDIA's optional tools.
with_tool() {
    if $on_model; then
        record "$1" "skipped: it needs a card"
    elif command -v "$3" >/dev/null; then
        part "$@"
    else
        record "$1" "skipped: $3 is missing"
    fi
}

# run_tests NAME SECONDS REQUIRED CTEST_OPTION...  ctest passes without the tests that it lacks or skips. This does not.
run_tests() {
    local name=$1 limit=$2 required=$3 started=$SECONDS cause test
    shift 3
    run_part "$name" "$limit" ctest --test-dir "$build" --timeout 55 --output-on-failure --no-tests=error "$@"
    for test in $required; do
        [[ -n $cause ]] || grep -qF ": $test " "$work/output" || cause="there is no test $test"
    done
    [[ -n $cause ]] || ! grep -q 'did not run:' "$work/output" || cause="some tests did not run"
    close_part "$name" "$started"
}

finish_report() {
    write_report "Finished, with $failures failed part(s)."
    echo "The report is $out/report.md"
    ((failures == 0))
}
