#!/bin/sh
# Usage: check_isolation.sh NM OBJECT...
# An object built with instruction-set flags may define only its table. The linker could pick any other visible
# function for the whole program, and an initialiser would run before the CPU is checked.
nm=$1
shift
status=2
for object; do
  case $object in */isa/*) ;; *) continue ;; esac
  symbols=$("$nm" --defined-only "$object") || exit 1
  if echo "$symbols" | grep -E ' [TWi] |_GLOBAL__sub_I'; then
    echo "$object defines the code above"
    exit 1
  fi
  status=0
done
exit $status
