//! `--from-descriptions`: the fields that a CRD calls immutable, and has no rule for.

use std::collections::BTreeSet;

use field_guard_analysis::translation::{
    Budget, Case, Change, Fact, Node, Place, Refusal, Refusals, STEPS_FOR_A_REFUSAL, Step,
    Translation,
};

/// What a sentence says of the field, after its subject.
const PREDICATES: [&str; 4] = [
    "is immutable",
    "are immutable",
    "is considered immutable",
    "becomes immutable",
];
const PROHIBITIONS: [&str; 6] = [
    "cannot be",
    "can not be",
    "can't be",
    "may not be",
    "must not be",
    "can never be",
];
const VERBS: [&str; 5] = ["updated", "changed", "modified", "edited", "mutated"];
/// How a sentence may speak of the field that it describes, besides by name.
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
/// What may stand before the subject, or between it and the predicate.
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
/// With any of these, a sentence does not speak of every update.
const HEDGES: [&str; 9] = [
    "if", "unless", "when", "while", "except", "until", "only", "whether", "from",
];
/// These say that the field is set once, whatever hedge they have.
const ONCE: [&str; 5] = [
    "once set",
    "when set",
    "if set",
    "if specified",
    "when specified",
];

/// Fields that mark a Pod's spec, a container and its resources. CRDs copy those with Kubernetes'
/// descriptions, which speak of a running Pod and not of a template for one.
const PARTS_OF_A_POD: [[&str; 2]; 3] = [
    ["containers", "hostNetwork"],
    ["image", "terminationMessagePath"],
    ["claims", "limits"],
];

/// The refusals that would freeze each such field. The second value says whether that is all of them.
pub fn refusals(
    root: Node<'_>,
    translations: &[Translation<'_>],
    budget: &Budget,
) -> (Vec<Refusal>, bool) {
    let all = translations.iter().flat_map(|it| &it.refusals);
    let guarded = all
        .filter(|it| it.change == Change::Modified)
        .map(|it| it.place.steps());
    let guarded = BTreeSet::from_iter(guarded);
    let with_a_rule = BTreeSet::from_iter(translations.iter().map(|it| it.place.steps()));
    let mut refusals = Vec::new();
    root.walk(&mut Vec::new(), &mut |way, node| {
        let is_the_servers = matches!(way, [Step::Field(name)]
            if ["apiVersion", "kind", "metadata", "status"].contains(&&**name));
        let is_unpaired = way.last().is_some_and(|it| !it.has_identity());
        if is_the_servers || is_unpaired || guarded.contains(way) || is_part_of_a_pod(node) {
            return false;
        }
        let is_described = !with_a_rule.contains(way)
            && matches!(way.last(), Some(Step::Field(name)) if says_immutable(name, node.description()));
        if is_described && budget.affords(STEPS_FOR_A_REFUSAL) {
            let differs = Case::of([Fact::Differs(Place::of(way)).holds()]);
            refusals.extend(Refusals::of(&differs, root, budget).all);
        }
        !is_described
    });
    (refusals, budget.left() > 0)
}

fn is_part_of_a_pod(node: Node<'_>) -> bool {
    let has = |field: &&str| node.0["properties"][field].is_object();
    PARTS_OF_A_POD.iter().any(|marks| marks.iter().all(has))
}

fn says_immutable(name: &str, description: &str) -> bool {
    let description = description.to_lowercase();
    let is_worth_reading =
        description.contains("immutable") || VERBS.iter().any(|it| description.contains(it));
    if !is_worth_reading {
        return false;
    }
    let name = name.to_lowercase();
    let sentences = description
        .split("\n\n")
        .flat_map(|it| it.split(['.', ';', '(', ')', '[', ']']));
    sentences
        .map(words_of)
        .any(|it| is_about_the_field(&name, it))
}

/// The words, with a space on each side of each.
fn words_of(sentence: &str) -> String {
    let words = sentence.split(|it: char| !it.is_alphanumeric() && it != '\'');
    let words = Vec::from_iter(words.filter(|it| !it.is_empty()));
    format!(" {} ", words.join(" "))
}

fn is_about_the_field(name: &str, sentence: String) -> bool {
    let sentence = ONCE
        .iter()
        .fold(sentence, |rest, it| rest.replace(&format!(" {it} "), " "));
    if HEDGES
        .iter()
        .any(|it| sentence.contains(&format!(" {it} ")))
    {
        return false;
    }
    let is_a_label = sentence.strip_prefix(" immutable ").is_some_and(|rest| {
        matches!(rest, "" | "field ") || rest.starts_with("after ") || rest.starts_with("once ")
    });
    let prohibitions = PROHIBITIONS
        .iter()
        .flat_map(|it| VERBS.map(|verb| format!("{it} {verb}")));
    let mut predicates = prohibitions.chain(PREDICATES.map(str::to_owned));
    is_a_label
        || predicates.any(|predicate| {
            let found = sentence.split_once(&format!(" {predicate} "));
            found.is_some_and(|(subject, _)| names_the_field(name, subject))
        })
}

fn names_the_field(name: &str, subject: &str) -> bool {
    let words = Vec::from_iter(subject.split_whitespace());
    let is_it = |words: &[&str]| {
        let text = String::from_iter(words.iter().copied().filter(|it| !FILLERS.contains(it)));
        SUBJECTS.contains(&text.as_str()) || text == name
    };
    // In "this field is required and cannot be changed", the subject is that of the first verb.
    let first_verb = words
        .iter()
        .position(|it| ["is", "must", "can"].contains(it));
    let is_continued =
        words.last() == Some(&"and") && first_verb.is_some_and(|it| is_it(&words[..it]));
    is_it(&words) || is_continued
}
