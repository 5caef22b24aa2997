//! The entry points: parses a payload, and denies it if that fails.

use crate::json::{ScanLayout, Tokens};
use crate::lookup::ObjectSource;
use crate::record::{Failure, Record};
use crate::report::Detail;
use crate::request::{PayloadError, REQUEST_LAYOUT, Request};
use crate::response::{BAD_REQUEST, INTERNAL_ERROR, Response};
use crate::settings::Settings;
use crate::verdict::{self, Verdict};

/// The scan layout of a payload.
const PAYLOAD_LAYOUT: ScanLayout = ScanLayout::Map(&[("request", REQUEST_LAYOUT)]);

/// Judges `{"request": …, "settings": …}`.
pub fn answer(payload: &[u8], objects: &mut dyn ObjectSource) -> Response {
    judge_payload(payload, objects).unwrap_or_else(|error| {
        let record = Record::of_failure(None, false, Failure::InvalidRequest);
        Response::unjudged(BAD_REQUEST, &error).with_record(Some(record))
    })
}

/// Like [`answer`], but returns an error if the request cannot be parsed.
fn judge_payload(payload: &[u8], objects: &mut dyn ObjectSource) -> Result<Response, PayloadError> {
    let text = str::from_utf8(payload).or(Err(PayloadError::NotText))?;
    let tokens = Tokens::parse_with(&PAYLOAD_LAYOUT, text)?;
    let settings = tokens.root().get("settings");
    let request = match Request::read(tokens.root().get("request")) {
        Ok(Some(request)) => request,
        Ok(None) => return Ok(Response::admit(Vec::new(), None)),
        Err(error) if Settings::read(settings, None).is_ok_and(|settings| settings.is_trial) => {
            let record = Record::of_failure(None, true, Failure::InvalidRequest);
            return Ok(Response::unjudged_in_trial(&error).with_record(Some(record)));
        }
        Err(error) => return Err(error),
    };
    let response = match Settings::read(settings, Some(request.requested_type())) {
        Ok(settings) => verdict::judge(&request, &settings, objects, Detail::Shown).response,
        Err(error) => {
            let record = Record::of_failure(Some(&request), false, Failure::InvalidSettings);
            Response::unjudged(INTERNAL_ERROR, &format_args!("invalid settings: {error}"))
                .with_record(Some(record))
        }
    };
    Ok(response)
}

impl Settings {
    /// Judges an AdmissionReview's `request`, given as JSON, as the module would. Unlike the
    /// module, it reports every violation and not only the first few.
    pub fn judge(
        &self,
        request: &str,
        objects: &mut dyn ObjectSource,
    ) -> Result<Verdict, PayloadError> {
        let tokens = Tokens::parse_with(&REQUEST_LAYOUT, request)?;
        Ok(match Request::read(Some(tokens.root()))? {
            Some(request) => verdict::judge(&request, self, objects, Detail::All),
            None => Response::admit(Vec::new(), None).into(),
        })
    }
}
