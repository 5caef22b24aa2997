//! A temporary certificate authority, and one certificate for 127.0.0.1.

use std::sync::Arc;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{BasicConstraints, Certificate, CertificateParams, DnType, IsCa, Issuer, KeyPair};
use rustls::crypto::CryptoProvider;

/// The certificates of one test cluster.
pub struct Certificates {
    /// The self-signed CA certificate.
    pub authority: Certificate,
    /// The certificate for 127.0.0.1. It is separate, since Rust clients refuse a CA certificate as
    /// a server's own.
    pub server: Certificate,
    /// The private key of `server`.
    pub server_key: KeyPair,
}

impl Certificates {
    /// Generates new keys and certificates.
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

    /// The CA certificate as a `caBundle`: PEM in base64.
    pub fn bundle(&self) -> String {
        BASE64_STANDARD.encode(self.authority.pem())
    }
}

/// The cryptography for TLS on loopback. It is `ring`, which the command needs anyway.
#[expect(
    deprecated,
    reason = "ring lacks post-quantum key exchange, which loopback can do without"
)]
pub(super) fn crypto_provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}
