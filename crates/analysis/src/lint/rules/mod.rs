//! The lints. Each is one file that is named after its code.
//!
//! The doc comment at the top of a lint's file is its entry in `docs/commands/lint-codes.md`.
//! To add a lint, copy `open_eviction.rs`, declare its module here, and add its check to one of the
//! three lists below. The order of the checks is the order of their diagnostics.

mod any_item;
mod binding_labels;
mod cannot_mutate;
mod claimable_exemption;
mod cluster_scoped;
mod crd_deletion;
mod crd_refuses;
mod dropped_match_labels;
mod edit_then_delete;
mod exempt_by_wildcard;
mod exempt_kind;
mod fails_open;
mod glob_value;
mod hidden_exception;
mod idle_scale;
mod image_version;
mod impossible_name;
mod int_or_string_order;
mod item_by_position;
mod judges_too_early;
mod kubewarden_namespace;
mod liftable_condition;
mod liftable_namespace_label;
mod liftable_namespace_selector;
mod liftable_object_selector;
mod monitor_mode;
mod namespace_deletion;
mod never_changed;
mod never_sent;
mod no_namespace;
mod no_order;
mod no_schema;
mod no_validator;
mod not_audited;
mod not_granted;
mod open_binding;
mod open_eviction;
mod open_lookup;
mod open_scale;
mod open_subresource;
mod open_version;
mod outside_namespace;
mod owner_deletion;
mod ownership_across_versions;
mod pruned_field;
mod regex_glob;
mod revert_by_position;
mod server_written;
mod service_account_alias;
mod service_type_defaults;
mod stale_filter;
mod stored_name;
mod string_data;
mod stuck_finalizer;
mod trial;
mod unconverted_version;
mod unknown_group;
mod unknown_key_field;
mod unknown_kind;
mod unknown_path;
mod unknown_resource;
mod unknown_target;
mod unknown_version;
mod unquoted_value;
mod unset_count;
mod untouched_kind;
mod wrong_type;

use std::collections::BTreeSet;

use field_guard_policy::settings::Settings;

use super::context::PolicyContext;
use super::diagnostic::{Lint, Report};
use super::pass::{Pass, TypeSource};

/// The checks that run on each rule. Most lints belong in a [`Pass::Rule`].
pub const RULE_PASSES: &[Pass] = &[
    // Mistakes that are visible without a schema.
    Pass::Rule(&[
        (impossible_name::LINT, impossible_name::check),
        (server_written::LINT, server_written::check),
        (image_version::LINT, image_version::check_entry_paths),
    ]),
    Pass::Conditions(
        TypeSource::NoSchema,
        &[
            (unquoted_value::LINT, unquoted_value::check_condition),
            (wrong_type::LINT, wrong_type::check_condition),
            (no_order::LINT, no_order::check_condition),
            (glob_value::LINT, glob_value::check),
            (image_version::LINT, image_version::check_condition),
            (regex_glob::LINT, regex_glob::check),
            (never_changed::LINT, never_changed::check),
            (no_namespace::LINT, no_namespace::check),
        ],
    ),
    Pass::Transitions(
        TypeSource::NoSchema,
        &[
            (unquoted_value::LINT, unquoted_value::check_mismatch),
            (wrong_type::LINT, wrong_type::check_mismatch),
        ],
    ),
    // Groups, kinds, versions and resources.
    Pass::Rule(&[
        (string_data::LINT, string_data::check),
        (cluster_scoped::LINT, cluster_scoped::check),
        (unknown_resource::LINT, unknown_resource::check),
        (unknown_target::LINT, unknown_target::check),
    ]),
    Pass::UnresolvedNames(&[
        (unknown_group::LINT, unknown_group::check),
        (unknown_kind::LINT, unknown_kind::check),
        (unknown_version::LINT, unknown_version::check_kind),
        (no_schema::LINT, no_schema::check),
    ]),
    Pass::Rule(&[(unknown_version::LINT, unknown_version::check_versions)]),
    // Paths and values that do not fit the schemas.
    Pass::Rule(&[(unknown_path::LINT, unknown_path::check_entry_paths)]),
    Pass::Conditions(
        TypeSource::RuleKinds,
        &[
            (unknown_path::LINT, unknown_path::check_condition),
            (unquoted_value::LINT, unquoted_value::check_condition),
            (wrong_type::LINT, wrong_type::check_condition),
            (no_order::LINT, no_order::check_condition),
            (any_item::LINT, any_item::check),
            (item_by_position::LINT, item_by_position::check),
        ],
    ),
    Pass::Entries(
        &[
            (unknown_key_field::LINT, unknown_key_field::check),
            (unknown_path::LINT, unknown_path::check_options),
        ],
        &[
            (no_order::LINT, no_order::check_path),
            (int_or_string_order::LINT, int_or_string_order::check),
        ],
    ),
    Pass::Transitions(
        TypeSource::RuleKinds,
        &[
            (unquoted_value::LINT, unquoted_value::check_mismatch),
            (wrong_type::LINT, wrong_type::check_mismatch),
        ],
    ),
    Pass::Conditions(
        TypeSource::LookedUpKind,
        &[
            (unknown_path::LINT, unknown_path::check_lookup),
            (unquoted_value::LINT, unquoted_value::check_condition),
            (wrong_type::LINT, wrong_type::check_condition),
            (no_order::LINT, no_order::check_condition),
            (any_item::LINT, any_item::check),
        ],
    ),
    Pass::Rule(&[(untouched_kind::LINT, untouched_kind::check)]),
    // Ways to bypass the rule, and side effects that it has.
    Pass::Rule(&[
        (idle_scale::LINT, idle_scale::check),
        (open_scale::LINT, open_scale::check),
        (unset_count::LINT, unset_count::check),
        (liftable_condition::LINT, liftable_condition::check),
        (claimable_exemption::LINT, claimable_exemption::check),
        (revert_by_position::LINT, revert_by_position::check),
        (hidden_exception::LINT, hidden_exception::check_rule),
        (
            liftable_namespace_label::LINT,
            liftable_namespace_label::check,
        ),
        (stored_name::LINT, stored_name::check),
        (open_lookup::LINT, open_lookup::check),
        (stuck_finalizer::LINT, stuck_finalizer::check),
        (open_eviction::LINT, open_eviction::check),
        (crd_deletion::LINT, crd_deletion::check),
        (namespace_deletion::LINT, namespace_deletion::check),
        (owner_deletion::LINT, owner_deletion::check),
        (edit_then_delete::LINT, edit_then_delete::check),
        (open_binding::LINT, open_binding::check),
        (binding_labels::LINT, binding_labels::check),
        (exempt_kind::LINT, exempt_kind::check),
        (exempt_by_wildcard::LINT, exempt_by_wildcard::check),
        (kubewarden_namespace::LINT, kubewarden_namespace::check),
        (service_account_alias::LINT, service_account_alias::check),
        (service_type_defaults::LINT, service_type_defaults::check),
        (crd_refuses::LINT, crd_refuses::check),
        (open_version::LINT, open_version::check_subresources),
        (pruned_field::LINT, pruned_field::check),
        (
            ownership_across_versions::LINT,
            ownership_across_versions::check,
        ),
    ]),
    // What the rule needs from its policy document.
    Pass::MissedRequests(&[
        (never_sent::LINT, never_sent::check),
        (open_subresource::LINT, open_subresource::check),
        (open_version::LINT, open_version::check_request),
        (unconverted_version::LINT, unconverted_version::check),
    ]),
    Pass::Rule(&[
        (outside_namespace::LINT, outside_namespace::check),
        (cannot_mutate::LINT, cannot_mutate::check),
        (not_granted::LINT, not_granted::check),
    ]),
];

/// A lint, and its function that checks what the settings hold besides their rules.
type SettingsCheck = (Lint, fn(&Settings, &mut Report<'_>));

/// The checks that run once on each policy's settings.
pub const SETTINGS_CHECKS: &[SettingsCheck] =
    &[(hidden_exception::LINT, hidden_exception::check_settings)];

/// A lint, and its function that checks a policy document as a whole.
type PolicyCheck = (Lint, fn(&PolicyContext<'_>, &mut Report<'_>));

/// The checks that run once on each policy document, and not on bare settings.
pub const POLICY_CHECKS: &[PolicyCheck] = &[
    (
        liftable_object_selector::LINT,
        liftable_object_selector::check,
    ),
    (
        liftable_namespace_selector::LINT,
        liftable_namespace_selector::check,
    ),
    (dropped_match_labels::LINT, dropped_match_labels::check),
    (fails_open::LINT, fails_open::check),
    (monitor_mode::LINT, monitor_mode::check),
    (stale_filter::LINT, stale_filter::check),
    (no_validator::LINT, no_validator::check),
    (judges_too_early::LINT, judges_too_early::check),
    (trial::LINT, trial::check),
    (not_audited::LINT, not_audited::check),
];

/// Every lint, in the order of the manual.
pub fn all_lints() -> BTreeSet<Lint> {
    let mut lints: BTreeSet<Lint> = RULE_PASSES.iter().flat_map(Pass::lints).collect();
    lints.extend(SETTINGS_CHECKS.iter().map(|(lint, _)| lint));
    lints.extend(POLICY_CHECKS.iter().map(|(lint, _)| lint));
    lints
}
