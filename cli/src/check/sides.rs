//! The objects that a run is given.

use super::args::CheckArgs;
use super::spelling;
use field_guard_analysis::policy::Policy;
use field_guard_deploy::objects::{self, Excludes, Loader, Object};
use field_guard_manifests::error::{Errors, Result};
use field_guard_manifests::input;

/// A shell hides a failure inside `<(…)`, and leaves an empty file.
#[derive(Debug, thiserror::Error)]
enum NoObjects {
    #[error(
        "neither side has an object to judge, as when rendering has failed or every file is passed over; if that is right, give --allow-empty"
    )]
    OnEitherSide,
    #[error(
        "--new has no object, as when rendering has failed or every file is passed over; if all of --old is to be deleted, give --allow-empty"
    )]
    Incoming,
}

pub struct Sides {
    pub old: Vec<Object>,
    pub new: Vec<Object>,
    /// Those of `--objects`.
    pub others: Vec<Object>,
}

impl Sides {
    /// An error names the bad files of all three.
    pub fn load(args: &CheckArgs, policies: &[Policy], loader: &mut Loader<'_>) -> Result<Sides> {
        let (excludes, mut errors) = (Excludes(&args.excludes), Errors::default());
        let paths = [args.old.as_slice(), args.new.as_slice(), &args.objects[..]];
        let [mut old, mut new, mut others] =
            paths.map(|it| (errors.sift(loader.load_except(it, &excludes))).unwrap_or_default());
        let all = old.iter().chain(&new).chain(&others);
        errors.sift(spelling::check_kinds(
            all,
            policies,
            loader.catalog,
            loader.notes,
        ));
        errors.into_result()?;
        if new.is_empty() && !args.allow_empty {
            match (&args.old, &args.new) {
                (_, Some(path)) | (Some(path), None) if old.is_empty() => {
                    return Err(input::origin(path).error(NoObjects::OnEitherSide));
                }
                (_, Some(path)) => return Err(input::origin(path).error(NoObjects::Incoming)),
                (_, None) => {}
            }
        }
        objects::infer_namespaces(old.iter_mut().chain(&mut new).chain(&mut others));
        Ok(Sides { old, new, others })
    }
}
