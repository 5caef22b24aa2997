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
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with: {persist-credentials: false}
      - run: rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt && rustup default 1.95.0
      # The Makefile gets etcd, kube-apiserver and Helm with it.
      - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
      # The installer's default version was signed under its repository's former name, and fails its check.
      - uses: kubewarden/github-actions/kwctl-installer@143b9e4b11ddc47370482267383586e6f1bc7efe # v7.0.1
        with: {kwctl-version: v1.36.0}
      - run: .ci/run

  package:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with: {persist-credentials: false}
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - run: make package

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [test, package]
    runs-on: ubuntu-latest
    permissions:
      contents: read
      packages: write
      id-token: write # for keyless signing
    steps:
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with: {persist-credentials: false}
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - uses: kubewarden/github-actions/kwctl-installer@143b9e4b11ddc47370482267383586e6f1bc7efe # v7.0.1
        with: {kwctl-version: v1.36.0}
      - uses: sigstore/cosign-installer@6f9f17788090df1f26f669e9d70d6ae9567deba6 # v4.1.2
      - uses: kubewarden/github-actions/syft-installer@143b9e4b11ddc47370482267383586e6f1bc7efe # v7.0.1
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
      - name: Write and sign the software bill of materials
        run: |
          syft scan file:Cargo.lock --output spdx-json=policy-sbom.spdx.json \
            --source-name field-guard --source-version "${GITHUB_REF_NAME#v}"
          cosign sign-blob --yes --bundle policy-sbom.spdx.jsonl.bundle.sigstore policy-sbom.spdx.json
      - name: Push and sign
        env:
          TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          pushed="$(kwctl push --output json annotated-policy.wasm "registry://$IMAGE:$GITHUB_REF_NAME")"
          reference="$(jq --raw-output --exit-status .immutable_ref <<< "$pushed")"
          # Kubewarden verifies the .sig tag of cosign's older format. cosign 3 prefers the bundle.
          cosign sign --yes --new-bundle-format=false --use-signing-config=false "$reference"
          cosign sign --yes --new-bundle-format=true --use-signing-config=true "$reference"
      # The Artifact Hub entry links to this name, and policy-server loads only an annotated module.
      - run: cp annotated-policy.wasm policy.wasm
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: field-guard
          path: |
            policy.wasm
            annotated-policy.wasm
            artifacthub-pkg.yml
            policy-sbom.spdx.json
            policy-sbom.spdx.jsonl.bundle.sigstore

  command:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [test, package]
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
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with: {persist-credentials: false}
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
          # Unpacked, the archive is also a Helm plugin, which runs the command in its own folder.
          sed -e "s|^command: field-guard|command: \$HELM_PLUGIN_DIR/$PROGRAM|" plugin.yaml > packed.yaml
          mv packed.yaml plugin.yaml
          tar --create --gzip --file "field-guard-$TARGET.tar.gz" "$PROGRAM" plugin.yaml LICENSE
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: command-${{ matrix.target }}
          path: field-guard-*.tar.gz

  publish:
    needs: [release, command]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with: {path: files, merge-multiple: true}
      - name: Attach the files to a release
        working-directory: files
        env:
          GH_TOKEN: ${{ github.token }}
          # A tag such as v1.0.0-rc1 must not become the latest release.
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: |
          sha256sum -- * > ../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes \
            --prerelease="$PRERELEASE" ./* ../SHA256SUMS
