//! The entry points: parses a payload, and denies it if that fails.

use crate::json::{ScanLayout, Tokens};
use crate::lookup::ObjectSource;
use crate::report::Detail;
use crate::request::{PayloadError, REQUEST_LAYOUT, Request};
use crate::response::{BAD_REQUEST, INTERNAL_ERROR, Response};
use crate::settings::Settings;
use crate::verdict::{self, Verdict};

/// The scan layout of a payload.
const PAYLOAD_LAYOUT: ScanLayout = ScanLayout::Map(&[("request", REQUEST_LAYOUT)]);

/// Judges `{"request": …, "settings": …}`.
pub fn answer(payload: &[u8], objects: &mut dyn ObjectSource) -> Response {
    judge_payload(payload, objects).unwrap_or_else(|error| Response::unjudged(BAD_REQUEST, &error))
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
            return Ok(Response::unjudged_in_trial(&error));
        }
        Err(error) => return Err(error),
    };
    let response = match Settings::read(settings, Some(request.requested_type())) {
        Ok(settings) => verdict::judge(&request, &settings, objects, Detail::Shown).response,
        Err(error) => {
            Response::unjudged(INTERNAL_ERROR, &format_args!("invalid settings: {error}"))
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
