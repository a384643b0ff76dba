#!/usr/bin/env bash
# Builds a consumer that takes this checkout by FetchContent. The library is compiled anew for that,
# so the same build has the sanitizers and runs the tests of memory and files. The arguments go to CMake.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A repository of its own, so that changes count before they are committed.
git=(git -C "$root" --git-dir="$work/tenspace.git" -c user.name=test -c user.email=test)
"${git[@]}" init --quiet --bare --initial-branch=main
"${git[@]}" --work-tree="$root" add "$root"
"${git[@]}" --work-tree="$root" commit --quiet --message=Snapshot

cmake -S "$root/tests/packaging/consumer" -B "$work/build" -G Ninja -DREPOSITORY="file://$work/tenspace.git" \
  -DTENSPACE_SANITIZE=ON -DTENSPACE_BUILD_TESTS=ON -DCMAKE_UNITY_BUILD=ON "$@"
cmake --build "$work/build" --parallel "$(nproc)" --target smoke tenspace-core-tests tenspace-io-tests
"$work/build/smoke"
bin=$work/build/_deps/tenspace-build/bin
"$bin/tenspace-core-tests" --gtest_brief=1
"$bin/tenspace-io-tests" --gtest_brief=1
