#!/usr/bin/env bash
# A part includes only parts on lower floors. The floors are read from the table in docs/architecture.md.
set -euo pipefail
cd "$(dirname "$0")/.."

grep -rHoP '#include "(oncoloom/)?\K[a-z]+(?=/)' include src | awk -F '[/:]' '
  NR == FNR {
    if (split($0, cells, "|") < 4 || cells[2] + 0 == 0) next
    for (n = split(cells[3], words, "`"); n > 1; n -= 2) floor[words[n - 1]] = cells[2] + 0
    next
  }
  {
    part = $1 == "src" ? $2 : $3
    if (part == $NF || ($NF in floor && floor[$NF] < floor[part])) next
    print $0 ": not on a lower floor than " part
    failed = 1
  }
  END { exit failed }' docs/architecture.md -
