#!/usr/bin/env bash
# The two steps of action.yml: `action.sh install`, then `action.sh check`.
set -euo pipefail

venv="$RUNNER_TEMP/aletheia-venv"
programs="$venv/bin"
[[ ${RUNNER_OS-} != Windows ]] || programs="$venv/Scripts"

# Outside the hosted tool cache, as in a container, setup-python's build cannot find its libpython.
if [[ ${RUNNER_OS-} == Linux && -n ${PYTHON-} ]]; then
  export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
fi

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

is_shallow() {
  [[ $(git rev-parse --is-shallow-repository) == true ]]
}

# By default a pull request is checked out as a merge of its branch into its base.
is_test_merge() {
  [[ ${GITHUB_EVENT_NAME-} == pull_request && ${GITHUB_SHA:-$head} == "$head" ]] &&
    [[ $(git cat-file commit HEAD | sed '/^$/,$d' | grep -c '^parent ') == 2 ]]
}

# Prints the commit onto which a merge queue has put the change.
queue_base() {
  "$programs/python" -P -c 'import json, sys; print(json.load(sys.stdin)["merge_group"]["base_sha"])' \
    2>/dev/null <"${GITHUB_EVENT_PATH:-/dev/null}" || echo 'HEAD^1'
}

# Prints a revision that has a merge base with HEAD, after fetching what the checkout lacks.
find_base() {
  local head base=${INPUT_SINCE-}
  head=$(git rev-parse HEAD) || return
  if [[ -z $base ]]; then
    base=origin/${GITHUB_BASE_REF-}
    if [[ ${GITHUB_EVENT_NAME-} == merge_group ]]; then
      base=$(queue_base)
    elif is_test_merge; then
      base='HEAD^1'
    fi
    # A base that is a parent of HEAD needs only one more commit.
    if [[ $base != origin/* ]] && ! has_merge_base "$base" && is_shallow; then
      fetch --depth=2 origin "$head"
    fi
  fi
  if ! has_merge_base "$base" && is_shallow; then
    fetch --unshallow origin "$head"
  fi
  if ! has_merge_base "$base"; then
    fetch --end-of-options origin "${base#origin/}" && base=$(git rev-parse FETCH_HEAD)
  fi
  has_merge_base "$base" && echo "$base"
}

is_a_change() {
  [[ -n ${INPUT_SINCE-}${GITHUB_BASE_REF-} ]] ||
    [[ ${GITHUB_EVENT_NAME-} =~ ^(pull_request|pull_request_target|merge_group)$ ]]
}

# On pull_request_target, the default checkout is a branch of the repository, without the change.
lacks_the_change() {
  [[ ${GITHUB_EVENT_NAME-} == pull_request_target && -z ${INPUT_SINCE-} ]] || return 1
  git diff --quiet HEAD -- || return 1
  [[ $(git rev-parse HEAD) == "${GITHUB_SHA-}" ]] ||
    { [[ -n $1 ]] && git merge-base --is-ancestor HEAD "$1"; }
}

say_nothing_was_checked() {
  local cause="On pull_request_target, actions/checkout takes the base branch by default, so the"
  cause+=" pull request is not in the checkout. Run this action on pull_request instead."
  echo "::warning title=Aletheia::Aletheia checked nothing. $cause"
  printf '### Aletheia: checked nothing\n\n%s\n\n' "$cause" >>"${GITHUB_STEP_SUMMARY:-/dev/null}"
}

check() {
  local base verify=("$programs/aletheia" verify --format github)
  case ${INPUT_STRICT:-false} in
    true | True | TRUE) verify+=(--strict) ;;
    false | False | FALSE) ;;
    *) echo "::error title=Aletheia::The input strict must be true or false." && exit 2 ;;
  esac
  cd -- "${INPUT_DIR:-.}"
  if is_a_change; then
    base=$(find_base) || base=
    if lacks_the_change "$base"; then
      say_nothing_was_checked
      return
    fi
    [[ -z $base ]] || exec "${verify[@]}" --since "$base"
    echo "::warning title=Aletheia::The base of this change is not in the checkout and could not" \
      "be fetched, so every memory is checked, including any that was stale before." \
      "Give actions/checkout 'fetch-depth: 0'."
  fi
  exec "${verify[@]}"
}

audit() {
  "$programs/aletheia" audit --dir "${INPUT_DIR:-.}" --format github
}

check_what_is_asked() {
  local audited=0
  case ${INPUT_AUDIT:-false} in
    only) audit; return ;;
    true | True | TRUE) audit || audited=$? ;;
    false | False | FALSE) ;;
    *) echo "::error title=Aletheia::The input audit must be true, false or only." && exit 2 ;;
  esac
  (check)
  return "$audited"
}

case "${1-}" in
  install) install ;;
  check) check_what_is_asked ;;
  *) echo "usage: action.sh install|check" >&2 && exit 2 ;;
esac
