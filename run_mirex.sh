#!/usr/bin/env bash
# MIREX's calling forms for mirex-sim. Makes its own Python environment on first use.
set -euo pipefail

usage() {
    cat <<'END'
usage: run_mirex.sh [-numThreads N] [OPTIONS] SCRATCH LIST OUT
       run_mirex.sh -extract [-numThreads N] [OPTIONS] SCRATCH LIST
       run_mirex.sh -query [-numThreads N] [OPTIONS] SCRATCH LIST OUT
       run_mirex.sh --demo         a first run, on synthetic music
       run_mirex.sh --self-test    the tests
       run_mirex.sh --setup        make the environment, fetch the model and compile; print its folder

OPTIONS are those of `mirex-sim run`, among them:
  --system NAME|FILE   ensemble (the default), gaussian, fusion, neural or a YAML file
  --mp, --no-mp        Mutual Proximity
  --sparse K           write only each track's K nearest
  --on-error MODE      skip (the default), fail or pad

Exit status: 0 done; 1 failed, and OUT is as it was; 2 wrong call; 3 written, but some tracks
could not be analysed.
END
}

fail() {
    echo "error: $2" >&2
    exit "$1"
}

script=${BASH_SOURCE[0]}
while [[ -L $script ]]; do
    target=$(readlink -- "$script")
    [[ $target == /* ]] || target=$(dirname -- "$script")/$target
    script=$target
done
root=$(CDPATH='' cd -P -- "$(dirname -- "$script")" && pwd)

# is_ready PYTHON EXTRA: has it mirex-sim, with all that this checkout and its EXTRA need?
is_ready() {
    "$1" -P -c '
import configparser, importlib.metadata, re, sys
setup = configparser.ConfigParser()
setup.read(sys.argv[1], "utf-8")
needed = setup["options"]["install_requires"] + setup["options.extras_require"].get(sys.argv[2], "")
for name in ["mirex-sim", *re.findall(r"^([\w-]+)[^;\n]*$", needed, re.MULTILINE)]:
    importlib.metadata.distribution(name)' "$root/setup.cfg" "$2" 2>/dev/null
}

# has_wheels PYTHON: can it make an environment, and do the dependencies have wheels for it?
has_wheels() {
    "$1" -c '
import ensurepip, platform, sys, sysconfig
usual = platform.python_implementation() == "CPython"
usual &= not sysconfig.get_config_var("Py_GIL_DISABLED")
if sys.platform == "darwin":
    usual &= platform.machine() == "arm64"
sys.exit(not (usual and (3, 11) <= sys.version_info[:2] <= (3, 14)))' 2>/dev/null
}

# install ENVIRONMENT EXTRA
install() {
    local base source
    for base in "${MIREX_SIM_PYTHON:-python3}" python3.{13,12,11,14} ""; do
        [[ -n $base ]] ||
            fail 1 "Python 3.11 to 3.14, with its venv module, is needed; name one in MIREX_SIM_PYTHON"
        has_wheels "$base" && break
    done
    echo "Setting up $1 with $base; later calls use it as it is." >&2
    mkdir -p "$1" || fail 1 "cannot make $1; name a writable folder in MIREX_SIM_ENV"
    if command -v flock >/dev/null; then # a lab may start several jobs at once
        exec 9>"$1/.lock"
        flock 9
    fi
    [[ -x $1/bin/pip ]] || "$base" -m venv "$1" >&2 || fail 1 "$base cannot make an environment"
    source=$(mktemp -d) # pip builds in the source folder, and the checkout may be read-only
    cp -R "$root"/{setup.cfg,pyproject.toml,constraints.txt,README.md,LICENSE,mirex_sim} "$source"
    chmod -R u+w "$source"
    local status=0
    "$1/bin/python" -m pip install --quiet -c "$source/constraints.txt" "$source${2:+[$2]}" >&2 ||
        status=$?
    rm -rf "$source"
    exec 9>&-
    ((status == 0)) || fail 1 "pip failed; for the platforms, or no network, see $root/docs/install.md"
}

# has_other_code ENVIRONMENT: does its `mirex-sim` command run a copy that is not this checkout's?
has_other_code() {
    local copy=("$1"/lib/python*/site-packages/mirex_sim)
    [[ -d ${copy[0]} ]] && ! diff -rq -x __pycache__ -x '.*' "$root/mirex_sim" "${copy[0]}" >/dev/null
}

# prepare: fetch the model and compile the kernels. Each is quick if it is done already.
prepare() {
    "$python" -P -m mirex_sim model install >&2 ||
        echo "warning: the neural system lacks its model; the others work. See docs/install.md" >&2
    "$python" -P -m mirex_sim compile >&2 ||
        echo "warning: the kernels could not be compiled ahead of their use" >&2
}

# find_python EXTRA [prepare]: sets `python`, and has it run this checkout's code.
find_python() {
    local versions environment is_new=
    versions=$(cat "$root/setup.cfg" "$root/constraints.txt" | cksum)
    environment=${XDG_CACHE_HOME:-${HOME:-.}/.cache}/mirex-sim/env-${versions%% *}
    environment=${MIREX_SIM_ENV:-$environment}
    [[ $environment == /* ]] || environment=$PWD/$environment
    local candidates=("$environment/bin/python")
    if [[ -z ${MIREX_SIM_ENV:-} ]]; then
        candidates=("${MIREX_SIM_PYTHON:-python3}" "$root/.venv/bin/python" "${candidates[@]}")
    fi
    for python in "${candidates[@]}" ""; do
        if [[ -z $python ]]; then
            install "$environment" "$1"
            python=$environment/bin/python
            is_new=1
        elif is_ready "$python" "$1"; then
            if [[ -n ${2:-} && $python == "$environment"/* ]] && has_other_code "$environment"; then
                install "$environment" "$1"
            fi
            break
        fi
    done
    export PYTHONPATH=$root${PYTHONPATH:+:$PYTHONPATH}
    [[ -z $is_new && -z ${2:-} ]] || prepare
}

case ${1:-} in
"")
    usage >&2
    exit 2
    ;;
-h | --help)
    usage
    exit
    ;;
--setup)
    find_python "" prepare
    # The environment's `mirex-sim` command runs a copy of the code, which has its own kernels.
    PYTHONPATH='' "$python" -P -m mirex_sim compile >/dev/null 2>&1 || true
    exec "$python" -c 'import sys; print(sys.prefix)'
    ;;
--demo)
    find_python ""
    [[ -w . ]] || { cd "$(mktemp -d)" && echo "Working in $PWD." >&2; }
    exec "$python" -P -m mirex_sim demo --list "$root/sample_lists/demo.txt" "${@:2}"
    ;;
--self-test)
    find_python test
    cd "$root"
    exec "$python" -m pytest -p no:cacheprovider -n auto --maxprocesses 4 "${@:2}"
    ;;
esac

command=run
arguments=()
while (($#)); do
    case $1 in
    -extract) command=extract ;;
    -query) command=run ;;
    -numThreads)
        [[ ${2:-} =~ ^[0-9]*[1-9][0-9]*$ ]] || fail 2 "-numThreads needs a whole number from 1 up"
        arguments+=(--jobs "$2")
        shift
        ;;
    --)
        arguments+=("$@")
        break
        ;;
    *) arguments+=("$1") ;;
    esac
    shift
done
find_python ""
exec "$python" -P -m mirex_sim "$command" ${arguments[@]+"${arguments[@]}"}
