#!/bin/sh
# Prints the part of a shipped game's LICENSES.txt that is about libraries: the list, and then their notices.
set -eu
export LC_ALL=C
sources="${CARGO_HOME:-$HOME/.cargo}/registry/src"
tree() {
    cargo tree --locked -p transom-runtime --all-features --target all -e "$1" --prefix none -f '{p}|{l}|{r}'
}
# Luau's sources come with a build dependency.
linked=$(tree normal,no-proc-macro)
building=$(tree normal,build)
crates=$({ echo "$linked"; echo "$building" | grep '^luau0-src '; } | grep -v '^transom' | sed -E 's/ *\(\*\)$//' | sort -u)
echo "$crates" | sed -E 's/ v[0-9][^|]*//; s/\|/ | /g; s/ +$//' | uniq

echo "$crates" | while IFS='|' read -r crate licence _; do
    folder=$(ls -d "$sources"/*/"$(echo "$crate" | sed 's/ v/-/')" | head -1)
    # The Apache License is printed once for all that may be used under it, and asks only for their NOTICE files.
    case "$licence" in
        *" AND "*) names='licen[cs]e|copying|copyright|notice|ofl' ;;
        *Apache-2.0*) names='notice' ;;
        *) names='licen[cs]e|copying|copyright|notice|ofl' ;;
    esac
    files=$(find "$folder" -maxdepth 2 -type f | grep -iE "/($names)[^/]*$" | grep -viE 'apache|\.rs$' | sort)
    if [ -z "$files" ] && [ "$names" != notice ]; then
        authors=$(awk '/^authors = /,/]/' "$folder/Cargo.toml" | sed -nE 's/^[^"]*"([^"<]*[^"< ]).*/\1/p' | paste -sd, | sed 's/,/, /g')
        echo "${crate%% *}||Copyright ${authors:-its authors}. Under $licence; its package has no notice of its own."
    fi
    echo "$files" | grep . | while read -r file; do echo "${crate%% *}|$file|"; done
done | awk -F'|' '
    {
        text = $3 ? $3 "\n" : ""
        if ($2) { while ((getline line < $2) > 0) { sub(/[ \t\r]+$/, "", line); text = text line "\n" }; close($2) }
        if (!(text in users)) { order[++count] = text; users[text] = $1 }
        else if (last[text] != $1) users[text] = users[text] ", " $1
        last[text] = $1
    }
    END { for (i = 1; i <= count; i++) printf "\n---- %s ----\n\n%s", users[order[i]], order[i] }'
