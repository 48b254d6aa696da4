#!/usr/bin/env bash
# Usage: packages.sh BUILD [deb] [tarball] [git]
# Tests the packages that `make deb tarball` left in BUILD, and an installation from a clone of the last commit.
build=$(realpath "$1")
shift
# shellcheck source=tests/support/checks.sh
. "$(dirname "$0")/../support/checks.sh"
installed=$source_dir/tests/release/installed.sh

test_deb() {
  expect "Inst oncoloom" apt-get install --simulate --reinstall "$build"/oncoloom_*.deb
  expect libhts dpkg-deb --field "$build"/oncoloom_*.deb Depends
  dpkg-deb --extract "$build"/oncoloom_*.deb deb
  "$installed" deb/usr
}

test_tarball() {
  mkdir tarball
  tar -xf "$build"/portable/oncoloom-*.tar.gz -C tarball --strip-components 1
  "$installed" tarball

  local binaries=(tarball/bin/oncoloom-{rinn,vnn,cevae,cae,loa,prep,stats} tarball/lib/oncoloom/*) newest package
  newest=$(objdump -p "${binaries[@]}" | grep -o 'GLIBC_2[0-9.]*' | sort -V | tail -n 1)
  printf '%s\n' "$newest" GLIBC_2.28 | sort -VC || fail "the tarball needs $newest"
  if ldd "${binaries[@]}" | grep '=>' | grep -vE "$scratch/tarball/|/lib(c|m|dl|rt|pthread)\.so"; then
    fail "the tarball needs more than glibc"
  fi
  while read -r package _; do
    [[ $(ls "tarball/share/doc/oncoloom/licences/$package") ]] || fail "$package has no licence"
  done < <(tail -n +2 tarball/share/doc/oncoloom/licences/packages.tsv)
  expect "libhwy" cat tarball/share/doc/oncoloom/licences/packages.tsv
  passed "it needs only glibc, $newest at the newest, and has its libraries' licences"

  local glibc=$build/portable/env/x86_64-conda-linux-gnu/sysroot/lib64 tool
  mkdir old
  for tool in tarball/bin/*; do
    printf '#!/bin/bash\nexec %q --library-path %q %q "$@"\n' "$glibc/ld-2.28.so" "$glibc" "$scratch/$tool" >"old/${tool##*/}"
  done
  chmod +x old/*
  expect "10 of 10" "$source_dir/tools/demo.sh" old demo
  passed "the five tools run on glibc 2.28 itself"
}

test_git() {
  git clone -q "file://$source_dir" clone
  CCACHE_BASEDIR=$scratch/clone expect "" make -C clone install "PREFIX=$scratch/cloned"
  rm -rf clone
  "$installed" cloned
}

if (($# == 0)); then set -- deb tarball git; fi
for package; do "test_$package"; done
