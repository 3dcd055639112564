#!/bin/sh
# Runs the MPI pipeline on a module in place, with one process for each pass.
set -eu
pcc --print-pipeline | sed 's/^builtin.module(//; s/)$//' | tr ',' '\n' | while read -r pass; do
    pcc "$1" --pass-pipeline="$pass" -o "$1.next"
    mv "$1.next" "$1"
done
