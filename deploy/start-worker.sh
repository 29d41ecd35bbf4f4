#!/bin/sh
# Brings this worker's own clone of the queue up to date, in ./queue, and serves it. Arguments go to `unsorry worker`.
set -eu
: "${UNSORRY_REMOTE:?Set it to the git URL of the queue.}"

# The token goes to GitHub's host alone, and is in no process's arguments and no file.
api=${GITHUB_API_URL:-https://github.com}
site=$(printf %s "$api" | sed -E 's#^(https?://)(api\.)?([^/]+).*#\1\3#')
# shellcheck disable=SC2016
helper='!f() { test "$1" = get && printf "username=x-access-token\npassword=%s\n" "$GITHUB_TOKEN"; }; f'

# Nor is a login in the URL, where a name alone may be a token.
remote=$(printf %s "$UNSORRY_REMOTE" | sed -E 's#^(https?://)[^/]*@#\1#')
login=$(printf %s "$UNSORRY_REMOTE" | sed -nE 's#^(https?://[^/:]*):?([^/]*@)#\1:\2#p')
# shellcheck disable=SC2016
from_url='!f() { test "$1" = get && printf "url=%s\n" "$QUEUE_LOGIN"; }; f'

mkdir -p "$HOME" queue
git -C queue init --quiet
QUEUE_LOGIN=$login GIT_TERMINAL_PROMPT=0 git -C queue ${GITHUB_TOKEN:+-c "credential.$site.helper=$helper"} \
  ${login:+-c "credential.$(printf %s "$remote" | cut -d / -f 1-3).helper=$from_url"} \
  fetch --quiet --depth 1 -- "$remote" "${UNSORRY_BRANCH:-main}"
git -C queue checkout --quiet --force --detach FETCH_HEAD

if [ -n "${QUEUE_SETUP:-}" ]; then
  # Lake runs the code in the queue's lakefile, which is handed no keys.
  (cd queue && env -i HOME="$HOME" PATH="/opt/lean/bin:$PATH" sh -c "$QUEUE_SETUP")
fi

exec unsorry worker queue "$@"
