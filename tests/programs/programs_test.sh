#!/usr/bin/env bash
# Runs the programs in BIN as a user would.
set -euo pipefail
bin=$1 photograph=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

expect_energy() {
  local low=$1 high=$2 line
  shift 2
  line=$("$bin/tenspace-denoise" "$@")
  echo "$line"
  awk -v low="$low" -v high="$high" '{ exit !($1 == "energy" && $2 >= low && $2 <= high) }' <<<"$line" ||
    fail "the energy is not between $low and $high for: $*"
}

expect_refusal() {
  local cause=$1 status=0
  shift
  echo precious | tee out.png >out.npy
  "$bin/tenspace-denoise" "$@" 2>errors || status=$?
  ((status > 0 && status < 126)) || fail "exit status $status for: $*"
  grep -qF -- "$cause" errors || fail "'$cause' is not in: $(cat errors)"
  [[ $(cat out.png) == precious && $(cat out.npy) == precious ]] || fail "an output was touched by: $*"
}

# npy TYPE SHAPE BYTES
npy() { printf '\x93NUMPY\1\0\x76\0%-117s\n%b' "{'descr': '$1', 'fortran_order': False, 'shape': $2}" "$3"; }

backends=$("$bin/tenspace-info" | sed -n 's/^backends *\(.*\) (.*/\1/p')
[[ -n $backends ]] || fail "tenspace-info lists no backend"

# The minimum for this photograph is 442.1002, by the independent solve in least_energy.py. The default
# tolerance is 0.001%.
for backend in $backends; do
  for precision in float double; do
    expect_energy 442.0999 442.1047 "$photograph" out.npy --backend "$backend" --precision "$precision"
  done
done
expect_energy 1088.96 1088.98 "$photograph" copy.png --iterations 0
expect_energy 1088.96 1088.98 copy.png out.npy --iterations 0

# Each line across a unit jump between two single entries has the minimum weight - weight².
npy '|u1' '(2,)' '\0\1' >signal.npy
npy '|u1' '(2, 2, 2)' '\0\0\0\0\1\1\1\1' >volume.npy
expect_energy 0.15999 0.16002 signal.npy out.png --weight 0.2
expect_energy 0.35999 0.36005 volume.npy out.npy

# Red is flat as a picture, and as a volume has four lines of the minimum weight - 3 weight² / 4.
npy '|u1' '(2, 2, 3)' '\1\0\0\1\0\0\1\0\0\1\0\0' >red.npy
expect_energy 0 0 red.npy out.png --last-axis channels
expect_energy 0.36999 0.37005 red.npy out.npy --last-axis depth
npy '|u1' '(1, 2, 1, 1)' '\0\1' >wrapped.npy
expect_energy 0.15999 0.16002 wrapped.npy out.png --weight 0.2

# Four plateaus of 500 entries move by the weight over 500 for each jump: 0.1, 0.2, 0.2 and 0.1.
plateau() { printf "\\\\$1%.0s" {1..500}; }
npy '|u1' '(2000,)' "$(plateau 0 && plateau 1 && plateau 0 && plateau 1)" >levels.npy
expect_energy 124.999 125.002 levels.npy out.npy --weight 50 --precision double
expect_energy 124.999 125.01 levels.npy out.npy --weight 50

denoise() { "$bin/tenspace-denoise" "$photograph" "$@" >output 2>errors; }
expect_in() { grep -qF -- "$2" "$1" || fail "'$2' is not in: $(cat "$1")"; }
denoise whole.npy --iterations 70
expect_in output 'gap'
expect_in errors 'stopped short'
denoise out.npy --iterations 30 --checkpoint state
denoise out.npy --iterations 70 --checkpoint state
expect_in output 'after 70 iterations'
cmp whole.npy out.npy || fail "a resumed run differs"
denoise out.npy --iterations 20 --checkpoint state --weight 0.2
expect_in errors 'only a start'
expect_in output 'after 20 iterations'

# The checkpoint appears once the program is ready for the signal.
"$bin/tenspace-denoise" "$photograph" never.npy --tolerance 0 --checkpoint ended 2>errors &
until [[ -e ended ]] || ! kill -0 $!; do sleep 0.05; done
kill -TERM $!
if wait $! || [[ -e never.npy ]]; then fail "a run that was ended gave a result"; fi
expect_in errors 'SIGTERM'
total=$(($(grep -oP 'after \K\d+' errors) + 10))
denoise out.npy --tolerance 0 --iterations "$total" --checkpoint ended
denoise whole.npy --tolerance 0 --iterations "$total"
cmp whole.npy out.npy || fail "a run that was ended and resumed differs"

head -c 5000 "$photograph" >cut.png
echo 'a letter' >letter.png
npy '<f4' '(2,)' '\0\0\0\0\0\0\xc0\x7f' >nan.npy
npy '|u1' '(2, 2, 2, 2)' 'sixteen entries.' >four.npy
expect_refusal 'No such file' absent.png out.png
expect_refusal 'cut short' cut.png out.png
expect_refusal 'neither a PNG nor' letter.png out.png
expect_refusal 'NaN' nan.npy out.npy
expect_refusal '1 to 3 axes' four.npy out.npy
expect_refusal 'volume' volume.npy out.png
expect_refusal '--last-axis' red.npy out.npy
expect_refusal '.png or .npy' signal.npy out.jpg
expect_refusal 'weight' signal.npy out.npy --weight -1
expect_refusal 'tolerance' signal.npy out.npy --tolerance -1
expect_refusal 'not a tenspace checkpoint' signal.npy out.npy --checkpoint letter.png
expect_refusal 'of shape (512, 512)' signal.npy out.npy --checkpoint state
expect_refusal 'another file' signal.npy out.npy --checkpoint ./out.npy
expect_refusal 'precision' signal.npy out.npy --precision half
expect_refusal "no backend 'metal'" signal.npy out.npy --backend metal
if [[ $backends == *cuda* ]]; then
  CUDA_VISIBLE_DEVICES='' expect_refusal 'no usable GPU' signal.npy out.npy
else
  expect_refusal "'cuda' was not built" signal.npy out.npy --backend cuda
fi
