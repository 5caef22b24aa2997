//! The lookups of one request, cached and limited.

use std::cell::RefCell;
use std::rc::Rc;

use chrono::{DateTime, Utc};

use super::list::{ListAllowance, ObjectList};
use super::{
    ListRef, Lookup, LookupError, LookupFailure, MAX_LOOKUPS, ObjectRef, ObjectSource, masks,
};
use crate::budget::{self, MemoryReservation, Work};
use crate::json::Tokens;
use crate::request::Request;
use crate::settings::Rule;

/// The result of a lookup. It has the object's content only if some condition reads its kind.
type CachedObject = Result<Option<Rc<Tokens<'static>>>, LookupError>;
/// The result of a list call.
type CachedList = Result<Rc<ObjectList>, LookupError>;

/// The lookups of one request. Each object and each list is fetched at most once, and so is the time.
pub struct LookupCache<'o> {
    /// The rules, whose conditions decide which fields of each kind are fetched.
    rules: &'o [&'o Rule],
    state: RefCell<CacheState<'o>>,
}

/// The part of a [`LookupCache`] that lookups change.
struct CacheState<'o> {
    source: &'o mut dyn ObjectSource,
    objects: Vec<(ObjectRef, CachedObject)>,
    lists: Vec<(ListRef, CachedList)>,
    content_memory: MemoryReservation,
    list_allowance: ListAllowance,
    /// What the clock has answered, once it has been read.
    time: Option<Option<DateTime<Utc>>>,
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

    fn list(&self, objects: &ListRef, request: &Request<'_>) -> CachedList {
        match self.fetch_list(objects, request) {
            // The policy cannot know a kind's scope, and the host refuses to ignore the namespace.
            Err(LookupError::ClusterScoped) => {
                let mut everywhere = objects.clone();
                everywhere.namespace = None;
                self.fetch_list(&everywhere, request)
            }
            result => result,
        }
    }
}

impl<'o> LookupCache<'o> {
    /// Creates an empty cache for a request that is judged by `rules`.
    pub fn new(source: &'o mut dyn ObjectSource, rules: &'o [&'o Rule]) -> Self {
        let state = RefCell::new(CacheState {
            source,
            objects: Vec::new(),
            lists: Vec::new(),
            content_memory: MemoryReservation::default(),
            list_allowance: ListAllowance::default(),
            time: None,
        });
        LookupCache { rules, state }
    }

    /// The time of the request, unless the clock cannot be read.
    pub(crate) fn now(&self) -> Option<DateTime<Utc>> {
        let state = &mut *self.state.borrow_mut();
        *state.time.get_or_insert_with(|| state.source.now())
    }

    /// Whether the time was needed, and the clock could not be read.
    pub(crate) fn has_clock_failed(&self) -> bool {
        self.state.borrow().time == Some(None)
    }

    /// The cached result for an object. It is looked up first, if necessary and within the limits.
    fn fetch(&self, object: &ObjectRef) -> CachedObject {
        let state = &mut *self.state.borrow_mut();
        let compared = state.objects.len() * (1 + object.name.len() / 4);
        // Once the budget is exhausted, the name may have been read incorrectly.
        if !budget::try_spend(Work::Read(80 + compared)) {
            return Err(LookupError::OverLimit);
        }
        // The name is compared first, since it is the most likely part to differ.
        let is_same_object =
            |(cached, _): &&(ObjectRef, _)| cached.name == object.name && cached == object;
        if let Some((_, result)) = state.objects.iter().find(is_same_object) {
            return result.clone();
        }
        state.check_limit()?;
        let result = match &masks::paths_read(self.rules, &object.api_version, &object.kind)[..] {
            [] => budget::unmetered(|| state.source.find(object)).map(|()| None),
            paths => state.content_of(object, &masks::covering(paths)).map(Some),
        };
        state.objects.push((object.clone(), result.clone()));
        result
    }

    /// Like [`Self::fetch`], for a list.
    fn fetch_list(&self, objects: &ListRef, request: &Request<'_>) -> CachedList {
        let state = &mut *self.state.borrow_mut();
        if !budget::try_spend(Work::Read(80 + 20 * state.lists.len())) {
            return Err(LookupError::OverLimit);
        }
        let answers_it = |(cached, result): &&(ListRef, CachedList)| {
            let has_all_namespaces = cached.namespace.is_none() && result.is_ok();
            (&cached.kind, &cached.api_version) == (&objects.kind, &objects.api_version)
                && (cached.namespace == objects.namespace || has_all_namespaces)
        };
        if let Some((_, result)) = state.lists.iter().find(answers_it) {
            return result.clone();
        }
        state.check_limit()?;
        let paths = masks::paths_listed(self.rules, &objects.api_version, &objects.kind);
        let (fields, max_bytes) = (masks::covering(&paths), state.list_allowance.bytes_left());
        // Masks from an unfinished search would be wrong, and would open a watch of their own.
        if budget::is_exhausted() {
            return Err(LookupError::OverLimit);
        }
        let result = budget::unmetered(|| state.source.list(objects, &fields, max_bytes))
            .and_then(|json| {
                ObjectList::parse(&json, objects, &paths, request, &mut state.list_allowance)
            })
            .map(Rc::new);
        state.lists.push((objects.clone(), result.clone()));
        result
    }
}

impl CacheState<'_> {
    /// Fails if the request has used up its lookups.
    fn check_limit(&self) -> Result<(), LookupError> {
        let is_within = self.objects.len() + self.lists.len() < MAX_LOOKUPS;
        is_within.then_some(()).ok_or(LookupError::OverLimit)
    }

    /// Fetches and tokenizes the fields of an object that are in these masks.
    fn content_of(
        &mut self,
        object: &ObjectRef,
        fields: &[String],
    ) -> Result<Rc<Tokens<'static>>, LookupError> {
        let text = budget::unmetered(|| self.source.read(object, fields))?;
        budget::spend(Work::Read(4 * text.len()));
        self.content_memory.grow(2 * text.len());
        let tokens = Tokens::parse(&text).or(Err(LookupError::Failed(LookupFailure::Unknown)))?;
        Ok(Rc::new(tokens.into_owned()))
    }
}
