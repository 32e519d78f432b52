#!/usr/bin/env bash
# Install a wheel and a git URL outside the checkout, under each Python given, and run both jobs
# from a read-only install. The second run must not compile.
#
#     benchmarks/install.sh python3.11 python3.13
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
unset PYTHONPATH NUMBA_CACHE_DIR
cd "$work"

# root may write anywhere, so it gives that right up
as_user=()
[ "$(id -u)" != 0 ] || as_user=(setpriv --bounding-set=-dac_override)

for python in "$@"; do
    rm -rf wheels
    "$python" -m venv venv
    venv/bin/pip wheel -q --no-deps -w wheels "$checkout"
    for source in wheels/*.whl "git+file://$checkout"; do
        venv/bin/pip install -q "$source"
        chmod -R a-w venv
        export XDG_CACHE_HOME=$(mktemp -d -p "$work")
        for run in first second; do
            SECONDS=0
            "${as_user[@]}" venv/bin/onlooker demo >/dev/null 2>"$run.log" || { cat "$run.log"; exit 1; }
            echo "$(venv/bin/python -V), ${source%%[/+]*}: $run demo in $SECONDS s"
        done
        grep -q Compiling first.log
        if grep Compiling second.log; then exit 1; fi
        chmod -R u+w venv
        venv/bin/pip uninstall -qy onlooker
    done
    rm -rf venv
done
