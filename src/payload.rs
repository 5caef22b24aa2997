//! Reads what the host sends, and denies what cannot be read.

use crate::json::Document;
use crate::lookup::Cluster;
use crate::report::Detail;
use crate::request::{PayloadError, Request};
use crate::response::Response;
use crate::settings::Settings;
use crate::verdict::{INTERNAL_ERROR, Verdict, judge};

pub const BAD_REQUEST: u16 = 400;

/// Judges the payload's `request` under `settings`, or else under the payload's own.
pub fn evaluate(
    payload: &[u8],
    settings: Option<&Settings>,
    cluster: &mut dyn Cluster,
    detail: Detail,
) -> Verdict {
    let mut verdict = || {
        let text = str::from_utf8(payload).or(Err(PayloadError::NotText))?;
        let document = Document::parse_payload(text).map_err(PayloadError::NotJson)?;
        let Some(request) = Request::read(document.root().get("request"))? else {
            return Ok(Response::admit(Vec::new(), None).into());
        };
        Ok(match settings {
            Some(settings) => judge(&request, settings, cluster, detail),
            None => match Settings::read(document.root().get("settings")) {
                Ok(settings) => judge(&request, &settings, cluster, detail),
                Err(error) => {
                    Response::unjudged(INTERNAL_ERROR, &format_args!("invalid settings: {error}"))
                        .into()
                }
            },
        })
    };
    verdict().unwrap_or_else(|error: PayloadError| Response::unjudged(BAD_REQUEST, &error).into())
}
