//! A temporary certificate authority, and the certificates that it signs.

use std::sync::Arc;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{
    BasicConstraints, Certificate, CertificateParams, DnType, IsCa, Issuer, KeyPair, PublicKeyData,
    SigningKey,
};
use rustls::crypto::CryptoProvider;

const AUTHORITY_NAME: &str = "field-guard tests";

/// The certificates of one test cluster.
pub struct Certificates {
    /// The self-signed CA certificate.
    pub authority: Certificate,
    /// The certificate for 127.0.0.1. It is separate, since rustls refuses a CA certificate as a
    /// server's own.
    pub server: Certificate,
    /// The private key of `server`.
    pub server_key: KeyPair,
    issuer: Issuer<'static, KeyPair>,
}

/// A certificate and its private key, as PEM.
pub struct Identity {
    /// The certificate.
    pub certificate: String,
    /// The private key.
    pub key: String,
}

impl Certificates {
    /// Generates new keys and certificates.
    pub fn generate() -> Result<Self> {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params
            .distinguished_name
            .push(DnType::CommonName, AUTHORITY_NAME);
        let authority_key = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?;
        let authority = params.self_signed(&authority_key)?;
        let server_key = KeyPair::generate()?;
        let issuer = Issuer::new(params, authority_key);
        let server =
            CertificateParams::new(["127.0.0.1".to_owned()])?.signed_by(&server_key, &issuer)?;
        Ok(Certificates {
            authority,
            server,
            server_key,
            issuer,
        })
    }

    /// A client certificate for a user.
    pub fn client(&self, user: &str) -> Result<Identity> {
        let (mut params, key) = (CertificateParams::default(), KeyPair::generate()?);
        params.distinguished_name.push(DnType::CommonName, user);
        Ok(Identity {
            certificate: params.signed_by(&key, &self.issuer)?.pem(),
            key: key.serialize_pem(),
        })
    }

    /// A client certificate in X.509 v1, which rcgen cannot write.
    pub fn client_v1(&self, user: &str) -> Result<Identity> {
        const ECDSA_WITH_SHA256: &[u8] = &[0x2a, 0x86, 0x48, 0xce, 0x3d, 4, 3, 2];
        const COMMON_NAME: &[u8] = &[0x55, 4, 3];
        let name = |text: &str| {
            let attribute = sequence(&[der(OID, COMMON_NAME), der(UTF8_STRING, text.as_bytes())]);
            sequence(&[der(SET, &attribute)])
        };
        let key = KeyPair::generate()?;
        let algorithm = sequence(&[der(OID, ECDSA_WITH_SHA256)]);
        let body = sequence(&[
            der(INTEGER, &[1]),
            algorithm.clone(),
            name(AUTHORITY_NAME),
            sequence(&[b"000101000000Z", b"491231000000Z"].map(|time| der(UTC_TIME, time))),
            name(user),
            key.subject_public_key_info(),
        ]);
        let signature = [vec![0], self.issuer.key().sign(&body)?].concat();
        let encoded =
            BASE64_STANDARD.encode(sequence(&[body, algorithm, der(BIT_STRING, &signature)]));
        Ok(Identity {
            certificate: format!(
                "-----BEGIN CERTIFICATE-----\n{encoded}\n-----END CERTIFICATE-----\n"
            ),
            key: key.serialize_pem(),
        })
    }

    /// Server certificates that are marked as a CA, each with the name that selects it.
    pub(super) fn marked_as_authority(&self) -> Result<[(&'static str, String); 4]> {
        let params = |name: &str| -> Result<CertificateParams> {
            let mut params = CertificateParams::new([name.to_owned()])?;
            params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
            Ok(params)
        };
        let mut expired = params("expired.test")?;
        expired.not_after = rcgen::date_time_ymd(2000, 1, 1);
        let key = &self.server_key;
        Ok([
            ("own-ca.test", params("own-ca.test")?.self_signed(key)?),
            ("misnamed.test", params("other.test")?.self_signed(key)?),
            ("expired.test", expired.self_signed(key)?),
            (
                "sub-ca.test",
                params("sub-ca.test")?.signed_by(key, &self.issuer)?,
            ),
        ]
        .map(|(name, certificate)| (name, certificate.pem())))
    }

    /// The CA certificate as a `caBundle`: PEM in base64.
    pub fn bundle(&self) -> String {
        BASE64_STANDARD.encode(self.authority.pem())
    }
}

// The tags of DER.
const INTEGER: u8 = 0x02;
const BIT_STRING: u8 = 0x03;
const OID: u8 = 0x06;
const UTF8_STRING: u8 = 0x0c;
const UTC_TIME: u8 = 0x17;
const SEQUENCE: u8 = 0x30;
const SET: u8 = 0x31;

/// A DER value of under 64 KiB.
fn der(tag: u8, content: &[u8]) -> Vec<u8> {
    let header = match (content.len() as u16).to_be_bytes() {
        [0, low @ ..0x80] => vec![tag, low],
        [0, low] => vec![tag, 0x81, low],
        [high, low] => vec![tag, 0x82, high, low],
    };
    [&header, content].concat()
}

fn sequence(items: &[Vec<u8>]) -> Vec<u8> {
    der(SEQUENCE, &items.concat())
}

/// The cryptography for TLS on loopback. It is `ring`, which the command needs anyway.
#[expect(
    deprecated,
    reason = "ring lacks post-quantum key exchange, which loopback can do without"
)]
pub(super) fn crypto_provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}
