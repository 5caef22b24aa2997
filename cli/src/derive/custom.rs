//! The rules for one custom kind.

use super::document::{Names, Section};
use super::packing::{Pack, packs};
use super::scale::Count;
use super::{DeriveArgs, checks, descriptions, merging, strict, yaml};
use crate::kinds::{Kind, builtin};
use crate::translation::{Budget, Node, Refusal, Translation, Translator};

const FURTHER: &str = "These overlap paths above, or could not share their rule. Within a rule, only one \
    entry decides each place.";
const DESCRIBED: &str =
    "The CRD only describes these as immutable. A description can be wrong, so they warn.";
const SOME_DESCRIPTIONS: &str =
    "Not translated: some descriptions, since the CRD is over the limit of the work for one.";

/// What one version of a kind comes to.
#[derive(PartialEq)]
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
    let mut alike: Vec<(Derived, Vec<&str>)> = Vec::new();
    for kind in versions.iter().filter(|it| it.is_served) {
        let derived = Derived::of(kind, args, translator, &budget)?;
        match alike.iter_mut().find(|(it, _)| *it == derived) {
            Some((_, versions)) => versions.push(&kind.version),
            None => alike.push((derived, vec![&kind.version])),
        }
    }
    let mut section = Section::default();
    for (derived, own_versions) in &alike {
        let scope = Scope {
            kind: versions[0],
            versions: (alike.len() > 1).then_some(own_versions),
        };
        section.append(derived.as_section(&scope, names));
    }
    (!section.text.is_empty()).then_some(section)
}

impl Derived {
    fn of(
        kind: &Kind,
        args: &DeriveArgs,
        translator: &mut Translator,
        budget: &Budget,
    ) -> Option<Derived> {
        let (root, count) = (Node(kind.custom_schema()?), Count::of(kind));
        let mut translations = translator.translate(root, budget);
        if let Some(count) = &count {
            for translation in &mut translations {
                count.admit_first_scale(translation, root);
            }
        }
        let bodies = |refusals| bodies(refusals, root, count.as_ref(), args.strict);
        let mut translated = Vec::new();
        for Translation {
            refusals, message, ..
        } in &translations
        {
            translated.extend(refusals.iter().map(|it| (it.clone(), *message)));
        }
        let mut derived = Derived {
            enforced: bodies(translated),
            described: Vec::new(),
            omissions: translations.iter().filter_map(omission).collect(),
        };
        if args.from_descriptions {
            let (described, is_complete) = descriptions::refusals(root, &translations, budget);
            derived.described = bodies(described.into_iter().map(|it| (it, None)).collect());
            if !is_complete {
                derived
                    .omissions
                    .push(yaml::comment("  ", SOME_DESCRIPTIONS));
            }
        }
        Some(derived)
    }

    fn as_section(&self, scope: &Scope<'_>, names: &mut Names) -> Section {
        let mut rules = Vec::new();
        for (index, body) in self.enforced.iter().enumerate() {
            let comment = (index > 0).then(|| yaml::comment("  ", FURTHER));
            rules.push(comment.unwrap_or_default() + &scope.opening_of_rule("", names) + body);
        }
        for body in &self.described {
            let opening = scope.opening_of_rule("-described", names);
            rules.push(yaml::comment("  ", DESCRIBED) + &opening + body + "    action: warn\n");
        }
        if rules.is_empty() && self.omissions.is_empty() {
            return Section::default();
        }
        Section {
            text: format!(
                "\n{}{}{}",
                scope.heading(),
                self.omissions.concat(),
                rules.join("\n")
            ),
            rules: rules.len(),
            omissions: self.omissions.len(),
        }
    }
}

/// What some rules are for.
struct Scope<'k> {
    kind: &'k Kind,
    /// `None` if all that are served agree.
    versions: Option<&'k [&'k str]>,
}

impl Scope<'_> {
    fn heading(&self) -> String {
        let Kind { plural, group, .. } = self.kind;
        let heading = match self.versions {
            None => format!("From the CRD {plural}.{group}."),
            Some(versions) => format!(
                "From the CRD {plural}.{group}, in {}. Its other versions have other rules, but \
                 once installed, these judge writes in those too.",
                versions.join(" and ")
            ),
        };
        yaml::comment("  ", &heading)
    }

    /// Its name, and what it selects.
    fn opening_of_rule(&self, suffix: &str, names: &mut Names) -> String {
        let Kind { name, group, .. } = self.kind;
        let version = self.versions.map(|it| format!("-{}", it[0]));
        let wanted = format!("{name}{}{suffix}", version.unwrap_or_default());
        let mut text = format!(
            "  - name: {}\n",
            yaml::text(&names.claim(&wanted.to_lowercase()))
        );
        text += &format!("    apiGroups: [{}]\n", yaml::text(group));
        if let Some(versions) = self.versions {
            let versions = yaml::list(versions.iter().map(|it| yaml::text(it)));
            text += &format!("    apiVersions: {versions}\n");
        }
        text + &format!("    kinds: [{}]\n", yaml::text(name))
    }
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
