#!/bin/sh
# ptxas.sh PTXAS ARGUMENT...
#
# Mends the PTX of a file that imports a project's own modules, keeps a copy in $ECHELON_PTX for
# compile.sh, and assembles it.
set -eu

weaken=
for argument; do
  case $argument in
    *.s) ptx=$argument ;;
    -c) weaken=${ECHELON_COPIES:-} ;; # The device link must take the modules' own definitions.
  esac
done

# Clang calls each imported module's initialiser in device code too, where CUDA lets it do nothing.
awk -v weaken="$weaken" '
  /^\.extern \.func _ZGIW/ { print ".func " $3 "()\n{\n\tret;\n}"; getline; getline; next }
  /^\.visible .* __init_array_object_/ { next }
  weaken { sub(/^\.visible /, ".weak ") }
  { print }' "$ptx" >"$ptx.mended"
mv "$ptx.mended" "$ptx"

if [ -n "${ECHELON_PTX:-}" ]; then cat "$ptx" >>"$ECHELON_PTX"; fi
exec "$@"
