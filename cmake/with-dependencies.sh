#!/bin/sh
# Usage: with-dependencies.sh [--lint | --also PACKAGES] COMMAND...
# Runs COMMAND where the build's dependencies are at hand. They come from, in this order: the conda
# environment .conda, if it was made before; Debian's packages, if they can be installed without a
# password; whatever is installed already; a new .conda. The second and third need GCC 16 and CMake 4.4 on
# the PATH, which Debian may not have. What --lint and --also add comes only from Debian.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
environment=$root/.conda

packages="ninja-build ccache pkg-config libboost-dev libcli11-dev libeigen3-dev
libfast-float-dev libfmt-dev libgmock-dev libgtest-dev libhts-dev libhwy-dev libisal-dev
libspdlog-dev nlohmann-json3-dev zlib1g-dev"
debian_only=
if [ "$1" = --lint ]; then
  debian_only=yes
  packages="$packages clang-format-22 clang-tidy-22 flake8 mypy shellcheck"
  shift
elif [ "$1" = --also ]; then
  debian_only=yes
  packages="$packages $2"
  shift 2
fi

in_environment() {
  PATH=$environment/bin:$PATH
  export ONCOLOOM_BUNDLE="$environment"
  export CMAKE_PREFIX_PATH="$environment" CC="$environment/bin/cc" CXX="$environment/bin/c++"
  exec "$@"
}

# Its arguments are the command that gives root, if one is needed.
install() {
  # shellcheck disable=SC2086  # a word for each package
  "$@" apt-get update -qq &&
    "$@" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
}

has_toolchain() {
  printf '%s\n' 16 "$("${CXX:-c++}" -dumpversion 2>/dev/null)" | sort -VC &&
    printf '%s\n' 4.4 "$(cmake --version 2>/dev/null | sed -n 's/^cmake version //p')" | sort -VC
}

in_new_environment() {
  if "$root/cmake/make-environment.sh" "$root/environment.yml" "$environment"; then in_environment "$@"; fi
}

configures() {
  scratch=$(mktemp -d)
  status=0
  cmake -S "$root" -B "$scratch" -G Ninja >/dev/null 2>&1 || status=$?
  rm -rf "$scratch"
  return $status
}

if [ -z "$debian_only" ] && (PATH=$environment/bin:$PATH CXX=$environment/bin/c++ && has_toolchain); then
  in_environment "$@"
fi
if [ -z "$debian_only" ] && ! has_toolchain; then
  in_new_environment "$@"
  echo "oncoloom: put GCC 16 and CMake 4.4 or later on your PATH, or else micromamba, mamba or conda" >&2
  exit 1
fi

missing=
for package in $packages; do
  if [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" != installed ]; then
    missing="$missing $package"
  fi
done
if [ -z "$missing" ]; then exec "$@"; fi

if command -v apt-get >/dev/null; then
  if [ "$(id -u)" = 0 ]; then
    if install; then exec "$@"; fi
  elif sudo -n true 2>/dev/null; then
    if install sudo; then exec "$@"; fi
  fi
fi
if [ -z "$debian_only" ]; then
  if configures; then exec "$@"; fi
  in_new_environment "$@"
fi

cat >&2 <<END
oncoloom: some dependencies are missing. On Debian 12, Ubuntu 24.04 or later, install them with

    sudo apt-get install$missing

Without root, put micromamba, mamba or conda on your PATH and run make again.
END
exit 1
