#!/usr/bin/env bash
# The two steps of action.yml: `action.sh install`, then `action.sh check`.
set -euo pipefail

venv="$RUNNER_TEMP/aletheia-venv"
programs="$venv/bin"
[[ ${RUNNER_OS-} != Windows ]] || programs="$venv/Scripts"

install() {
  # -P keeps the files of the checked repository off the import path.
  "${PYTHON:-python3}" -P -m venv "$venv"
  "$programs/python" -P -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
}

fetch() {
  GIT_TERMINAL_PROMPT=0 git fetch --quiet --no-tags --no-recurse-submodules "$@" >&2
}

has_merge_base() {
  git merge-base --end-of-options "$1" HEAD >/dev/null 2>&1
}

# By default a pull request is checked out as a merge of its branch into its base.
is_test_merge() {
  [[ ${GITHUB_EVENT_NAME-} == pull_request && ${GITHUB_SHA:-$head} == "$head" ]] &&
    [[ $(git cat-file commit HEAD | sed '/^$/,$d' | grep -c '^parent ') == 2 ]]
}

# Prints a revision that has a merge base with HEAD, after fetching what the checkout lacks.
find_base() {
  local head base
  head=$(git rev-parse HEAD) || return
  if [[ -z ${INPUT_SINCE-} ]] && is_test_merge; then
    base='HEAD^1'
    has_merge_base "$base" || fetch --depth=2 origin "$head"
  else
    base=${INPUT_SINCE:-origin/${GITHUB_BASE_REF-}}
    if ! has_merge_base "$base" && [[ $(git rev-parse --is-shallow-repository) == true ]]; then
      fetch --unshallow origin "$head"
    fi
    if ! has_merge_base "$base"; then
      fetch --end-of-options origin "${base#origin/}" && base=$(git rev-parse FETCH_HEAD)
    fi
  fi
  has_merge_base "$base" && echo "$base"
}

check() {
  local base
  cd -- "${INPUT_DIR:-.}"
  if [[ -n ${INPUT_SINCE-}${GITHUB_BASE_REF-} || ${GITHUB_EVENT_NAME-} == pull_request ]]; then
    if base=$(find_base); then
      exec "$programs/aletheia" verify --since "$base" --format github
    fi
    echo "::warning title=Aletheia::The base of this change is not in the checkout and could not" \
      "be fetched, so every memory is checked, including any that was stale before." \
      "Give actions/checkout 'fetch-depth: 0'."
  fi
  exec "$programs/aletheia" verify --format github
}

case "${1-}" in
  install) install ;;
  check) check ;;
  *) echo "usage: action.sh install|check" >&2 && exit 2 ;;
esac
