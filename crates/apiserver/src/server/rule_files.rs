//! The files in `crates/apiserver/rules`, which hold Kubernetes' own rules as ordinary settings.
//!
//! A line that ends in `# since 1.36` or `# until 1.35` holds only in those releases, including the one
//! that it names. So do the lines that are indented under it, and the comment above it.

use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input::{self, Document};

use crate::version::KubeVersion;

/// One file of built-in rules.
///
/// `derive` prints parts of the text, so each rule must start with `  - name:` under its own
/// comment, and a blank line must separate two rules.
pub struct RuleFile {
    name: &'static str,
    /// The content, with the rules of all releases.
    written: &'static str,
}

/// Embeds these files of the `rules` folder.
macro_rules! rule_files {
    ($($name:literal),+ $(,)?) => {
        &[$(RuleFile { name: $name, written: include_str!(concat!("../../rules/", $name)) }),+]
    };
}

/// The rules that can also be installed as a policy, and that `derive` prints.
pub const INSTALLABLE: &[RuleFile] = rule_files![
    "workloads.yaml",
    "jobs.yaml",
    "pods.yaml",
    "network.yaml",
    "volumes.yaml",
    "storage.yaml",
    "configuration.yaml",
    "scheduling.yaml",
    "control-plane.yaml",
];

/// The rules that must not be installed, and the assumptions.
pub(super) const OFFLINE: &[RuleFile] = rule_files!["offline.yaml"];

impl RuleFile {
    /// The file's settings for one release.
    pub fn document(&self, version: KubeVersion) -> Result<Document> {
        let mut documents = input::read_text(&self.text(version), &Origin::of(self.name))?;
        Ok(documents.pop().expect("every rule file has a document"))
    }

    /// The file's text for one release, with its comments.
    pub fn text(&self, version: KubeVersion) -> String {
        let mut kept: Vec<&str> = Vec::new();
        let mut lines = self.written.lines().peekable();
        while let Some(line) = lines.next() {
            if let Some(line) = line_in(version, line) {
                kept.push(line);
                continue;
            }
            let depth = indentation(line);
            while lines.next_if(|next| indentation(next) > depth).is_some() {}
            let is_own_comment =
                |above: &mut &str| indentation(above) == depth && above[depth..].starts_with('#');
            while kept.pop_if(is_own_comment).is_some() {}
            // Of the blank lines around a whole rule, one is enough.
            if kept
                .last()
                .is_some_and(|above| matches!(*above, "" | "rules:"))
            {
                lines.next_if(|next| next.is_empty());
            }
        }
        kept.join("\n") + "\n"
    }
}

/// A line without its range of releases. `None` if `version` is not in that range.
fn line_in(version: KubeVersion, line: &str) -> Option<&str> {
    let bound = |marker| {
        let (text, release) = line.split_once(marker)?;
        Some((text, KubeVersion::parse_any(release)?))
    };
    match (bound("  # since "), bound("  # until ")) {
        (Some((text, first)), _) => (version >= first).then_some(text),
        (_, Some((text, last))) => (version <= last).then_some(text),
        (None, None) => Some(line),
    }
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_covers_its_line_what_is_under_it_and_its_comment() {
        let file = RuleFile {
            name: "",
            written: "\
rules:
  # Old.
  - name: a  # until 1.31
    kinds: [A]

  # Always.
  - name: b
    # New.
    mutable:  # since 1.32
      - x

  - name: c
",
        };
        assert_eq!(
            file.text(KubeVersion::v1(31)),
            "rules:\n  # Old.\n  - name: a\n    kinds: [A]\n\n  # Always.\n  - name: b\n\n  - name: c\n"
        );
        assert_eq!(
            file.text(KubeVersion::v1(32)),
            "rules:\n  # Always.\n  - name: b\n    # New.\n    mutable:\n      - x\n\n  - name: c\n"
        );
    }

    #[test]
    fn no_range_is_misspelt() {
        for file in INSTALLABLE.iter().chain(OFFLINE) {
            for version in [KubeVersion::OLDEST, KubeVersion::NEWEST] {
                for line in file.text(version).lines() {
                    assert!(!line.trim_start().contains("  #"), "{}: {line}", file.name);
                }
            }
        }
    }
}
