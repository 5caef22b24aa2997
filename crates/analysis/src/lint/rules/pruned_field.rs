//! Finds a CRD with no conversion webhook, one of whose served versions lacks a field at or under a path
//! of `createOnly`, `ownership` or a condition. A write or a delete through that version drops the field
//! from both objects before any policy sees them. The field is erased unseen, and a `when` finds it
//! unset. A version that keeps unknown fields is fine.
//!
//! **Fix:** Add the field to that version, stop serving the version, or use a conversion webhook. If the
//! CRD is from Kubebuilder's `config/crd/bases`, give `--crd` the output of `kustomize build config/crd`
//! instead.

use crate::api_versions::fields_lost;
use crate::lint::guarded_paths::entries_guarding;
use crate::lint::missing_paths::exists_in;
use crate::lint::paths::depth;
use crate::lint::prelude::*;
use crate::lint::scenario::revertible_check;

pub(super) const LINT: Lint = Lint::error("pruned-field");

pub(super) fn check(context: &RuleContext<'_>) {
    let rule = context.rule;
    for versions in context.all_versions_by_kind() {
        // The API server prunes both objects to the client's version before it converts them for a
        // policy. So every served version matters, as long as the rule selects any.
        let is_selected = |kind: &&Kind| rule.selects_version(&kind.version);
        if !versions.iter().any(is_selected) {
            continue;
        }
        let schemas = versions.iter().filter_map(|kind| kind.pruning_schema());
        let schemas: Vec<Schema<'_>> = schemas.collect();
        let with_schemas = versions.iter().zip(&schemas);
        for (kind, schema) in with_schemas.filter(|(kind, _)| kind.is_served) {
            let pruning = Pruning {
                written: *schema,
                versions: &schemas,
                lost: fields_lost(schemas[0], *schema),
            };
            let version = &kind.version;
            let dropped = [pruning.guarded_fields(rule), pruning.tested_fields(context)];
            for (location, field) in dropped.concat() {
                context.report(LINT).at(
                    location,
                    format!("{version} of {} lacks {field}, and no webhook converts it, so a write or delete through {version} drops the field before any policy sees it", kind.name),
                    format!("add {field} to {version}, use a conversion webhook, or stop serving and storing {version}; if the CRD is from Kubebuilder's config/crd/bases, Kustomize may add the webhook later, so give --crd the output of kustomize build config/crd, or use --live"),
                );
            }
        }
    }
}

/// What a write through one version drops.
struct Pruning<'a> {
    written: Schema<'a>,
    /// All versions of the kind, with the storage version first.
    versions: &'a [Schema<'a>],
    /// The fields that the storage version has and the written one lacks.
    lost: Vec<Path>,
}

impl Pruning<'_> {
    /// At most one dropped field for each guarded path, with the path's location in the rule.
    fn guarded_fields(&self, rule: &Rule) -> Vec<(Location, Path)> {
        let mut dropped = Vec::new();
        // The checks that can revert are those that preserve stored values. The others accept a removal.
        let mut entries = rule.paths();
        entries.retain(|entry| entry.check.as_ref().is_some_and(revertible_check));
        for entry in entries {
            let is_guarded = |field: &&Path| {
                let guarding = entries_guarding(rule, field);
                guarding.iter().any(|other| other.path == entry.path)
            };
            let field = if self.drops(entry.path) {
                Some(entry.path)
            } else {
                self.lost_under(entry.path).find(is_guarded)
            };
            dropped.extend(field.map(|field| (entry.location(), field.clone())));
        }
        dropped
    }

    /// At most one dropped field for each path that a condition reads, with its location in the rule.
    fn tested_fields(&self, context: &RuleContext<'_>) -> Vec<(Location, Path)> {
        let mut dropped = Vec::new();
        for site in context.conditions() {
            let dropped_at = |path: &Path| match site.condition.predicate {
                _ if self.drops(path) => Some(path.clone()),
                // It does not read the fields under its path.
                Predicate::Exists => None,
                _ => self.lost_under(path).next().cloned(),
            };
            for (location, operand) in site.own_object_operands() {
                let paths = operand.paths_from_root(site.entry_paths());
                let field = paths.iter().find_map(dropped_at);
                dropped.extend(field.map(|field| (location, field)));
            }
        }
        dropped
    }

    /// Whether some version has the path itself, and the written one does not.
    fn drops(&self, path: &Path) -> bool {
        exists_in(self.versions, path) && !exists_in(&[self.written], path)
    }

    /// The lost fields that are at or under a path.
    fn lost_under(&self, path: &Path) -> impl Iterator<Item = &Path> {
        let lost = self.lost.iter();
        lost.filter(|field| depth(field) >= depth(path) && field.overlaps(path))
    }
}
