name: Release
on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, name: linux-x86_64 }
          - { os: ubuntu-22.04-arm, name: linux-aarch64 }
          - { os: macos-latest, name: macos-aarch64 }
          - { os: windows-latest, name: windows-x86_64, suffix: .exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run: { shell: bash }
    env:
      PACKAGE: poldrift-${{ github.ref_name }}-${{ matrix.name }}
      BINARY: target/release/poldrift${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false }
      - run: rustup update stable && cargo build --release --locked
      - name: Run the example
        run: '"$BINARY" check examples/policies --against examples/snapshot --fail-on never'
      - run: |
          mkdir "$PACKAGE"
          cp -r "$BINARY" completions README.md LICENSE-* "$PACKAGE"
          tar czf "$PACKAGE.tar.gz" "$PACKAGE"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: "*.tar.gz"

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { merge-multiple: true }
      - run: |
          sha256sum -- *.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md." -- *.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
