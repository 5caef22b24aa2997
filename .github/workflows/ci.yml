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
