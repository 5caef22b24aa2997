//! Reads a test file, and rejects one that is incomplete or contradicts itself.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input::{self, Document};
use field_guard_policy::quote::quoted;
use field_guard_policy::settings::Location;
use serde_json::{Map, Value};

use super::change::CaseChange;
use super::declared_owners::Claim;
use super::error::FormatError;
use super::expectation::Expectation;
use super::format::{CaseSpec, SharedSpec, TestFile, check_keys, keys_of, origin_of_key};
use super::sources::{BaseFolder, ManifestSource};
use crate::flags;

/// A test file, validated and with its paths resolved.
pub struct Suite {
    /// The file.
    pub origin: Origin,
    /// The policy under test.
    pub policy: PathBuf,
    /// The files and folders of CRDs.
    pub crds: Vec<PathBuf>,
    /// The cases, in the order in which they are written.
    pub cases: Vec<TestCase>,
}

/// One request, and what should happen to it.
pub struct TestCase {
    /// The case's name.
    pub name: String,
    /// Where the case is written.
    pub origin: Origin,
    /// The case's own settings, merged with the file's defaults.
    pub setup: Setup,
    /// A merge patch for the stored object.
    pub stored_with: Option<Value>,
    /// The change that the case makes.
    pub change: CaseChange,
    /// Where the change is written.
    pub change_origin: Origin,
    /// What should happen.
    pub expectation: Expectation,
}

/// Everything that a case may inherit from `defaults`.
#[derive(Clone, Default)]
pub struct Setup {
    /// The object before the change.
    pub stored: Option<ManifestSource>,
    /// Who owns which fields of the stored object.
    pub owners: Vec<Claim>,
    /// The objects for lookups: first the default ones, then the case's own, which override them.
    pub objects: Vec<Vec<ManifestSource>>,
    /// The namespace for objects that have none.
    pub namespace: Option<String>,
    /// The user who makes the change.
    pub user: String,
    /// That user's groups.
    pub groups: Vec<String>,
    /// That user's `extra`.
    pub user_extra: Option<BTreeMap<String, Vec<String>>>,
    /// Options of the request, besides those that follow from the other keys.
    pub options: Map<String, Value>,
    /// The time of the request.
    pub now: Option<DateTime<Utc>>,
    /// Whether the change is a dry run.
    pub dry_run: bool,
    /// The field manager that makes the change, if it is not kubectl's.
    pub field_manager: Option<String>,
    /// Whether the API server's own rules are checked too.
    pub server_rules: bool,
    /// The strings under `acceptNotes`.
    accepted_notes: Vec<String>,
}

impl Suite {
    /// Reads and validates a test file. The files that it refers to must exist, but are not read yet.
    pub fn read(path: &Path) -> Result<Suite> {
        let (origin, documents) = (input::origin(path), input::read(path)?);
        let document = match &documents[..] {
            [] => return Err(origin.at(1).error(FormatError::NoCases)),
            [document] => document,
            [_, second, ..] => return Err(second.origin.error(FormatError::SeveralDocuments)),
        };
        check_keys(document, "a test file", &keys_of::<TestFile>())?;
        let spec: TestFile = document.read_as("test file")?;
        let folder = BaseFolder::of(path);
        let cases = read_cases(document, &folder)?;
        let policy = folder.resolve(&spec.policy, &origin_of_key(document, "policy"))?;
        let mut crds = Vec::new();
        for (index, path) in spec.crds.iter().enumerate() {
            let location = Location::default().key("crds").index(index);
            crds.push(folder.resolve(path, &document.origin_of(&location))?);
        }
        Ok(Suite {
            origin,
            policy,
            crds,
            cases,
        })
    }
}

/// The items of the list under an optional key.
fn list_under(document: &Document, key: &'static str) -> Result<Vec<Document>> {
    match document.get(key) {
        Some(value) if !value.tree.is_list() => {
            Err(value.origin.error(FormatError::WrongType(key, "a list")))
        }
        _ => Ok(document.items_of(key)),
    }
}

/// Reads the cases, each merged with the defaults. Fails if there are none, or if two share a name.
fn read_cases(file: &Document, folder: &BaseFolder) -> Result<Vec<TestCase>> {
    let mut defaults = Setup::default();
    if let Some(document) = file.get("defaults") {
        check_keys(&document, "defaults", &keys_of::<SharedSpec>())?;
        defaults = defaults.merged_with(&document, "defaults map", folder)?;
    }
    let keys = [keys_of::<CaseSpec>(), keys_of::<SharedSpec>()].concat();
    let mut cases = Vec::new();
    let mut origins = BTreeMap::new();
    for document in list_under(file, "cases")? {
        check_keys(&document, "a case", &keys)?;
        let case = TestCase::read(&document, defaults.clone(), folder)?;
        if let Some(first) = origins.insert(case.name.clone(), case.origin.clone()) {
            let error = FormatError::DuplicateCase(quoted(&case.name), first);
            return Err(case.origin.error(error));
        }
        cases.push(case);
    }
    if cases.is_empty() {
        return Err(origin_of_key(file, "cases").error(FormatError::NoCases));
    }
    Ok(cases)
}

impl TestCase {
    /// Reads one item of `cases`.
    fn read(document: &Document, defaults: Setup, folder: &BaseFolder) -> Result<TestCase> {
        let spec: CaseSpec = document.read_as("case")?;
        if spec.name.trim().is_empty() {
            return Err(origin_of_key(document, "name").error(FormatError::Empty("name")));
        }
        let setup = defaults.merged_with(document, "case", folder)?;
        let (change_key, change) = CaseChange::read(document, &spec, folder)?;
        for key in ["stored", "storedWith", "owners"] {
            if matches!(change, CaseChange::Create(_)) && document.get(key).is_some() {
                let reason = "a creation has no stored object";
                let error = FormatError::Contradiction(key, change_key.into(), reason);
                return Err(origin_of_key(document, key).error(error));
            }
        }
        let Some(expect) = document.get("expect") else {
            let error = FormatError::Needs("a case", "expect");
            return Err(document.origin.error(error));
        };
        Ok(TestCase {
            name: spec.name,
            origin: document.origin.clone(),
            setup,
            stored_with: spec.stored_with.map(Into::into),
            change,
            change_origin: origin_of_key(document, change_key),
            expectation: Expectation::read(&expect)?,
        })
    }
}

impl Setup {
    /// Whether a note is listed under `acceptNotes`.
    pub fn accepts_note(&self, note: &str) -> bool {
        self.accepted_notes.iter().any(|text| note.contains(text))
    }

    /// Overrides or extends these values with those of a case or of `defaults`. `what` names the
    /// document in an error.
    fn merged_with(
        mut self,
        document: &Document,
        what: &'static str,
        folder: &BaseFolder,
    ) -> Result<Setup> {
        let spec: SharedSpec = document.read_as(what)?;
        if let Some(stored) = document.get("stored") {
            self.stored = Some(ManifestSource::read(stored, folder)?);
        }
        if let Some(owners) = &spec.owners {
            self.owners = Claim::all(owners, document)?;
        }
        let objects = list_under(document, "objects")?
            .into_iter()
            .map(|item| ManifestSource::read(item, folder))
            .collect::<Result<_>>()?;
        self.objects.push(objects);
        let accepted_notes = spec.accept_notes.unwrap_or_default();
        if accepted_notes.iter().any(|text| text.trim().is_empty()) {
            let error = FormatError::Empty("an item of acceptNotes");
            return Err(origin_of_key(document, "acceptNotes").error(error));
        }
        self.accepted_notes.extend(accepted_notes);
        let now = spec.now.as_deref().map(flags::time).transpose();
        let now = now.map_err(|error| origin_of_key(document, "now").error(error))?;
        Ok(Setup {
            user_extra: spec.user_extra.or(self.user_extra),
            options: spec.options.unwrap_or(self.options),
            now: now.or(self.now),
            namespace: spec.namespace.or(self.namespace),
            user: spec.user.unwrap_or(self.user),
            groups: spec.groups.unwrap_or(self.groups),
            dry_run: spec.dry_run.unwrap_or(self.dry_run),
            field_manager: spec.field_manager.or(self.field_manager),
            server_rules: spec.server_rules.unwrap_or(self.server_rules),
            ..self
        })
    }
}
