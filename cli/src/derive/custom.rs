//! The rules for one custom kind.

use std::fmt::Write;

use super::document::{Names, Section};
use super::packing::packs;
use super::scale::Count;
use super::{DeriveArgs, checks, descriptions, merging, strict, yaml};
use crate::kinds::{Kind, builtin};
use crate::translation::{Node, Refusal, Translation, Translator};

const FURTHER: &str = "These overlap paths above, or could not share their rule. Within a rule, only one \
    entry decides each place.";
const DESCRIBED: &str =
    "The CRD only describes these as immutable. A description can be wrong, so they warn.";

/// What one version of a kind comes to.
#[derive(PartialEq)]
struct Derived {
    rules: Vec<Body>,
    /// Comment lines, for each of the CRD's rules that the translation lacks in whole or in part.
    omissions: Vec<String>,
}

/// A rule, less its name and what it selects.
#[derive(PartialEq)]
struct Body {
    is_from_descriptions: bool,
    text: String,
}

/// `None` if no version has a transition rule, or a description that is asked for.
pub fn section<'c>(
    versions: &[&'c Kind],
    args: &DeriveArgs,
    translator: &mut Translator<'c>,
    names: &mut Names,
) -> Option<Section> {
    let mut alike: Vec<(Derived, Vec<&str>)> = Vec::new();
    for kind in versions.iter().filter(|it| it.is_served) {
        let derived = Derived::of(kind, args, translator)?;
        match alike.iter_mut().find(|(it, _)| *it == derived) {
            Some((_, versions)) => versions.push(&kind.version),
            None => alike.push((derived, vec![&kind.version])),
        }
    }
    let mut section = Section::default();
    for (derived, own_versions) in &alike {
        let own_versions = (alike.len() > 1).then_some(&own_versions[..]);
        derived.write(versions[0], own_versions, names, &mut section);
    }
    (!section.text.is_empty()).then_some(section)
}

impl Derived {
    fn of<'c>(
        kind: &'c Kind,
        args: &DeriveArgs,
        translator: &mut Translator<'c>,
    ) -> Option<Derived> {
        let (root, count) = (Node(kind.custom_schema()?), Count::of(kind));
        let mut translations = translator.translate(root.0);
        if let Some(count) = &count {
            translations
                .iter_mut()
                .for_each(|it| count.admit_first_scale(it, root));
        }
        let bodies = |refusals: Vec<(Refusal, Option<&str>)>, is_from_descriptions: bool| {
            let refusals = refusals.into_iter().flat_map(|(refusal, remark)| {
                let all = match args.strict {
                    true => strict::closed(refusal),
                    false => vec![refusal],
                };
                all.into_iter().map(move |it| (it, remark))
            });
            let entries = merging::entries(refusals, count.as_ref());
            Vec::from_iter(packs(entries, count.as_ref()).iter().map(|pack| {
                let scale = count.as_ref().filter(|_| pack.judges_scale).map(scale_line);
                Body {
                    is_from_descriptions,
                    text: checks::write(&pack.entries, root) + &scale.unwrap_or_default(),
                }
            }))
        };
        let translated = (translations.iter()).flat_map(|it| {
            it.refusals
                .iter()
                .map(|refusal| (refusal.clone(), it.message))
        });
        let mut derived = Derived {
            rules: bodies(translated.collect(), false),
            omissions: translations.iter().filter_map(omission).collect(),
        };
        if args.from_descriptions {
            let (described, is_complete) = descriptions::refusals(root, &translations);
            derived.rules.extend(bodies(
                described.into_iter().map(|it| (it, None)).collect(),
                true,
            ));
            let rest = "Not translated: some descriptions, since the schema is over the limit of the work for one.";
            derived
                .omissions
                .extend((!is_complete).then(|| yaml::comment("  ", rest)));
        }
        Some(derived)
    }

    /// `versions` is `None` if all that are served agree.
    fn write(
        &self,
        kind: &Kind,
        versions: Option<&[&str]>,
        names: &mut Names,
        section: &mut Section,
    ) {
        if self.rules.is_empty() && self.omissions.is_empty() {
            return;
        }
        let text = &mut section.text;
        let scope = versions.map_or(String::new(), |it| {
            format!(", as {} has it", it.join(" and "))
        });
        text.push('\n');
        *text += &yaml::comment(
            "  ",
            &format!("From the CRD {}.{}{scope}.", kind.plural, kind.group),
        );
        text.extend(self.omissions.iter().cloned());
        for (index, rule) in self.rules.iter().enumerate() {
            if index > 0 {
                text.push('\n');
            }
            if rule.is_from_descriptions || index > 0 {
                *text += &yaml::comment(
                    "  ",
                    if rule.is_from_descriptions {
                        DESCRIBED
                    } else {
                        FURTHER
                    },
                );
            }
            let parts = [
                Some(kind.name.as_str()),
                versions.map(|it| it[0]),
                rule.is_from_descriptions.then_some("described"),
            ];
            let name = names.unused(
                &Vec::from_iter(parts.into_iter().flatten())
                    .join("-")
                    .to_lowercase(),
            );
            let _ = writeln!(text, "  - name: {}", yaml::text(&name));
            let _ = writeln!(text, "    apiGroups: [{}]", yaml::text(&kind.group));
            if let Some(versions) = versions {
                let _ = writeln!(
                    text,
                    "    apiVersions: {}",
                    yaml::list(versions.iter().map(|it| yaml::text(it)))
                );
            }
            let _ = writeln!(text, "    kinds: [{}]", yaml::text(&kind.name));
            *text += &rule.text;
            if rule.is_from_descriptions {
                *text += "    action: warn\n";
            }
        }
        section.rules += self.rules.len();
        section.omissions += self.omissions.len();
    }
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
