//! Errors in the settings, and their locations.
//!
//! The functions that build an error are `#[cold]`. Otherwise the module would hold an inlined copy
//! for each caller.

use std::fmt;

use crate::path::{Path, Step};
use crate::quote::{nearest, quoted_within, shortened};
use crate::value::Compare;

const MAX_QUOTED_BYTES: usize = 100;
const MAX_CAUSE_BYTES: usize = 2000;

/// A position in the settings, such as `rules[2].createOnly[0].allow[1]`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Location(pub Vec<LocationSegment>);

/// One step of a [`Location`].
#[derive(Clone, Debug, PartialEq)]
pub enum LocationSegment {
    /// A key of a map.
    Key(String),
    /// An index in a list.
    Index(usize),
}

impl Location {
    /// Appends a key.
    pub fn key(mut self, key: &str) -> Self {
        self.0.push(LocationSegment::Key(key.to_owned()));
        self
    }

    /// Appends an index.
    pub fn index(mut self, index: usize) -> Self {
        self.0.push(LocationSegment::Index(index));
        self
    }

    /// Appends a location that is relative to this one.
    pub fn join(mut self, inner: Location) -> Self {
        self.0.extend(inner.0);
        self
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("settings");
        }
        let steps = self.0.iter().map(|segment| match segment {
            LocationSegment::Key(key) => Step::field(&shortened(key.clone(), MAX_QUOTED_BYTES)),
            LocationSegment::Index(index) => Step::Position(*index),
        });
        Path::from_steps(steps.collect()).fmt(f)
    }
}

/// An error in the settings. It displays the location and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{location}: {}", shortened(.cause.to_string(), MAX_CAUSE_BYTES))]
pub struct SettingsError {
    /// Where the error is.
    pub location: Location,
    cause: Box<Invalid>,
}

impl SettingsError {
    /// Prefixes the error's location with `outer`.
    #[cold]
    pub(super) fn within(mut self, outer: Location) -> Self {
        self.location = outer.join(self.location);
        self
    }

    /// Prefixes the error's location with a key.
    #[cold]
    pub(super) fn in_key(self, key: &str) -> Self {
        self.within(Location::default().key(key))
    }

    /// Prefixes the error's location with a list index.
    #[cold]
    pub(super) fn in_index(self, index: usize) -> Self {
        self.within(Location::default().index(index))
    }
}

/// What is invalid about the settings. Each variant's message describes it.
#[derive(Debug, thiserror::Error)]
pub enum Invalid {
    #[error("not valid JSON: {0}")]
    NotJson(String),
    #[error("over the limit of {0} {1}; split it up")]
    TooLarge(usize, &'static str),
    #[error("{0} is required")]
    Missing(&'static str),
    #[error("unknown key {}; {}", quote(.0), choices(.0, .1))]
    UnknownKey(String, &'static [&'static str]),
    #[error("unknown value {}; {}", quote(.0), choices(.0, .1))]
    UnknownValue(String, &'static [&'static str]),
    #[error("the key {} is given twice", quote(.0))]
    DuplicateKey(String),
    #[error("expected {expected}, found {found}")]
    WrongType {
        expected: &'static str,
        found: &'static str,
    },
    #[error("expected a string, found {0}; put it in quotes")]
    Unquoted(&'static str),
    /// A value that its own type failed to parse, such as a path.
    #[error("{0}")]
    Malformed(String),
    #[error("must not be empty")]
    Empty,
    #[error(
        "the rule has no check; add createOnly, denyDelete, references, escapeHatches, forbidden or ownership"
    )]
    NoCheck,
    #[error("duplicate rule name {}, already used by rules[{}]", quote(.0), .1)]
    DuplicateName(String, usize),
    #[error("{} is not a kind; write it in the singular with a capital, as in {}", quote(.0), quote(&kind_for(.0)))]
    LowerCaseKind(String),
    #[error("{} has a version in it; write the group alone, {}, and the version under apiVersions", quote(.0), quote(.1))]
    VersionInGroup(String, String),
    #[error("the core group is written \"\"")]
    CoreGroup,
    #[error("{} has a group in it; write the version alone, and the group under apiGroups", quote(.0))]
    GroupInVersion(String),
    #[error("{} is not a resource; write the plural in lower case, as in \"deployments\"", quote(.0))]
    NotAResource(String),
    #[error("{} is not {}", quote(.0), .1)]
    NotA(String, &'static str),
    #[error("the path {0} is already in {1}; list it once, or add a when to one of the two")]
    DuplicatePath(Path, Location),
    #[error(
        "the list {0} is paired differently in {1}; within a rule, select a list's items by the same keys"
    )]
    PairedTwoWays(Path, Location),
    #[error("the mutable path {0} overlaps no createOnly or ownership path of this rule")]
    UnusedMutable(Path),
    #[error("add and remove need a wildcard step in the path, as in {0}[*]")]
    NoWildcard(Path),
    #[error("increase and decrease need an order, and compare: ignoreCase has none")]
    NoOrder,
    #[error(
        "default cannot be combined with {0}, since with a default no value is unset; keep one"
    )]
    DefaultWith(&'static str),
    #[error("the action is allow and no exception is stricter, so the rule does nothing")]
    AlwaysAllows,
    #[error("revert needs createOnly or ownership in the rule; there is nothing to revert")]
    NothingToRevert,
    #[error(
        "any client can claim this exception; add users, groups, dryRun: true or terminating: true, or users: [\"*\"] if anyone is meant"
    )]
    OpenException,
    #[error(
        "a condition needs exactly one of in, notIn, matches, notMatches, sameAs, notSameAs, exists, changed, below, atMost, atLeast and above; for two tests, write two conditions"
    )]
    NotOneOperator,
    #[error("specify exactly one of path, item and request")]
    NotOneSubject,
    #[error(
        "{0} is a whole condition, and takes no other key beside it; move a test of the listed objects into its where, and give any other test a condition of its own"
    )]
    ListWithOtherKeys(&'static str),
    #[error(
        "a Secret cannot be listed, since policy-server would keep every Secret in memory; read one by its name with object"
    )]
    ListOfSecrets,
    #[error("a condition in where tests a path of the listed object as it is stored; remove {0}")]
    NotInWhere(&'static str),
    #[error(
        "a condition in where tests a path of the listed object; move {0} into the operand, or into a condition outside where"
    )]
    SubjectInWhere(&'static str),
    #[error("a list cannot be inside where; give {0} a condition of its own")]
    NestedList(&'static str),
    #[error("policy-server removes {0} from the objects that it lists; test another field")]
    NotListed(Path),
    #[error(
        "{0} is not a readable part of the request; start with userInfo, options, operation, subResource or dryRun"
    )]
    NotInRequest(Path),
    #[error(
        "request cannot be combined with {0}, which is only for a field of an object; remove {0}"
    )]
    RequestWith(&'static str),
    #[error("sameKey is only for path, and not for {0}; remove sameKey")]
    SameKeyWithoutPath(&'static str),
    #[error("sameKey is only for an entry's when; move the condition into an entry")]
    SameKeyOutsideEntry,
    #[error(
        "sameKey needs the last wildcard step of the {0} to give each member a key, and {1} has no such step; write .* for a map, or [name=*] or [=*] for a list"
    )]
    NoKeyIn(&'static str, Path),
    #[error("a window needs from or until, or days, or fromAnnotation with for")]
    EmptyWindow,
    #[error("the window is never open; make until later than from")]
    WindowEndsFirst,
    #[error(
        "{0} is written as in a weekly window, but days is missing; add days, or write from and until as RFC 3339 times such as 2030-12-24T18:00:00Z"
    )]
    NeedsDays(&'static str),
    #[error("with days, {0} is a time of day; write one from \"00:00\" to \"23:59\"")]
    NotATimeOfDay(&'static str),
    #[error(
        "fromAnnotation and for need each other, and take no other key; write {{fromAnnotation: KEY, for: 4h}}"
    )]
    BadAnnotationWindow,
    #[error(
        "fromAnnotation is only for an exception, since a request could otherwise turn the rule off; move the window into an exception"
    )]
    AnnotationWindowOnRule,
    #[error("item is only for an entry's when; use path here, or move the condition into an entry")]
    ItemOutsideEntry,
    #[error(
        "item needs a wildcard step in the entry's path, and {0} has none; add one such as [name=*], or use path"
    )]
    ItemWithoutWildcard(Path),
    #[error("in {1}, item reads only the incoming item; remove {0}")]
    ItemIsIncomingOnly(&'static str, &'static str),
    #[error("{0} must select one value, so it cannot have a wildcard; name one key or item")]
    WildcardInOperand(Path),
    #[error("{} is taken as the name itself; to read the name from that field, write {{path: {}}}", quote(.0), .0)]
    PathAsName(String),
    #[error("changed reads both objects; remove from")]
    FromWithChanged,
    #[error("{0} compares no values; remove compare")]
    UnusedCompare(&'static str),
    #[error("{0} needs an order, and compare: ignoreCase has none; use another compare")]
    NoOrderFor(&'static str),
    #[error("this value cannot be ordered; write {}", example_of_ordered_value(*.0))]
    UnorderedLiteral(Compare),
    #[error("a version must be a string, since YAML reads 1.30 as 1.3; put it in quotes")]
    VersionAsNumber,
    #[error(
        "object cannot be combined with {0}, since another object is read only as it is stored, by path; remove {0}"
    )]
    ObjectWith(&'static str),
    #[error(
        "{0} could reach a Secret's data; read only type, immutable, or a part of metadata that leaves out the last-applied annotation"
    )]
    SecretData(Path),
    #[error(
        "a scale request does not carry {0}; with scale, read only {1}, metadata.name, metadata.namespace or another object, which may be the parent itself"
    )]
    NotInScale(Path, Path),
    #[error("change permits any new value, so {0} would do nothing; remove change")]
    ChangeWith(&'static str),
    #[error("a transition is between scalars; for an unset value, use allow or default")]
    TransitionNotScalar,
    #[error(
        "under zeroIsUnset this value is unset, which no transition matches; use set or unset in allow"
    )]
    TransitionIsZero,
    #[error("{0} limits {1}; add {1} to allow")]
    UnusedStep(&'static str, &'static str),
    #[error("{0} is not for {1}, which have no such step; remove {0}")]
    NoStepFor(&'static str, &'static str),
    #[error("not a valid step for this compare; write {}", example_of_step(*.0))]
    NotAStep(Compare),
    #[error(
        "maxStep: minor is finer than precision: major; write maxStep: major, or precision: minor"
    )]
    StepFinerThanPrecision,
    #[error("precision is for versions; add compare: version or imageVersion")]
    UnusedPrecision,
    #[error("defaultFrom is read in both the stored and the incoming object; remove from")]
    FromInDefault,
    #[error(
        "defaultFrom cannot read another object, whose values no message may show; remove object"
    )]
    ObjectInDefault,
    #[error("emptyIsValue and zeroIsUnset contradict each other; keep one")]
    EmptyWithZero,
    #[error("{0} must consist of plain field names")]
    NotPlain(Path),
    #[error("ownership paths cannot have positions: {0}; select items by key, as in [name=*]")]
    PositionInOwnership(Path),
    #[error("the escape hatch checks nothing; add reserved, shadows or keyField")]
    EmptyEscapeHatch,
}

impl Invalid {
    /// The error for this cause, located at a key.
    #[cold]
    pub(super) fn at(self, key: &str) -> SettingsError {
        SettingsError::from(self).in_key(key)
    }
}

impl From<Invalid> for SettingsError {
    #[cold]
    fn from(cause: Invalid) -> Self {
        SettingsError {
            location: Location::default(),
            cause: Box::new(cause),
        }
    }
}

impl serde::de::Error for SettingsError {
    #[cold]
    fn custom<T: fmt::Display>(message: T) -> Self {
        Invalid::Malformed(message.to_string()).into()
    }

    #[cold]
    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        Invalid::UnknownKey(key.to_owned(), known).into()
    }

    #[cold]
    fn unknown_variant(value: &str, known: &'static [&'static str]) -> Self {
        Invalid::UnknownValue(value.to_owned(), known).into()
    }

    #[cold]
    fn missing_field(key: &'static str) -> Self {
        Invalid::Missing(key).into()
    }

    #[cold]
    fn duplicate_field(key: &'static str) -> Self {
        Invalid::DuplicateKey(key.to_owned()).into()
    }
}

fn quote(text: &str) -> String {
    quoted_within(text, MAX_QUOTED_BYTES)
}

/// Suggests the likely spelling of a word, or else lists the known ones.
fn choices(word: &str, known: &[&str]) -> String {
    match nearest(word, known.iter().copied()) {
        Some(meant) => format!("did you mean \"{meant}\"?"),
        None if let [only] = known => format!("expected {only}"),
        None if word == "where" && known.contains(&"anyObject") => {
            "it belongs inside anyObject or noObject".to_owned()
        }
        None => format!("expected one of {}", known.join(", ")),
    }
}

/// Describes the values that have an order under a comparison.
fn example_of_ordered_value(compare: Compare) -> &'static str {
    match compare {
        Compare::Exact | Compare::IgnoreCase => {
            "a number, or add a compare such as quantity or version"
        }
        Compare::Quantity => "a quantity such as 10Gi",
        Compare::Duration => "a duration such as 1h30m",
        Compare::Version => "a version such as \"1.30\"",
        Compare::ImageVersion => "an image with a version in its tag, such as \"db:16.4\"",
        Compare::Cidr => "a range such as 10.0.0.0/16",
    }
}

/// Describes the values of `maxStep` that suit a comparison.
fn example_of_step(compare: Compare) -> &'static str {
    match compare {
        Compare::Exact | Compare::IgnoreCase | Compare::Cidr => {
            "a positive number, or add a compare such as quantity"
        }
        Compare::Quantity => "a positive quantity such as 10Gi",
        Compare::Duration => "a positive duration such as 1h",
        Compare::Version | Compare::ImageVersion => "minor or major",
    }
}

/// Guesses the kind for a resource name, to suggest in an error.
fn kind_for(resource: &str) -> String {
    let singular = [("ies", "y"), ("sses", "ss"), ("ss", "ss"), ("s", "")]
        .iter()
        .find_map(|(plural, ending)| Some([resource.strip_suffix(plural)?, ending].concat()))
        .unwrap_or_else(|| resource.to_owned());
    let mut letters = singular.chars();
    let capital = letters.next().map(|first| first.to_ascii_uppercase());
    capital.into_iter().chain(letters).collect()
}
