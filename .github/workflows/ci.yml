name: Test and release

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt && rustup default 1.95.0
      # The Makefile gets etcd and kube-apiserver with it.
      - uses: mamba-org/setup-micromamba@v2
      # The installer's default version was signed under its repository's former name, and fails its check.
      - uses: kubewarden/github-actions/kwctl-installer@v7.0.1
        with: {kwctl-version: v1.36.0}
      - run: .ci/run

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: read
      packages: write
      id-token: write # for keyless signing
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - uses: kubewarden/github-actions/kwctl-installer@v7.0.1
        with: {kwctl-version: v1.36.0}
      - uses: sigstore/cosign-installer@v4.1.2
      - name: Check that the tag is the module's version
        run: |
          grep --fixed-strings --line-regexp "  io.kubewarden.policy.version: ${GITHUB_REF_NAME#v}" metadata.yml
      - name: Annotate the module with this repository's addresses
        run: |
          image="ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/policies/field-guard"
          echo "IMAGE=$image" >> "$GITHUB_ENV"
          sed --in-place \
            --expression "s|registry.example.com/field-guard|$image|" \
            --expression "s|https://example.com/field-guard|$GITHUB_SERVER_URL/$GITHUB_REPOSITORY|" \
            metadata.yml
          make annotated-policy.wasm artifacthub-pkg.yml
      - name: Push and sign
        env:
          TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          pushed="$(kwctl push --output json annotated-policy.wasm "registry://$IMAGE:$GITHUB_REF_NAME")"
          cosign sign --yes "$(jq --raw-output --exit-status .immutable_ref <<< "$pushed")"
      - uses: actions/upload-artifact@v4
        with:
          name: field-guard
          path: |
            annotated-policy.wasm
            artifacthub-pkg.yml

  command:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: test
    strategy:
      matrix:
        include:
          # musl, so that one binary runs on every distribution and in a bare container.
          - {os: ubuntu-24.04, target: x86_64-unknown-linux-musl}
          - {os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl}
          - {os: macos-15, target: aarch64-apple-darwin}
          - {os: macos-15, target: x86_64-apple-darwin}
          - {os: windows-2025, target: x86_64-pc-windows-msvc, suffix: .exe}
    runs-on: ${{ matrix.os }}
    defaults:
      run: {shell: bash}
    env:
      TARGET: ${{ matrix.target }}
      PROGRAM: field-guard${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install 1.95.0 --profile minimal --target "$TARGET" && rustup default 1.95.0
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools
      - name: Build
        env:
          CARGO_PROFILE_RELEASE_STRIP: symbols
          CC_aarch64_unknown_linux_musl: musl-gcc
        run: cargo build --locked --release --target "$TARGET" -p field-guard
      - name: Try it on a harmless upgrade
        run: |
          "target/$TARGET/release/$PROGRAM" check \
            --old examples/upgrade/shop-1.0.yaml --new examples/upgrade/shop-1.1.yaml
      - name: Pack
        run: |
          cp "target/$TARGET/release/$PROGRAM" .
          tar --create --gzip --file "field-guard-$TARGET.tar.gz" "$PROGRAM" LICENSE
      - uses: actions/upload-artifact@v4
        with:
          name: command-${{ matrix.target }}
          path: field-guard-*.tar.gz

  publish:
    needs: [release, command]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: {path: files, merge-multiple: true}
      - name: Attach the files to a release
        working-directory: files
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum -- * > ../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes ./* ../SHA256SUMS
