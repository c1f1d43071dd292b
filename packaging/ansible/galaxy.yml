# packaging/build.sh adds the version, which is mosaic's own.
namespace: mosaic
name: fleet
description: Upgrade and roll back mosaic homes, keeping their users' edits
readme: README.md
authors:
  - The mosaic authors
license:
  - GPL-3.0-or-later
tags:
  - tools
build_ignore:
  - "*__pycache__"
