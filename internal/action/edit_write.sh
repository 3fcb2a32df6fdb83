# Replaces a file's content. At every moment its path holds the old content or the new, whole.
#
# A rename alone would give the path a new inode, and so lose the file's ACL and label and cut off a container that mounts it. So the
# new content stands in under the path while the file itself is rewritten, and then the file is renamed back.
#
# It works in a directory that only this user can enter, on a hard link to the file. Once that link is checked, nobody can swap it.
mode=$1 dir=$2 name=$3 was=$4 will=$5 content=$6 modified=$7
umask 077
sum() { set -- $(sha256sum <"$1"); echo "$1"; }
enter() { cd -P -- "$1" && [ "$(pwd -P)" = "$1" ]; }
inode() { stat -c %d:%i -- "$1"; }
plain() { [ ! -L "$1" ] && [ -f "$1" ] && [ ! -u "$1" ] && [ ! -g "$1" ]; }
me=$(id -u)

enter "$dir" || exit 10
plain "./$name" || exit 10
[ -w . ] && [ -w "./$name" ] || exit 13
[ "$me" = 0 ] || [ "$(stat -c %u -- "./$name")" = "$me" ] || exit 13

# An edit that was killed has left its directory, and perhaps its link to the file.
for left in .guardian-edit.*; do
  [ ! -e "/proc/${left##*.}" ] && (enter "${dir%/}/$left" && [ -O . ] && rm -f file new) && rmdir "$left"
done 2>/dev/null
[ "$(stat -c %h -- "./$name")" = 1 ] || exit 11
[ "$mode" = write ] || exit 0

work=.guardian-edit.$$
mkdir "$work" || exit 14
enter "${dir%/}/$work" && [ -O . ] || exit 10
case $(stat -c %a .) in 700 | 2700) ;; *) exit 10 ;; esac
trap 'rm -f file new; cd -P .. && rmdir "$work"' EXIT

ln "../$name" file || exit 14
plain file || exit 10
[ "$(stat -c %h file)" = 2 ] || exit 11
[ "$(sum file)" = "$was" ] || exit 12

cp -a file new && printf %s "$content" | base64 -d >new && [ "$(sum new)" = "$will" ] || exit 14
[ "$(stat -c %u:%g:%a new)" = "$(stat -c %u:%g:%a file)" ] || exit 13
sync new || exit 14
[ "$(inode "../$name")" = "$(inode file)" ] && [ "$(sum file)" = "$was" ] || exit 12
standin=$(inode new)
mv -fT new "../$name" || exit 14

# From here on the path has the new content.
printf %s "$content" | base64 -d >file && [ "$(sum file)" = "$will" ] || exit 20
[ -z "$modified" ] || touch -d "@$modified" file
sync file || exit 20
[ "$(inode "../$name")" = "$standin" ] || exit 21
mv -fT file "../$name" || exit 20
sync .. || :
