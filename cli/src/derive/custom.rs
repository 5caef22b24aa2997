//! The rules for one custom kind.

use std::collections::BTreeSet;

use super::document::{Names, Section};
use super::packing::{Pack, packs};
use super::scale::Count;
use super::versions::{self, Version};
use super::{DeriveArgs, checks, descriptions, merging, strict, yaml};
use field_guard_analysis::translation::{Budget, Node, Refusal, Translation, Translator};
use field_guard_apiserver::kinds::{Kind, builtin};

const FURTHER: &str = "These overlap paths above, or could not share their rule. Within a rule, only one \
    entry decides each place.";
const DESCRIBED: &str =
    "The CRD only describes these as immutable. A description can be wrong, so they warn.";
const SOME_DESCRIPTIONS: &str =
    "Not translated: some descriptions, since the CRD is over the limit of the work for one.";

/// What the served versions of a kind come to.
#[derive(Default)]
struct Derived {
    /// The checks of each rule, as YAML.
    enforced: Vec<String>,
    /// The same, for the rules that come from descriptions.
    described: Vec<String>,
    /// Comment lines, for each of the CRD's rules that the translation lacks in whole or in part.
    omissions: Vec<String>,
}

/// `None` if no version has a transition rule, or a description that is asked for.
pub fn section(
    versions: &[&Kind],
    args: &DeriveArgs,
    translator: &mut Translator,
    names: &mut Names,
) -> Option<Section> {
    let budget = Budget::for_a_crd();
    let mut served = Vec::new();
    for &kind in versions.iter().filter(|kind| kind.is_served) {
        let root = Node(kind.custom_schema()?);
        let translations = translator.translate(root, &budget);
        served.push(Version {
            kind,
            root,
            translations,
        });
    }
    let mut derived = Derived::default();
    let count = Count::shared_by(versions);
    for Version {
        root, translations, ..
    } in &mut served
    {
        if args.from_descriptions {
            derived.add_descriptions(*root, translations, count.as_ref(), args, &budget);
        }
        if let Some(count) = &count {
            for translation in translations {
                count.admit_first_scale(translation, *root);
            }
        }
    }
    versions::keep_common(&mut served, &Budget::for_a_crd());
    let translations = served.iter().flat_map(|version| &version.translations);
    add_new(&mut derived.omissions, translations.filter_map(omission));
    versions::drop_repeated(&mut served, &Budget::for_a_crd());
    for Version {
        root, translations, ..
    } in &served
    {
        let refusals = translations.iter().flat_map(|translation| {
            let refusals = translation.refusals.iter();
            refusals.map(|refusal| (refusal.clone(), translation.message))
        });
        let enforced = bodies(refusals.collect(), *root, count.as_ref(), args.strict);
        add_new(&mut derived.enforced, enforced);
    }
    let section = derived.as_section(versions[0], names);
    (!section.text.is_empty()).then_some(section)
}

/// Adds the texts that are not there yet. Most versions of a kind give the same.
fn add_new(known: &mut Vec<String>, more: impl IntoIterator<Item = String>) {
    let mut seen: BTreeSet<String> = known.iter().cloned().collect();
    known.extend(more.into_iter().filter(|text| seen.insert(text.clone())));
}

impl Derived {
    fn add_descriptions(
        &mut self,
        root: Node<'_>,
        translations: &[Translation<'_>],
        count: Option<&Count<'_>>,
        args: &DeriveArgs,
        budget: &Budget,
    ) {
        let (refusals, is_complete) = descriptions::refusals(root, translations, budget);
        let refusals = refusals.into_iter().map(|refusal| (refusal, None));
        add_new(
            &mut self.described,
            bodies(refusals.collect(), root, count, args.strict),
        );
        if !is_complete {
            add_new(
                &mut self.omissions,
                [yaml::comment("  ", SOME_DESCRIPTIONS)],
            );
        }
    }

    fn as_section(&self, kind: &Kind, names: &mut Names) -> Section {
        let mut rules = Vec::new();
        for (index, body) in self.enforced.iter().enumerate() {
            let comment = (index > 0).then(|| yaml::comment("  ", FURTHER));
            rules.push(comment.unwrap_or_default() + &opening_of_rule(kind, "", names) + body);
        }
        for body in &self.described {
            let opening = opening_of_rule(kind, "-described", names);
            rules.push(yaml::comment("  ", DESCRIBED) + &opening + body + "    action: warn\n");
        }
        if rules.is_empty() && self.omissions.is_empty() {
            return Section::default();
        }
        let heading = format!("From the CRD {}.{}.", kind.plural, kind.group);
        Section {
            text: format!(
                "\n{}{}{}",
                yaml::comment("  ", &heading),
                self.omissions.concat(),
                rules.join("\n")
            ),
            rules: rules.len(),
            omissions: self.omissions.len(),
        }
    }
}

/// A rule's name, and what it selects.
fn opening_of_rule(kind: &Kind, suffix: &str, names: &mut Names) -> String {
    let name = names.claim(&format!("{}{suffix}", kind.name).to_lowercase());
    format!(
        "  - name: {}\n    apiGroups: [{}]\n    kinds: [{}]\n",
        yaml::text(&name),
        yaml::text(&kind.group),
        yaml::text(&kind.name)
    )
}

/// The checks of as few rules as make all the refusals. Each refusal comes with the CRD's message.
fn bodies(
    refusals: Vec<(Refusal, Option<&str>)>,
    root: Node<'_>,
    count: Option<&Count<'_>>,
    is_strict: bool,
) -> Vec<String> {
    let refusals = refusals.into_iter().flat_map(|(refusal, message)| {
        let all = match is_strict {
            true => strict::closed(refusal, root),
            false => vec![refusal],
        };
        all.into_iter().map(move |it| (it, message))
    });
    let body = |pack: &Pack| {
        let scale = count.filter(|_| pack.judges_scale).map(scale_line);
        checks::write(&pack.entries, root) + &scale.unwrap_or_default()
    };
    packs(merging::entries(refusals, count), count)
        .iter()
        .map(body)
        .collect()
}

fn scale_line(count: &Count<'_>) -> String {
    let path = match builtin::usual_replicas_path().as_ref() == Some(count.path) {
        true => String::new(),
        false => format!(", replicasPath: {}", yaml::text(&count.path.to_string())),
    };
    format!(
        "    scale: {{resources: [{}]{path}}}\n",
        yaml::text(count.resource)
    )
}

fn omission(translation: &Translation<'_>) -> Option<String> {
    let gap = translation.gap.as_ref()?;
    let extent = match translation.refusals.is_empty() {
        true => "Not translated",
        false => "Translated in part",
    };
    let place = match translation.place.is_root() {
        true => "the top of the object".to_owned(),
        false => translation.place.to_string(),
    };
    let heading = yaml::comment("  ", &format!("{extent}, at {place}: {gap}."));
    Some(format!(
        "{heading}  #   {}\n",
        yaml::remark(translation.rule)
    ))
}
