//! Lookups of other objects, cached and limited per request.

use std::cell::RefCell;
use std::rc::Rc;

use crate::budget::{self, MemoryReservation, Work};
use crate::json::Tokens;
use crate::path::Step;
use crate::settings::{Rule, Target};
use crate::sorted::sorted_by_string;

/// The most lookups per request. Each is a round trip to the API server, within the policy's
/// timeout.
pub(crate) const MAX_LOOKUPS: usize = 32;

/// An object that a reference or a condition names. Its name and namespace are safe in a URL.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct ObjectRef {
    /// The API version, such as `v1` or `apps/v1`.
    pub api_version: String,
    /// The kind, such as `Secret`.
    pub kind: String,
    /// The namespace, which is to be ignored for a cluster-scoped kind.
    pub namespace: Option<String>,
    /// The object's `metadata.name`.
    pub name: String,
}

impl ObjectRef {
    /// The object of a target's kind that has this namespace and name.
    pub(crate) fn new(target: &Target, namespace: Option<&str>, name: String) -> Self {
        ObjectRef {
            api_version: target.api_version.clone(),
            kind: target.kind.clone(),
            namespace: namespace.map(str::to_owned),
            name,
        }
    }
}

/// A source of the objects that references and conditions name, with typed errors.
pub trait ObjectSource {
    /// Returns `Ok` if the object exists.
    fn find(&mut self, object: &ObjectRef) -> Result<(), LookupError>;

    /// Returns the object as JSON, with at least the fields in these dotted masks. With no masks,
    /// returns all of it.
    fn read(&mut self, object: &ObjectRef, fields: &[String]) -> Result<String, LookupError>;
}

/// Why a lookup did not return its object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LookupError {
    /// The object does not exist.
    NoSuchObject,
    /// The cluster does not serve the kind at that API version.
    NoSuchKind,
    /// The kind is namespaced, and the lookup has no namespace.
    NamespaceNeeded,
    /// The request has used up its lookups or its budget.
    OverLimit,
    /// Offline only: the object was not provided. The string says how to provide it, as in "with
    /// --objects".
    NotGiven(&'static str),
    /// Offline only: the object exists, but cannot be converted to the requested API version.
    OtherVersion,
    /// The lookup itself failed.
    Failed(LookupFailure),
}

/// Why a lookup could not tell whether its object exists.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LookupFailure {
    /// The kind is not in the policy's `contextAwareResources`.
    KindNotGranted,
    /// The policy lacks the host capability `kubernetes/get_resource`.
    CapabilityNotGranted,
    /// RBAC forbids policy-server to get the object.
    Rbac,
    /// policy-server cannot reach the API server.
    NoConnection,
    /// Any other error, or an answer that is not JSON.
    Unknown,
}

/// The lookups that checks and conditions can make. The trait hides the lifetime of
/// [`LookupCache`].
pub trait Lookup {
    /// Returns `Ok` if the object exists.
    fn find(&self, object: &ObjectRef) -> Result<(), LookupError>;
    /// Returns the fields of the object that conditions read.
    fn read(&self, object: &ObjectRef) -> Result<Rc<Tokens<'static>>, LookupError>;
}

/// The result of a lookup. It has the object's content only if some condition reads its kind.
type CachedResult = Result<Option<Rc<Tokens<'static>>>, LookupError>;

/// The lookups of one request. Each object is fetched at most once.
pub struct LookupCache<'o> {
    /// The rules, whose conditions decide which fields of each kind are fetched.
    rules: &'o [&'o Rule],
    state: RefCell<CacheState<'o>>,
}

/// The part of a [`LookupCache`] that lookups change.
struct CacheState<'o> {
    objects: &'o mut dyn ObjectSource,
    results: Vec<(ObjectRef, CachedResult)>,
    content_memory: MemoryReservation,
}

impl Lookup for LookupCache<'_> {
    fn find(&self, object: &ObjectRef) -> Result<(), LookupError> {
        match self.fetch(object) {
            Ok(_) | Err(LookupError::OtherVersion) => Ok(()),
            Err(LookupError::NotGiven(_)) => Err(LookupError::NoSuchObject),
            Err(error) => Err(error),
        }
    }

    fn read(&self, object: &ObjectRef) -> Result<Rc<Tokens<'static>>, LookupError> {
        // The content is only missing if none of the cache's rules reads this kind.
        self.fetch(object)?
            .ok_or(LookupError::Failed(LookupFailure::Unknown))
    }
}

impl<'o> LookupCache<'o> {
    /// Creates an empty cache for a request that is judged by `rules`.
    pub fn new(objects: &'o mut dyn ObjectSource, rules: &'o [&'o Rule]) -> Self {
        let state = RefCell::new(CacheState {
            objects,
            results: Vec::new(),
            content_memory: MemoryReservation::default(),
        });
        LookupCache { rules, state }
    }

    /// The cached result for an object. It is looked up first, if necessary and within the limits.
    fn fetch(&self, object: &ObjectRef) -> CachedResult {
        let state = &mut *self.state.borrow_mut();
        let compared = state.results.len() * (1 + object.name.len() / 4);
        // Once the budget is exhausted, the name may have been read incorrectly.
        if !budget::try_spend(Work::Read(80 + compared)) {
            return Err(LookupError::OverLimit);
        }
        // The name is compared first, since it is the most likely part to differ.
        let is_same_object =
            |(cached, _): &&(ObjectRef, _)| cached.name == object.name && cached == object;
        if let Some((_, result)) = state.results.iter().find(is_same_object) {
            return result.clone();
        }
        if state.results.len() == MAX_LOOKUPS {
            return Err(LookupError::OverLimit);
        }
        let result = match &self.fields_read_of(object)[..] {
            [] => budget::unmetered(|| state.objects.find(object)).map(|()| None),
            fields => state.content_of(object, fields).map(Some),
        };
        state.results.push((object.clone(), result.clone()));
        result
    }

    /// The field masks for everything that any rule reads of an object's kind, so that one lookup
    /// serves all rules.
    fn fields_read_of(&self, object: &ObjectRef) -> Vec<String> {
        let conditions = budget::until_exhausted(self.rules).flat_map(|rule| {
            budget::spend(Work::Read(rule.size));
            rule.conditions_on_other_objects()
        });
        let on_its_kind = conditions.filter(|condition| {
            let target = condition.object.as_ref().map(|other| &other.target);
            target.is_some_and(|target| {
                target.kind == object.kind && target.api_version == object.api_version
            })
        });
        let masks: Vec<String> = on_its_kind
            .map(|condition| mask_for(condition.subject.path.steps()))
            .collect();
        without_covered(&masks)
    }
}

impl CacheState<'_> {
    /// Fetches and tokenizes the fields of an object that are in these masks.
    fn content_of(
        &mut self,
        object: &ObjectRef,
        fields: &[String],
    ) -> Result<Rc<Tokens<'static>>, LookupError> {
        // An empty mask means the whole object, which is requested by sending no masks.
        let fields = if fields.iter().any(String::is_empty) {
            &[]
        } else {
            fields
        };
        let text = budget::unmetered(|| self.objects.read(object, fields))?;
        budget::spend(Work::Read(4 * text.len()));
        self.content_memory.grow(2 * text.len());
        let tokens = Tokens::parse(&text).or(Err(LookupError::Failed(LookupFailure::Unknown)))?;
        Ok(Rc::new(tokens.into_owned()))
    }
}

/// The field mask for a path: its leading steps that are plain keys without dots.
fn mask_for(steps: &[Step]) -> String {
    let keys = steps.iter().map_while(Step::literal_key);
    let keys = keys.take_while(|key| !key.is_empty() && !key.contains('.'));
    keys.collect::<Vec<_>>().join(".")
}

/// Drops each mask that lies under another. Given `spec` and `spec.a`, the host would keep only
/// `spec.a`.
fn without_covered(masks: &[String]) -> Vec<String> {
    let ended: Vec<String> = masks.iter().map(|mask| format!("{mask}.")).collect();
    let ended: Vec<&str> = ended.iter().map(String::as_str).collect();
    let mut sorted = sorted_by_string(&ended, |mask| mask);
    sorted.dedup_by(|later, earlier| later.starts_with(*earlier));
    let kept = sorted.into_iter().filter_map(|mask| mask.strip_suffix('.'));
    kept.map(str::to_owned).collect()
}
