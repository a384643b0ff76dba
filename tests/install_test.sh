#!/usr/bin/env bash
# Installs BUILD, moves the install, and builds and runs a consumer that knows only its prefix.
set -euo pipefail
cmake=$1 build=$2
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$cmake" --install "$build" --prefix "$work/installed" >/dev/null
mv "$work/installed" "$work/prefix"
"$cmake" -S "$(dirname "$0")/consumer" -B "$work/consumer" -DCMAKE_PREFIX_PATH="$work/prefix" "$@"
if grep -F "$build/kokkos" "$work/consumer/CMakeCache.txt"; then
  echo "the consumer reaches into the build tree" >&2
  exit 1
fi
"$cmake" --build "$work/consumer"
"$work/consumer/smoke"
if [[ $* == *WITH_MPI=ON* ]]; then "$work/consumer/ranks"; fi
"$work/prefix/bin/tenspace-info"
