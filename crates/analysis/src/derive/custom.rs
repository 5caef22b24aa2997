//! Derives the rules for one custom kind.

use std::collections::BTreeSet;

use field_guard_apiserver::KubeVersion;
use field_guard_apiserver::Schema;
use field_guard_apiserver::kinds::{Kind, builtin};

use super::merging::DenialWithMessage;
use super::scale::ReplicasField;
use super::section::{RuleNames, RulesSection};
use super::versions::{self, TranslatedVersion};
use super::{descriptions, merging, packing, strict, write_checks, yaml};
use crate::crd_translation::{Translation, Translator, WorkBudget};

const EXTRA_RULE_COMMENT: &str = "These paths overlap those above, or could not share their rule. Only one \
    entry of a rule applies to each field.";
const DESCRIBED_COMMENT: &str =
    "The CRD only describes these as immutable. A description can be wrong, so they warn.";
const DESCRIPTIONS_SKIPPED_COMMENT: &str =
    "Not translated: some descriptions, because the CRD exceeds the work limit.";

/// The choices that affect the derived settings.
#[derive(Clone, Copy, Default)]
pub struct DeriveOptions {
    /// The release whose rules are printed for built-in kinds.
    pub kube_version: KubeVersion,
    /// Whether to also deny removing a guarded field, which a second request could set to anything.
    pub is_strict: bool,
    /// Whether to also warn about changes to the fields that a CRD only describes as immutable.
    pub from_descriptions: bool,
}

/// Returns the rules for the kind that has these versions, or `None` if there is nothing to say about it.
pub fn section(
    versions: &[&Kind],
    options: DeriveOptions,
    translator: &mut Translator,
    names: &mut RuleNames,
) -> Option<RulesSection> {
    let budget = WorkBudget::for_crd();
    let mut served: Vec<TranslatedVersion<'_>> = versions
        .iter()
        .filter(|kind| kind.is_served)
        .map(|&kind| TranslatedVersion {
            kind,
            translations: translator.translate(kind.schema(), &budget),
        })
        .collect();
    let replicas = ReplicasField::shared_by(versions);
    let checks = |denials, root| checks_of_rules(denials, root, replicas.as_ref(), options);

    // The checks of each rule that comes from descriptions, and a comment for whatever is left out.
    let (mut described, mut gaps) = (Vec::new(), Vec::new());
    for version in &mut served {
        let root = version.kind.schema();
        if options.from_descriptions {
            let denials = descriptions::denials(root, &version.translations, &budget);
            let denials = denials.into_iter().map(|denial| (denial, None)).collect();
            extend_unique(&mut described, checks(denials, root));
            if budget.left() == 0 {
                let comment = yaml::comment("  ", DESCRIPTIONS_SKIPPED_COMMENT);
                extend_unique(&mut gaps, [comment]);
            }
        }
        if let Some(replicas) = &replicas {
            for translation in &mut version.translations {
                replicas.allow_first_scale(translation, root);
            }
        }
    }

    versions::keep_common(&mut served, &WorkBudget::for_crd());
    let translations = served.iter().flat_map(|version| &version.translations);
    extend_unique(&mut gaps, translations.filter_map(gap_comment));

    versions::drop_repeated(&mut served, &WorkBudget::for_crd());
    let mut enforced = Vec::new();
    for version in served {
        let denials = version.translations.into_iter().flat_map(|translation| {
            let denials = translation.denials.into_iter();
            denials.map(move |denial| (denial, translation.message))
        });
        let root = version.kind.schema();
        extend_unique(&mut enforced, checks(denials.collect(), root));
    }
    write_section(versions[0], &enforced, &described, &gaps, names)
}

/// Appends the texts that are not in the list yet. Most versions of a kind give the same ones.
fn extend_unique(list: &mut Vec<String>, more: impl IntoIterator<Item = String>) {
    let mut seen: BTreeSet<String> = list.iter().cloned().collect();
    list.extend(more.into_iter().filter(|text| seen.insert(text.clone())));
}

/// Writes the comments in `gaps`, and then a rule for each string of checks.
fn write_section(
    kind: &Kind,
    enforced: &[String],
    described: &[String],
    gaps: &[String],
    names: &mut RuleNames,
) -> Option<RulesSection> {
    let mut rules = Vec::new();
    for (index, checks) in enforced.iter().enumerate() {
        let comment = (index > 0).then(|| yaml::comment("  ", EXTRA_RULE_COMMENT));
        rules.push(comment.unwrap_or_default() + &rule_header(kind, "", names) + checks);
    }
    for checks in described {
        let comment = yaml::comment("  ", DESCRIBED_COMMENT);
        let header = rule_header(kind, "-described", names);
        rules.push(format!("{comment}{header}{checks}    action: warn\n"));
    }
    if rules.is_empty() && gaps.is_empty() {
        return None;
    }
    let heading = format!("From the CRD {}.{}.", kind.plural, kind.group);
    let heading = yaml::comment("  ", &heading);
    Some(RulesSection {
        text: format!("\n{heading}{}{}", gaps.concat(), rules.join("\n")),
        rule_count: rules.len(),
        gap_count: gaps.len(),
    })
}

/// Writes a rule's name and the kind that it selects.
fn rule_header(kind: &Kind, suffix: &str, names: &mut RuleNames) -> String {
    let name = names.reserve(&format!("{}{suffix}", kind.name).to_lowercase());
    format!(
        "  - name: {}\n    apiGroups: [{}]\n    kinds: [{}]\n",
        yaml::string(&name),
        yaml::string(&kind.group),
        yaml::string(&kind.name)
    )
}

/// Writes the checks of as few rules as can deny all the changes, one string for each rule.
fn checks_of_rules(
    denials: Vec<DenialWithMessage<'_>>,
    root: Schema<'_>,
    replicas: Option<&ReplicasField<'_>>,
    options: DeriveOptions,
) -> Vec<String> {
    let mut all = Vec::new();
    for (mut denial, message) in denials {
        let removal = if options.is_strict {
            strict::tighten(&mut denial, root)
        } else {
            None
        };
        all.push((denial, message));
        all.extend(removal.map(|removal| (removal, message)));
    }
    packing::pack(merging::into_entries(all, replicas), replicas)
        .iter()
        .map(|rule| {
            let scale = replicas.filter(|_| rule.checks_scale).map(scale_line);
            write_checks::write(&rule.entries, root) + &scale.unwrap_or_default()
        })
        .collect()
}

/// Writes a rule's `scale`.
fn scale_line(replicas: &ReplicasField<'_>) -> String {
    let path = if builtin::usual_replicas_path().as_ref() == Some(replicas.path) {
        String::new()
    } else {
        format!(", replicasPath: {}", yaml::string(replicas.path))
    };
    let resource = yaml::string(replicas.resource);
    format!("    scale: {{resources: [{resource}]{path}}}\n")
}

/// Writes the comment for a rule that is not fully translated: where it is, why, and its source.
fn gap_comment(translation: &Translation<'_>) -> Option<String> {
    let gap = translation.gap.as_ref()?;
    let extent = if translation.denials.is_empty() {
        "Not translated"
    } else {
        "Translated in part"
    };
    let location = if translation.path.is_root() {
        "the top level".to_owned()
    } else {
        translation.path.to_string()
    };
    let heading = yaml::comment("  ", &format!("{extent}, at {location}: {gap}."));
    let source = yaml::one_line(translation.rule);
    Some(format!("{heading}  #   {source}\n"))
}
