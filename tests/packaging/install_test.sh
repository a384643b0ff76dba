#!/usr/bin/env bash
# Builds and runs a consumer that knows only a prefix: an install of BUILD that has been moved, or
# its CPack archive, unpacked. The other arguments go to CMake.
set -euo pipefail
way=${1:?usage: install_test.sh moved|archive CMAKE BUILD} cmake=$2 build=$3
shift 3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if [[ $way == moved ]]; then
  "$cmake" --install "$build" --prefix "$work/installed" >/dev/null
  mv "$work/installed" "$work/prefix"
else
  "$(dirname "$cmake")/cpack" --config "$build/CPackConfig.cmake" -B "$work/package"
  mkdir "$work/prefix"
  tar -xf "$work"/package/tenspace-*.tar.gz -C "$work/prefix" --strip-components=1
  rm -r "$work/package"
fi
"$cmake" -S "$(dirname "$0")/consumer" -B "$work/consumer" -DCMAKE_PREFIX_PATH="$work/prefix" "$@"
if grep -F "$build/kokkos" "$work/consumer/CMakeCache.txt"; then
  echo "the consumer reaches into the build tree" >&2
  exit 1
fi
"$cmake" --build "$work/consumer"
"$work/consumer/smoke"
if [[ $* == *WITH_MPI=ON* ]]; then "$work/consumer/ranks"; fi
"$work/prefix/bin/tenspace-info"
