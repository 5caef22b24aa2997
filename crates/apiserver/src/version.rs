//! The release of Kubernetes whose API server is imitated.

use std::fmt;
use std::str::FromStr;

/// A minor release of Kubernetes, such as 1.34.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KubeVersion {
    minor: u16,
}

/// Why a text does not name a supported release.
#[derive(Debug, thiserror::Error)]
#[error(
    "write a Kubernetes version from {} to {}",
    KubeVersion::OLDEST,
    KubeVersion::NEWEST
)]
pub struct UnsupportedVersion;

impl KubeVersion {
    /// The oldest release that the rules describe.
    pub const OLDEST: KubeVersion = KubeVersion::v1(30);
    /// The newest release that the rules describe, and the default.
    pub const NEWEST: KubeVersion = KubeVersion::v1(37);

    /// The release 1.`minor`, which does not have to be a supported one.
    pub const fn v1(minor: u16) -> KubeVersion {
        KubeVersion { minor }
    }

    /// Reads a version such as `1.34` or `v1.34.3-eks-1`, whether it is supported or not.
    pub fn parse_any(text: &str) -> Option<KubeVersion> {
        let rest = text.strip_prefix('v').unwrap_or(text).strip_prefix("1.")?;
        let minor = rest.split(['.', '+', '-']).next()?;
        minor.parse().ok().map(KubeVersion::v1)
    }

    /// The supported release that is closest to this one.
    pub fn nearest_supported(self) -> KubeVersion {
        self.clamp(KubeVersion::OLDEST, KubeVersion::NEWEST)
    }
}

/// A range of releases, such as those that have some field.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Releases {
    /// The first release in the range.
    pub first: KubeVersion,
    /// The last release in the range.
    pub last: KubeVersion,
}

impl Releases {
    /// Every release.
    pub const ALL: Releases = Releases::between(0, u16::MAX);

    /// The releases from 1.`first` to 1.`last`, including both.
    pub const fn between(first: u16, last: u16) -> Releases {
        Releases {
            first: KubeVersion::v1(first),
            last: KubeVersion::v1(last),
        }
    }

    /// The release 1.`first`, and all later ones.
    pub const fn since(first: u16) -> Releases {
        Releases::between(first, u16::MAX)
    }

    /// The release 1.`last`, and all earlier ones.
    pub const fn until(last: u16) -> Releases {
        Releases::between(0, last)
    }

    /// Whether a release is in the range.
    pub fn contains(self, version: KubeVersion) -> bool {
        (self.first..=self.last).contains(&version)
    }

    /// The first release after the range.
    pub fn end(self) -> KubeVersion {
        KubeVersion::v1(self.last.minor.saturating_add(1))
    }
}

impl Default for KubeVersion {
    fn default() -> Self {
        KubeVersion::NEWEST
    }
}

impl FromStr for KubeVersion {
    type Err = UnsupportedVersion;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        KubeVersion::parse_any(text)
            .filter(|version| *version == version.nearest_supported())
            .ok_or(UnsupportedVersion)
    }
}

impl fmt::Display for KubeVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.minor)
    }
}
