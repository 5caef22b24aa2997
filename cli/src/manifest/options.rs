//! How the settings are to be installed: as the flags say, or else as earlier output that is given back.

use std::collections::BTreeSet;

use field_guard_policy::internal::Settings;
use field_guard_policy::internal::interest::Bypass;
use k8s_openapi::api::admissionregistration::v1::MatchCondition;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kubewarden_policy_sdk::crd::policies::cluster_admission_policy::ClusterAdmissionPolicySpec;
use kubewarden_policy_sdk::crd::policies::common::{self, MatchPolicy, PolicyMode};

use super::args::{Account, FailurePolicy, ManifestArgs, Mode};
use super::{plan, rbac};
use crate::error::Result;
use crate::filter;
use crate::input::Document;
use crate::lint::Ignore;
use crate::policy::{IGNORE, Installation, LABEL};

const DEFAULT_NAME: &str = "field-guard";
const MOST_BYTES_OF_LABEL: usize = 63;

pub struct Options {
    pub name: String,
    pub account: Account,
    pub has_filter: bool,
    pub is_trial: bool,
    pub bypass: Bypass,
    pub ignored: BTreeSet<Ignore>,
    /// What all the policies have in common. Its `matchConditions` are those that the user has added.
    pub shared: ClusterAdmissionPolicySpec,
}

impl Options {
    /// `given` are the policies among the `documents` that hold the settings.
    pub fn new(
        args: &ManifestArgs,
        settings: &Settings,
        given: &[&Installation],
        documents: &[Document],
    ) -> Result<Options> {
        let earlier = given.iter().copied().rfind(|it| it.label().is_some());
        let mut ignored = BTreeSet::from_iter(args.ignored.iter().cloned());
        for installation in given {
            ignored.extend(
                Ignore::listed_by(installation)?
                    .into_iter()
                    .map(|(_, it)| it),
            );
        }
        let name = args.name.clone().or_else(|| earlier.and_then(name_of));
        let account = args.service_account.clone();
        let earlier_account = || earlier.and_then(|_| rbac::account_in(documents));
        let had_filter = earlier.is_none_or(|it| it.condition(filter::FILTER).is_some());
        let written = settings.bypass();
        Ok(Options {
            ignored,
            name: name.unwrap_or_else(|| DEFAULT_NAME.to_owned()),
            account: account.or_else(earlier_account).unwrap_or_default(),
            has_filter: args.no_filter.map_or(had_filter, |it| !it),
            is_trial: args.trial.unwrap_or(settings.is_trial()),
            bypass: Bypass {
                users: joined(&written.users, &args.bypass_users),
                groups: joined(&written.groups, &args.bypass_groups),
            },
            shared: shared_spec(args, earlier.map(|it| it.spec.clone()).unwrap_or_default()),
        })
    }

    pub fn metadata_of_policy(&self, name: &str) -> ObjectMeta {
        let ignored: Vec<String> = self.ignored.iter().map(Ignore::to_string).collect();
        let annotation = (IGNORE.to_owned(), ignored.join(", "));
        ObjectMeta {
            annotations: (!ignored.is_empty()).then(|| [annotation].into()),
            ..self.metadata(name)
        }
    }

    pub fn metadata(&self, name: &str) -> ObjectMeta {
        ObjectMeta {
            name: Some(name.to_owned()),
            labels: Some([(LABEL.to_owned(), label_for(&self.name))].into()),
            ..ObjectMeta::default()
        }
    }
}

fn shared_spec(
    args: &ManifestArgs,
    mut spec: ClusterAdmissionPolicySpec,
) -> ClusterAdmissionPolicySpec {
    spec.module = args.module.clone();
    spec.match_policy = Some(MatchPolicy::Equivalent);
    if let Some(mode) = args.mode {
        spec.mode = Some(match mode {
            Mode::Protect => PolicyMode::Protect,
            Mode::Monitor => PolicyMode::Monitor,
        });
    }
    if let Some(failure_policy) = args.failure_policy {
        spec.failure_policy = Some(match failure_policy {
            FailurePolicy::Fail => common::FailurePolicy::Fail,
            FailurePolicy::Ignore => common::FailurePolicy::Ignore,
        });
    }
    if let Some(name) = &args.policy_server {
        spec.policy_server = name.clone();
    }
    if let Some(seconds) = args.timeout {
        spec.timeout_seconds = Some(seconds.into());
    }
    if let Some(selector) = &args.namespace_selector {
        let is_empty = selector.match_expressions.iter().all(Vec::is_empty);
        spec.namespace_selector = (!is_empty).then(|| selector.clone());
    }
    let is_added = |it: &MatchCondition| ![filter::FILTER, filter::BYPASS].contains(&&*it.name);
    spec.match_conditions
        .get_or_insert_default()
        .retain(is_added);
    spec
}

fn joined(written: &[String], given: &[String]) -> Vec<String> {
    let mut all: Vec<String> = Vec::new();
    for name in written.iter().chain(given) {
        if !all.contains(name) {
            all.push(name.clone());
        }
    }
    all
}

fn name_of(earlier: &Installation) -> Option<String> {
    let mut names = plan::possible_names(&earlier.name);
    let name = names.find(|it| Some(label_for(it)) == earlier.label());
    name.map(str::to_owned)
}

/// A name may be longer than a label's value, and then ends in a hash of itself.
fn label_for(name: &str) -> String {
    if name.len() <= MOST_BYTES_OF_LABEL {
        return name.to_owned();
    }
    // FNV-1a, since the standard library's hash may change from one release to the next.
    let mix = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let hash = format!("-{:08x}", name.bytes().fold(0x811c_9dc5, mix));
    let start: String = name
        .chars()
        .take(MOST_BYTES_OF_LABEL - hash.len())
        .collect();
    start + &hash
}
