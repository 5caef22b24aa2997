//! The stored form of the built-in kinds.
//!
//! A manifest is decoded into Go's types, which gives it its defaults, and then passes the registry.
//! An update first merges it into the stored object, as an apply does.

mod apply;
mod decode;
mod defaults;
mod field_set;
mod last_applied;
pub mod layout;
mod pod;
mod quantity;
mod registry;
mod server_written;
mod service;
mod strategy;
mod types;
mod unknown;
mod versions;

use serde_json::Value;

use super::edit::Edit;
use super::{NO_RECORD, Update};
use crate::kinds::Kind;
use apply::apply;
use decode::decode;
use field_set::FieldSet;
use strategy::Applying;
use types::Types;
pub use unknown::unknown_fields;
pub use versions::convert;

const OTHER_VERSION: &str =
    "the stored object is in another API version, and was compared without being converted";

pub fn created(mut written: Value, kind: &Kind) -> Value {
    let types = &Types::of(kind);
    match is_live(&written) {
        true => decode(&mut written, types),
        false => registry::create(&mut written, kind, types),
    }
    written
}

pub fn updated(written: Update, kind: &Kind, notes: &mut Vec<String>) -> Update {
    updated_up_to(Stage::Stored, written, kind, notes)
}

/// The incoming object as mutating policies get it, for the kinds in which storage then fills in or
/// drops fields because of what the update does to others.
pub fn unfinished(written: &Update, kind: &Kind) -> Option<Value> {
    let has_dependent_fields = matches!(kind.name.as_str(), "Service" | "PersistentVolumeClaim");
    (has_dependent_fields && written.stored != written.incoming)
        .then(|| updated_up_to(Stage::Decoded, written.clone(), kind, &mut Vec::new()).incoming)
}

/// Gives a mutated object its defaults again, and puts it in the place of the stored one.
pub fn finish(object: &mut Value, stored: &Value, kind: &Kind) {
    registry::update(object, stored, kind, &Types::of(kind));
}

/// How far the API server has come with an incoming object.
#[derive(Clone, Copy)]
enum Stage {
    /// It has its defaults, and goes to the mutating policies.
    Decoded,
    /// It has passed the registry, and goes to validation.
    Stored,
}

fn updated_up_to(stage: Stage, written: Update, kind: &Kind, notes: &mut Vec<String>) -> Update {
    let Update {
        stored: mut old,
        incoming: new,
    } = written;
    if old == new {
        let stored = created(old, kind);
        let incoming = stored.clone();
        return Update { stored, incoming };
    }
    let is_same_version = versions::convert(&mut old, &new["apiVersion"]);
    if !is_same_version {
        notes.push(OTHER_VERSION.to_owned());
    }
    let server = Server {
        kind,
        types: &Types::of(kind),
        stage,
    };
    // Manifests that began as exports keep their `creationTimestamp` from one revision to the next.
    let is_old_live = is_export(&old) || (is_live(&old) && !is_live(&new));
    match (is_old_live, is_export(&new)) {
        (false, false) => server.apply_after_manifest(old, &new, notes),
        (true, false) => server.apply_to_live(old, &new, is_same_version, notes),
        (_, true) if is_live(&old) => server.replace(created(old, kind), new),
        (_, true) => server.replace_manifest(&old, new),
    }
}

/// Whether an object has come from a cluster, even if some of the signs were taken out.
fn is_live(object: &Value) -> bool {
    is_export(object) || has_metadata(object, ["creationTimestamp", "managedFields"])
}

fn is_export(object: &Value) -> bool {
    has_metadata(object, ["uid", "resourceVersion"])
}

fn has_metadata(object: &Value, fields: [&str; 2]) -> bool {
    let mut values = fields.iter().map(|it| &object.at("metadata")[it]);
    values.any(|it| !it.is_null() && it != "")
}

struct Server<'k> {
    kind: &'k Kind,
    types: &'k Types,
    stage: Stage,
}

impl Server<'_> {
    fn apply_after_manifest(
        &self,
        old: Value,
        manifest: &Value,
        notes: &mut Vec<String>,
    ) -> Update {
        let named_before = FieldSet::of_object(&old, self.types);
        let stored = created(old, self.kind);
        let incoming = self.applied(&stored, &named_before, manifest);
        let mut update = Update { stored, incoming };
        strategy::settle(
            &mut update,
            self.kind,
            &named_before,
            Applying::AnyWay,
            notes,
        );
        update
    }

    fn apply_to_live(
        &self,
        live: Value,
        manifest: &Value,
        is_same_version: bool,
        notes: &mut Vec<String>,
    ) -> Update {
        let stored = created(live, self.kind);
        // A record names the fields of the version that was applied.
        let recorded = last_applied::recorded(&stored, manifest, self.kind, self.types);
        let (named_before, applying) = recorded.filter(|_| is_same_version).unwrap_or_else(|| {
            let guessed = last_applied::guessed(&stored, self.kind, self.types);
            (guessed, Applying::Unrecorded)
        });
        let incoming = self.applied(&stored, &named_before, manifest);
        let rests_on_a_guess = applying == Applying::Unrecorded
            && incoming != stored
            && incoming != self.applied(&stored, &FieldSet::default(), manifest);
        if rests_on_a_guess && is_same_version {
            notes.push(NO_RECORD.to_owned());
        }
        let mut update = Update { stored, incoming };
        strategy::settle(&mut update, self.kind, &named_before, applying, notes);
        update
    }

    fn applied(&self, stored: &Value, named_before: &FieldSet, manifest: &Value) -> Value {
        let mut incoming = apply(stored, named_before, manifest, self.types);
        self.receive(&mut incoming, stored);
        incoming
    }

    fn receive(&self, incoming: &mut Value, stored: &Value) {
        match self.stage {
            Stage::Decoded => decode(incoming, self.types),
            Stage::Stored => registry::update(incoming, stored, self.kind, self.types),
        }
    }

    fn replace(&self, stored: Value, mut incoming: Value) -> Update {
        self.receive(&mut incoming, &stored);
        Update { stored, incoming }
    }

    /// What the cluster wrote into the export is taken to have been in the stored object too.
    fn replace_manifest(&self, manifest: &Value, export: Value) -> Update {
        let export = created(export, self.kind);
        let authored = last_applied::guessed(&export, self.kind, self.types);
        let mut stored = self.applied(&export, &authored, manifest);
        registry::create(&mut stored, self.kind, self.types);
        self.replace(stored, export)
    }
}
