//! Reads a test file, and refuses one that is incomplete or contradicts itself.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use field_guard_policy::quote::quoted;
use field_guard_policy::settings::Location;

use super::change::Change;
use super::declared_owners::Claim;
use super::error::BadTest;
use super::expectation::Expectation;
use super::format::{self, Shared, TestFile, check_keys, keys_of, origin_of_key};
use super::sources::{Folder, Source};
use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input::{self, Document};

pub struct Suite {
    pub origin: Origin,
    pub policy: PathBuf,
    pub crds: Vec<PathBuf>,
    pub cases: Vec<Case>,
}

pub struct Case {
    pub name: String,
    pub origin: Origin,
    pub given: Given,
    pub stored_with: Option<serde_json::Value>,
    pub change: Change,
    /// Where the change stands.
    pub change_origin: Origin,
    pub expectation: Expectation,
}

/// All that a case may leave to the defaults.
#[derive(Clone, Default)]
pub struct Given {
    pub stored: Option<Source>,
    pub owners: Vec<Claim>,
    /// Those of the defaults, and then the case's own.
    pub objects: Vec<Vec<Source>>,
    pub namespace: Option<String>,
    pub user: String,
    pub groups: Vec<String>,
    pub is_dry_run: bool,
    pub field_manager: Option<String>,
    pub has_server_rules: bool,
    pub accepted_notes: Vec<String>,
}

impl Suite {
    pub fn read(path: &Path) -> Result<Suite> {
        let (origin, documents) = (input::origin(path), input::read(path)?);
        let document = match &documents[..] {
            [] => return Err(origin.at(1).error(BadTest::NoCases)),
            [document] => document,
            [_, second, ..] => return Err(second.origin.error(BadTest::SeveralDocuments)),
        };
        check_keys(document, "a test file", &keys_of::<TestFile>())?;
        let written: TestFile = document.read_as("test file")?;
        let folder = Folder::of(path);
        let crd = |(index, name): (usize, &String)| {
            let location = Location::default().key("crds").index(index);
            folder.existing(name, &document.origin_of(&location))
        };
        Ok(Suite {
            origin,
            cases: cases(document, &folder)?,
            policy: folder.existing(&written.policy, &origin_of_key(document, "policy"))?,
            crds: (written.crds.iter().enumerate().map(crd)).collect::<Result<_>>()?,
        })
    }
}

fn list(document: &Document, key: &'static str) -> Result<Vec<Document>> {
    match document.get(key) {
        Some(it) if !it.tree.is_list() => Err(it.origin.error(BadTest::WrongType(key, "a list"))),
        _ => Ok(document.items_of(key)),
    }
}

fn cases(file: &Document, folder: &Folder) -> Result<Vec<Case>> {
    let mut defaults = Given::default();
    if let Some(written) = file.get("defaults") {
        check_keys(&written, "defaults", &keys_of::<Shared>())?;
        defaults = defaults.with(&written, "defaults map", folder)?;
    }
    let keys = [keys_of::<format::Case>(), keys_of::<Shared>()].concat();
    let (mut cases, mut origins) = (Vec::new(), BTreeMap::new());
    for written in list(file, "cases")? {
        check_keys(&written, "a case", &keys)?;
        let case = Case::read(&written, defaults.clone(), folder)?;
        if let Some(first) = origins.insert(case.name.clone(), case.origin.clone()) {
            let cause = BadTest::DuplicateCase(quoted(&case.name), first);
            return Err(case.origin.error(cause));
        }
        cases.push(case);
    }
    match cases.is_empty() {
        true => Err(origin_of_key(file, "cases").error(BadTest::NoCases)),
        false => Ok(cases),
    }
}

impl Case {
    fn read(document: &Document, defaults: Given, folder: &Folder) -> Result<Case> {
        let written: format::Case = document.read_as("case")?;
        if written.name.trim().is_empty() {
            return Err(origin_of_key(document, "name").error(BadTest::Empty("name")));
        }
        let given = defaults.with(document, "case", folder)?;
        let (key, change) = Change::read(document, &written, folder)?;
        let change_origin = origin_of_key(document, key);
        if matches!(change, Change::Create(_)) {
            let of_the_stored = ["stored", "storedWith", "owners"];
            if let Some(other) = (of_the_stored.into_iter()).find(|it| document.get(it).is_some()) {
                let why = "a creation has no stored object";
                let cause = BadTest::Contradiction(other, key.to_owned(), why);
                return Err(origin_of_key(document, other).error(cause));
            }
        }
        let Some(expect) = document.get("expect") else {
            return Err(document.origin.error(BadTest::Needs("a case", "expect")));
        };
        Ok(Case {
            name: written.name,
            origin: document.origin.clone(),
            given,
            stored_with: written.stored_with.map(Into::into),
            change,
            change_origin,
            expectation: Expectation::read(&expect)?,
        })
    }
}

impl Given {
    /// With what a case, or `defaults`, says instead or besides.
    fn with(mut self, document: &Document, what: &'static str, folder: &Folder) -> Result<Given> {
        let written: Shared = document.read_as(what)?;
        if let Some(stored) = document.get("stored") {
            self.stored = Some(Source::read(stored, folder)?);
        }
        if let Some(owners) = &written.owners {
            self.owners = Claim::all(owners, document)?;
        }
        let objects = list(document, "objects")?.into_iter();
        let objects = objects.map(|it| Source::read(it, folder));
        self.objects.push(objects.collect::<Result<_>>()?);
        self.accepted_notes
            .extend(written.accept_notes.into_iter().flatten());
        if self.accepted_notes.iter().any(|it| it.trim().is_empty()) {
            let cause = BadTest::Empty("a text of acceptNotes");
            return Err(origin_of_key(document, "acceptNotes").error(cause));
        }
        Ok(Given {
            namespace: written.namespace.or(self.namespace),
            user: written.user.unwrap_or(self.user),
            groups: written.groups.unwrap_or(self.groups),
            is_dry_run: written.dry_run.unwrap_or(self.is_dry_run),
            field_manager: written.field_manager.or(self.field_manager),
            has_server_rules: written.server_rules.unwrap_or(self.has_server_rules),
            ..self
        })
    }
}
