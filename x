#!/usr/bin/env bash
# Builds, runs and tests Pressgate, setting up whatever that needs.
set -euo pipefail

root=$(cd "$(dirname "$0")" && pwd)
cache=${PRESSGATE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/pressgate}
target=${CARGO_TARGET_DIR:-$root/target}
export CC_wasm32_unknown_unknown=clang AR_wasm32_unknown_unknown=llvm-ar
export WRANGLER_SEND_METRICS=false WRANGLER_SEND_ERROR_REPORTS=false CLOUDFLARE_CF_FETCH_ENABLED=false
export WRANGLER_HIDE_BANNER=true # which would ask the registry for a newer wrangler

say() { printf 'x: %s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null; }
at_least() { printf '%s\n%s\n' "$1" "$2" | sort -CV; }

missing_tools() {
  has rustc && at_least 1.95 "$(rustc -V | cut -d' ' -f2)" &&
    [ -d "$(rustc --print target-libdir --target wasm32-unknown-unknown)" ] ||
    echo "  Rust 1.95 or newer, with the wasm target (rustup target add wasm32-unknown-unknown)"
  has node && has npm && at_least v22.19 "$(node -v)" || echo "  Node.js 22.19 or newer, with npm"
  has llvm-ar && has clang && [[ $(clang --print-targets) = *wasm32* ]] || echo "  LLVM's clang and llvm-ar"
}

install_tool() { # crate, version, program
  [[ $("$3" --version 2>/dev/null) = *"$2" ]] && return
  say "installing $1 $2 (once, about a minute)"
  cargo install --quiet --locked --root "$cache/tools" "$1@$2" --bin "$3"
}

make_environment() { # what to install otherwise, then conda's arguments
  local manager
  manager=$(command -v micromamba || command -v conda) || {
    say "install micromamba or conda, or else:"$'\n'"$1"
    exit 1
  }
  "$manager" "${@:2}" --yes --quiet >&2
}

set_up() {
  [ ! -d "$cache/env" ] || PATH=$cache/env/bin:$PATH
  local missing
  missing=$(missing_tools)
  if [ -n "$missing" ]; then
    say "making a toolchain in $cache/env"
    make_environment "$missing" env create --prefix "$cache/env" --file "$root/environment.yml"
    PATH=$cache/env/bin:$PATH
  fi
  PATH=$cache/tools/bin:$root/node_modules/.bin:$PATH
  install_tool worker-build 0.8.7 worker-build
  install_tool wasm-bindgen-cli 0.2.132 wasm-bindgen
  if ! cmp -s "$root/package-lock.json" "$root/node_modules/.installed"; then
    say "installing npm packages"
    (cd "$root" && npm ci --global=false --include=dev --no-audit --no-fund --loglevel=error >&2 && cp package-lock.json node_modules/.installed)
  fi
}

set_up_python() { # for the tests that use the official Python SDK
  local requirements=$root/tests/clients/python/requirements.txt
  export PRESSGATE_PYTHON=$cache/python/bin/python
  cmp -s "$requirements" "$cache/python/.installed" && return
  say "installing the Python SDK in $cache/python"
  rm -rf "$cache/python"
  if ! { has python3 && at_least 'Python 3.10' "$(python3 -V)" && python3 -m venv "$cache/python"; }; then
    rm -rf "$cache/python"
    make_environment "  Python 3.10 or newer, with venv" create --prefix "$cache/python" --channel conda-forge python pip
  fi
  "$PRESSGATE_PYTHON" -m pip install --quiet --disable-pip-version-check --requirement "$requirements" >&2
  cp "$requirements" "$cache/python/.installed"
}

build_workers() { # worker-build's options, then the Workers
  local options=$1 worker stamp
  shift
  for worker in "${@/%/-worker}"; do
    stamp=$root/$worker/build/.built
    if [ "$(cat "$stamp" 2>/dev/null)" = "$options" ] && [ -z "$(find "$root"/{Cargo.*,"$worker"/Cargo.toml} \
      "$root"/{shared,page-source,search-index,tenant-core,"$worker"} -name build -prune -o -type f -newer "$stamp" -print)" ]; then
      continue
    fi
    say "building $worker"
    # Without these, worker-build would download its own copies.
    # shellcheck disable=SC2086
    WASM_BINDGEN_BIN=$(command -v wasm-bindgen) ESBUILD_BIN=$(command -v esbuild) WASM_OPT_BIN=$(command -v wasm-opt) \
      worker-build $options "$root/$worker" -- --locked >&2
    [ ! -f "$root/$worker/entry.js" ] || esbuild "$root/$worker/entry.js" --bundle --minify --format=esm --log-level=error \
      '--external:cloudflare:*' '--external:*.wasm' --outfile="$root/$worker/build/index.js" --allow-overwrite
    echo "$options" >"$stamp"
  done
}

build_cli() { # cargo's profile, and the folder that it builds in
  cargo build --locked --manifest-path "$root/Cargo.toml" --package pressgate --profile "$1" >&2
  export PRESSGATE_BIN=$target/$2/pressgate
}

build_for_deploying() {
  build_workers --release public # Cargo.toml says why
  build_workers '--profile dist' private tenant
  build_cli release release
}

assemble() { # what the npm package has beyond the checkout. cli/src/package.rs reads it
  # npm would obey the .gitignore that worker-build writes, and leave the Workers out.
  rm -rf "$root/cli/dist" "$root"/*-worker/build/.gitignore
  esbuild "$root"/cli/stack/{main,accept}.ts --bundle --packages=external --platform=node --format=esm \
    --outdir="$root/cli/dist" --log-level=warning
  cp "$PRESSGATE_BIN" "$root/cli/dist/pressgate"
}

pack() { # the folder for the tarball
  local stage
  stage=$(mktemp -d)
  mkdir -p "$1"
  assemble
  # shellcheck disable=SC2046
  (cd "$root" && tar -c package.json README.md LICENSE $(node -p 'require("./package.json").files.join(" ")')) |
    tar -x -C "$stage"
  # It holds a native program, so npm must refuse it on any other kind of machine.
  npm pkg set --prefix "$stage" "os[]=$(node -p process.platform)" "cpu[]=$(node -p process.arch)"
  npm pkg delete --prefix "$stage" scripts devDependencies
  echo "$1/$(npm pack "$stage" --pack-destination "$1" --loglevel=error)"
  rm -rf "$stage"
}

prepare() { # npm's hook, through which a git URL is installed
  if [ "${npm_config_global:-}" = true ] && [ -n "${_PACOTE_NO_PREPARE_:-}" ]; then
    say "npm cannot build a git URL while it installs it globally. Run 'npm pack git+URL', and install that tarball"
    exit 1
  fi
  [ "${npm_config_ignore_scripts:-}" != true ] || return 0 # npm 10 runs this hook regardless
  # An install in the checkout itself wants only the dependencies.
  if [ "${npm_command:-}" != pack ] && [ "${npm_config_global:-}" != true ] && [ "$INIT_CWD" -ef "$root" ]; then
    return
  fi
  set_up
  build_for_deploying
  assemble
}

quick='--release --no-opt'
command=${1:-help}
[ $# = 0 ] || shift
case $command in
  dev) exec "$0" pressgate dev "$@" ;;
  pressgate)
    set_up
    if [ "${1:-}" = deploy ]; then
      build_for_deploying
    else
      build_workers "$quick" public private tenant
      build_cli release release
    fi
    exec "$PRESSGATE_BIN" "$@"
    ;;
  test)
    set_up
    set_up_python
    cd "$root"
    [ $# != 0 ] || cargo test --locked --workspace
    build_workers "$quick" public private tenant
    build_cli dev debug
    exec node --test --test-concurrency=1 --test-reporter=spec "${@:-tests/**/*.test.ts}"
    ;;
  build | bench)
    set_up
    build_for_deploying
    [ "$command" = build ] || exec node "$root/tests/bench/main.ts" "$@"
    ;;
  package)
    set_up
    build_for_deploying
    pack "${1:-$target/package}"
    ;;
  pack) pack "$1" ;; # for the tests: whatever is built
  prepare) prepare ;;
  workers) set_up && build_workers "$quick" "$@" ;;
  run) set_up && exec "$@" ;;
  *)
    cat >&2 <<'USAGE'
./x dev [DIR]        run Pressgate on a starter site, or on the Markdown in DIR
./x test [FILE...]   run all tests, or just these end-to-end files
./x build            build the CLI, and the Workers as they are deployed
./x package [DIR]    build the npm package, whose users need no Rust
./x bench [CASE...]  compare its speed with the official TypeScript stack
./x pressgate ARGS   run the pressgate command
./x workers NAME...  quickly build some of: public, private, tenant
./x run COMMAND      run a command, such as cargo, with the project's tools
USAGE
    [ "$command" = help ]
    ;;
esac
