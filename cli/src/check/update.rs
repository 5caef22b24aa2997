//! Judges an update whose incoming object the command works out itself, from a manifest.

use serde_json::Value;

use field_guard_apiserver::kinds::Kind;
use field_guard_apiserver::stored::{self, Storing, Update};
use field_guard_deploy::admission::{Admission, Judgement, Judges, Outcome};
use field_guard_deploy::objects::sops;
use field_guard_manifests::error::{Origin, Result};

/// All that an offline update is judged with, besides its two objects.
pub struct OfflineUpdate<'a> {
    pub admission: &'a Admission<'a>,
    pub judges: Judges,
    pub kind: Option<&'a Kind>,
    pub origin: &'a Origin,
    /// Whether SOPS has encrypted one of the objects.
    pub is_encrypted: bool,
    /// Writes the request for the objects in their stored form.
    pub request_for: &'a dyn Fn(Update) -> Value,
}

impl OfflineUpdate<'_> {
    /// Gives the request too, as it is after any revert.
    pub fn judge(&self, mut written: Update) -> Result<(Judgement, Value)> {
        let has_owners = |object: &Value| {
            let entries = object["metadata"]["managedFields"].as_array();
            entries.is_some_and(|entries| !entries.is_empty())
        };
        let are_owners_known = has_owners(&written.stored) && has_owners(&written.incoming);
        let in_other_version = (written.stored["apiVersion"] != written.incoming["apiVersion"])
            .then(|| written.stored.clone());
        let encrypted = self.is_encrypted.then(|| written.clone());
        let note_on_sops = (encrypted.as_ref()).and_then(|_| sops::take_as_unchanged(&mut written));

        let (mut request, storing, notes) = self.request(written)?;
        let mut unjudged = Vec::new();
        if let Some(stored) = in_other_version {
            unjudged.extend(self.admission.unconverted_stored_object(&request, stored));
        }
        if !are_owners_known {
            unjudged.extend(self.admission.unknown_owners(&request));
        }
        let mut judgement =
            (self.admission).admit(&mut request, Some(storing), self.origin, self.judges)?;
        if let Some(encrypted) = encrypted.filter(|_| note_on_sops.is_some()) {
            unjudged.extend(self.guarded_ciphertext(encrypted, &judgement)?);
        }
        judgement.unjudged.extend(unjudged);
        (judgement.notes).splice(..0, note_on_sops.into_iter().chain(notes));
        Ok((judgement, request))
    }

    fn request(&self, written: Update) -> Result<(Value, Storing, Vec<String>)> {
        let (storing, mut notes) = (Storing::of(&written, self.kind), Vec::new());
        let update = stored::updated(written, self.kind, &mut notes)?;
        Ok(((self.request_for)(update), storing, notes))
    }

    /// Says so if a rule would stop the update, had the values changed along with their ciphertexts.
    fn guarded_ciphertext(
        &self,
        encrypted: Update,
        unchanged: &Judgement,
    ) -> Result<Option<String>> {
        let (mut request, storing, _) = self.request(encrypted)?;
        let changed =
            (self.admission).admit(&mut request, Some(storing), self.origin, self.judges)?;
        let stopping = changed.violations.iter().find(|violation| {
            let mut known = unchanged.violations.iter();
            violation.action > Outcome::Warn
                && !known.any(|other| other.rule == violation.rule && other.path == violation.path)
        });
        Ok(stopping.map(|violation| {
            format!(
                "rule {} guards {}, which is encrypted with SOPS and may have changed; give the decrypted files",
                violation.rule, violation.path
            )
        }))
    }
}
