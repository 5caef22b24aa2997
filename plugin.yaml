# Makes `helm field-guard upgrade …` run `field-guard helm upgrade …`, in Helm 3 and Helm 4.
# The command must be on PATH. In a release's archive, this file names the command beside it instead.
name: field-guard
version: 0.1.0
usage: predict whether an upgrade would succeed and lose no data
description: |-
  Checks a `helm upgrade` against the cluster, and changes nothing.

    helm field-guard [--policy FILE] upgrade RELEASE CHART [helm's flags]
command: field-guard helm
