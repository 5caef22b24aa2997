//! `--from-descriptions`: finds the fields that a CRD describes as immutable, but has no rule for.

use std::collections::BTreeSet;

use field_guard_apiserver::Schema;

use crate::crd_translation::{
    ChangeType, Conjunction, Denials, DeniedUpdate, Fact, PathPattern, PatternStep,
    STEPS_PER_DENIAL, Translation, WorkBudget, schema,
};

/// The phrases that call a sentence's subject immutable.
const PREDICATES: [&str; 4] = [
    "is immutable",
    "are immutable",
    "is considered immutable",
    "becomes immutable",
];
/// The phrases that do the same when one of [`VERBS`] follows.
const PROHIBITIONS: [&str; 6] = [
    "cannot be",
    "can not be",
    "can't be",
    "may not be",
    "must not be",
    "can never be",
];
const VERBS: [&str; 5] = ["updated", "changed", "modified", "edited", "mutated"];
/// The ways in which a sentence may refer to the field that it describes, besides by name.
const SUBJECTS: [&str; 12] = [
    "",
    "it",
    "this",
    "field",
    "value",
    "property",
    "setting",
    "parameter",
    "attribute",
    "option",
    "list",
    "they",
];
/// The words that are skipped before the subject, and between it and the predicate.
const FILLERS: [&str; 12] = [
    "the",
    "this",
    "its",
    "and",
    "but",
    "note",
    "that",
    "also",
    "currently",
    "field",
    "value",
    "property",
];
/// The words that show that a sentence does not apply to every update.
const QUALIFIERS: [&str; 9] = [
    "if", "unless", "when", "while", "except", "until", "only", "whether", "from",
];
/// The phrases that only say that the field is set once, although they may contain a qualifier.
const SET_ONCE_PHRASES: [&str; 5] = [
    "once set",
    "when set",
    "if set",
    "if specified",
    "when specified",
];

/// The fields that identify a Pod's spec, a container and its resources. CRDs copy those types with
/// Kubernetes' descriptions, which apply to a running Pod and not to a template for one.
const POD_TYPE_FIELDS: [[&str; 2]; 3] = [
    ["containers", "hostNetwork"],
    ["image", "terminationMessagePath"],
    ["claims", "limits"],
];

/// Returns the denials that make each such field immutable. It stops early if the budget runs out.
pub fn denials(
    root: Schema<'_>,
    translations: &[Translation<'_>],
    budget: &WorkBudget,
) -> Vec<DeniedUpdate> {
    let guarded: BTreeSet<&[PatternStep]> = translations
        .iter()
        .flat_map(|translation| &translation.denials)
        .filter(|denial| denial.change == ChangeType::Modified)
        .map(|denial| denial.path.steps())
        .collect();
    let with_a_rule: BTreeSet<&[PatternStep]> = translations
        .iter()
        .map(|translation| translation.path.steps())
        .collect();
    let mut denials = Vec::new();
    schema::walk(root, &mut Vec::new(), &mut |steps, schema| {
        let is_standard_field = matches!(steps, [PatternStep::Field(name)]
            if ["apiVersion", "kind", "metadata", "status"].contains(&&**name));
        let is_uncorrelated = steps.last().is_some_and(|step| !step.is_correlatable());
        if is_standard_field || is_uncorrelated || guarded.contains(steps) || is_pod_type(schema) {
            return false;
        }
        let description = schema.keyword("description").as_str().unwrap_or_default();
        let is_described = !with_a_rule.contains(steps)
            && matches!(steps.last(), Some(PatternStep::Field(name)) if says_immutable(name, description));
        if is_described && budget.spend(STEPS_PER_DENIAL) {
            let changed = Conjunction::of([Fact::Changed(PathPattern::new(steps)).holds()]);
            denials.extend(Denials::of(&changed, root, budget).changes);
        }
        !is_described
    });
    denials
}

fn is_pod_type(schema: Schema<'_>) -> bool {
    POD_TYPE_FIELDS
        .iter()
        .any(|fields| fields.iter().all(|name| schema.property(name).is_some()))
}

/// Returns whether the description of the field `name` says that the field is immutable.
fn says_immutable(name: &str, description: &str) -> bool {
    let description = description.to_lowercase();
    let has_keyword =
        description.contains("immutable") || VERBS.iter().any(|verb| description.contains(verb));
    if !has_keyword {
        return false;
    }
    let name = name.to_lowercase();
    description
        .split("\n\n")
        .flat_map(|paragraph| paragraph.split(['.', ';', '(', ')', '[', ']']))
        .any(|sentence| sentence_says_immutable(&name, sentence))
}

/// Returns whether one lower-case sentence says that the field `name` is immutable.
fn sentence_says_immutable(name: &str, sentence: &str) -> bool {
    // With a space on each side of every word, a search for a padded phrase finds only whole words.
    let padded = |phrase: &str| format!(" {phrase} ");
    let words: Vec<&str> = sentence
        .split(|character: char| !character.is_alphanumeric() && character != '\'')
        .filter(|word| !word.is_empty())
        .collect();
    let mut sentence = padded(&words.join(" "));
    for phrase in SET_ONCE_PHRASES {
        sentence = sentence.replace(&padded(phrase), " ");
    }
    if QUALIFIERS
        .iter()
        .any(|word| sentence.contains(&padded(word)))
    {
        return false;
    }
    // A fragment such as "Immutable." or "Immutable after creation."
    let is_a_label = sentence.strip_prefix(" immutable ").is_some_and(|rest| {
        matches!(rest, "" | "field ") || rest.starts_with("after ") || rest.starts_with("once ")
    });
    let mut predicates = PROHIBITIONS
        .iter()
        .flat_map(|prohibition| VERBS.map(|verb| format!("{prohibition} {verb}")))
        .chain(PREDICATES.map(str::to_owned));
    is_a_label
        || predicates.any(|predicate| {
            let found = sentence.split_once(&padded(&predicate));
            found.is_some_and(|(subject, _)| refers_to_field(name, subject))
        })
}

/// Returns whether the words before a predicate refer to the field `name`.
fn refers_to_field(name: &str, subject: &str) -> bool {
    let is_the_field = |words: &[&str]| {
        let joined: String = words
            .iter()
            .copied()
            .filter(|word| !FILLERS.contains(word))
            .collect();
        SUBJECTS.contains(&joined.as_str()) || joined == name
    };
    let words: Vec<&str> = subject.split_whitespace().collect();
    // In "this field is required and cannot be changed", the subject is that of the first verb.
    let first_verb = words
        .iter()
        .position(|word| ["is", "must", "can"].contains(word));
    let shares_the_subject =
        words.last() == Some(&"and") && first_verb.is_some_and(|verb| is_the_field(&words[..verb]));
    is_the_field(&words) || shares_the_subject
}
