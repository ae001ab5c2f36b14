# shellcheck shell=bash
# Unpacks packages of any Debian release into a folder of their own. Installing them would replace the machine's
# own drivers and libraries.

# Takes the folder, a release or its backports, and the packages. The folder gets all that they depend on, down to the
# C library.
unpack_from_debian() {
  local folder=$1 suite=$2 work=$1.partial mirror each
  shift 2
  [[ -d $folder ]] && return 0
  # shellcheck disable=SC2016 # apt fills in the field
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 2>/dev/null | head -n 1)
  [[ -n $mirror ]] || return 1
  echo "Unpacking $* of $suite"
  rm -rf "$work"
  mkdir -p "$work"/{lists/partial,archives/partial,none}
  touch "$work/status"
  for each in "${suite%-backports}" "$suite"; do echo "deb $mirror $each main"; done | sort -u >"$work/sources.list"
  local apt=(apt-get -qq -o "Dir::State=$work" -o "Dir::State::status=$work/status" -o "Dir::Cache=$work"
    -o "Dir::Etc::sourcelist=$work/sources.list" -o "Dir::Etc::sourceparts=$work/none" -o APT::Sandbox::User=root
    -o APT::Update::Post-Invoke-Success::=true)
  "${apt[@]}" update && "${apt[@]}" install --yes --download-only --no-install-recommends -t "$suite" "$@" || return 1
  for each in "$work"/archives/*.deb; do dpkg-deb -x "$each" "$work/root" || return 1; done
  mv "$work/root" "$folder"
  rm -rf "$work"
}
