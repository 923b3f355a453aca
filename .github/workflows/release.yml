name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  archive:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - if: runner.os == 'Linux'
        run: make dist && mv target/dist/*.tar.gz .
      - if: runner.os != 'Linux'
        run: |
          cargo build --release --locked --features sound,gamepad --bins
          name="transom-$GITHUB_REF_NAME-$RUNNER_ARCH-$RUNNER_OS"
          ending=$([ "$RUNNER_OS" = Windows ] && echo .exe || true)
          mkdir "$name"
          cp -r "target/release/transom$ending" "target/release/transom-play$ending" README.md CHANGELOG.md LICENSE-* docs "$name"
          tar -czf "$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: "*.tar.gz"

  publish:
    needs: archive
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" ./*.tar.gz
        env:
          GH_TOKEN: ${{ github.token }}
