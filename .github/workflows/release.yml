name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A bundle needs the C library of the system that built it, so Linux is built on the oldest supported Ubuntu.
          - { system: linux, runner: ubuntu-latest, container: "ubuntu:22.04" }
          - { system: windows, runner: windows-latest }
          - { system: macos, runner: macos-latest }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    defaults:
      run:
        shell: bash
    env:
      LANG: C.UTF-8
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        env:
          # The host's cached Pythons need a newer C library than the container's, so Linux starts from an empty cache.
          AGENT_TOOLSDIRECTORY: ${{ matrix.container && '/opt/python' || '' }}
        with:
          python-version: "3.11"

      - name: Check the tag against the version
        if: github.ref_type == 'tag'
        run: grep -F "\"${GITHUB_REF_NAME#v}\"" src/losslab/__init__.py

      - name: Install Linux's tools
        if: matrix.system == 'linux'
        run: bash .ci/packages dpkg-dev xz-utils
      - name: Install NSIS
        if: matrix.system == 'windows'
        run: choco install nsis --no-progress

      - run: python run.py build

      - name: Install and use it on Linux
        if: matrix.system == 'linux'
        run: |
          apt-get install -y ./dist/*.deb
          cd "$(mktemp -d)"
          xvfb-run --auto-servernum bash "$GITHUB_WORKSPACE/packaging/check_app.sh" losslab
      - name: Install and use it on Windows
        if: matrix.system == 'windows'
        run: |
          setup=(dist/*-setup.exe)
          "${setup[0]}" //S
          app=$(cygpath "$LOCALAPPDATA")/Programs/LossLab
          cd "$(mktemp -d)"
          bash "$GITHUB_WORKSPACE/packaging/check_app.sh" "$app/losslab-cli.exe"
          "$app/losslab.exe" &
          sleep 15
          kill $!
      - name: Mount and use it on macOS
        if: matrix.system == 'macos'
        run: |
          hdiutil attach dist/*.dmg
          cd "$(mktemp -d)"
          bash "$GITHUB_WORKSPACE/packaging/check_app.sh" /Volumes/LossLab/LossLab.app/Contents/MacOS/losslab

      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.system }}
          if-no-files-found: error
          path: |
            dist/*.deb
            dist/*.tar.xz
            dist/*.exe
            dist/*.zip
            dist/*.dmg

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Attach the installers to a draft release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sums=$(sha256sum -- *)
          echo "$sums" > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --title "LossLab $GITHUB_REF_NAME" ./*
