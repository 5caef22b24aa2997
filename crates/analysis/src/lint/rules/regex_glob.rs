//! Finds a regular expression in `matches` or `notMatches`. Those operators take globs, in which only
//! `*` is special.
//!
//! ```yaml
//! apiGroups: [""]
//! kinds: [Pod]
//! when: [{path: spec.containers.image, matches: ["^pg:.*$"]}]
//! createOnly: [spec.tolerations]
//! ```
//!
//! **Fix:** Write a glob, here `pg:*`.
//!
//! This lint skips an expression with no anchor, such as `pg:.*`, which is a valid glob too. It also
//! skips a version range such as `^1.2`, and fields with names like `host`, `path` and `schedule`. For
//! a label or a namespace, any of the characters `^$|?+([{` is an error.

use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::error("regex-glob");

pub(super) fn check(context: &RuleContext<'_>, site: ConditionContext<'_>) {
    let Predicate::Matches(globs) = &site.condition.predicate else {
        return;
    };
    let path = &site.condition.subject.path;
    let mut globs = globs.iter().map(Glob::to_string);
    if let Some(glob) = globs.find(|glob| looks_like_regex(glob, path)) {
        context.report(LINT).at(
            site.location(),
            format!("{} is read as a glob, in which only * is special, so it does not match {path} as a regular expression would", quoted(&glob)),
            "write a glob for the whole value, as in \"pg:*\" for ^pg:.*$, and list each alternative",
        );
    }
}

/// Whether a glob for a field is more likely meant as a regular expression.
fn looks_like_regex(glob: &str, path: &Path) -> bool {
    if paths::holds_only_names(path) {
        return glob.contains(['^', '$', '|', '?', '+', '(', '[', '{']);
    }
    // A version range such as `^1.2` starts like a regular expression, but goes on with a digit.
    let is_anchored = glob.strip_prefix('^').is_some_and(|rest| {
        rest.ends_with('$') || rest.starts_with(|first: char| first.is_alphabetic() || first == '(')
    });
    (is_anchored || glob.ends_with(".*$")) && !paths::may_hold_patterns(path)
}
