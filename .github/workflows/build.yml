name: build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup default stable
      - run: cargo build --release --locked
      - name: Sculpt and save
        run: |
          target/release/landwright new "$RUNNER_TEMP/a.jarviglevel" --size 128
          echo '{"op": "stroke", "tool": "sculpt", "points": [[0, 0]]}' |
            target/release/landwright apply "$RUNNER_TEMP/a.jarviglevel" - -o "$RUNNER_TEMP/a.jarviglevel"
      # An artifact is a zip that forgets the run bit. A tar archive inside it does not.
      - name: Pack
        run: tar -czf "landwright-$RUNNER_OS.tar.gz" -C target/release "landwright${{ runner.os == 'Windows' && '.exe' || '' }}"
      - uses: actions/upload-artifact@v4
        with:
          name: landwright-${{ runner.os }}
          path: landwright-${{ runner.os }}.tar.gz

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [build, test]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Attach the three binaries to the tag
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --notes "See CHANGELOG.md."
          gh release upload "$GITHUB_REF_NAME" landwright-*.tar.gz --clobber

  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup default stable
      - run: scripts/test
