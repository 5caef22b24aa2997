//! `field-guard derive`: prints what the API server refuses to change, as settings.
//!
//! For a custom kind, `crate::translation` gives the refusals. They are merged into entries, the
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
mod yaml;

use crate::error::Result;
use crate::kinds::{Catalog, Kind};
use crate::lint;
use crate::output::{Output, counted};
use crate::translation::Translator;
pub use args::DeriveArgs;
use document::{Names, Section};
use selection::full_name;

const MOST_KINDS_LISTED: usize = 10;

/// Whether what is printed is valid settings.
pub fn run(args: &DeriveArgs, output: &mut Output) -> Result<bool> {
    let catalog = Catalog::load(&args.crds.paths)?;
    let kinds = selection::kinds(&args.kinds, &catalog)?;
    let (built_in, custom): (Vec<_>, Vec<_>) = kinds.iter().partition(|it| it[0].is_built_in());
    let built_in = Vec::from_iter(built_in.iter().map(|it| it[0]));
    let wants_all_built_in = args.kinds.is_empty() && args.crds.paths.is_empty();

    let mut names = Names::default();
    let (mut all, mut without_rules) =
        builtin::section((!wants_all_built_in).then_some(&built_in), &mut names)?;
    if (args.strict || args.from_descriptions) && (wants_all_built_in || !built_in.is_empty()) {
        output.note("--strict and --from-descriptions are for CRDs; Kubernetes' own rules are printed as they are".into());
    }
    let mut translator = Translator::default();
    for versions in custom {
        match custom::section(versions, args, &mut translator, &mut names) {
            Some(section) => all.append(reviewed(section, versions[0], &catalog, output)),
            None => without_rules.push(versions[0]),
        }
    }

    note_kinds_without_rules(&without_rules, args, output);
    if all.omissions > 0 {
        let rules = counted(all.omissions, "rule");
        output.note(format!(
            "{rules} of the CRDs could not be translated, or only in part; comments list each"
        ));
    }
    output.verbatim(&all.as_document());
    let flaw = match all.rules {
        0 => Some("there is no rule to print, so the output is not settings".to_owned()),
        _ => all.as_policy().err().map(|error| {
            format!("{error}. Name fewer kinds in each run, and install each output as a policy of its own")
        }),
    };
    let is_valid = flaw.is_none();
    flaw.into_iter().for_each(|it| output.note(it));
    Ok(is_valid)
}

/// One odd CRD must not spoil the settings for the others, and a way round its rules must be known.
fn reviewed(section: Section, kind: &Kind, catalog: &Catalog, output: &mut Output) -> Section {
    if section.rules == 0 {
        return section;
    }
    match section.as_policy() {
        Ok(policy) => {
            for finding in lint::review(&[policy], catalog)
                .iter()
                .filter(|it| it.is_fault())
            {
                let problem = &finding.problem;
                output.note(format!(
                    "lint will report {} for {}: {problem}",
                    problem.code(),
                    full_name(kind)
                ));
            }
            section
        }
        Err(error) => {
            let why = format!(
                "Not translated: all of {}, which gives no valid settings ({error}).",
                full_name(kind)
            );
            Section {
                text: format!("\n{}", yaml::comment("  ", &why)),
                rules: 0,
                omissions: section.omissions.max(1),
            }
        }
    }
}

fn note_kinds_without_rules(kinds: &[&Kind], args: &DeriveArgs, output: &mut Output) {
    let shown = if args.kinds.is_empty() {
        MOST_KINDS_LISTED
    } else {
        kinds.len()
    };
    let mut listed = Vec::from_iter(kinds.iter().take(shown).map(|it| full_name(it))).join(", ");
    if kinds.len() > shown {
        listed += &format!(" and {} more", kinds.len() - shown);
    }
    let hint = match !args.from_descriptions && kinds.iter().any(|it| !it.is_built_in()) {
        true => "; --from-descriptions may find fields that are only described as immutable",
        false => "",
    };
    if !kinds.is_empty() {
        output.note(format!(
            "nothing to derive for {listed}: no rule limits an update{hint}"
        ));
    }
}
