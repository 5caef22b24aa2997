//! Judges a `scale` request as the change that it would make to its parent.

use crate::checks::{Found, Problem, Violation, create_only};
use crate::json::{Document, Node, Token};
use crate::quote::quoted;
use crate::request::Request;
use crate::settings::{Rule, Scale};
use crate::walk::{Place, Sides};

/// `found` gets each violation in the stand-in parent, and the Scale's own place to revert.
pub fn check<'a>(
    request: &Request<'a>,
    rule: &Rule,
    found: &mut dyn FnMut(&Violation<'_, '_>, &Place<'a>),
) {
    let Some(path) = rule.scale.as_ref().map(Scale::replicas_path) else {
        return;
    };
    let replicas = Place::root(request.objects).at(&Scale::REPLICAS);
    let keys = path.plain_keys().unwrap_or_default();
    let parent = |count| {
        let nest = |inner, key: &&str| format!("{{{}:{inner}}}", quoted(key));
        keys.iter().rev().fold(count_as_json(count), nest)
    };
    let (old, new) = (parent(replicas.values().old), parent(replicas.values().new));
    match (Document::parse(&old), Document::parse(&new)) {
        (Ok(old), Ok(new)) => {
            let request = request.with_objects(Sides::of(Some(old.root()), Some(new.root())));
            let found: &mut Found<'_, '_> = &mut |violation| found(&violation, &replicas);
            create_only::check(&request, rule, found);
        }
        // Only a count that is nested too deep to be a count gets here.
        _ => found(
            &Violation::new(&replicas, Problem::Changed(&[], None)),
            &replicas,
        ),
    }
}

/// An absent or negative count is 0.
fn count_as_json(count: Option<Node<'_>>) -> String {
    let is_negative =
        |count: &Node<'_>| matches!(count.token(), Token::Number(it) if it.as_f64() < 0.0);
    let json = count
        .filter(|it| !is_negative(it))
        .and_then(|it| serde_json::to_string(&it).ok());
    json.unwrap_or_else(|| "0".to_owned())
}
