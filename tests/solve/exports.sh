#!/bin/sh
# exports.sh LIBRARY LIST: the shared library shows exactly the names in the list.
set -eu
nm -D --defined-only "$1" | awk '{print $3}' | LC_ALL=C sort | diff "$2" -
