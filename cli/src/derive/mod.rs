//! `field-guard derive`: prints what the API server refuses to change, as settings.
//!
//! For a custom kind, `field_guard_analysis::translation` gives the refusals. They are merged into entries, the
//! entries are packed into rules, and those are written as YAML with comments.

mod args;
mod builtin;
mod checks;
mod conditions;
mod custom;
mod descriptions;
mod document;
mod entry;
mod merging;
mod options;
mod packing;
mod scale;
mod selection;
mod strict;
mod transitions;
mod versions;
mod yaml;

use crate::lint;
use crate::output::{Output, counted};
pub use args::DeriveArgs;
use document::{Names, Section};
use field_guard_analysis::translation::Translator;
use field_guard_apiserver::kinds::{Catalog, Kind};
use field_guard_manifests::error::Result;
use selection::{Selection, full_name};

const MOST_KINDS_LISTED: usize = 10;
/// The rules of each version are compared with those of all the others.
const MOST_VERSIONS: usize = 64;

/// Whether what is printed is valid settings.
pub fn run(args: &DeriveArgs, output: &mut Output) -> Result<bool> {
    let catalog = args.crds.catalog()?;
    let selection = Selection::of(args, &catalog)?;
    let mut derivation = Derivation {
        args,
        output,
        translator: Translator::default(),
        names: Names::default(),
        settings: Section::default(),
    };
    derivation.add_built_in_kinds(&selection, &catalog)?;
    // With a catalog for each kind, one schema at a time is in memory, and lint searches only that.
    let custom = catalog.into_custom_kinds();
    derivation.add_custom_kinds(custom.filter(|own| own.all().any(|it| selection.has(it))));
    Ok(derivation.print())
}

struct Derivation<'a> {
    args: &'a DeriveArgs,
    output: &'a mut Output,
    translator: Translator,
    names: Names,
    settings: Section,
}

impl Derivation<'_> {
    fn add_built_in_kinds(&mut self, selection: &Selection, catalog: &Catalog) -> Result<()> {
        let versions = catalog.versions_by_kind(|it| it.is_built_in() && selection.has(it));
        let kinds = Vec::from_iter(versions.iter().map(|it| it[0]));
        if kinds.is_empty() {
            return Ok(());
        }
        if self.args.strict || self.args.from_descriptions {
            let note = "--strict and --from-descriptions are for CRDs; Kubernetes' own rules are printed as they are";
            self.output.note(note.into());
        }
        let (section, without_rules) = builtin::section(&kinds, &mut self.names)?;
        self.settings.append(section);
        if !self.args.kinds.is_empty() {
            let names = Vec::from_iter(without_rules.into_iter().map(full_name));
            self.note_kinds_without_rules(&names, "");
        }
        Ok(())
    }

    /// Each catalog has the versions of one kind.
    fn add_custom_kinds(&mut self, catalogs: impl Iterator<Item = Catalog>) {
        let mut without_rules = Vec::new();
        for catalog in catalogs {
            for versions in catalog.versions_by_kind(|_| true) {
                if versions.len() > MOST_VERSIONS {
                    let why = format!("has over the limit of {MOST_VERSIONS} versions");
                    self.settings
                        .append(Section::in_place_of(versions[0], &why));
                    continue;
                }
                match custom::section(&versions, self.args, &mut self.translator, &mut self.names) {
                    Some(section) => self.add_if_valid(section, versions[0], &catalog),
                    None => without_rules.push(full_name(versions[0])),
                }
            }
        }
        let hint = match self.args.from_descriptions {
            true => "",
            false => "; --from-descriptions may find fields that are only described as immutable",
        };
        self.note_kinds_without_rules(&without_rules, hint);
    }

    /// One odd CRD must not spoil the settings for the others, and a way round its rules must be known.
    fn add_if_valid(&mut self, section: Section, kind: &Kind, catalog: &Catalog) {
        if section.rules == 0 {
            return self.settings.append(section);
        }
        let policy = match section.as_policy() {
            Ok(policy) => policy,
            Err(error) => {
                let why = format!("gives no valid settings ({error})");
                return self.settings.append(Section::in_place_of(kind, &why));
            }
        };
        let (findings, kind) = (lint::review(&[policy], catalog), full_name(kind));
        for finding in findings.iter().filter(|it| it.is_fault()) {
            let (code, problem) = (finding.problem.code(), &finding.problem);
            (self.output).note(format!("lint will report {code} for {kind}: {problem}"));
        }
        self.settings.append(section);
    }

    fn note_kinds_without_rules(&mut self, kinds: &[String], hint: &str) {
        let listed = match kinds.split_at_checked(MOST_KINDS_LISTED) {
            _ if kinds.is_empty() => return,
            Some((first, rest)) if self.args.kinds.is_empty() && !rest.is_empty() => {
                format!("{} and {} more", first.join(", "), rest.len())
            }
            _ => kinds.join(", "),
        };
        (self.output).note(format!(
            "nothing to derive for {listed}: no rule limits an update{hint}"
        ));
    }

    /// Whether it is valid settings.
    fn print(self) -> bool {
        let Derivation {
            settings, output, ..
        } = self;
        if settings.omissions > 0 {
            let rules = counted(settings.omissions, "rule");
            output.note(format!(
                "{rules} of the CRDs could not be translated, or only in part; comments list each"
            ));
        }
        output.verbatim(&settings.as_document());
        if settings.rules == 0 {
            output.note("there is no rule to print, so the output is not settings".into());
            return false;
        }
        // Each kind's rules are valid by themselves, so only their number can be at fault.
        let Err(error) = settings.as_policy() else {
            return true;
        };
        output.note(format!(
            "{error}. Name fewer kinds in each run, and install each output as a policy of its own"
        ));
        false
    }
}
