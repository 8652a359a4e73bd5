#!/bin/sh
# compile.sh CMAKE NM ROOT PROVIDERS LINKED COMMAND...
#
# Compiles a CUDA file that imports a project's own modules.
#
# Clang leaves an interface's device functions and kernel instantiations to the module's object file,
# although device code is not linked and the host registers those kernels with this file. So if any is
# missing, this compiles again with a copy of them all. A copy of a variable would go its own way, and
# is refused. LINKED is 1 if the file and all of its modules are separable.
set -eu

steps=$(dirname "$0")
cmake=$1 nm=$2 root=$3 providers=$4 linked=$5
shift 5
previous=
for argument; do
  case $previous in
    -o) object=$argument ;;
    -c) source=$argument ;;
  esac
  previous=$argument
done

work=$object.passes
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"
for file in symbols first second; do : >"$work/$file"; done

# attempt NAME COMMAND...
attempt() {
  name=$1
  shift
  status=0
  ECHELON_PTX=$work/$name "$@" 2>"$work/messages" || status=$?
  if [ $status = 0 ]; then "$nm" --defined-only "$object" >"$work/symbols"; fi
  awk -f "$steps/ptx.awk" -v linked="$linked" -v last="$name" part=symbols "$work/symbols" \
    part=first "$work/first" part=second "$work/second" >"$work/findings"
}

attempt first "$@"
if grep -q '^missing' "$work/findings" || grep -q 'Unresolved extern' "$work/messages"; then
  export ECHELON_COPIES=1
  attempt second "$@" -Xarch_device -Wp,-building-pch-with-obj
fi

cat "$work/messages" >&2
if [ -s "$work/findings" ] && ! "$cmake" "-DROOT=$root" "-DPROVIDERS=$providers" "-DSOURCE=$source" \
  "-DFINDINGS=$work/findings" -P "$steps/explain.cmake"; then
  rm -f "$object"
  exit 1
fi
exit $status
