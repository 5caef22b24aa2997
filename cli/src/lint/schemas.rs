//! What the kinds' schemas show to be wrong with a rule.

use field_guard_policy::internal::{
    Allow, Check, Compare, Location, Path, SERVER_WRITTEN, Step, nearest,
};

use super::nearest::{dead_end, field_names, follow};
use super::{Review, key, selectors};
use crate::kinds::{Kind, Shape};

pub fn review(review: &mut Review<'_>) {
    let kinds = review.catalog.selected_by(review.rule);
    server_written(review);
    string_data(review, &kinds);
    // A path may be meant for any of the rule's kinds, so one without a schema leaves all in doubt.
    if selectors::review(review, &kinds) {
        let shapes: Vec<Shape<'_>> = kinds.iter().map(|it| it.shape()).collect();
        let mut names: Vec<&str> = kinds.iter().map(|it| it.name.as_str()).collect();
        names.dedup();
        let mut schemas = Schemas {
            review,
            shapes,
            name: names.join(", "),
        };
        schemas.paths();
        schemas.hatches();
        schemas.orders();
    }
    untouched_kinds(review, &kinds);
}

struct Schemas<'r, 'a> {
    review: &'r mut Review<'a>,
    shapes: Vec<Shape<'a>>,
    name: String,
}

impl<'a> Schemas<'_, 'a> {
    fn require(&mut self, from: &[Shape<'a>], path: &Path, place: Location) {
        if let Some(end) = dead_end(from, path) {
            self.review.report(
                place,
                format!(
                    "{path} is not in the schema of {}: {}",
                    self.name, end.reason
                ),
                end.fix,
            );
        }
    }

    fn paths(&mut self) {
        let (rule, top) = (self.review.rule, self.shapes.clone());
        for it in rule.paths() {
            self.require(&top, it.path, it.location());
        }
        for (index, condition) in rule.when.iter().enumerate() {
            self.require(&top, &condition.path, key("when").index(index));
        }
    }

    fn hatches(&mut self) {
        for (index, entry) in self.review.rule.escape_hatches.iter().enumerate() {
            let place = key("escapeHatches").index(index);
            let under = |steps_of: fn(&[Step]) -> &[Step]| -> Vec<Shape<'a>> {
                let found = entry
                    .path
                    .iter()
                    .filter(|it| !follow(&self.shapes, it.steps()).is_empty());
                found
                    .flat_map(|it| follow(&self.shapes, steps_of(it.steps())))
                    .collect()
            };
            let (hatches, parents) = (under(|all| all), under(|all| &all[..all.len() - 1]));
            if hatches.is_empty() {
                continue;
            }
            if let Some(field) = &entry.key_field
                && !hatches.iter().any(|it| it.through_lists().has_key(field))
            {
                let names = field_names(&hatches);
                let fix = match nearest(field, names.iter().copied()) {
                    Some(meant) => format!("did you mean {meant}?"),
                    None => format!(
                        "use one of their fields: {}",
                        Vec::from_iter(names).join(", ")
                    ),
                };
                self.review.report(
                    place.clone().key("keyField"),
                    format!("the hatch's items have no field {field}"),
                    fix,
                );
            }
            for (shadowing, path) in &entry.shadows {
                self.require(&parents, path, place.clone().key("shadows").key(shadowing));
            }
        }
    }

    fn orders(&mut self) {
        for (index, entry) in self.review.rule.create_only.iter().enumerate() {
            let needs_order = entry.allows(Allow::Increase) || entry.allows(Allow::Decrease);
            for path in entry
                .path
                .iter()
                .filter(|_| needs_order && entry.compare == Compare::Exact)
            {
                let found = follow(&self.shapes, path.steps());
                if !found.is_empty() && found.iter().all(|it| it.holds_only_strings()) {
                    self.review.report(
                        key("createOnly").index(index),
                        format!("{path} is a string, so without compare it can neither increase nor decrease"),
                        "add compare: quantity, duration or version".into(),
                    );
                }
            }
        }
    }
}

/// A kind that has none of the paths, which the rule's other kinds do have.
fn untouched_kinds(review: &mut Review<'_>, kinds: &[&Kind]) {
    let rule = review.rule;
    let paths = || rule.paths().filter(|it| it.check != Check::Mutable);
    let has_some =
        |kind: &&Kind| paths().any(|it| !follow(&[kind.shape()], it.path.steps()).is_empty());
    if rule.deny_delete || !kinds.iter().any(has_some) {
        return;
    }
    for (index, name) in rule.kinds.iter().enumerate() {
        let versions: Vec<&Kind> = kinds
            .iter()
            .copied()
            .filter(|it| Some(it.name.as_str()) == name.literal())
            .collect();
        let shapes: Vec<Shape<'_>> = versions.iter().map(|it| it.shape()).collect();
        if !versions.is_empty()
            && !versions.iter().any(has_some)
            && let Some((path, end)) =
                paths().find_map(|it| Some((it.path, dead_end(&shapes, it.path)?)))
        {
            let problem = format!("{name} has none of the rule's paths, such as {path}");
            review.report(key("kinds").index(index), problem, end.fix);
        }
    }
}

fn server_written(review: &mut Review<'_>) {
    for it in review.rule.paths() {
        if let [first, second, ..] = it.path.steps()
            && first.literal_key() == Some("metadata")
            && second
                .literal_key()
                .is_some_and(|it| SERVER_WRITTEN.contains(&it))
        {
            let problem = format!("the API server writes {}, so it is never judged", it.path);
            review.report(it.location(), problem, "remove the path".into());
        }
    }
}

fn string_data(review: &mut Review<'_>, kinds: &[&Kind]) {
    let is_for_secrets = matches!(kinds, [kind] if kind.is_built_in() && kind.name == "Secret");
    for it in review.rule.paths().filter(|_| is_for_secrets) {
        if it.path.steps().first().and_then(Step::literal_key) == Some("stringData") {
            let problem = "the API server moves stringData into data before admission".into();
            review.report(it.location(), problem, "write data in its place".into());
        }
    }
}
