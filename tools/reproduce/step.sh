#!/usr/bin/env bash
# Usage: step.sh OUT NAME KEY COMMAND
# Keeps COMMAND's output in OUT/store under KEY, unless it is there already, and links OUT/NAME to it.
set -euo pipefail
out=$1 name=$2 key=$3 command=$4
step=${name%.*}
kept=store/$step.$key
result=$kept.${name##*.}

mkdir -p "$(dirname "$out/$kept")" "$(dirname "$out/$name")"
# Until every step is done there is no page, as it would link to the results of other settings.
rm -f "$out/index.html" "$out/$name" "$out/$step" "$out/$step.log"
ln -s "../$kept.log" "$out/$step.log"

if [[ ! -f $out/$result ]]; then
  echo "$step"
  printf '%s\n' "$command" >"$out/$kept.log"
  status=0
  bash -e -o pipefail -c "$command" >"$out/$result.part" 2>>"$out/$kept.log" </dev/null || status=$?
  if ((status != 0)); then
    rm -f "$out/$result.part"
    tail -n 8 "$out/$kept.log" >&2
    echo "$step ended with status $status. Its command and messages are in $out/$step.log" >&2
    exit "$status"
  fi
  mv "$out/$result.part" "$out/$result"
fi

if [[ -d $out/$kept ]]; then ln -s "../$kept" "$out/$step"; fi
touch "$out/$result"
ln -s "../$result" "$out/$name"
