//! The subresources and operations through which a client can write a rule's fields.

use std::collections::BTreeSet;

use field_guard_apiserver::kinds::{Kind, subresources};
use field_guard_policy::settings::{Operation, Rule};

use crate::rule_facts::{ObjectPart, checks_updates_of, operations_for};

/// An operation on a resource, or on one of its subresources.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SubresourceOperation {
    /// The subresource, or `""` for the resource itself.
    pub subresource: &'static str,
    /// The operation.
    pub operation: Operation,
    /// False if few clients are allowed to use the subresource, or if the request may not exist.
    pub is_essential: bool,
}

impl SubresourceOperation {
    /// An update of the `scale` subresource.
    pub const SCALE: Self = SubresourceOperation {
        subresource: "scale",
        operation: Operation::Update,
        is_essential: true,
    };
}

/// Returns the operations that can violate a rule.
///
/// `versions` are the versions of the one kind that the rule names, or empty if it has no schema.
/// `candidates` are all the kinds that the name may refer to.
pub(super) fn required_operations(
    rule: &Rule,
    versions: &[&Kind],
    candidates: &[&Kind],
) -> BTreeSet<SubresourceOperation> {
    let mut required = BTreeSet::new();
    let mut require = |subresource, operations: &BTreeSet<Operation>, is_essential| {
        required.extend(operations.iter().map(|&operation| SubresourceOperation {
            subresource,
            operation,
            is_essential,
        }));
    };
    let on_main = operations_for(rule, ObjectPart::Main);
    let on_status = operations_for(rule, ObjectPart::Status);
    let update = BTreeSet::from([Operation::Update]);
    let checks = |field: &str| {
        field
            .parse()
            .is_ok_and(|path| checks_updates_of(rule, &path))
    };

    require("", &on_main, true);

    // A version that has a status subresource accepts status changes only through it.
    let is_unknown = versions.is_empty();
    let served = || versions.iter().filter(|version| version.is_served);
    if is_unknown || served().any(|version| !version.has_subresource("status")) {
        require("", &on_status, !is_unknown);
    }
    let may_have_status = is_unknown || served().any(|version| version.has_subresource("status"));
    if may_have_status && checks("status") {
        require("status", &update, true);
    }

    for kind in candidates.iter().filter(|kind| kind.is_built_in()) {
        if subresources::takes_status_in_main_writes(kind) {
            require("", &on_status, true);
        }
        for writer in subresources::of(kind) {
            if writer.changes.iter().any(|field| checks(field)) {
                require(writer.name, &update, false);
            }
            if writer.creates && on_main.contains(&Operation::Create) {
                require(writer.name, &[Operation::Create].into(), false);
            }
        }
    }
    required
}
