//! The lints, and the order in which they run.
//!
//! Each file here holds all of one lint: its code and severity, its check, its message and its fix.
//! The doc comment at its top is its entry in the manual, and its YAML example runs as a test.
//!
//! A new lint goes into [`LINTS`], and is called from [`check_rule`] or [`check_policy`]. The order
//! of the calls is the order of the diagnostics. `CONTRIBUTING.md` has the steps.

mod any_item;
mod binding_labels;
mod cannot_mutate;
mod claimable_exemption;
mod cluster_scoped;
mod crd_deletion;
mod crd_refuses;
mod dropped_match_labels;
mod edit_then_delete;
mod ended_window;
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
mod same_key_on_list;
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
mod unknown_operation;
mod unknown_path;
mod unknown_resource;
mod unknown_target;
mod unknown_version;
mod unquoted_value;
mod unset_count;
mod untouched_kind;
mod wrong_type;

use field_guard_policy::settings::EntryInfo;

use super::missing_paths::start_schemas;
use super::prelude::*;
use super::types::{FieldTypes, TypeMismatch};
use super::{types, webhook_gaps};
use crate::schema_paths::follow;

/// Every lint, in the order of the manual and of the `field-guard/ignore` annotation.
///
/// The manual starts a section at the first lint of each group (see `manual.rs`), so put a new lint
/// after that one.
pub const LINTS: &[Lint] = &[
    // Paths
    unknown_path::LINT,
    unknown_key_field::LINT,
    server_written::LINT,
    string_data::LINT,
    no_order::LINT,
    int_or_string_order::LINT,
    image_version::LINT,
    untouched_kind::LINT,
    // Conditions
    unquoted_value::LINT,
    wrong_type::LINT,
    glob_value::LINT,
    unknown_operation::LINT,
    regex_glob::LINT,
    never_changed::LINT,
    any_item::LINT,
    liftable_condition::LINT,
    claimable_exemption::LINT,
    item_by_position::LINT,
    same_key_on_list::LINT,
    // Actions and exceptions
    revert_by_position::LINT,
    hidden_exception::LINT,
    ended_window::LINT,
    // Other objects
    no_namespace::LINT,
    liftable_namespace_label::LINT,
    stored_name::LINT,
    open_lookup::LINT,
    // Names
    unknown_group::LINT,
    unknown_kind::LINT,
    unknown_version::LINT,
    unknown_resource::LINT,
    unknown_target::LINT,
    impossible_name::LINT,
    cluster_scoped::LINT,
    no_schema::LINT,
    // Replica counts
    open_scale::LINT,
    idle_scale::LINT,
    unset_count::LINT,
    // Deletion
    open_eviction::LINT,
    crd_deletion::LINT,
    namespace_deletion::LINT,
    owner_deletion::LINT,
    edit_then_delete::LINT,
    stuck_finalizer::LINT,
    // The API server and Kubewarden
    open_binding::LINT,
    binding_labels::LINT,
    exempt_kind::LINT,
    exempt_by_wildcard::LINT,
    kubewarden_namespace::LINT,
    service_account_alias::LINT,
    service_type_defaults::LINT,
    crd_refuses::LINT,
    // API versions
    open_version::LINT,
    unconverted_version::LINT,
    pruned_field::LINT,
    ownership_across_versions::LINT,
    // What a rule needs from its policy
    never_sent::LINT,
    open_subresource::LINT,
    outside_namespace::LINT,
    cannot_mutate::LINT,
    not_granted::LINT,
    // Whole policies
    stale_filter::LINT,
    no_validator::LINT,
    judges_too_early::LINT,
    not_audited::LINT,
    liftable_object_selector::LINT,
    liftable_namespace_selector::LINT,
    dropped_match_labels::LINT,
    fails_open::LINT,
    monitor_mode::LINT,
    trial::LINT,
];

/// Runs the lints on one rule.
pub fn check_rule(context: &RuleContext<'_>) {
    check_without_schemas(context);
    check_names(context);
    // If one of the rule's kinds has no schema, any path may be meant for that kind.
    if context.names.all_have_schemas {
        check_with_schemas(context);
    }
    check_lookups(context);
    untouched_kind::check(context);
    check_gaps_and_side_effects(context);
    if let Some(installation) = context.installation {
        check_installation(context, installation);
    }
}

/// Runs the lints that concern no rule in particular.
pub fn check_policy(context: &PolicyContext<'_>) {
    hidden_exception::check_settings(context);
    ended_window::check_settings(context);
    if let Some(installation) = &context.policy.installation {
        liftable_object_selector::check(context, installation);
        liftable_namespace_selector::check(context, installation);
        dropped_match_labels::check(context, installation);
        fails_open::check(context, installation);
        monitor_mode::check(context, installation);
        stale_filter::check(context, installation);
        no_validator::check(context, installation);
        judges_too_early::check(context, installation);
        trial::check(context, installation);
        not_audited::check(context, installation);
    }
}

/// Finds mistakes that are visible without a schema. Labels and annotations are strings in any kind.
fn check_without_schemas(context: &RuleContext<'_>) {
    impossible_name::check(context);
    server_written::check(context);
    image_version::check_entry_paths(context);
    for site in context.nested_conditions() {
        if let Some(mismatch) = types::label_mismatch(site.condition) {
            check_mismatch(context, &site.location(), &mismatch);
        }
        glob_value::check(context, site);
        unknown_operation::check(context, site);
        image_version::check_condition(context, site);
        regex_glob::check(context, site);
        never_changed::check(context, site);
        no_namespace::check(context, site);
    }
    ended_window::check_rule(context);
    check_transitions(context, FieldTypes::of_label);
}

/// Finds mistakes in the rule's groups, kinds, versions and resources.
fn check_names(context: &RuleContext<'_>) {
    string_data::check(context);
    cluster_scoped::check(context);
    unknown_resource::check(context);
    unknown_target::check(context);
    for group in &context.names.unknown_groups {
        unknown_group::check(context, group);
        no_schema::check_group(context, group);
    }
    for kind in &context.names.unserved_kinds {
        unknown_kind::check_unserved(context, kind);
        unknown_version::check_unserved(context, kind);
    }
    for kind in &context.names.unknown_kinds {
        unknown_kind::check(context, kind);
        no_schema::check_kind(context, kind);
    }
    unknown_version::check_versions(context);
}

/// Finds paths and values that do not fit the schemas of the rule's kinds.
fn check_with_schemas(context: &RuleContext<'_>) {
    let kinds = &context.schemas;
    unknown_path::check_entry_paths(context);
    for when in &context.when_clauses {
        for site in ConditionContext::all_in(when) {
            let (condition, entry_paths) = (site.condition, site.entry_paths());
            let mut starts = start_schemas(&condition.subject, entry_paths, kinds);
            starts.retain(|_| condition.subject.reads_own_object());
            unknown_path::check_condition(context, site);
            let mismatch = types::subject_mismatch(condition, &starts)
                .or_else(|| types::operand_mismatch(condition, &starts, entry_paths, kinds));
            if let Some(mismatch) = mismatch {
                check_mismatch(context, &site.location(), &mismatch);
            }
            any_item::check(context, site, &starts);
        }
        item_by_position::check(context, when);
        same_key_on_list::check(context, when);
    }
    for check in context.rule.checks() {
        for (index, entry) in check.entries().enumerate() {
            check_options(context, &check.location(index), &entry);
        }
    }
    check_transitions(context, |path| FieldTypes::unless_label(kinds, path));
}

/// Finds options of an entry that do not fit the values which its paths select.
fn check_options(context: &RuleContext<'_>, location: &Location, entry: &EntryInfo<'_>) {
    let select = |path: &Path| follow(&context.schemas, path.steps());
    let selected: Vec<_> = entry.paths.iter().flat_map(select).collect();
    // `unknown-path` has reported all of its paths then.
    if selected.is_empty() {
        return;
    }
    unknown_key_field::check(context, location, entry, &selected);
    unknown_path::check_options(context, location, entry, &selected);
    if entry.needs_order && !entry.equivalence.compare.orders_strings() {
        for path in entry.paths {
            no_order::check_path(context, location, path);
            int_or_string_order::check(context, location, path);
        }
    }
}

/// Finds conditions that do not fit the schema of the other object, or of the request, which they read.
fn check_lookups(context: &RuleContext<'_>) {
    for site in context.nested_conditions() {
        let condition = site.condition;
        if let Some((name, schema)) =
            context.schema_outside_object(site.other_kind(), &condition.subject)
        {
            let starts = [schema];
            unknown_path::check_outside_object(
                context,
                site.location(),
                &condition.subject,
                name,
                schema,
            );
            let has_own_schemas = context.names.all_have_schemas;
            let kinds = if has_own_schemas {
                &context.schemas[..]
            } else {
                &[]
            };
            let mismatch = types::subject_mismatch(condition, &starts).or_else(|| {
                let mismatch =
                    types::operand_mismatch(condition, &starts, site.entry_paths(), kinds);
                mismatch.filter(|_| condition.object().is_none())
            });
            if let Some(mismatch) = mismatch {
                check_mismatch(context, &site.location(), &mismatch);
            }
            any_item::check(context, site, &starts);
        }
    }
    for (location, operand) in context
        .conditions()
        .flat_map(|site| site.operands().skip(1))
    {
        let kind = operand.object.as_ref().map(|object| &object.target);
        if let Some((name, schema)) = context.schema_outside_object(kind, operand) {
            unknown_path::check_outside_object(context, location, operand, name, schema);
        }
    }
}

/// Finds values in `transitions` that do not have the type of their field.
fn check_transitions(context: &RuleContext<'_>, types_at: impl Fn(&Path) -> Option<FieldTypes>) {
    for (location, mismatch) in types::transition_mismatches(context.rule, types_at) {
        check_mismatch(context, &location, &mismatch);
    }
}

/// Reports a type mismatch under the lint that explains it best.
fn check_mismatch(context: &RuleContext<'_>, location: &Location, mismatch: &TypeMismatch) {
    unquoted_value::check(context, location, mismatch);
    wrong_type::check(context, location, mismatch);
    no_order::check_mismatch(context, location, mismatch);
}

/// Finds ways to bypass the rule, and side effects that it has.
fn check_gaps_and_side_effects(context: &RuleContext<'_>) {
    idle_scale::check(context);
    open_scale::check(context);
    unset_count::check(context);
    liftable_condition::check(context);
    claimable_exemption::check(context);
    revert_by_position::check(context);
    hidden_exception::check_rule(context);
    liftable_namespace_label::check(context);
    stored_name::check(context);
    open_lookup::check(context);
    stuck_finalizer::check(context);

    open_eviction::check(context);
    crd_deletion::check(context);
    namespace_deletion::check(context);
    owner_deletion::check(context);
    edit_then_delete::check(context);
    open_binding::check(context);
    binding_labels::check(context);
    exempt_kind::check(context);
    exempt_by_wildcard::check(context);
    kubewarden_namespace::check(context);
    service_account_alias::check(context);
    service_type_defaults::check(context);
    crd_refuses::check(context);
    open_version::check_subresources(context);
    pruned_field::check(context);
    ownership_across_versions::check(context);
}

/// Finds what the rule needs from its policy document, and does not get.
fn check_installation(context: &RuleContext<'_>, installation: &Installation) {
    for missed in webhook_gaps::missed_requests(context, installation) {
        never_sent::check(context, &missed);
        open_subresource::check(context, &missed);
        open_version::check_request(context, &missed);
        unconverted_version::check(context, &missed);
    }
    outside_namespace::check(context, installation);
    cannot_mutate::check(context, installation);
    not_granted::check(context, installation);
}
