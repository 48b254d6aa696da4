#!/usr/bin/env bash
# `make fetch` against a server on 127.0.0.1.
set -euo pipefail
# shellcheck source=tests/reproduce/support.sh
. "$(dirname "$0")/support.sh"

hash curl python3 || exit 77

mkdir site
mkfifo started
python3 -u -m http.server --bind 127.0.0.1 --directory site 0 >started 2>requests &
server=$!
exec 3<started
read -r _ _ _ _ _ port _ <&3
mirror=http://127.0.0.1:$port
export no_proxy=127.0.0.1
fetch() { make -s -f "$source/data/Makefile" DATA=got MIRROR="$mirror" "$@"; }

fetch list >sources
if grep -v $'\t'"$mirror/" sources; then fail "those addresses ignore MIRROR"; fi
[[ -z $(cut -f 1 sources | sort | uniq -d) ]] || fail "a file is listed twice"

# Where the server keeps what a file is fetched from.
origin() { awk -v file="$1" '$1 == file { sub(/^http:..[^\/]*/, "site", $2); gsub(/%20/, " ", $2); print $2 }' sources; }
serve() { install -D /dev/stdin "$(origin "$1")"; }

file=vnn/gene2ind.txt.gz
refuses "the download failed" fetch got/$file
echo altered | serve $file
refuses "expected the SHA-256" fetch got/$file

file=rinn/sources/tao_2020.tar.gz
printf '' | serve $file
refuses "an empty file" fetch got/$file
echo '<!DOCTYPE html><p>Please sign in' | serve $file
refuses "a web page" fetch got/$file
echo 'version https://git-lfs.github.com/spec/v1' | serve $file
refuses "Git LFS" fetch got/$file
seq 1000 | gzip >whole
head -c 500 whole | serve $file
refuses "damaged" fetch got/$file
[[ -z $(find got -type f) ]] || fail "a refused download left $(find got -type f)"
refuses "SETS must be" fetch SETS=rin

need_data
# Each source as its publisher has it: the real content where there is a checksum, and otherwise its address.
while read -r file address sha256; do
  if [[ $sha256 == - ]]; then
    echo "$address"
  elif [[ $file == *.gz && $address != *.gz ]]; then
    gzip -dc "$ONCOLOOM_DATA/$file"
  else
    cat "$ONCOLOOM_DATA/$file"
  fi | serve "$file"
done < <(LC_ALL=C sort -k 3 sources) # some addresses are listed with and without a checksum

fetch -j 4 >/dev/null
diff <(cd got && find . -type f | cut -c 3- | sort) <(cut -f 1 sources | sort)
gzip -dc got/vnn/gene2ind.txt.gz | cmp - <(gzip -dc "$ONCOLOOM_DATA/vnn/gene2ind.txt.gz")
cmp got/loa/COMT.vcf.gz "$ONCOLOOM_DATA/loa/COMT.vcf.gz"
fetch -q || fail "a second call would download again"
