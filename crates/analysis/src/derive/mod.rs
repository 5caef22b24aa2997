//! Writes settings that deny the changes that the API server itself refuses.
//!
//! For a built-in kind, the rules are copied from those that ship with the command. For a custom kind,
//! `crd_translation` gives the denied changes. `merging` turns those into entries, `packing`
//! distributes the entries over rules, and the `write_*` modules print them as YAML with comments.

mod builtin;
mod custom;
mod descriptions;
mod entry;
mod merging;
mod packing;
mod scale;
mod section;
mod selection;
mod strict;
mod transitions;
mod versions;
mod write_checks;
mod write_conditions;
mod write_options;
mod yaml;

use field_guard_apiserver::kinds::{Catalog, Kind};
use field_guard_manifests::error::Result;
use field_guard_manifests::notes::Notes;

use crate::crd_translation::Translator;
use crate::lint;
use section::{RuleNames, RulesSection};
use selection::full_name;

pub use custom::DeriveOptions;
pub use selection::KindSelection;

/// A note names at most this many kinds, unless the user named them.
const MAX_KINDS_LISTED: usize = 10;
/// A CRD with more versions is skipped, because each version's rules are compared with all the others'.
const MAX_VERSIONS: usize = 64;

/// The result of [`settings`].
pub struct DerivedSettings {
    /// The settings, with comments that list what could not be translated.
    pub yaml: String,
    /// Whether `yaml` is valid settings. It is not if it has no rule, or too many.
    pub is_valid: bool,
}

/// Derives the settings for the selected kinds of a catalog.
pub fn settings(
    catalog: Catalog,
    selection: &KindSelection,
    options: DeriveOptions,
    notes: &mut Notes,
) -> Result<DerivedSettings> {
    let mut derivation = Derivation {
        selection,
        options,
        notes,
        translator: Translator::default(),
        names: RuleNames::default(),
        rules: RulesSection::default(),
    };
    derivation.add_built_in_kinds(&catalog)?;
    derivation.add_custom_kinds(catalog);
    Ok(derivation.finish())
}

/// The state of one run.
struct Derivation<'a> {
    selection: &'a KindSelection,
    options: DeriveOptions,
    notes: &'a mut Notes,
    translator: Translator,
    names: RuleNames,
    rules: RulesSection,
}

impl Derivation<'_> {
    /// Adds the rules for the selected built-in kinds.
    fn add_built_in_kinds(&mut self, catalog: &Catalog) -> Result<()> {
        let kinds: Vec<&Kind> = catalog
            .versions_by_kind(|kind| kind.is_built_in() && self.selection.contains(kind))
            .iter()
            .map(|versions| versions[0])
            .collect();
        if kinds.is_empty() {
            return Ok(());
        }
        if self.options.is_strict || self.options.from_descriptions {
            let note = "--strict and --from-descriptions are for CRDs; Kubernetes' own rules are printed as they are";
            self.notes.note(note.into());
        }
        let (section, without_rules) =
            builtin::section(&kinds, self.options.kube_version, &mut self.names)?;
        self.rules.append(section);
        if self.selection.is_named() {
            let names: Vec<String> = without_rules.into_iter().map(full_name).collect();
            self.note_kinds_without_rules(&names, "");
        }
        Ok(())
    }

    /// Adds the rules for the selected custom kinds.
    fn add_custom_kinds(&mut self, catalog: Catalog) {
        let mut without_rules = Vec::new();
        // With a catalog for each kind, only one schema at a time is in memory, and lint searches only that.
        for catalog in catalog.into_custom_kinds() {
            for versions in catalog.versions_by_kind(|kind| self.selection.contains(kind)) {
                let kind = versions[0];
                if versions.len() > MAX_VERSIONS {
                    let reason = format!("has more than {MAX_VERSIONS} versions");
                    self.rules.append(RulesSection::skipped(kind, &reason));
                    continue;
                }
                match custom::section(
                    &versions,
                    self.options,
                    &mut self.translator,
                    &mut self.names,
                ) {
                    Some(section) => self.add_if_valid(section, kind, &catalog),
                    None => without_rules.push(full_name(kind)),
                }
            }
        }
        let hint = if self.options.from_descriptions {
            ""
        } else {
            "; --from-descriptions may find fields that are only described as immutable"
        };
        self.note_kinds_without_rules(&without_rules, hint);
    }

    /// Adds one kind's rules if they are valid, so that one unusual CRD cannot spoil the settings for the
    /// others. It also notes the lint errors in them, which show how the CRD's rules can be bypassed.
    fn add_if_valid(&mut self, section: RulesSection, kind: &Kind, catalog: &Catalog) {
        if section.rule_count == 0 {
            return self.rules.append(section);
        }
        match section.parse() {
            Ok(policy) => {
                for diagnostic in lint::check(&[policy], catalog) {
                    if diagnostic.is_error() {
                        let (code, message) = (diagnostic.lint.code, diagnostic.message);
                        let kind = full_name(kind);
                        self.notes
                            .note(format!("lint will report {code} for {kind}: {message}"));
                    }
                }
                self.rules.append(section);
            }
            Err(error) => {
                let reason = format!("would give invalid settings ({error})");
                self.rules.append(RulesSection::skipped(kind, &reason));
            }
        }
    }

    /// Notes the kinds for which there is nothing to derive. `hint` ends the note.
    fn note_kinds_without_rules(&mut self, kinds: &[String], hint: &str) {
        if kinds.is_empty() {
            return;
        }
        let listed = if self.selection.is_named() || kinds.len() <= MAX_KINDS_LISTED {
            kinds.join(", ")
        } else {
            let (first, rest) = kinds.split_at(MAX_KINDS_LISTED);
            format!("{} and {} more", first.join(", "), rest.len())
        };
        self.notes.note(format!(
            "nothing to derive for {listed}: no rule limits an update{hint}"
        ));
    }

    /// Returns the settings, and notes what is wrong with them as a whole.
    fn finish(self) -> DerivedSettings {
        let Derivation { rules, notes, .. } = self;
        if rules.gap_count > 0 {
            let count = rules.gap_count;
            let noun = if count == 1 { "rule" } else { "rules" };
            notes.note(format!(
                "{count} {noun} of the CRDs could not be fully translated; see the comments in the output"
            ));
        }
        let is_valid = if rules.rule_count == 0 {
            notes.note("found no rules to print; name a built-in kind, or give CRDs that have transition rules".into());
            false
        } else if let Err(error) = rules.parse() {
            // Each kind's rules are valid by themselves, so there can only be too many of them.
            notes.note(format!(
                "{error}. Name fewer kinds in each run, and install each output as a policy of its own"
            ));
            false
        } else {
            true
        };
        DerivedSettings {
            yaml: rules.to_yaml(),
            is_valid,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn derive(name: &str) -> Result<DerivedSettings> {
        let catalog = Catalog::load(&[])?;
        let kinds = KindSelection::named(&[name.to_owned()], &catalog)?;
        settings(
            catalog,
            &kinds,
            DeriveOptions::default(),
            &mut Notes::default(),
        )
    }

    #[test]
    fn every_name_of_a_kind_gives_the_same_settings() {
        let expected = derive("Deployment").unwrap();
        assert!(expected.is_valid && expected.yaml.contains("spec.selector"));
        for name in [
            "deploy",
            "DEPLOYMENTS",
            "deployment.apps",
            "deployments.v1.apps",
        ] {
            assert_eq!(derive(name).unwrap().yaml, expected.yaml, "{name}");
        }
    }

    #[test]
    fn a_name_must_match_exactly_one_kind() {
        for (name, expected) in [
            ("events", "write Event.core or Event.events.k8s.io"),
            ("deployments.v9.apps", "did you mean Deployment.apps?"),
            ("Widget", "needs its CRD"),
        ] {
            let error = derive(name).err().unwrap().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
