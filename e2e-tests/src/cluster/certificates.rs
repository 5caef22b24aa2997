//! A throw-away authority and one certificate for 127.0.0.1.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{BasicConstraints, Certificate, CertificateParams, DnType, IsCa, Issuer, KeyPair};

pub struct Certificates {
    pub authority: Certificate,
    /// Rust clients refuse an authority's certificate as a server's own.
    pub server: Certificate,
    pub server_key: KeyPair,
}

impl Certificates {
    pub fn generate() -> Result<Self> {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params
            .distinguished_name
            .push(DnType::CommonName, "field-guard tests");
        let authority_key = KeyPair::generate()?;
        let authority = params.self_signed(&authority_key)?;
        let server_key = KeyPair::generate()?;
        let issuer = Issuer::new(params, authority_key);
        let server =
            CertificateParams::new(["127.0.0.1".to_owned()])?.signed_by(&server_key, &issuer)?;
        Ok(Certificates {
            authority,
            server,
            server_key,
        })
    }

    /// The authority, as Kubernetes objects hold it.
    pub fn bundle(&self) -> String {
        BASE64_STANDARD.encode(self.authority.pem())
    }
}
